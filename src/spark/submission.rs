//! What a job's driver and executors share.

use super::conf::Conf;
use super::role::Launcher;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Language {
    Jvm,
    Python,
    R,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    Cluster,
    Client,
}

/// What the two roles of one application share.
#[derive(Clone, Copy)]
pub(crate) struct Submission<'a> {
    pub conf: &'a Conf,
    pub launcher: Launcher,
    pub mode: Mode,
    pub language: Language,
}

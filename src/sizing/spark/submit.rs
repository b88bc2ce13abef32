//! The options of `spark-submit`, which the Connect and Thrift servers take too.

use super::application::{DEPLOY_MODE, MASTER};
use super::conf::{self, Conf};
use super::launch::Launch;
use super::program::Program;
use crate::sizing::kubernetes::unknowns::{self, Unknowns};
use crate::sizing::reading::Source;

pub(crate) const DRIVER_MEMORY: &str = "spark.driver.memory";

/// Each beats `--conf` with its key.
const OPTIONS: [(&str, &str); 7] = [
    ("--master", MASTER),
    ("--deploy-mode", DEPLOY_MODE),
    ("--driver-memory", DRIVER_MEMORY),
    ("--driver-cores", "spark.driver.cores"),
    ("--executor-memory", "spark.executor.memory"),
    ("--executor-cores", "spark.executor.cores"),
    ("--num-executors", "spark.executor.instances"),
];

/// The options that take no value.
const SWITCHES: [&str; 8] = [
    "--verbose",
    "-v",
    "--supervise",
    "--load-spark-defaults",
    "--wait",
    "--version",
    "--help",
    "-h",
];

#[derive(Default)]
pub(crate) struct Submitted {
    pub conf: Conf,
    pub properties_file: Option<String>,
    /// An unreadable word that may hold more options.
    pub doubt: Option<String>,
}

impl Submitted {
    pub(crate) fn parse(launch: &Launch) -> Self {
        Self::from_arguments(&launch.arguments, launch.program, launch.variables.env.unknowns)
    }

    pub(crate) fn from_arguments(
        arguments: &[String],
        program: Program,
        unknowns: &Unknowns,
    ) -> Self {
        let mut submitted = Self::default();
        let mut by_conf = Conf::default();
        let setting = |key: &str, name: &str, value: &str| {
            unknowns.setting(name, conf::telling_part(key, value), Source::CommandLine)
        };
        let mut words = arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                if unknowns::is_wholly_unknown(word) {
                    submitted.doubt = unknowns.cause(word);
                } else if program == Program::Submit {
                    // What follows the application's file belongs to the application.
                    break;
                }
                continue;
            }
            let (option, value) = match word.split_once('=') {
                Some(pair) => pair,
                None if SWITCHES.contains(&word) => continue,
                None => (word, words.next().unwrap_or_default()),
            };
            match (option, value.split_once('=')) {
                ("--conf" | "-c", Some((key, value))) => by_conf.set(key, setting(key, key, value)),
                ("--conf" | "-c", None) => {
                    submitted.doubt = unknowns.cause(value).or(submitted.doubt)
                }
                ("--properties-file", _) => submitted.properties_file = Some(value.to_owned()),
                _ => {
                    if let Some((_, key)) = OPTIONS.iter().find(|(name, _)| *name == option) {
                        submitted.conf.set(key, setting(key, option, value));
                    }
                }
            }
        }
        submitted.conf.fall_back_on(by_conf);
        submitted
    }

    /// The image's own defaults may say cluster mode, so silence proves nothing.
    pub(crate) fn runs_the_driver_here(&self, has_declared_conf: bool) -> bool {
        if self.conf.has(DEPLOY_MODE) {
            self.conf.text(DEPLOY_MODE) == Some("client")
        } else {
            (has_declared_conf || self.conf.has(DRIVER_MEMORY))
                && self.properties_file.is_none()
                && self.doubt.is_none()
        }
    }
}

//! A container that runs `spark-submit`, seen as the job that it submits.

use super::application::{DEPLOY_MODE, MASTER};
use super::conf::Conf;
use super::program::Program;
use super::role::Role;
use super::submit::Submitted;
use super::{driver, launches};
use crate::kubernetes::Env;
use crate::reading::{ConfValue, Notes, Source};

pub(crate) struct Line {
    pub conf: Conf,
    /// No word or file that cannot be read may add to it.
    pub is_whole: bool,
    pub is_conditional: bool,
}

impl Line {
    pub(crate) fn is_in_cluster_mode(&self) -> bool {
        self.conf.text(DEPLOY_MODE) == Some("cluster")
            && self.conf.text(MASTER).is_some_and(|master| master.starts_with("k8s://"))
    }
}

/// In the order that they run.
pub(crate) fn lines<'a>(env: &'a Env<'a>) -> Vec<Line> {
    // Every Job in the cluster may get this far, so look before parsing.
    if !env.container.command_line().any(|word| word.contains("spark")) {
        return Vec::new();
    }
    let seen = launches::of(Role::Driver, env).seen;
    let submissions = seen.iter().filter(|launch| launch.program == Program::Submit);
    submissions
        .map(|launch| {
            let mut submitted = Submitted::parse(launch);
            let variables = driver::load_files(&mut submitted, launch, &mut Notes::default());
            submitted.fall_back_on_environment(&variables);
            let Submitted { mut conf, doubt, is_python_or_r, .. } = submitted;
            if is_python_or_r {
                let key = "spark.kubernetes.resource.type";
                conf.set(key, ConfValue::new(key, "python", Source::CommandLine));
            }
            let is_whole = doubt.is_none() && env.unknowns.exceeded().is_none();
            Line { conf, is_whole, is_conditional: launch.is_conditional }
        })
        .collect()
}

//! A whole application: its driver, its executors and how many of them.

use super::allocation::Allocation;
use super::conf::Conf;
use super::reader::{ConfParser, Version};
use super::role::{Launcher, Role};
use super::role_pod::{Additions, RolePod};
use super::submission::{Language, Mode, Submission};
use crate::reading::{Notes, Reading};

pub(crate) const DEPLOY_MODE: &str = "spark.submit.deployMode";
pub(crate) const MASTER: &str = "spark.master";
pub(crate) const DRIVER_MASTER: &str = "spark.kubernetes.driver.master";
pub(crate) const RESOURCE_TYPE: &str = "spark.kubernetes.resource.type";

/// What every source of an application is reduced to.
#[derive(Clone, Debug)]
pub(crate) struct Declaration<'a> {
    pub conf: &'a Conf,
    pub launcher: Launcher,
    pub driver: Additions,
    pub executor: Additions,
}

impl<'a> From<&'a Conf> for Declaration<'a> {
    fn from(conf: &'a Conf) -> Self {
        Self {
            conf,
            launcher: Launcher::SparkSubmit,
            driver: Additions::default(),
            executor: Additions::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Application {
    pub launcher: Launcher,
    /// `None` in client mode.
    pub driver: Option<RolePod>,
    /// `None` where the master is not Kubernetes.
    pub executor: Option<RolePod>,
    /// `None` without executors, or where their count cannot be read.
    pub allocation: Option<Allocation>,
    /// False where the mode, the master or the language cannot be read.
    pub is_shape_known: bool,
}

impl Application {
    /// An operator's own Spark builds the driver, and may be either of `builders`. The first decides
    /// what is refused, and the driver is as large as either would make it.
    pub(crate) fn read(
        declaration: Declaration,
        builders: [Version; 2],
        reader: &mut ConfParser,
    ) -> Self {
        let Declaration { conf, launcher, driver, executor } = declaration;
        let mode = reader
            .choice(conf.get(DEPLOY_MODE), &[("cluster", Mode::Cluster), ("client", Mode::Client)]);
        let languages = [("java", Language::Jvm), ("python", Language::Python), ("r", Language::R)];
        let language = reader.choice(conf.get(RESOURCE_TYPE), &languages);
        let submission = Submission {
            conf,
            launcher,
            mode: mode.value().unwrap_or(Mode::Cluster),
            language: language.value().unwrap_or(Language::Jvm),
        };
        let driver = (submission.mode == Mode::Cluster).then(|| {
            let read = |version, notes: &mut Notes| {
                RolePod::read(
                    Role::Driver,
                    submission,
                    driver.clone(),
                    &mut ConfParser { version, notes },
                )
            };
            let [first, second] = builders;
            let mut pod = read(first, reader.notes);
            if second != first
                && let Some(overhead) = pod.overhead.value()
            {
                let other = read(second, &mut Notes::default()).overhead;
                if other.value() > Some(overhead) {
                    pod.overhead = other;
                }
            }
            pod
        });
        let has_executor_pods = has_executor_pods(submission, reader.notes);
        let executor = (has_executor_pods == Some(true))
            .then(|| RolePod::read(Role::Executor, submission, executor, reader));
        let allocation = executor.as_ref().and_then(|_| Allocation::read(conf, reader));
        let is_shape_known =
            mode != Reading::Unknown && language != Reading::Unknown && has_executor_pods.is_some();
        Self { launcher, driver, executor, allocation, is_shape_known }
    }
}

pub(crate) fn is_non_jvm(conf: &Conf) -> bool {
    matches!(conf.text(RESOURCE_TYPE), Some("python" | "r"))
}

/// How many tasks a `local` master runs at once. `None` for any other, and for `local[*]`.
pub(crate) fn local_threads(master: &str) -> Option<u32> {
    match master.strip_prefix("local")? {
        "" => Some(1),
        threads => threads.strip_prefix('[')?.split([',', ']']).next()?.parse().ok(),
    }
}

/// `None` where the master cannot be read.
fn has_executor_pods(submission: Submission, notes: &mut Notes) -> Option<bool> {
    let is_elsewhere = |master: &str| {
        ["local", "spark://", "yarn", "mesos://"].iter().any(|kind| master.starts_with(kind))
    };
    let in_driver_pod = submission.conf.get(DRIVER_MASTER).filter(|master| {
        submission.mode == Mode::Cluster
            || master.text.as_ref().is_ok_and(|url| url.starts_with("local"))
    });
    for master in submission.conf.get(MASTER).into_iter().chain(in_driver_pod) {
        let url = master.text.inspect_err(|cause| notes.hide(&master.name, cause)).ok()?;
        if is_elsewhere(&url) {
            return Some(false);
        }
    }
    Some(true)
}

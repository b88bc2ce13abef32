//! The checks on sizing that Spark makes as it starts, and with which it exits.

mod allocation;
mod executors;
mod java_options;
mod memory;
mod tasks;

use super::application::Application;
use super::conf::Conf;
use super::reader::Version;
use super::role::{Launcher, Role};
use crate::reading::{ConfValue, Fault};

pub(crate) use memory::{SMALLEST_HEAP, least_heap};

struct Checks<'c> {
    conf: &'c Conf,
    application: &'c Application,
    /// That of the image, in which the driver makes these checks.
    version: Version,
    faults: Vec<Fault>,
}

pub(crate) fn refusals(conf: &Conf, application: &Application, version: Version) -> Vec<Fault> {
    let mut checks = Checks { conf, application, version, faults: Vec::new() };
    checks.task_cpus();
    checks.task_resources();
    checks.java_options();
    checks.memory();
    checks.allocation();
    if application.driver.is_some() && version.is_at_least(3, 0) {
        checks.discovery(Role::Driver);
    }
    if application.executor.is_some() && version.is_at_least(3, 0) {
        checks.discovery(Role::Executor);
        checks.claims();
        checks.shuffle_service();
    }
    checks.faults
}

/// For a client-mode driver of whose conf only a part shows. The rest may replace what does.
pub(crate) fn likely_refusals(shown: &Conf, version: Version) -> Vec<Fault> {
    let application = Application {
        launcher: Launcher::SparkSubmit,
        driver: None,
        executor: None,
        allocation: None,
        is_shape_known: false,
    };
    let mut checks = Checks { conf: shown, application: &application, version, faults: Vec::new() };
    checks.java_options();
    checks.faults.into_iter().map(|fault| Fault { is_certain: false, ..fault }).collect()
}

impl Checks<'_> {
    fn refuse(&mut self, problem: String, advice: impl Into<String>) {
        self.report(problem, advice, true);
    }

    fn report(&mut self, problem: String, advice: impl Into<String>, is_certain: bool) {
        let fault = Fault { problem, advice: advice.into(), is_certain };
        if !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    /// A setting that is there and can be read as a number.
    fn number(&self, key: &str) -> Option<(ConfValue, f64)> {
        let value = self.conf.text(key)?.trim_ascii().parse().ok()?;
        Some((self.conf.get(key)?, value))
    }

    fn is_on(&self, key: &str) -> bool {
        self.conf.switch(key) == Some(true)
    }

    /// In client mode the image's spark-defaults.conf may supply what the conf lacks.
    fn is_whole(&self) -> bool {
        self.application.driver.is_some()
    }
}

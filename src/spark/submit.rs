//! The options of `spark-submit`, which the Connect and Thrift servers take too.

use super::application::{DEPLOY_MODE, MASTER};
use super::conf::{self, Conf};
use super::launch::Launch;
use super::program::{Program, SHELL_SCRIPTS, THRIFT_SCRIPT};
use crate::cause::Cause;
use crate::kubernetes::{Unknowns, unknowns};
use crate::reading::Source;
use crate::shell::{Variables, file_name};

pub(crate) const NAME: &str = "spark.app.name";
pub(crate) const DRIVER_MEMORY: &str = "spark.driver.memory";

/// Each beats `--conf` with its key.
const OPTIONS: [(&str, &str); 7] = [
    ("--name", NAME),
    ("--master", MASTER),
    ("--deploy-mode", DEPLOY_MODE),
    ("--driver-cores", "spark.driver.cores"),
    ("--executor-memory", "spark.executor.memory"),
    ("--executor-cores", "spark.executor.cores"),
    ("--num-executors", "spark.executor.instances"),
];

/// The launcher turns each into a `--conf`, so of the two the later wins.
const LAUNCHER_OPTIONS: [(&str, &str); 2] = [
    ("--driver-memory", DRIVER_MEMORY),
    ("--driver-java-options", "spark.driver.extraJavaOptions"),
];

/// With any of these, no driver starts.
const ERRANDS: [&str; 5] = ["--version", "--help", "-h", "--kill", "--status"];

const SERVER_CLASSES: [&str; 2] = [
    "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2",
    "org.apache.spark.sql.connect.service.SparkConnectServer",
];

/// The options that take no value.
const SWITCHES: [&str; 10] = [
    "--silent",
    "-S",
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
    /// Each beats those before it, and `properties_file`.
    pub extra_properties_files: Vec<String>,
    /// spark-defaults.conf is read even beside `properties_file`.
    pub loads_defaults: bool,
    /// A properties file could be read, and so stands in place of the image's own.
    pub has_read_a_file: bool,
    /// An unreadable word that may hold more options.
    pub doubt: Option<Cause>,
    /// A Connect or Thrift server.
    pub is_server: bool,
    is_shell: bool,
    pub is_python_or_r: bool,
    is_errand: bool,
}

pub(crate) fn is_server(launch: &Launch) -> bool {
    Submitted::parse(launch).is_server
}

/// Whether the command only asks or tells Spark something, as `--version` and `--kill` do.
pub(crate) fn is_errand(launch: &Launch) -> bool {
    launch.program == Program::Submit
        && launch.arguments.iter().any(|word| ERRANDS.contains(&word.as_str()))
        && Submitted::parse(launch).is_errand
}

impl Submitted {
    pub(crate) fn parse(launch: &Launch) -> Self {
        let script = launch.script.as_deref().map_or("", file_name);
        let start = Self {
            is_server: launch.program == Program::ConnectServer || script == THRIFT_SCRIPT,
            is_shell: SHELL_SCRIPTS.contains(&script),
            is_python_or_r: ["pyspark", "sparkR"].contains(&script),
            ..Self::default()
        };
        start.with_arguments(&launch.arguments, launch.variables.env.unknowns)
    }

    pub(crate) fn with_arguments(self, arguments: &[String], unknowns: &Unknowns) -> Self {
        let has_main_file = !self.is_server && !self.is_shell;
        let mut submitted = self;
        let mut by_conf = Conf::default();
        let setting = |key: &str, name: &str, value: &str| {
            unknowns.setting(name, conf::telling_part(key, value), Source::CommandLine)
        };
        let mut words = arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                if unknowns::is_wholly_unknown(word) {
                    submitted.doubt = unknowns.cause(word);
                } else if has_main_file {
                    let endings = [".py", ".R", ".r", "pyspark-shell", "sparkr-shell"];
                    submitted.is_python_or_r = endings.iter().any(|ending| word.ends_with(ending));
                    submitted.is_shell =
                        ["spark-shell", "pyspark-shell", "sparkr-shell"].contains(&word);
                    // What follows the application's file belongs to the application.
                    break;
                }
                continue;
            }
            submitted.is_errand |= ERRANDS.contains(&word);
            submitted.loads_defaults |= word == "--load-spark-defaults";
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
                ("--extra-properties-file", _) => {
                    submitted.extra_properties_files.push(value.to_owned())
                }
                ("--class", _) => submitted.is_server |= SERVER_CLASSES.contains(&value),
                _ => {
                    let is_it = |(name, _): &&(&str, &str)| *name == option;
                    if let Some((_, key)) = OPTIONS.iter().find(is_it) {
                        submitted.conf.set(key, setting(key, option, value));
                    } else if let Some((_, key)) = LAUNCHER_OPTIONS.iter().find(is_it) {
                        by_conf.set(key, setting(key, option, value));
                    }
                }
            }
        }
        submitted.conf.fall_back_on(by_conf);
        submitted
    }

    /// Gives the keys that nothing else has set the values that `spark-submit` takes from variables.
    pub(crate) fn fall_back_on_environment(&mut self, variables: &Variables) {
        let masters = ["local", "spark://", "k8s://", "yarn", "mesos://"];
        // Other programs use the first two names as well, so only Spark's own values count.
        let fallbacks: [(&str, &str, &[&str]); 4] = [
            ("MASTER", MASTER, &masters),
            ("DEPLOY_MODE", DEPLOY_MODE, &["client", "cluster"]),
            ("SPARK_EXECUTOR_MEMORY", "spark.executor.memory", &[""]),
            ("SPARK_EXECUTOR_CORES", "spark.executor.cores", &[""]),
        ];
        for (name, key, beginnings) in fallbacks {
            if !self.conf.has(key)
                && let Some((text, source)) = variables.get(name).value
                && !text.is_empty()
                && beginnings.iter().any(|beginning| text.starts_with(beginning))
            {
                let text = conf::telling_part(key, &text);
                self.conf.set(key, variables.env.unknowns.setting(name, text, source));
            }
        }
    }

    /// Whether Spark refuses cluster mode for this job, whatever a file that is unseen says.
    pub(crate) fn can_only_be_client(&self) -> bool {
        let master = self.conf.text(MASTER).unwrap_or_default();
        self.is_server
            || self.is_shell
            || master.starts_with("local")
            || (master.starts_with("spark://") && self.is_python_or_r)
    }

    /// The image's own defaults may say cluster mode, so silence alone proves nothing.
    pub(crate) fn runs_the_driver_here(&self, has_declared_conf: impl FnOnce() -> bool) -> bool {
        if self.is_errand {
            false
        } else if self.can_only_be_client() {
            self.conf.text(DEPLOY_MODE) != Some("cluster")
        } else if self.conf.has(DEPLOY_MODE) {
            self.conf.text(DEPLOY_MODE) == Some("client")
        } else {
            self.properties_file.is_none()
                && self.extra_properties_files.is_empty()
                && self.doubt.is_none()
                && (self.conf.has(DRIVER_MEMORY) || has_declared_conf())
        }
    }
}

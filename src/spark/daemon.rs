//! The size of a standalone master, worker or history server, read as Spark reads it.

use super::conf::Conf;
use super::conf_dir::ConfDir;
use super::java;
use super::launch::{self, Launch};
use super::process::Process;
use super::reader::{ConfParser, MemorySyntax};
use super::role::Role;
use super::worker::{CORES_VARIABLE, DAEMON_VARIABLE, POOL_VARIABLE};
use crate::cause::Cause;
use crate::kubernetes::{Env, unknowns};
use crate::reading::{ConfValue, Notes, Reading, Source};
use crate::shell::Variables;
use crate::units::Mebibytes;

const EXECUTOR_MEMORY: &str = "spark.executor.memory";
const EXECUTOR_CORES: &str = "spark.executor.cores";
const INSTANCES_VARIABLE: &str = "SPARK_WORKER_INSTANCES";

/// The options of Spark's `Worker` class that matter here.
#[derive(Default)]
struct WorkerFlags {
    cores: Option<ConfValue>,
    memory: Option<ConfValue>,
    properties_file: Option<String>,
    /// An unreadable word that may hold more options.
    doubt: Option<Cause>,
}

impl WorkerFlags {
    fn parse(arguments: &[String], env: &Env, notes: &mut Notes) -> Self {
        let unknowns = env.unknowns;
        let mut flags = Self::default();
        let mut positionals = Vec::new();
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            if let Some((flag @ ("--cores" | "--memory"), _)) = word.split_once('=') {
                notes.fault(
                    format!("the worker exits on {flag}=, as it takes no equals sign"),
                    "Put a space there.",
                );
            } else if word.starts_with('-') {
                let value = words.next().map_or("", String::as_str);
                let setting = || Some(unknowns.setting(word, value, Source::CommandLine));
                match word.as_str() {
                    "--cores" | "-c" => flags.cores = setting(),
                    "--memory" | "-m" => flags.memory = setting(),
                    "--properties-file" => flags.properties_file = Some(value.to_owned()),
                    _ => {}
                }
            } else {
                positionals.push(word);
            }
        }
        // One positional word is the master's URL, unless the script builds its options in that word.
        let has_no_size = flags.cores.is_none() && flags.memory.is_none();
        if positionals.len() > 1 || (has_no_size && launch::mentions_size_option(env)) {
            let unknown = positionals.into_iter().rfind(|word| unknowns::starts_unknown(word));
            flags.doubt = unknown.and_then(|word| unknowns.cause(word));
        }
        flags
    }
}

pub(crate) struct Daemon<'a> {
    role: Role,
    is_scripted: bool,
    flags: WorkerFlags,
    /// Those of a `java` command, which reads neither spark-env.sh nor the launcher's variables.
    java_options: Option<Vec<String>>,
    /// After spark-env.sh.
    variables: Variables<'a>,
    pub conf_dir: ConfDir<'a>,
}

impl<'a> Daemon<'a> {
    pub(crate) fn start(
        role: Role,
        env: &'a Env<'a>,
        launch: Option<&Launch<'a>>,
        notes: &mut Notes,
    ) -> Self {
        let java_options = launch.and_then(|launch| launch.runtime_options.clone());
        let (arguments, mut variables, is_scripted) = match launch.cloned() {
            Some(launch) => (launch.arguments, launch.variables, launch.script.is_some()),
            // An entrypoint in the image may pass the worker's options on.
            None => {
                let options = env
                    .container
                    .command_line()
                    .skip_while(|word| !["--cores", "--memory"].contains(word));
                let mut variables = Variables::new(env);
                if let Some(cause) = launch::doubt_without_one(env) {
                    variables.cast_doubt(cause);
                }
                (env.expand_all(options), variables, false)
            }
        };
        if let Some(cause) = env.unknowns.exceeded() {
            variables.cast_doubt(cause);
        }
        let mut flags = match role {
            Role::Worker => WorkerFlags::parse(&arguments, env, notes),
            _ => WorkerFlags::default(),
        };
        let conf_dir = ConfDir::locate(&variables, flags.properties_file.take());
        if java_options.is_none() {
            variables = conf_dir.apply_spark_env(variables);
        }
        Self { role, is_scripted, flags, java_options, variables, conf_dir }
    }

    /// `given` is what an operator will pass as options, and `declared` the annotation.
    pub(crate) fn read(&self, given: Conf, declared: Conf, reader: &mut ConfParser) -> Process {
        let unknowns = self.variables.env.unknowns;
        let (name, variable) = match &self.java_options {
            Some(options) => (java::HEAP_OPTION, java::heap(options, &self.variables)),
            None => (DAEMON_VARIABLE, self.variables.get(DAEMON_VARIABLE)),
        };
        let heap = |setting: Option<ConfValue>, reader: &mut ConfParser| {
            // The launcher takes an empty value as unset.
            let setting = setting.filter(|setting| setting.text.as_deref() != Ok(""));
            reader.memory(setting, MemorySyntax::Jvm).or_default(Mebibytes(1024), name, "1g")
        };
        if self.role != Role::Worker {
            return Process {
                cores: Reading::known(1, "cores", "1", Source::Default),
                memory: heap(variable.setting(name, unknowns), reader),
                ..Process::default()
            };
        }

        let doubt = self.flags.doubt.clone().or_else(|| self.several_workers());
        let cores = self.size(
            self.flags.cores.clone(),
            CORES_VARIABLE,
            doubt.as_ref(),
            reader,
            |reader, setting| reader.worker_cores(setting),
        );
        let memory = self.size(
            self.flags.memory.clone(),
            POOL_VARIABLE,
            doubt.as_ref(),
            reader,
            |reader, setting| reader.memory(setting, MemorySyntax::WorkerPool),
        );
        // The pool dwarfs the daemon, so a mere doubt about it is reported but stops no sizing.
        let daemon = heap(variable.visible_setting(name, unknowns), reader);
        if let Some(cause) = &variable.doubt {
            reader.notes.hide(name, cause);
        }
        // The worker itself never reads the executors' settings, so no slip in them stops it.
        let version = reader.version;
        let (executor_memory, executor_cores) = reader.notes.tolerating(|notes| {
            let conf = self.executor_conf(given, declared, notes);
            let mut reader = ConfParser { version, notes };
            (
                reader.memory(conf.get(EXECUTOR_MEMORY), MemorySyntax::Mebibytes),
                reader.count(conf.get(EXECUTOR_CORES), 1, None),
            )
        });
        Process { cores, memory, daemon, executor_memory, executor_cores, ..Process::default() }
    }

    /// A flag beats the variable, but the worker parses the variable first and exits if it cannot.
    fn size<T: Copy>(
        &self,
        flag: Option<ConfValue>,
        name: &str,
        doubt: Option<&Cause>,
        reader: &mut ConfParser,
        read: fn(&mut ConfParser, Option<ConfValue>) -> Reading<T>,
    ) -> Reading<T> {
        if let Some(cause) = doubt {
            reader.notes.hide(name, cause);
            return Reading::Unknown;
        }
        let variable = self.variables.get(name).setting(name, self.variables.env.unknowns);
        if flag.is_none() {
            return read(reader, variable);
        }
        // A bare number always parses, even as 0 MiB.
        let may_not_parse = |setting: &ConfValue| {
            setting.text.as_ref().is_ok_and(|text| text.parse::<u32>().is_err())
        };
        read(reader, variable.filter(may_not_parse));
        read(reader, flag)
    }

    fn several_workers(&self) -> Option<Cause> {
        let instances = self.variables.get(INSTANCES_VARIABLE);
        instances.text().filter(|count| self.is_scripted && !["", "1"].contains(count))?;
        let origin = format!("several workers at once, as {INSTANCES_VARIABLE} is set");
        Some(Cause::new(&origin, "Remove that variable, and run more pods instead."))
    }

    fn executor_conf(&self, given: Conf, declared: Conf, notes: &mut Notes) -> Conf {
        let unknowns = self.variables.env.unknowns;
        let mut conf = Conf::default();
        let mut define = |options: &[String], source: Source| {
            let properties = options.iter().filter_map(|it| it.strip_prefix("-D")?.split_once('='));
            for (key, value) in properties {
                conf.set(key, unknowns.setting(key, value, source.clone()));
            }
        };
        match &self.java_options {
            Some(options) => define(options, Source::CommandLine),
            None => {
                for name in ["SPARK_DAEMON_JAVA_OPTS", "SPARK_WORKER_OPTS"] {
                    let variable = self.variables.get(name);
                    let options = variable.text().filter(|options| {
                        options.contains("-Dspark.executor.")
                            && unknowns.afford(options.len().saturating_mul(8))
                    });
                    let options = options.and_then(shlex::split).unwrap_or_default();
                    define(&options, Source::Elsewhere(name.to_owned()));
                }
            }
        }
        conf.fall_back_on(given);
        if !(conf.has(EXECUTOR_MEMORY) && conf.has(EXECUTOR_CORES)) {
            match self.conf_dir.properties(notes) {
                Ok(properties) => conf.fall_back_on(properties),
                Err(_) if conf.has(EXECUTOR_MEMORY) || declared.has(EXECUTOR_MEMORY) => {}
                Err(cause) => notes.hide(EXECUTOR_MEMORY, &cause),
            }
        }
        conf.fall_back_on(declared);
        conf
    }
}

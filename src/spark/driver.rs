//! The size of a driver or an executor, as far as its pod shows it.

use super::application::{DEPLOY_MODE, MASTER, is_non_jvm};
use super::conf::Conf;
use super::conf_dir::ConfDir;
use super::launch::Launch;
use super::process::Process;
use super::program::Program;
use super::reader::{ConfParser, MemorySyntax};
use super::role::{Launcher, Role};
use super::role_pod::{Additions, RolePod};
use super::submission::{Language, Mode, Submission};
use super::submit::{DRIVER_MEMORY, Submitted};
use super::worker::DAEMON_VARIABLE;
use super::{java, startup, submit_variables};
use crate::cause::Cause;
use crate::kubernetes::{Env, Unknowns, Variable};
use crate::limits;
use crate::reading::{ConfValue, Notes, Reading, Source};
use crate::shell::Variables;
use crate::units::Mebibytes;

const MEMORY_VARIABLE: &str = "SPARK_DRIVER_MEMORY";
const OLD_MEMORY_VARIABLE: &str = "SPARK_MEM";

/// Of a pod that Spark built, only what is plain to see counts.
fn shown(name: &str, variable: &Variable, unknowns: &Unknowns) -> Option<ConfValue> {
    variable.visible_setting(name, unknowns).filter(|setting| setting.text.is_ok())
}

pub(crate) fn executor(env: &Env, declared: &Conf, reader: &mut ConfParser) -> Process {
    let variable = |name| shown(name, &env.get(name), env.unknowns);
    Process {
        cores: reader.count(
            variable("SPARK_EXECUTOR_CORES").or_else(|| declared.get("spark.executor.cores")),
            1,
            None,
        ),
        memory: reader.memory(variable("SPARK_EXECUTOR_MEMORY"), MemorySyntax::Jvm).or_else(|| {
            reader.memory(declared.get("spark.executor.memory"), MemorySyntax::ExecutorHeap)
        }),
        ..Process::default()
    }
}

/// Also gives as much of its conf as the pod shows.
pub(crate) fn built_driver(env: &Env, declared: Conf, reader: &mut ConfParser) -> (Process, Conf) {
    let arguments = env.expand_all(env.container.args.iter().skip(1).map(|word| &**word));
    let mut conf = Submitted::default().with_arguments(&arguments, env.unknowns).conf;
    conf.fall_back_on(declared);
    let readable = |key| conf.get(key).filter(|setting| setting.text.is_ok());
    let heap = readable(DRIVER_MEMORY)
        .or_else(|| shown(MEMORY_VARIABLE, &env.get(MEMORY_VARIABLE), env.unknowns));
    let process = Process {
        cores: reader.count(readable("spark.driver.cores"), 1, None),
        memory: reader
            .memory(heap.filter(|heap| heap.text.as_deref() != Ok("")), MemorySyntax::Jvm),
        ..Process::default()
    };
    (process, conf)
}

/// What must hold for a pod to run a driver at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Guess {
    /// Nothing that can be seen says client mode, and the image's own defaults may say otherwise.
    ClientMode,
    /// Only code that starts Spark reads this variable.
    Variable(&'static str),
}

/// What a client-mode driver shows beside its own size.
#[derive(Default)]
pub(crate) struct ClientJob {
    pub conf: Conf,
    /// False where only a part of the conf can be seen.
    pub is_whole: bool,
    /// Something unread may set a server's heap, or allow a small one. That alone is no finding.
    pub is_worth_a_lookup: bool,
    pub guess: Option<Guess>,
    pub least_heap: Option<Mebibytes>,
    pub is_non_jvm: bool,
}

/// Merges the properties files into the conf, and gives the variables that the launcher sees.
pub(super) fn load_files<'a>(
    submitted: &mut Submitted,
    launch: &Launch<'a>,
    notes: &mut Notes,
) -> Variables<'a> {
    let conf_dir = ConfDir::locate(&launch.variables, None);
    let (extra, named) = (&submitted.extra_properties_files, submitted.properties_file.as_deref());
    if extra.len() > limits::PLACES_SEARCHED {
        let origin = format!("properties files past the limit of {}", limits::PLACES_SEARCHED);
        submitted.doubt = Some(Cause::new(&origin, "Use fewer files."));
    }
    let extra = extra.iter().rev().take(limits::PLACES_SEARCHED).map(String::as_str);
    let defaults = (named.is_none() || submitted.loads_defaults).then_some(None);
    // Nothing is known of a file under one that cannot be read.
    for path in extra.chain(named).map(Some).chain(defaults) {
        match conf_dir.properties_at(path, notes) {
            Ok(properties) => {
                submitted.has_read_a_file |= !properties.is_empty();
                submitted.conf.fall_back_on(properties);
            }
            Err(cause) => {
                submitted.doubt.get_or_insert(cause);
                break;
            }
        }
    }
    match launch.runtime_options {
        Some(_) => launch.variables.clone(),
        None => conf_dir.apply_spark_env(launch.variables.clone()),
    }
}

/// A driver in a pod that Spark did not build. `is_marked` says that a label or an annotation calls
/// it a driver.
pub(crate) fn client_driver<'a>(
    env: &'a Env<'a>,
    launch: Option<&Launch<'a>>,
    declared: Option<Conf>,
    is_marked: bool,
    reader: &mut ConfParser,
) -> (Process, ClientJob) {
    let mut submitted = launch.map(Submitted::parse).unwrap_or_default();
    let variables = match launch {
        Some(launch) => load_files(&mut submitted, launch, reader.notes),
        None => Variables::new(env),
    };
    let is_declared = declared.is_some();
    submitted.conf.fall_back_on(declared.unwrap_or_default());
    if launch.is_some() {
        submitted.fall_back_on_environment(&variables);
    }
    let can_only_be_client = submitted.can_only_be_client();
    let Submitted { mut conf, doubt, is_server, is_python_or_r, has_read_a_file, .. } = submitted;
    let doubt = doubt.or_else(|| launch.and(env.unknowns.exceeded()));
    // An option beats every file and variable, but only on a command line that can be read.
    let is_obscured = launch.is_some_and(|launch| launch.is_obscured);
    let or_pass = |option: &str, cause: &Cause| {
        if is_obscured || env.unknowns.exceeded().is_some() {
            return cause.to_owned();
        }
        cause.or_advise(&format!("Or end Spark's options with {option}."))
    };
    let variable = launch.and_then(submit_variables::name_of);
    let mut guess = variable.filter(|_| !is_marked && !is_declared).map(Guess::Variable);
    if !is_marked && launch.is_some_and(|launch| launch.program == Program::Submit) {
        match (conf.text(DEPLOY_MODE), doubt.as_ref()) {
            (_, Some(cause)) if is_obscured => return hidden(DRIVER_MEMORY, cause, reader),
            (Some("cluster"), _) => return Default::default(),
            (None, Some(cause)) if !can_only_be_client => {
                return hidden(DEPLOY_MODE, &or_pass("--deploy-mode", cause), reader);
            }
            (None, None) if !(can_only_be_client || is_declared || has_read_a_file) => {
                guess = guess.or(Some(Guess::ClientMode));
            }
            _ => {}
        }
    }
    let has_unread_conf = doubt.is_some();
    let is_whole = is_declared || (launch.is_some() && doubt.is_none());

    // The launcher takes the first of these that is not empty.
    let heap_in = |name: &str, variable: &Variable| {
        variable.visible_setting(name, env.unknowns).filter(|heap| heap.text.as_deref() != Ok(""))
    };
    let mut has_unread_heap = false;
    if let Some(options) = launch.and_then(|launch| launch.runtime_options.as_ref()) {
        let heap = java::heap(options, &variables).setting(java::HEAP_OPTION, env.unknowns);
        heap.into_iter().for_each(|heap| conf.set(DRIVER_MEMORY, heap));
        // Only Spark's launcher reads these.
        conf.remove("spark.driver.extraJavaOptions");
        conf.remove("spark.driver.defaultJavaOptions");
    } else if is_server {
        let variable = variables.get(DAEMON_VARIABLE);
        has_unread_heap = variable.doubt.is_some();
        heap_in(DAEMON_VARIABLE, &variable)
            .into_iter()
            .for_each(|heap| conf.set(DRIVER_MEMORY, heap));
    }
    if !conf.has(DRIVER_MEMORY) {
        let variable = variables.get(MEMORY_VARIABLE);
        let heap = heap_in(MEMORY_VARIABLE, &variable)
            .or_else(|| heap_in(OLD_MEMORY_VARIABLE, &variables.get(OLD_MEMORY_VARIABLE)));
        let in_variable = variable.doubt.map(|cause| (MEMORY_VARIABLE, cause));
        match (heap, doubt.map(|cause| (DRIVER_MEMORY, cause)).or(in_variable)) {
            (Some(heap), _) => conf.set(DRIVER_MEMORY, heap),
            _ if is_declared => {}
            _ if launch.is_none() => return Default::default(),
            (None, Some((name, cause))) => {
                return hidden(name, &or_pass("--driver-memory", &cause), reader);
            }
            (None, None) => {}
        }
    }

    let submission = Submission {
        conf: &conf,
        launcher: Launcher::SparkSubmit,
        mode: Mode::Client,
        language: Language::Jvm,
    };
    let pod = RolePod::read(Role::Driver, submission, Additions::default(), reader);
    let is_chosen =
        pod.overhead.stated().is_none_or(|overhead| overhead.setting.source != Source::Default);
    let process = Process {
        cores: pod.cores,
        memory: pod.heap,
        cpu_request: pod.cpu_request,
        overhead: if is_chosen { pod.overhead } else { Reading::Unset },
        ..Process::default()
    };
    // Without a master, spark-submit runs everything in the driver. A notebook's code sets its own.
    if launch.is_some() && !conf.has(MASTER) && !(variable.is_some() && is_declared) {
        conf.set(MASTER, ConfValue::new(MASTER, "local[*]", Source::Default));
    }
    let least_heap = startup::least_heap(&conf, Role::Driver);
    let is_too_small = process.memory.value().is_some_and(|heap| Some(heap) < least_heap);
    let is_worth_a_lookup = has_unread_heap || (has_unread_conf && is_too_small);
    conf.set(DEPLOY_MODE, ConfValue::new(DEPLOY_MODE, "client", Source::Default));
    let is_non_jvm = is_python_or_r || is_non_jvm(&conf);
    (process, ClientJob { conf, is_whole, is_worth_a_lookup, guess, least_heap, is_non_jvm })
}

fn hidden(key: &str, cause: &Cause, reader: &mut ConfParser) -> (Process, ClientJob) {
    reader.notes.hide(key, cause);
    (
        Process { cores: Reading::Unknown, memory: Reading::Unknown, ..Process::default() },
        ClientJob::default(),
    )
}

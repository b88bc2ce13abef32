//! The size of a driver or an executor, as far as its pod shows it.

use super::application::{DEPLOY_MODE, MASTER};
use super::conf::Conf;
use super::conf_dir::ConfDir;
use super::launch::Launch;
use super::process::Process;
use super::program::Program;
use super::reader::{MemorySyntax, Reader};
use super::role::{Launcher, Role};
use super::role_pod::{Additions, Language, Mode, RolePod, Submission};
use super::submit::{DRIVER_MEMORY, Submitted};
use crate::sizing::kubernetes::env::{Env, Variable};
use crate::sizing::kubernetes::unknowns::Unknowns;
use crate::sizing::reading::{Reading, Setting, Source};

const MEMORY_VARIABLE: &str = "SPARK_DRIVER_MEMORY";

/// Of a pod that Spark built, only what is plain to see counts.
fn shown(name: &str, variable: &Variable, unknowns: &Unknowns) -> Option<Setting> {
    variable.visible_setting(name, unknowns).filter(|setting| setting.text.is_ok())
}

pub(crate) fn executor(env: &Env, declared: &Conf, reader: &mut Reader) -> Process {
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

pub(crate) fn built_driver(env: &Env, declared: Conf, reader: &mut Reader) -> Process {
    let arguments = env.expand_all(env.container.args.iter().skip(1).map(|word| &**word));
    let mut conf = Submitted::from_arguments(&arguments, Program::Submit, env.unknowns).conf;
    conf.fall_back_on(declared);
    let readable = |key| conf.get(key).filter(|setting| setting.text.is_ok());
    let heap = readable(DRIVER_MEMORY)
        .or_else(|| shown(MEMORY_VARIABLE, &env.get(MEMORY_VARIABLE), env.unknowns));
    Process {
        cores: reader.count(readable("spark.driver.cores"), 1, None),
        memory: reader
            .memory(heap.filter(|heap| heap.text.as_deref() != Ok("")), MemorySyntax::Jvm),
        ..Process::default()
    }
}

/// A driver in a pod that Spark did not build, and its conf if the whole of that can be seen.
/// `is_marked` says that a label or an annotation calls it a driver.
pub(crate) fn client_driver(
    env: &Env,
    launch: Option<&Launch>,
    declared: Option<Conf>,
    is_marked: bool,
    reader: &mut Reader,
) -> (Process, Option<Conf>) {
    let Submitted { mut conf, properties_file, mut doubt } =
        launch.map(Submitted::parse).unwrap_or_default();
    let heap_variable = match launch {
        Some(launch) => {
            let conf_dir = ConfDir::locate(&launch.variables, properties_file);
            match conf_dir.properties(reader.notes) {
                Ok(properties) => conf.fall_back_on(properties),
                Err(cause) => doubt = doubt.or(Some(cause)),
            }
            if conf.has(DRIVER_MEMORY) {
                Variable::default()
            } else {
                conf_dir.apply_spark_env(launch.variables.clone()).get(MEMORY_VARIABLE)
            }
        }
        None => Variable { doubt: None, ..env.get(MEMORY_VARIABLE) },
    };
    let is_declared = declared.is_some();
    conf.fall_back_on(declared.unwrap_or_default());
    if !is_marked && launch.is_some_and(|launch| launch.program == Program::Submit) {
        match (conf.text(DEPLOY_MODE), &doubt) {
            (Some("cluster"), _) => return (Process::default(), None),
            (None, Some(cause)) => return hidden(DEPLOY_MODE, cause, reader),
            _ => {}
        }
    }
    let is_whole = is_declared || (launch.is_some() && doubt.is_none());
    if let Some(heap) = heap_variable
        .visible_setting(MEMORY_VARIABLE, env.unknowns)
        .filter(|heap| heap.text.as_deref() != Ok("") && !conf.has(DRIVER_MEMORY))
    {
        conf.set(DRIVER_MEMORY, heap);
    }
    if !conf.has(DRIVER_MEMORY) && !is_declared {
        if let Some(cause) = doubt.or(heap_variable.doubt) {
            return hidden(DRIVER_MEMORY, &cause, reader);
        } else if launch.is_none() {
            return (Process::default(), None);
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
    // Without a master, spark-submit runs everything in the driver.
    let has_master = conf.has(MASTER) || launch.is_none();
    conf.set(DEPLOY_MODE, Setting::new(DEPLOY_MODE, "client", Source::Default));
    (process, (is_whole && has_master).then_some(conf))
}

fn hidden(key: &str, cause: &str, reader: &mut Reader) -> (Process, Option<Conf>) {
    reader.notes.hide(key, cause);
    (Process { cores: Reading::Unknown, memory: Reading::Unknown, ..Process::default() }, None)
}

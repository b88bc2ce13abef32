//! The manifest or conf that `--for` names: what it states, and where a setting goes in it.

use std::path::Path;

use serde_json::{Value, json};
use spark_sizing_policy::conf_entries;

use super::declared::{
    CORES, DYNAMIC, Declared, FACTOR, INITIAL, INSTANCES, MAXIMUM, MINIMUM, REQUIRED, Role,
};
use super::job::{Job, Size};
use super::log::failure::Failure;
use super::naming;
use crate::input::entry::Entry;
use crate::input::item::Item;
use crate::input::{Found, Input, Kept};
use crate::problem::Problem;
use crate::progress::Progress;

const KUBEFLOW: &str = "sparkoperator.k8s.io";
const APACHE: &str = "spark.apache.org";
const ALLOCATION: &str = "dynamicAllocation";

/// The section and the name of each field of Kubeflow's, which beats `sparkConf`.
const TYPED: [(&str, &str, &str); 13] = [
    (Role::EXECUTOR.heap, "executor", "memory"),
    (Role::EXECUTOR.overhead, "executor", "memoryOverhead"),
    (Role::EXECUTOR.java_options[1], "executor", "javaOptions"),
    (CORES, "executor", "cores"),
    (INSTANCES, "executor", "instances"),
    (Role::DRIVER.heap, "driver", "memory"),
    (Role::DRIVER.overhead, "driver", "memoryOverhead"),
    (Role::DRIVER.java_options[1], "driver", "javaOptions"),
    ("spark.driver.cores", "driver", "cores"),
    (DYNAMIC, ALLOCATION, "enabled"),
    (MINIMUM, ALLOCATION, "minExecutors"),
    (INITIAL, ALLOCATION, "initialExecutors"),
    (MAXIMUM, ALLOCATION, "maxExecutors"),
];

/// A job, and the object in the file that declares it.
pub struct Pair {
    pub job: usize,
    pub entry: usize,
    /// The job's, with what the file states.
    pub size: Size,
    pub notes: Vec<String>,
}

pub fn read(path: &Path, namespace: &str, jobs: &[Job]) -> Result<(Input, Vec<Pair>), Problem> {
    let mut input = Input::new(namespace, Kept::ExactText);
    input.read(&[path.to_owned()], Found::ByName, &Progress::new());
    if let Some(problem) = input.problems.drain(..).next() {
        return Err(problem);
    }
    let pairs =
        pairs(&input, namespace, jobs).map_err(|cause| Problem::new(path.display(), cause))?;
    Ok((input, pairs))
}

fn pairs(input: &Input, namespace: &str, jobs: &[Job]) -> Result<Vec<Pair>, String> {
    let is_job = |(_, entry): &(usize, &Entry)| entry.is_conf || spec_path(&entry.open()).is_some();
    let declaring: Vec<_> = input.entries.iter().enumerate().filter(is_job).collect();
    let mut pairs = Vec::new();
    for (entry, item) in declaring.iter().map(|(index, entry)| (*index, entry.open())) {
        let stated = stated(&item);
        let app_name = stated.iter().rfind(|(key, _)| key == "spark.app.name");
        let names =
            Vec::from_iter(app_name.map(|(_, name)| name.clone()).into_iter().chain([item.name()]));
        let named = naming::job_of(&names, &item.namespace(), namespace, jobs)?;
        // A job's code often gives it a name of its own.
        let Some(job) = named.or((jobs.len() == 1 && declaring.len() == 1).then_some(0)) else {
            continue;
        };
        if let Some((key, _)) = stated.iter().find(|(key, it)| Declared::is_unreadable(key, it)) {
            return Err(format!(
                "its {key} is not a plain value; take the changes from --emit conf, without --for"
            ));
        }
        let size = jobs[job].present.with(stated.iter().map(|(key, it)| (&**key, &**it)));
        if size.executor.heap == 0 || size.driver.heap == 0 {
            return Err(
                "Spark would refuse one of its sizes, which `spark-sizing check` names".into()
            );
        }
        let is_limited =
            spec_of(&item).is_some_and(|spec| !spec["executor"]["memoryLimit"].is_null());
        let was_killed =
            jobs[job].runs.iter().any(|it| it.run.failures.contains(&Failure::Container));
        let notes = [
            (
                named.is_none() && (app_name.is_some() || spec_of(&item).is_some()),
                "The file has another name or namespace, and is taken for this job's since it is the only one.",
            ),
            (
                is_limited && was_killed,
                "Its executors' memoryLimit is the limit that they met, so raise that too.",
            ),
        ];
        let notes =
            notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note.into()).collect();
        pairs.push(Pair { job, entry, size, notes });
    }
    let is_shared = |pair: &Pair| pairs.iter().filter(|it| it.job == pair.job).count() > 1;
    Err(match () {
        () if declaring.is_empty() => {
            "holds neither a Spark conf nor an operator's application; take the changes from --emit conf"
        }
        () if pairs.is_empty() => "no job in the logs has its name; give only the logs of its job",
        () if pairs.iter().any(is_shared) => "several of its objects have one job's name; give a file with only one",
        () => return Ok(pairs),
    }.into())
}

fn spec_of(item: &Item) -> Option<&Value> {
    item.object().pointer(spec_path(item)?)
}

fn spec_path(item: &Item) -> Option<&'static str> {
    match (item.group(), item.kind()) {
        (KUBEFLOW, "ScheduledSparkApplication") => Some("/spec/template"),
        (KUBEFLOW | APACHE, "SparkApplication") | (KUBEFLOW, "SparkConnect") => Some("/spec"),
        _ => None,
    }
    .filter(|path| item.object().pointer(path).is_some_and(Value::is_object))
}

/// `None` where the operator has no such field, or does not pass it on.
fn typed_field(item: &Item, spec: &Value, key: &str) -> Option<(&'static str, &'static str)> {
    let (_, section, name) =
        TYPED.into_iter().find(|(it, ..)| *it == key).filter(|_| item.group() == KUBEFLOW)?;
    match (item.kind(), section) {
        (_, ALLOCATION) if spec[ALLOCATION]["enabled"] != true => None,
        ("SparkConnect", _) if ["memoryOverhead", "javaOptions"].contains(&name) => None,
        ("SparkConnect", "driver") => Some(("server", name)),
        _ => Some((section, name)),
    }
}

/// Its settings, of which the last of a key wins.
fn stated(item: &Item) -> Vec<(String, String)> {
    let Some(spec) = spec_of(item) else {
        return conf_entries(item.conf()).unwrap_or_default();
    };
    let in_conf =
        spec["sparkConf"].as_object().into_iter().flatten().map(|(key, value)| (&**key, value));
    let typed = TYPED.iter().filter_map(|(key, ..)| {
        typed_field(item, spec, key).map(|(section, name)| (*key, &spec[section][name]))
    });
    let tolerated = &spec["applicationTolerations"]["instanceConfig"];
    let others = [
        (FACTOR, &spec["memoryOverheadFactor"]),
        (REQUIRED[0], &tolerated["initExecutors"]),
        (REQUIRED[1], &tolerated["minExecutors"]),
    ];
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    in_conf
        .chain(typed)
        .chain(others)
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| (key.to_owned(), text(value)))
        .collect()
}

/// The same object with each change in the field that wins.
pub fn changed<'c>(item: &Item, changes: impl Iterator<Item = (&'c str, &'c str)>) -> Item {
    let mut object = item.object().clone();
    let Some(spec) = spec_path(item).and_then(|path| object.pointer_mut(path)) else {
        // The blank line ends a last one that a backslash would carry on.
        let lines: String = changes.map(|(key, value)| format!("\n\n{key}={value}")).collect();
        return Item::of_conf(&format!("{}{lines}", item.conf()), &item.namespace());
    };
    for (key, value) in changes {
        let is_in_conf = !spec["sparkConf"][key].is_null();
        let field = typed_field(item, spec, key)
            .filter(|(section, name)| !is_in_conf || !spec[section][name].is_null());
        let (section, name) = field.unwrap_or(("sparkConf", key));
        if !spec[section].is_object() {
            spec[section] = json!({});
        }
        spec[section][name] =
            value.parse::<u32>().ok().filter(|_| field.is_some()).map_or(value.into(), Value::from);
    }
    Item::new(object, &item.namespace())
}

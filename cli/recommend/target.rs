//! The manifest or conf that `--for` names: what it states, and where a setting goes in it.

use std::path::Path;

use serde_json::{Value, json};
use spark_sizing_policy::conf_entries;

use super::declared::{CORES, DYNAMIC, INITIAL, INSTANCES, MAXIMUM, MINIMUM, Role};
use super::job::Job;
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
const TYPED: [(&str, &str, &str); 11] = [
    (Role::EXECUTOR.heap, "executor", "memory"),
    (Role::EXECUTOR.overhead, "executor", "memoryOverhead"),
    (CORES, "executor", "cores"),
    (INSTANCES, "executor", "instances"),
    (Role::DRIVER.heap, "driver", "memory"),
    (Role::DRIVER.overhead, "driver", "memoryOverhead"),
    ("spark.driver.cores", "driver", "cores"),
    (DYNAMIC, ALLOCATION, "enabled"),
    (MINIMUM, ALLOCATION, "minExecutors"),
    (INITIAL, ALLOCATION, "initialExecutors"),
    (MAXIMUM, ALLOCATION, "maxExecutors"),
];

/// The file's objects, and for each job that it declares, that job's place and its object's.
pub fn read(
    path: &Path,
    namespace: &str,
    jobs: &[Job],
) -> Result<(Input, Vec<(usize, usize)>), Problem> {
    let mut input = Input::new(namespace, Kept::ExactText);
    input.read(&[path.to_owned()], Found::ByName, &Progress::new());
    if let Some(problem) = input.problems.drain(..).next() {
        return Err(problem);
    }
    let is_job = |(_, entry): &(usize, &Entry)| entry.is_conf || spec_path(&entry.open()).is_some();
    let declaring: Vec<_> = input.entries.iter().enumerate().filter(is_job).collect();
    let job_of = |(index, entry): &(usize, &Entry)| {
        let item = entry.open();
        let stated = stated(&item).into_iter().rfind(|(key, _)| key == "spark.app.name");
        let names = [stated.map(|(_, name)| name), Some(item.name())];
        let named = jobs.iter().enumerate().filter(|(_, job)| {
            names.iter().flatten().any(|name| naming::are_alike(name, &job.name))
        });
        let nearest =
            named.max_by_key(|(_, job)| job.namespace.as_deref() == Some(&item.namespace()));
        let only = (jobs.len() == 1 && declaring.len() == 1).then_some(0);
        Some((nearest.map(|(place, _)| place).or(only)?, *index))
    };
    let pairs: Vec<_> = declaring.iter().filter_map(job_of).collect();
    let cause = match () {
        () if declaring.is_empty() => {
            "holds neither a Spark conf nor an operator's application; take the changes from --emit conf"
        }
        () if pairs.is_empty() => "no job in the logs has its name; give only the logs of its job",
        () => return Ok((input, pairs)),
    };
    Err(Problem::new(path.display(), cause))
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
        ("SparkConnect", _) if name == "memoryOverhead" => None,
        ("SparkConnect", "driver") => Some(("server", name)),
        _ => Some((section, name)),
    }
}

/// Its settings, of which the last of a key wins.
pub fn stated(item: &Item) -> Vec<(String, String)> {
    let Some(spec) = spec_path(item).and_then(|path| item.object().pointer(path)) else {
        return conf_entries(item.conf()).unwrap_or_default();
    };
    let in_conf =
        spec["sparkConf"].as_object().into_iter().flatten().map(|(key, value)| (&**key, value));
    let typed = TYPED.iter().filter_map(|(key, ..)| {
        typed_field(item, spec, key).map(|(section, name)| (*key, &spec[section][name]))
    });
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    in_conf
        .chain(typed)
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

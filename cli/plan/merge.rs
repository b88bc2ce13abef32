//! Merges a line's options, its files and its environment, in Spark's order.

use std::env;
use std::path::{Path, PathBuf};

use spark_sizing_policy::{conf_entries, spark_env};

use super::conf::{Conf, DEPLOY_MODE, MASTER, NAME};
use super::line::{LINE, Line, name_in};
use crate::input::source::Source;
use crate::problem::Problem;

/// The options that beat `--conf`, wherever they stand.
const OVERRIDING: [(&str, &str); 7] = [
    ("master", MASTER),
    ("deploy-mode", DEPLOY_MODE),
    ("name", NAME),
    ("driver-cores", "spark.driver.cores"),
    ("executor-cores", "spark.executor.cores"),
    ("executor-memory", "spark.executor.memory"),
    ("num-executors", "spark.executor.instances"),
];
/// Spark's launcher turns these into a `--conf` in their place, so a later one beats them.
const SHORTHANDS: [(&str, &str); 2] = [
    ("driver-memory", "spark.driver.memory"),
    ("driver-java-options", "spark.driver.extraJavaOptions"),
];
/// Each is the last resort for its setting.
const VARIABLES: [(&str, &str); 5] = [
    ("MASTER", MASTER),
    ("DEPLOY_MODE", DEPLOY_MODE),
    ("SPARK_DRIVER_MEMORY", "spark.driver.memory"),
    ("SPARK_EXECUTOR_MEMORY", "spark.executor.memory"),
    ("SPARK_EXECUTOR_CORES", "spark.executor.cores"),
];
const MOST_NOTES: usize = 20;
const SIZING_FAMILIES: [&str; 6] = [
    "spark.driver.",
    "spark.dynamicAllocation.",
    "spark.executor.",
    "spark.kubernetes.",
    "spark.memory.",
    "spark.submit.",
];

pub fn conf_of(line: &Line, notes: &mut Vec<String>) -> Result<Conf, Problem> {
    let environment = Environment::of(line);
    let refuse =
        |what, word: &str| line.unknowns.refuse(what, word).map_err(|it| Problem::new(LINE, it));
    let files = line.all("properties-file").chain(line.all("extra-properties-file"));
    files
        .chain(environment.get("SPARK_CONF_DIR"))
        .try_for_each(|it| refuse("which file it reads", it))?;
    let named = line.last("properties-file").map(PathBuf::from);
    let reads_defaults = named.is_none() || line.last("load-spark-defaults").is_some();
    let defaults = environment.file("spark-defaults.conf").filter(|_| reads_defaults);
    notes.extend(defaults.iter().map(|path| format!("Spark also reads {}.", path.display())));

    let mut conf = Conf::default();
    let extra = line.all("extra-properties-file").map(PathBuf::from);
    for path in defaults.into_iter().chain(named).chain(extra) {
        conf.0.extend(read(&path, notes)?.0);
    }
    let mut numbers = 1..;
    for (name, value) in &line.options {
        if let Some((_, key)) = SHORTHANDS.iter().find(|(it, _)| it == name) {
            conf.set(key, value);
        } else if *name == "conf" {
            // The word itself may be a secret.
            let which = format!("its --conf number {}", numbers.next().unwrap_or_default());
            let (key, value) = match value.split_once('=') {
                Some(pair) => pair,
                None => {
                    refuse("which settings it has", value)?;
                    return Err(Problem::new(
                        LINE,
                        format!("{which} has no =; write --conf KEY=VALUE"),
                    ));
                }
            };
            if line.unknowns.name_in(key).is_some()
                && may_bear_on_size(line.unknowns.known_start(key))
            {
                refuse("which settings it has", key)?;
            } else if !key.starts_with("spark.") {
                notes.push(format!("Spark ignores {which}, whose key does not start with spark."));
            }
            conf.set(key, value);
        }
    }
    for (name, key) in OVERRIDING {
        line.last(name).into_iter().for_each(|value| conf.set(key, value));
    }
    for (name, key) in VARIABLES {
        if let (None, Some(value)) = (conf.get(key), environment.sourced(name)?) {
            let unknown = |from| format!("{name} comes from {from}; set {key} on the line");
            conf.set(key, &value.map_err(|from| Problem::new("spark-env.sh", unknown(from)))?);
            notes.push(format!("{key} comes from the variable {name}."));
        }
    }
    Ok(conf)
}

/// For a key of which only the start is known.
fn may_bear_on_size(start: &str) -> bool {
    let is_related = |family: &&str| family.starts_with(start) || start.starts_with(family);
    let is_a_mark = ["label.", "annotation.", "secret", "selector.", "driverEnv."]
        .iter()
        .any(|it| start.contains(it));
    SIZING_FAMILIES.iter().any(is_related) && !is_a_mark
}

fn read(path: &Path, notes: &mut Vec<String>) -> Result<Conf, Problem> {
    let source = Source::read(path)?;
    if source.marked.is_some() {
        notes.push(format!(
            "{} starts with a byte-order mark, which Spark misreads. Save it as plain UTF-8.",
            path.display()
        ));
    }
    let conf = Conf::parse(&source.text).map_err(|cause| source.problem(cause))?;
    let entries = conf_entries(&source.text).unwrap_or_default();
    let overridden =
        entries.iter().filter(|(key, value)| may_bear_on_size(key) && conf.get(key) != Some(value));
    for (key, _) in overridden.take(MOST_NOTES) {
        notes.push(format!(
            "{} sets {} again, and the later line wins.",
            path.display(),
            name_in(key)
        ));
    }
    if conf.0.is_empty() {
        notes.push(format!("No line of {} sets a spark.* key.", path.display()));
    }
    Ok(conf)
}

struct Environment {
    variables: Vec<(String, String)>,
    conf_directory: Option<PathBuf>,
}

impl Environment {
    fn of(line: &Line) -> Self {
        let inherited = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let variables = inherited.chain(line.variables.clone()).collect();
        let environment = Self { variables, conf_directory: None };
        let path = |name| environment.get(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let in_home = || Some(path("SPARK_HOME").or(line.home.clone())?.join("conf"));
        Self { conf_directory: path("SPARK_CONF_DIR").or_else(in_home), ..environment }
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.variables.iter().rfind(|(it, _)| it == name).map(|(_, value)| &**value)
    }

    fn file(&self, name: &str) -> Option<PathBuf> {
        Some(self.conf_directory.as_ref()?.join(name)).filter(|path| path.is_file())
    }

    /// The variable after spark-env.sh. The inner error says where a value comes from that only
    /// running the script would show.
    fn sourced(&self, name: &str) -> Result<Option<Result<String, String>>, Problem> {
        let is_loaded = self.get("SPARK_ENV_LOADED").is_some_and(|it| !it.is_empty());
        let Some(path) = self.file("spark-env.sh").filter(|_| !is_loaded) else {
            return Ok(self.get(name).map(|value| Ok(value.to_owned())));
        };
        Ok(spark_env(&Source::read(&path)?.text, &self.variables, name))
    }
}

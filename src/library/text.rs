//! Users' text, read and shown as the policy does it.

use crate::kubernetes::{Container, Env, EnvVar, List, Lookups, PodObject, Text, Unknowns};
use crate::model::job_name;
use crate::properties;
use crate::shell::Variables;
use crate::spark::launch;
use crate::units::spark_size::{self, Suffix};

/// At most `limit` bytes of `text`, with `?` for anything that could steer a terminal or a log.
pub fn printable(text: &str, limit: usize) -> String {
    crate::text::printable(text, limit)
}

/// The keys of a file in spark-defaults.conf format, in order, as Java reads them.
pub fn conf_keys(conf: &str) -> impl Iterator<Item = String> {
    properties::entries(conf).map(|entry| entry.map_or_else(|error| error.key, |(key, _)| key))
}

/// The namespace that such a file submits to: its last `spark.kubernetes.namespace`.
pub fn conf_namespace(conf: &str) -> Option<String> {
    let is_it = |(key, _): &(String, String)| key == "spark.kubernetes.namespace";
    let (_, value) = properties::entries(conf).flatten().filter(is_it).last()?;
    Some(value.trim().to_owned()).filter(|namespace| !namespace.is_empty())
}

/// Each key of such a file with its value, as Spark trims it, which spares line breaks. The error is
/// the key of an entry with a malformed `\u` escape, for which Java refuses the whole file.
pub fn conf_entries(conf: &str) -> Result<Vec<(String, String)>, String> {
    let is_trimmed = |c| c <= ' ' && c != '\r' && c != '\n';
    let trimmed = |(key, value): (String, String)| (key, value.trim_matches(is_trimmed).to_owned());
    properties::entries(conf).map(|entry| entry.map(trimmed).map_err(|error| error.key)).collect()
}

/// Such a file with a new value, which needs no escapes, in the entry that sets a key. Everything else
/// keeps its bytes. `None` where no entry sets it.
pub fn conf_with(conf: &str, key: &str, value: &str) -> Option<String> {
    properties::replaced(conf, key, value)
}

/// A size as Spark reads it, such as `4g`, in MiB. A bare number is in MiB too.
pub fn conf_mebibytes(size: &str) -> Option<u64> {
    let size = spark_size::parse(size)?;
    Some(if size.suffix == Suffix::Missing { size.amount } else { size.amount >> 20 })
}

/// A job's name without the query of a URL that Spark took it from, which may be a secret.
pub fn job_name(name: &str) -> &str {
    job_name::without_query(name)
}

/// The value of a variable once a spark-env.sh has been sourced in this environment. The script is
/// read and never run, so the value is an error where it may come from a command or another file.
pub fn spark_env(
    script: &str,
    environment: &[(String, String)],
    name: &str,
) -> Option<Result<String, String>> {
    // A container's values are expanded once, and these already have been.
    let variable = |(name, value): &(String, String)| EnvVar {
        name: name.as_str().into(),
        value: Text(value.replace('$', "$$").into()),
        ..EnvVar::default()
    };
    let container =
        Container { env: List(environment.iter().map(variable).collect()), ..Container::default() };
    let (pod, cluster, unknowns) = (PodObject::default(), Lookups::off(), Unknowns::default());
    let env = Env::new(&pod, &container, &cluster, &unknowns);
    let variables = launch::source_spark_env(Variables::new(&env), script, "spark-env.sh".into());
    let setting = variables.get(name).visible_setting(name, &unknowns)?;
    Some(setting.text.map_err(|cause| cause.origin().to_owned()))
}

//! The name under which a job's runs are gathered, and by which its file is matched.

use std::collections::HashMap;

use spark_sizing_policy::job_name;

use super::job::Job;
use crate::offline::namespace;
use crate::problem::shown;

/// Each run of a schedule has a name of its own, and this label with the schedule's.
const SCHEDULE: &str = "spark.kubernetes.driver.label.sparkoperator.k8s.io/scheduled-app-name";

/// Its schedule's name, and its namespace.
pub fn in_properties(properties: &HashMap<String, String>) -> (Option<String>, Option<String>) {
    let namespace =
        properties.get("spark.kubernetes.namespace").and_then(|it| namespace::name(it).ok());
    (properties.get(SCHEDULE).cloned(), namespace)
}

pub fn job(name: &str) -> String {
    shown(job_name(name))
}

/// The place of the job that an object with these names declares. In the `assumed` namespace, the
/// object may state none.
pub fn job_of(
    names: &[String],
    namespace: &str,
    assumed: &str,
    jobs: &[Job],
) -> Result<Option<usize>, String> {
    // A manifest's name has only what Kubernetes allows of the job's.
    let words = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-");
    let likeness = |job: &Job| {
        let is_there = job.namespace.as_deref() == Some(namespace);
        let may_be_there = is_there || job.namespace.is_none() || namespace == assumed;
        let is_alike = names.iter().any(|name| words(name) == words(&job.name));
        (is_alike && may_be_there).then(|| (is_there, names.contains(&job.name)))
    };
    let best = jobs.iter().filter_map(likeness).max();
    let mut places =
        (0..jobs.len()).filter(|place| best.is_some() && likeness(&jobs[*place]) == best);
    match (places.next(), places.next()) {
        (_, Some(_)) => Err("several jobs in the logs have its name; choose one with --namespace, or give only its logs".into()),
        (place, None) => Ok(place),
    }
}

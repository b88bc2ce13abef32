//! The name under which a job's runs are gathered.

use std::collections::HashMap;

use spark_sizing_policy::job_name;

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

/// A manifest's name has only what Kubernetes allows of the job's.
pub fn are_alike(one: &str, other: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    letters(one) == letters(other)
}

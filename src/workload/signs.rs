//! The marks by which each distribution shows a pod's role. Recognition and the webhook's condition
//! both follow from this table.

use super::catalogue::Condition;
use crate::kubernetes::Container;
use crate::model::annotations::{CONF, FILLED, ROLE};
use crate::spark::conf_dir::RADANALYTICS_LABEL;
use crate::spark::submit_variables;

pub(crate) const SPARK_ROLE_LABEL: &str = "spark-role";

enum Sign {
    /// A label whose value is the role.
    RoleLabel(&'static str),
    /// A variable that names the daemon which the image starts.
    ModeVariable(&'static str),
}

const SIGNS: &[Sign] = &[
    // Spark and both operators, oshinko, and radanalytics.
    Sign::RoleLabel(SPARK_ROLE_LABEL),
    Sign::RoleLabel("oshinko-type"),
    Sign::RoleLabel(RADANALYTICS_LABEL),
    // Bitnami.
    Sign::ModeVariable("SPARK_MODE"),
];

pub(crate) fn role_labels() -> impl Iterator<Item = &'static str> {
    SIGNS.iter().filter_map(|sign| if let Sign::RoleLabel(key) = sign { Some(*key) } else { None })
}

pub(crate) fn mode_variables() -> impl Iterator<Item = &'static str> {
    SIGNS
        .iter()
        .filter_map(|sign| if let Sign::ModeVariable(name) = sign { Some(*name) } else { None })
}

pub(crate) fn mode_of<'c>(container: &'c Container) -> Option<&'c str> {
    mode_variables().find_map(|name| container.literal_env(name))
}

pub(crate) static CONDITION: Condition =
    Condition { name: "no-pod-but-a-possible-spark", expression };

/// A condition that runs over CEL's cost limit fails, and the policy is then skipped. So a pod that is
/// too large to search is sent unread.
fn expression() -> String {
    let labels = role_labels().map(|key| format!("'{key}'")).collect::<Vec<_>>().join(", ");
    let variables = mode_variables().chain(submit_variables::NAMES);
    let others = variables.filter(|name| !name.starts_with("SPARK_"));
    let others: String = others.map(|name| format!(" || variable.name == '{name}'")).collect();
    format!(
        "request.kind.kind in ['ConfigMap', 'Scale'] \
         || [request.kind.kind == 'Pod' ? object \
         : (request.kind.kind == 'CronJob' ? object.spec.jobTemplate : object).spec.template].exists(pod, \
         [{labels}].exists(key, pod.?metadata.?labels[?key].hasValue()) \
         || ['{ROLE}', '{CONF}'].exists(key, pod.?metadata.?annotations[?key].hasValue()) \
         || size(pod.spec.containers) > 16 \
         || pod.spec.containers.exists(c, \
         (has(c.env) && (size(c.env) > 512 || c.env.exists(variable, variable.name.startsWith('SPARK_'){others}))) \
         || [([c.name, dyn(c.?image.orValue(''))] + c.?command.orValue([]) + c.?args.orValue([])).join(' ')] \
         .exists(text, size(text) > 16384 || text.matches('spark|SPARK|start-')))) \
         || (request.operation == 'UPDATE' \
         && oldObject.?spec.?template.?metadata.?annotations[?'{FILLED}'].hasValue())"
    )
}

//! An object whose fields have the wrong types: denied if it is Spark's, and untouched if not.

use super::request::{Kind, Request, WorkloadKind};
use super::{LazyContext, Verdict};
use crate::json::Node;
use crate::spark::subject::Subject;
use crate::workload::annotations;
use crate::workload::application::driver_config_map;
use crate::workload::application::pod_group::Claim;
use crate::workload::pod::recognise::{COMMAND_SIGNS, MODE_VARIABLE, ROLE_LABELS, label_role};
use crate::workload::view::Metadata;

pub fn review<'a>(
    kind: Kind,
    request: &Request<Node>,
    cause: &str,
    context: LazyContext<'_, 'a, '_>,
) -> Result<Verdict<'a>, String> {
    let Some(mut object) = request.object.clone() else { return Ok(Verdict::default()) };
    let is_left_alone = request
        .old_object
        .clone()
        .is_some_and(|mut old| is_left_alone(kind, &mut object, &mut old));
    if is_left_alone || is_sparks(kind, &mut object) != Some(true) {
        return Ok(Verdict::default());
    }
    let subject = Subject::malformed(
        format!("this {} is malformed: {cause}", request.kind_name()),
        "Correct that field.",
    );
    Ok(Verdict::on(subject, &context()?.settings))
}

fn is_left_alone(kind: Kind, new: &mut Node, old: &mut Node) -> bool {
    let is_set = |node: &mut Node, path, others: &[&str]| {
        node.text_at(path).is_some_and(|text| !text.is_empty() && !others.contains(&&*text))
    };
    let path: &[&str] =
        if matches!(kind, Kind::Workload(_)) { &["spec", "template"] } else { &["spec"] };
    is_set(new, &["metadata", "deletionTimestamp"], &[])
        || (matches!(kind, Kind::PodGroup(_)) && is_set(old, &["status", "phase"], &["Pending"]))
        || new.at(path).and_then(|node| node.raw()) == old.at(path).and_then(|node| node.raw())
}

fn is_sparks(kind: Kind, object: &mut Node) -> Option<bool> {
    Some(match kind {
        Kind::Workload(WorkloadKind::Pod) => is_spark_pod(object),
        Kind::Workload(_) => is_spark_pod(object.at(&["spec", "template"])?),
        Kind::PodGroup(_) => {
            let metadata: Metadata = serde_json::from_str(object.at(&["metadata"])?.raw()?).ok()?;
            Claim::of(&metadata)?.is_proof(&metadata)
        }
        Kind::ConfigMap => driver_config_map::is_drivers(&object.text_at(&["metadata", "name"])?),
        Kind::SparkApplication(_) | Kind::SparkCluster => true,
    })
}

fn is_spark_pod(pod: &mut Node) -> bool {
    let is_labelled = ROLE_LABELS.iter().any(|label| {
        pod.text_at(&["metadata", "labels", label])
            .is_some_and(|value| label_role(&value).is_some())
    });
    let is_annotated = pod
        .text_at(&["metadata", "annotations", annotations::ROLE])
        .is_some_and(|role| !role.is_empty());
    let containers =
        pod.at(&["spec", "containers"]).and_then(|containers| containers.raw()).unwrap_or_default();
    let mut signs = COMMAND_SIGNS.into_iter().chain(["SPARK_EXECUTOR_MEMORY", MODE_VARIABLE]);
    is_labelled || is_annotated || signs.any(|sign| containers.contains(sign))
}

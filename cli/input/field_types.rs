//! Values that Kubernetes refuses for their type, so that the policy is never asked about them.
//!
//! Fields are known by name, since Kubernetes' own types also turn up inside operators' resources.
//! A name is a key, or `parent.key`. The parent of an object's own fields is its kind.

use std::borrow::Cow;
use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Affinity, Container, ContainerPort, EnvFromSource, EnvVar, Lifecycle, PodDNSConfig,
    PodSecurityContext, PodSpec, SecurityContext, Toleration, Volume, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use serde_path_to_error::Segment;

use super::item::Item;

/// Of one field. Each takes another pass over it.
const MOST_REFUSALS: usize = 1000;
/// Kubeflow's API for Spark 2.
const WITH_FRACTIONAL_CORES: &str = "sparkoperator.k8s.io/v1beta1";

type Mismatch = serde_path_to_error::Error<serde_json::Error>;
type Check = fn(&Value) -> Option<Mismatch>;

#[rustfmt::skip]
const TYPES: &[(Check, &[&str])] = &[
    (check::<ObjectMeta>, &["metadata"]),
    (check::<PodSpec>, &["Pod.spec", "template.spec", "podTemplateSpec.spec"]),
    (check::<LabelSelector>, &["spec.selector"]),
    (check::<Vec<Container>>, &["sidecars", "initContainers"]),
    (check::<Vec<EnvVar>>, &["env"]),
    (check::<Vec<EnvFromSource>>, &["envFrom"]),
    (check::<Vec<ContainerPort>>, &["ports"]),
    (check::<Vec<Volume>>, &["volumes"]),
    (check::<Vec<VolumeMount>>, &["volumeMounts"]),
    (check::<Vec<Toleration>>, &["tolerations"]),
    (check::<Affinity>, &["affinity"]),
    (check::<Lifecycle>, &["lifecycle"]),
    (check::<PodDNSConfig>, &["dnsConfig"]),
    (check::<SecurityContext>, &["securityContext"]),
    (check::<PodSecurityContext>, &["podSecurityContext"]),
    (check::<Vec<String>>, &["arguments", "driverArgs"]),
    (check::<String>, &[
        "name", "namespace", "image", "imagePullPolicy", "key", "path", "serviceName", "queue",
        "schedulerName", "priorityClassName", "sparkVersion", "memoryOverheadFactor",
        "driver.memory", "executor.memory", "server.memory", "memoryOverhead", "memoryLimit",
        "coreRequest", "coreLimit", "javaOptions", "schedule",
    ]),
    (check::<BTreeMap<String, String>>, &[
        "labels", "annotations", "matchLabels", "nodeSelector", "data", "binaryData", "sparkConf",
        "hadoopConf", "envVars", "serviceLabels", "serviceAnnotations",
    ]),
    (check::<i64>, &[
        "replicas", "terminationGracePeriodSeconds", "activeDeadlineSeconds", "minMember",
        "driver.cores", "executor.cores", "server.cores", "executor.instances", "initialExecutors",
        "minExecutors", "maxExecutors", "initWorkers", "minWorkers", "maxWorkers",
    ]),
    (check::<bool>, &["hostNetwork", "suspend", "dynamicAllocation.enabled"]),
    // Their keys are not fields.
    (check::<IgnoredAny>, &["status", "requests", "limits", "minResources", "minTaskMember"]),
];

fn check<T: DeserializeOwned>(value: &Value) -> Option<Mismatch> {
    serde_path_to_error::deserialize::<_, T>(value).err()
}

/// Each refusal names the field but not its value, which may be a secret.
pub fn refusals(item: &Item) -> Vec<String> {
    #[derive(Deserialize)]
    struct Pod {
        #[serde(rename = "metadata")]
        _metadata: ObjectMeta,
        #[serde(rename = "spec")]
        _spec: PodSpec,
    }
    // Nearly all of a dump is sound pods, and this takes no tree.
    match item.kind() == "Pod" && serde_json::from_str::<Pod>(&item.json).is_ok() {
        true => Vec::new(),
        false => of_object(item.object()),
    }
}

fn of_object(object: &Value) -> Vec<String> {
    let has_fractions = object["apiVersion"] == WITH_FRACTIONAL_CORES;
    let found = within(object, object["kind"].as_str().unwrap_or_default()).into_iter();
    let found = found.filter(|refusal| !(has_fractions && refusal.contains(".cores is ")));
    found.map(|refusal| refusal.trim_start_matches('.').to_owned()).collect()
}

fn within(value: &Value, parent: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        found.extend(within(item, parent).iter().map(|refusal| format!("[{index}]{refusal}")));
    }
    for (key, field) in value.as_object().into_iter().flatten() {
        let is_its = |name: &&str| name == key || name.split_once('.') == Some((parent, key));
        let refusals = match TYPES.iter().find(|(_, names)| names.iter().any(is_its)) {
            Some(_) if let Some(refusal) = fraction_of_a_core(key, field) => vec![refusal],
            Some((check, _)) => refused_by(*check, field),
            None => within(field, key),
        };
        found.extend(refusals.iter().map(|refusal| format!(".{key}{refusal}")));
    }
    found
}

/// Kubeflow's `cores` are whole, and it has another field for the request.
fn fraction_of_a_core(key: &str, field: &Value) -> Option<String> {
    let written = field.as_str().filter(|_| key == "cores").and_then(|it| it.strip_suffix('m'));
    let millicores = written.and_then(|it| it.parse::<u32>().ok()).map(f64::from);
    let cores = field.as_f64().or_else(|| field.as_str()?.parse().ok()).filter(|_| key == "cores");
    let millicores = millicores.or(cores.map(|cores| (cores * 1000.0).round()));
    let millicores = millicores.filter(|it| *it > 0.0 && it % 1000.0 > 0.0)?;
    let (whole, actual) =
        ((millicores / 1000.0).ceil(), if field.is_string() { "string" } else { "number" });
    Some(format!(
        " is a {actual}, and Kubernetes needs a whole number; write cores: {whole} and coreRequest: {millicores}m"
    ))
}

/// serde stops at the first wrong value, so each is mended in a copy, to reach the next.
fn refused_by(check: Check, field: &Value) -> Vec<String> {
    let (mut mended, mut found) = (Cow::Borrowed(field), Vec::new());
    for _ in 0..MOST_REFUSALS {
        let Some(error) = check(&mended) else { break };
        let (mut place, mut wrong) = (String::new(), mended.to_mut());
        for segment in error.path() {
            (place, wrong) = match segment {
                Segment::Seq { index } => (format!("{place}[{index}]"), &mut wrong[index]),
                Segment::Map { key } => (format!("{place}.{key}"), &mut wrong[key]),
                _ => (place, wrong),
            };
        }
        let message = error.inner().to_string();
        let expected =
            message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid "));
        let (needed, right) = match expected.map(|(_, expected)| expected) {
            // Only types are checked, and not the text of a date.
            None | Some("Time") => break,
            Some("a string") => ("a string; put it in quotes", json!("")),
            Some("i32" | "i64") => ("a whole number, without quotes", json!(0)),
            Some("a boolean") => ("true or false, without quotes", json!(false)),
            Some("Quantity" | "IntOrString") => ("a number or a string", json!(0)),
            Some("a sequence") => ("a list", json!([])),
            Some(_) => ("a map", json!({})),
        };
        let actual = match std::mem::replace(wrong, right.clone()) {
            unchanged if unchanged == right => break,
            // Kubernetes takes it for the type's empty value.
            Value::Null => continue,
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::String(_) => "a string",
            Value::Array(_) => "a list",
            Value::Object(_) => "a map",
        };
        found.push(format!("{place} is {actual}, and Kubernetes needs {needed}"));
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_wrong_value_is_named_and_a_null_is_not() {
        let container = serde_json::json!({
            "args": [1, null, true],
            "livenessProbe": {"httpGet": {"port": true}},
            "resources": {"limits": {"cpu": 1.5, "memory": null}},
        });
        let pod = serde_json::json!({"kind": "Pod", "spec": {"containers": [container]}});
        let expected = [
            "args[0] is a number, and Kubernetes needs a string; put it in quotes",
            "args[2] is a boolean, and Kubernetes needs a string; put it in quotes",
            "livenessProbe.httpGet.port is a boolean, and Kubernetes needs a number or a string",
        ];
        assert_eq!(super::of_object(&pod), expected.map(|it| format!("spec.containers[0].{it}")));
    }
}

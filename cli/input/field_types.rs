//! Values that Kubernetes refuses for their type, so that the policy is never asked about them.
//!
//! Fields are known by name, since a pod's fields also turn up inside templates and operators'
//! resources. A name is a key, or `parent.key`; the items of a list count as the list.

use serde_json::Value;

#[rustfmt::skip]
const TEXT: &[&str] = &[
    "name", "generateName", "namespace", "image", "imagePullPolicy", "workingDir", "command", "args",
    "env.value", "tolerations.value", "httpHeaders.value", "sysctls.value", "options.value",
    "key", "values", "prefix", "path", "mountPath", "subPath", "serviceName", "serviceAccountName",
    "schedulerName", "priorityClassName", "nodeName", "hostname", "queue",
    // The operators' resources.
    "arguments", "driverArgs", "sparkVersion", "memoryOverheadFactor", "driver.memory",
    "executor.memory", "server.memory", "memoryOverhead", "memoryLimit", "coreRequest", "coreLimit",
    "javaOptions", "schedule",
];

#[rustfmt::skip]
const MAPS_OF_TEXT: &[&str] = &[
    "labels", "annotations", "matchLabels", "nodeSelector", "volumeAttributes", "data", "binaryData",
    "sparkConf", "hadoopConf", "envVars", "serviceLabels", "serviceAnnotations",
];

#[rustfmt::skip]
const WHOLE_NUMBERS: &[&str] = &[
    "replicas", "containerPort", "hostPort", "runAsUser", "runAsGroup", "fsGroup", "defaultMode",
    "items.mode", "terminationGracePeriodSeconds", "activeDeadlineSeconds", "initialDelaySeconds",
    "periodSeconds", "timeoutSeconds", "failureThreshold", "successThreshold", "tolerationSeconds",
    "minMember", "server.cores", "executor.instances",
    "initialExecutors", "minExecutors", "maxExecutors", "initWorkers", "minWorkers", "maxWorkers",
];

/// Whole numbers, except in Kubeflow's API for Spark 2.
const CORES: &[&str] = &["driver.cores", "executor.cores"];
const WITH_FRACTIONAL_CORES: &str = "sparkoperator.k8s.io/v1beta1";

/// Named like a field of another type.
const RECORDS: &[&str] = &["volumes.image"];

#[rustfmt::skip]
const BOOLEANS: &[&str] = &[
    "readOnly", "optional", "privileged", "runAsNonRoot", "allowPrivilegeEscalation",
    "readOnlyRootFilesystem", "hostNetwork", "automountServiceAccountToken", "suspend",
    "dynamicAllocation.enabled",
];

/// Their keys are not fields.
const UNTYPED: &[&str] =
    &["status", "managedFields", "requests", "limits", "minResources", "minTaskMember"];

#[derive(Clone, Copy)]
enum Expected {
    Text,
    MapOfText,
    WholeNumber,
    Boolean,
    Anything,
    Fields,
}

impl Expected {
    fn of(parent: &str, key: &str, cores: Self) -> Self {
        let is_named = |name: &&str| {
            name.strip_suffix(key)
                .is_some_and(|start| start.is_empty() || start.strip_suffix('.') == Some(parent))
        };
        let tables = [
            (RECORDS, Self::Fields),
            (CORES, cores),
            (TEXT, Self::Text),
            (MAPS_OF_TEXT, Self::MapOfText),
            (WHOLE_NUMBERS, Self::WholeNumber),
            (BOOLEANS, Self::Boolean),
            (UNTYPED, Self::Anything),
        ];
        let listed = tables.into_iter().find(|(names, _)| names.iter().any(is_named));
        listed.map_or(Self::Fields, |(_, expected)| expected)
    }
}

/// Each refusal names the field but not its value, which may be a secret.
pub fn refusals(object: &Value) -> Vec<String> {
    let has_fractions = object["apiVersion"] == WITH_FRACTIONAL_CORES;
    let cores = if has_fractions { Expected::Anything } else { Expected::WholeNumber };
    let found = within(object, "", Expected::Fields, cores);
    found.iter().map(|refusal| refusal.trim_start_matches('.').to_owned()).collect()
}

fn within(value: &Value, key: &str, expected: Expected, cores: Expected) -> Vec<String> {
    let needed = match (expected, value) {
        (_, Value::Array(items)) => {
            let of_item = |(index, item)| {
                let found = within(item, key, expected, cores).into_iter();
                found.map(move |refusal| format!("[{index}]{refusal}"))
            };
            return items.iter().enumerate().flat_map(of_item).collect();
        }
        (Expected::Fields | Expected::MapOfText, Value::Object(fields)) => {
            let mut found = Vec::new();
            for (name, field) in fields {
                let expected = match expected {
                    Expected::MapOfText => Expected::Text,
                    _ => Expected::of(key, name, cores),
                };
                let refusals = within(field, name, expected, cores);
                found.extend(refusals.iter().map(|refusal| format!(".{name}{refusal}")));
            }
            return found;
        }
        (_, Value::Null) => return Vec::new(),
        (Expected::Text, _) if !value.is_string() => "a string; put it in quotes",
        (Expected::MapOfText, _) => "a map",
        (Expected::WholeNumber, _) if !value.is_i64() => "a whole number, without quotes",
        (Expected::Boolean, _) if !value.is_boolean() => "true or false, without quotes",
        _ => return Vec::new(),
    };
    let actual = match value {
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        _ => "a map",
    };
    vec![format!(" is {actual}, and Kubernetes needs {needed}")]
}

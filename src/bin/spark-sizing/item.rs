//! One object from the input.

use serde_json::{Value, json};

/// The group and kind of each holder whose template the policy leaves alone, and where that is.
const UNWATCHED_TEMPLATES: [((&str, &str), &str); 4] = [
    (("batch", "Job"), "/spec/template"),
    (("batch", "CronJob"), "/spec/jobTemplate/spec/template"),
    (("", "ReplicationController"), "/spec/template"),
    (("apps.openshift.io", "DeploymentConfig"), "/spec/template"),
];

/// Each with its group, where that is built in.
const CHECKED_KINDS: [(&str, Option<&str>); 10] = [
    ("Pod", Some("")),
    ("ConfigMap", Some("")),
    ("StatefulSet", Some("apps")),
    ("Deployment", Some("apps")),
    ("DaemonSet", Some("apps")),
    ("PodGroup", None),
    ("SparkApplication", None),
    ("ScheduledSparkApplication", None),
    ("SparkConnect", None),
    ("SparkCluster", None),
];

/// The kinds that are looked up, and are in no namespace.
const CLUSTER_KINDS: [(&str, &str); 3] =
    [("", "Namespace"), ("scheduling.volcano.sh", "Queue"), ("kueue.x-k8s.io", "ClusterQueue")];

pub struct Item {
    pub file: String,
    pub object: Value,
    /// The request around the object, if it came in one.
    pub request: Option<Value>,
    /// A Spark conf, dressed as the ConfigMap that `spark-submit` would make of it.
    pub is_conf: bool,
    /// Its namespace, if it names none.
    pub assumed_namespace: String,
}

impl Item {
    pub fn text(&self, pointer: &str) -> String {
        match self.object.pointer(pointer) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Null) | None => String::new(),
            Some(other) => other.to_string(),
        }
    }

    pub fn kind(&self) -> &str {
        self.object["kind"].as_str().unwrap_or_default()
    }

    pub fn group(&self) -> &str {
        api_group(self.object["apiVersion"].as_str().unwrap_or_default())
    }

    pub fn is_namespace(&self) -> bool {
        (self.group(), self.kind()) == ("", "Namespace")
    }

    pub fn is_namespaced(&self) -> bool {
        !CLUSTER_KINDS.contains(&(self.group(), self.kind()))
    }

    pub fn name(&self) -> String {
        Some(self.text("/metadata/name"))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| self.text("/metadata/generateName"))
    }

    pub fn namespace(&self) -> String {
        let of_request = self
            .request
            .as_ref()
            .and_then(|request| request["namespace"].as_str())
            .map(str::to_owned);
        let named = of_request
            .into_iter()
            .chain([self.text("/metadata/namespace")])
            .find(|name| !name.is_empty());
        named.unwrap_or_else(|| self.assumed_namespace.clone())
    }

    /// The pod that this will make, where the policy sees only that pod. A stored object has
    /// already made its pods, which speak for themselves.
    pub fn future_pod(&self) -> Option<Self> {
        let (_, pointer) =
            UNWATCHED_TEMPLATES.iter().find(|(kind, _)| *kind == (self.group(), self.kind()))?;
        let is_manifest = self.request.is_none() && self.text("/metadata/uid").is_empty();
        let template = self.object.pointer(pointer).filter(|_| is_manifest)?;
        let mut metadata = template["metadata"].as_object().cloned().unwrap_or_default();
        metadata.insert("namespace".into(), self.namespace().into());
        metadata.insert("ownerReferences".into(), json!([{"kind": self.kind()}]));
        let object = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]});
        let (file, assumed_namespace) = (self.file.clone(), self.namespace());
        Some(Self { file, object, request: None, is_conf: false, assumed_namespace })
    }
}

pub fn api_group(api_version: &str) -> &str {
    api_version.rsplit_once('/').map_or("", |(group, _)| group)
}

/// Such an object would otherwise pass, as one that is not Spark's.
pub fn is_misspelled(object: &Value) -> bool {
    let kind = object["kind"].as_str().unwrap_or_default();
    let group = api_group(object["apiVersion"].as_str().unwrap_or_default());
    // Every custom resource's group has a dot.
    let is_near_miss = |(known, built_in): &(&str, Option<&str>)| {
        known.eq_ignore_ascii_case(kind)
            && (*known != kind || !(group.contains('.') || *built_in == Some(group)))
    };
    !kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        || CHECKED_KINDS.iter().any(is_near_miss)
}

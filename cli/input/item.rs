//! One object from the input, opened.

use std::cell::OnceCell;
use std::sync::LazyLock;

use serde_json::{Value, json};
use spark_sizing_policy::conf_namespace;
use ustr::Ustr;

use super::identity::{Identity, api_group};
use super::masked::Mask;
use super::spanned::open;

/// All that is asked of every pod in a dump.
static POD_OUTLINE: LazyLock<Mask> = LazyLock::new(|| {
    Mask::of([
        "apiVersion",
        "kind",
        "metadata.name",
        "metadata.generateName",
        "metadata.namespace",
        "metadata.uid",
        "metadata.labels",
        "metadata.annotations.spark-sizing/conf",
        "metadata.ownerReferences.kind",
        "metadata.ownerReferences.name",
        "status.phase",
    ])
});

/// The group and kind of each holder whose template the policy never patches, and where that is.
const UNPATCHED_TEMPLATES: [((&str, &str), &str); 4] = [
    (("batch", "Job"), "/spec/template"),
    (("batch", "CronJob"), "/spec/jobTemplate/spec/template"),
    (("", "ReplicationController"), "/spec/template"),
    (("apps.openshift.io", "DeploymentConfig"), "/spec/template"),
];

#[derive(Clone)]
pub struct Item {
    pub json: String,
    object: OnceCell<Value>,
    /// For a pod, whose tree is seldom needed.
    outline: Option<Value>,
    /// The request around the object, if it came in one.
    pub request: Option<Value>,
    /// A Spark conf, dressed as the ConfigMap that `spark-submit` would make of it.
    pub is_conf: bool,
    /// Its namespace, if it names none.
    assumed_namespace: Ustr,
}

impl Item {
    pub fn new(object: Value, assumed_namespace: &str) -> Self {
        let item = Self::of_json(object.to_string(), false, assumed_namespace);
        Self { object: object.into(), ..item }
    }

    pub fn of_json(json: String, is_pod: bool, assumed_namespace: &str) -> Self {
        let outline = is_pod.then(|| POD_OUTLINE.apply(&json)).flatten();
        let (object, assumed_namespace) = (OnceCell::new(), assumed_namespace.into());
        Self { json, object, outline, request: None, is_conf: false, assumed_namespace }
    }

    pub fn object(&self) -> &Value {
        self.object.get_or_init(|| open(&self.json))
    }

    /// The whole object, or of a pod its [outline](POD_OUTLINE).
    pub fn outline(&self) -> &Value {
        self.outline.as_ref().unwrap_or_else(|| self.object())
    }

    pub fn of_conf(conf: &str, assumed_namespace: &str) -> Self {
        let metadata = json!({"name": "spark-drv-0-conf-map", "namespace": conf_namespace(conf)});
        let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"spark.properties": conf}});
        Self { is_conf: true, ..Self::new(object, assumed_namespace) }
    }

    pub fn identity(&self) -> Identity {
        let (group, kind, name) = (self.group().into(), self.kind().into(), self.name().into());
        Identity { group, kind, namespace: self.namespace(), name }
    }

    /// It comes from a dump of a cluster.
    pub fn is_stored(&self) -> bool {
        self.request.is_none() && !self.metadata("uid").is_empty()
    }

    /// It has yet to reach the API server.
    pub fn is_manifest(&self) -> bool {
        self.request.is_none() && !self.is_stored()
    }

    pub fn has_ended(&self) -> bool {
        let status = &self.outline()["status"];
        let states = [
            &status["phase"],
            &status["applicationState"]["state"],
            &status["currentState"]["currentStateSummary"],
        ];
        let ends = ["Succeeded", "Failed", "Completed", "ResourceReleased"];
        let mut states = states.into_iter().filter_map(Value::as_str);
        states.any(|state| ends.iter().any(|end| end.eq_ignore_ascii_case(state)))
    }

    pub fn conf(&self) -> &str {
        self.outline()["data"]["spark.properties"].as_str().unwrap_or_default()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.outline()["metadata"]["labels"][key].as_str()
    }

    /// The kind and the name of its first owner. A ReplicaSet stands for its Deployment, and is named
    /// for that and the template's hash.
    pub fn owner(&self) -> Option<(String, String)> {
        let owner = &self.outline()["metadata"]["ownerReferences"][0];
        let (kind, name) = (owner["kind"].as_str()?, owner["name"].as_str()?);
        let deployment = name.rsplit_once('-').filter(|_| kind == "ReplicaSet");
        let (kind, name) = deployment.map_or((kind, name), |(name, _)| ("Deployment", name));
        Some((kind.to_owned(), name.to_owned()))
    }

    pub fn metadata(&self, key: &str) -> String {
        match &self.outline()["metadata"][key] {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        }
    }

    pub fn kind(&self) -> &str {
        self.outline()["kind"].as_str().unwrap_or_default()
    }

    pub fn group(&self) -> &str {
        api_group(self.outline()["apiVersion"].as_str().unwrap_or_default())
    }

    pub fn name(&self) -> String {
        Some(self.metadata("name"))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| self.metadata("generateName"))
    }

    pub fn namespace(&self) -> Ustr {
        let of_request = self.request.as_ref().map(|request| &request["namespace"]);
        let names = of_request.into_iter().chain([&self.outline()["metadata"]["namespace"]]);
        let named = names.filter_map(Value::as_str).find(|name| !name.is_empty());
        named.map_or(self.assumed_namespace, Ustr::from)
    }

    /// The pod that this will make, where only that pod gets the fixes. A stored object has
    /// already made its pods, which speak for themselves.
    pub fn future_pod(&self) -> Option<Self> {
        let (_, pointer) =
            UNPATCHED_TEMPLATES.iter().find(|(kind, _)| *kind == (self.group(), self.kind()))?;
        self.is_manifest().then(|| self.pod_of(pointer, self.kind()))?
    }

    /// The pod that a stored template's controller will make when one of its pods is replaced.
    pub fn next_replica(&self) -> Option<Self> {
        let controller = if self.kind() == "Deployment" { "ReplicaSet" } else { self.kind() };
        (self.group() == "apps" && self.is_stored())
            .then(|| self.pod_of("/spec/template", controller))?
    }

    fn pod_of(&self, pointer: &str, owner: &str) -> Option<Self> {
        let template = self.object().pointer(pointer)?;
        let mut metadata = template["metadata"].as_object().cloned().unwrap_or_default();
        metadata.insert("namespace".into(), self.namespace().as_str().into());
        let api_version = &self.object()["apiVersion"];
        let owner = json!({"apiVersion": api_version, "kind": owner, "name": self.name()});
        metadata.insert("ownerReferences".into(), json!([owner]));
        let object = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]});
        Some(Self::new(object, &self.namespace()))
    }
}

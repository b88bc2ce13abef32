//! One object from the input, opened.

use serde_json::{Value, json};
use spark_sizing_policy::{catalogue, conf_namespace};

/// The group and kind of each holder whose template the policy never patches, and where that is.
const UNPATCHED_TEMPLATES: [((&str, &str), &str); 4] = [
    (("batch", "Job"), "/spec/template"),
    (("batch", "CronJob"), "/spec/jobTemplate/spec/template"),
    (("", "ReplicationController"), "/spec/template"),
    (("apps.openshift.io", "DeploymentConfig"), "/spec/template"),
];

#[derive(Clone, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Identity {
    pub group: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone)]
pub struct Item {
    pub object: Value,
    /// The request around the object, if it came in one.
    pub request: Option<Value>,
    /// A Spark conf, dressed as the ConfigMap that `spark-submit` would make of it.
    pub is_conf: bool,
    /// Its namespace, if it names none.
    pub assumed_namespace: String,
}

impl Item {
    pub fn new(object: Value, assumed_namespace: &str) -> Self {
        let assumed_namespace = assumed_namespace.to_owned();
        Self { object, request: None, is_conf: false, assumed_namespace }
    }

    pub fn of_conf(conf: &str, assumed_namespace: &str) -> Self {
        let metadata = json!({"name": "spark-drv-0-conf-map", "namespace": conf_namespace(conf)});
        let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"spark.properties": conf}});
        Self { is_conf: true, ..Self::new(object, assumed_namespace) }
    }

    pub fn identity(&self) -> Identity {
        let (group, kind) = (self.group().to_owned(), self.kind().to_owned());
        Identity { group, kind, namespace: self.namespace(), name: self.name() }
    }

    /// It comes from a dump of a cluster.
    pub fn is_stored(&self) -> bool {
        self.request.is_none() && !self.text("/metadata/uid").is_empty()
    }

    /// It has yet to reach the API server.
    pub fn is_manifest(&self) -> bool {
        self.request.is_none() && !self.is_stored()
    }

    pub fn has_ended(&self) -> bool {
        let places = [
            "/status/phase",
            "/status/applicationState/state",
            "/status/currentState/currentStateSummary",
        ];
        let ends = ["Succeeded", "Failed", "Completed", "ResourceReleased"];
        places.iter().any(|it| ends.iter().any(|end| end.eq_ignore_ascii_case(&self.text(it))))
    }

    pub fn conf(&self) -> &str {
        self.object["data"]["spark.properties"].as_str().unwrap_or_default()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.object["metadata"]["labels"][key].as_str()
    }

    /// The kind and the name of its first owner. A ReplicaSet stands for its Deployment, and is named
    /// for that and the template's hash.
    pub fn owner(&self) -> Option<(String, String)> {
        let owner = &self.object["metadata"]["ownerReferences"][0];
        let (kind, name) = (owner["kind"].as_str()?, owner["name"].as_str()?);
        let deployment = name.rsplit_once('-').filter(|_| kind == "ReplicaSet");
        let (kind, name) = deployment.map_or((kind, name), |(name, _)| ("Deployment", name));
        Some((kind.to_owned(), name.to_owned()))
    }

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

    pub fn name(&self) -> String {
        Some(self.text("/metadata/name"))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| self.text("/metadata/generateName"))
    }

    pub fn namespace(&self) -> String {
        let of_request = self.request.as_ref().map(|request| &request["namespace"]);
        let names = of_request.and_then(Value::as_str).map(str::to_owned).into_iter();
        let named = names.chain([self.text("/metadata/namespace")]).find(|name| !name.is_empty());
        named.unwrap_or_else(|| self.assumed_namespace.clone())
    }

    /// The pod that this will make, where only that pod gets the fixes. A stored object has
    /// already made its pods, which speak for themselves.
    pub fn future_pod(&self) -> Option<Self> {
        let (_, pointer) =
            UNPATCHED_TEMPLATES.iter().find(|(kind, _)| *kind == (self.group(), self.kind()))?;
        self.pod_of(pointer, self.kind()).filter(|_| self.is_manifest())
    }

    /// The pod that a stored template's controller will make when one of its pods is replaced.
    pub fn next_replica(&self) -> Option<Self> {
        let controller = if self.kind() == "Deployment" { "ReplicaSet" } else { self.kind() };
        self.pod_of("/spec/template", controller)
            .filter(|_| self.group() == "apps" && self.is_stored())
    }

    fn pod_of(&self, pointer: &str, owner: &str) -> Option<Self> {
        let template = self.object.pointer(pointer)?;
        let mut metadata = template["metadata"].as_object().cloned().unwrap_or_default();
        metadata.insert("namespace".into(), self.namespace().into());
        let api_version = &self.object["apiVersion"];
        let owner = json!({"apiVersion": api_version, "kind": owner, "name": self.name()});
        metadata.insert("ownerReferences".into(), json!([owner]));
        let object = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]});
        Some(Self::new(object, &self.namespace()))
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
    let is_near_miss = |(_, known): (_, &catalogue::Admitted)| {
        known.kind.eq_ignore_ascii_case(kind)
            && (known.kind != kind || !(group.contains('.') || known.group() == group))
    };
    !kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        || catalogue::kinds().any(is_near_miss)
}

//! The settings to check with: from policy resources, or from a bare settings file.

use std::path::Path;

use serde_json::Value;
use spark_sizing_policy::Policy;

use crate::input::{Problem, shown};
use crate::item::Item;
use crate::yaml::Repeats;
use crate::{decode, documents};

const PATCHED_KINDS: [(&str, &str); 6] = [
    ("", "Pod"),
    ("apps", "StatefulSet"),
    ("apps", "Deployment"),
    ("apps", "DaemonSet"),
    ("scheduling.volcano.sh", "PodGroup"),
    ("scheduling.x-k8s.io", "PodGroup"),
];

/// Patched only with `repairConf`.
const REPAIRED_KINDS: [(&str, &str); 5] = [
    ("", "ConfigMap"),
    ("sparkoperator.k8s.io", "SparkApplication"),
    ("sparkoperator.k8s.io", "ScheduledSparkApplication"),
    ("sparkoperator.k8s.io", "SparkConnect"),
    ("spark.apache.org", "SparkApplication"),
];

/// A policy, and the objects that are sent to it.
struct Installed {
    policy: Policy,
    /// A policy resource's `spec.rules`.
    rules: Vec<Value>,
}

impl Installed {
    fn new(json: Value, rules: Vec<Value>) -> Result<Self, String> {
        Ok(Self {
            policy: Policy::new(&json.to_string()).map_err(|error| error.to_string())?,
            rules,
        })
    }

    fn of_resource(resource: &Value) -> Result<Self, String> {
        let (name, spec) = (&resource["metadata"]["name"], &resource["spec"]);
        let mut keys = spec.as_object().into_iter().flat_map(|spec| spec.keys());
        if let Some(key) =
            keys.find(|key| *key != "settings" && key.to_lowercase().starts_with("set"))
        {
            return Err(format!("spec.{key} of {name}: unknown key; write settings"));
        }
        let rules = spec["rules"].as_array().cloned().unwrap_or_default();
        let policy = Self::new(spec["settings"].clone(), rules)
            .map_err(|cause| format!("spec.settings of {name}: {cause}"))?;
        let would_be_denied = |kinds: &[(&str, &str)]| {
            spec["mutating"] == false
                && kinds.iter().any(|(group, kind)| policy.covers(group, kind))
        };
        if policy.policy.mutates() && would_be_denied(&PATCHED_KINDS) {
            return Err(format!(
                "spec.mutating of {name}: Kubewarden would deny every fix; set it to true, or settings.mutate to false"
            ));
        }
        if policy.policy.repairs_conf() && would_be_denied(&REPAIRED_KINDS) {
            return Err(format!(
                "spec.mutating of {name}: Kubewarden would deny every repair; set it to true, or repairConf to false at the top level and in every profile"
            ));
        }
        Ok(policy)
    }

    fn covers(&self, group: &str, kind: &str) -> bool {
        let resource = format!("{}s", kind.to_lowercase());
        let lists = |rule: &Value, key, name: &str| {
            rule[key].as_array().is_some_and(|names| {
                names.iter().any(|listed| listed == name || listed == "*" || listed == "*/*")
            })
        };
        self.rules
            .iter()
            .any(|rule| lists(rule, "apiGroups", group) && lists(rule, "resources", &resource))
    }
}

pub struct Policies {
    pub description: String,
    first: Installed,
    others: Vec<Installed>,
}

impl Policies {
    /// `capacity` names the switches of that section to turn on. Each needs `lookups`.
    pub fn defaults(lookups: bool, capacity: &[&str]) -> Self {
        let switches: Value = capacity.iter().map(|switch| (*switch, true)).collect();
        let settings = serde_json::json!({"lookups": lookups, "capacity": switches});
        let first = Installed::new(settings, Vec::new()).expect("the defaults are valid");
        let more: String = capacity.iter().map(|it| format!(" and capacity.{it}: true")).collect();
        let description = if lookups {
            format!("the defaults, with lookups: true{more} since the input answers some")
        } else {
            "the defaults".to_owned()
        };
        Self { description, first, others: Vec::new() }
    }

    /// Every policy in the file must be valid, as any one could stop a PolicyServer from starting.
    pub fn load(path: &Path) -> Result<Self, Problem> {
        let problem = |cause: String| Problem::new(path.display(), cause);
        let mut documents = decode::read(path)
            .and_then(|decoded| documents::read(&decoded.text, Repeats::Refused))
            .map_err(problem)?;
        documents.retain(|document| !document.is_null());
        if documents.len() <= 1 && documents.iter().all(|document| document["kind"].is_null()) {
            let first =
                Installed::new(documents.pop().unwrap_or_default(), Vec::new()).map_err(problem)?;
            return Ok(Self { description: shown(path.display()), first, others: Vec::new() });
        }
        let resources = documents.iter().flat_map(|document| {
            document["items"].as_array().map_or(std::slice::from_ref(document), Vec::as_slice)
        });
        let mut policies = Vec::new();
        for resource in resources.filter(|resource| {
            resource["kind"].as_str().is_some_and(|kind| kind.ends_with("AdmissionPolicy"))
        }) {
            policies.push(Installed::of_resource(resource).map_err(problem)?);
        }
        let mut policies = policies.into_iter();
        let first = policies.next().ok_or_else(|| {
            problem("holds neither an admission policy nor one map of settings".to_owned())
        })?;
        Ok(Self { description: shown(path.display()), first, others: policies.collect() })
    }

    /// The first policy whose rules cover the object, else the first.
    pub fn for_item(&self, item: &Item) -> &Policy {
        std::iter::once(&self.first)
            .chain(&self.others)
            .find(|policy| policy.covers(item.group(), item.kind()))
            .map_or(&self.first.policy, |installed| &installed.policy)
    }
}

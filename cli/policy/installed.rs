//! One policy resource: its settings, and the objects that are sent to it.

use serde_json::{Value, json};
use spark_sizing_policy::catalogue::{self, Patched};
use spark_sizing_policy::{Policy, conf_entries};

use super::selector::Selector;
use crate::input::item::Item;
use crate::offline::Offline;
use crate::offline::namespace::NAME_LABEL;

pub struct Installed {
    pub policy: Policy,
    pub is_mutating: bool,
    /// Whether Kubewarden's controller leaves the namespaces' `matchLabels` out of the webhook.
    pub has_dropped_labels: bool,
    /// A policy resource's `spec.rules`.
    rules: Vec<Value>,
    /// The only one that an AdmissionPolicy sees.
    namespace: Option<String>,
    namespace_selector: Selector,
    object_selector: Selector,
}

impl Installed {
    /// Bare settings, which every object is sent to.
    pub fn new(settings: &Value) -> Result<Self, String> {
        let policy = Policy::new(&settings.to_string()).map_err(|error| error.to_string())?;
        let (rules, namespace, namespace_selector, object_selector) = Default::default();
        Ok(Self {
            policy,
            is_mutating: true,
            has_dropped_labels: false,
            rules,
            namespace,
            namespace_selector,
            object_selector,
        })
    }

    pub fn of_resource(resource: &Value) -> Result<Self, String> {
        let (name, spec) = (&resource["metadata"]["name"], &resource["spec"]);
        let mut keys = spec.as_object().into_iter().flat_map(|spec| spec.keys());
        if let Some(key) =
            keys.find(|key| *key != "settings" && key.to_lowercase().starts_with("set"))
        {
            return Err(format!("spec.{key} of {name}: unknown key; write settings"));
        }
        let at = |key| move |cause| format!("spec.{key} of {name}: {cause}");
        let selector = |key| Selector::read(&spec[key]).map_err(at(key));
        let namespace = resource["metadata"]["namespace"].as_str().map(str::to_owned);
        let policy = Self {
            is_mutating: spec["mutating"] != false,
            has_dropped_labels: spec["allowInsideAdmissionControllerNamespace"] != true
                && spec["namespaceSelector"]["matchLabels"]
                    .as_object()
                    .is_some_and(|it| !it.is_empty()),
            rules: spec["rules"].as_array().cloned().unwrap_or_default(),
            namespace: namespace.filter(|_| resource["kind"] == "AdmissionPolicy"),
            namespace_selector: selector("namespaceSelector")?,
            object_selector: selector("objectSelector")?,
            ..Self::new(&spec["settings"]).map_err(at("settings"))?
        };
        let would_be_denied = |patched| {
            let mut kinds = catalogue::kinds().filter(|(_, kind)| {
                let is_application = patched == Patched::Repairs && !kind.group().is_empty();
                kind.patched == patched && (!is_application || policy.policy.patches_applications())
            });
            !policy.is_mutating && kinds.any(|(_, it)| policy.covers(it.group(), it.kind))
        };
        if policy.policy.mutates() && would_be_denied(Patched::Always) {
            return Err(format!(
                "spec.mutating of {name}: Kubewarden would deny every fix; set it to true, or settings.mutate to false"
            ));
        }
        if policy.policy.repairs_conf() && would_be_denied(Patched::Repairs) {
            return Err(format!(
                "spec.mutating of {name}: Kubewarden would deny every repair; set it to true, or repairConf to false at the top level and in every profile"
            ));
        }
        Ok(policy)
    }

    pub fn covers(&self, group: &str, kind: &str) -> bool {
        let mut kinds =
            catalogue::kinds().map(|(_, it)| it).filter(|it| !it.resource.contains('/'));
        let Some(known) = kinds.find(|it| it.kind == kind && it.group() == group) else {
            return false;
        };
        let lists = |rule: &Value, key, name: &str| {
            rule[key].as_array().is_some_and(|names| {
                names.iter().any(|listed| listed == name || listed == "*" || listed == "*/*")
            })
        };
        let covers = |it| lists(it, "apiGroups", group) && lists(it, "resources", known.resource);
        self.rules.iter().any(covers)
    }

    fn may_select_a_pod_of(&self, conf: &str) -> bool {
        let entries = conf_entries(conf).unwrap_or_default();
        ["driver", "executor"].into_iter().any(|role| {
            let prefix = format!("spark.kubernetes.{role}.");
            let own =
                entries.iter().filter_map(|(key, value)| Some((key.strip_prefix(&prefix)?, value)));
            let has_template = own.clone().any(|(key, _)| key == "podTemplateFile");
            let labels =
                own.filter_map(|(key, value)| Some((key.strip_prefix("label.")?, value.as_str())));
            let labels: Value = labels.chain([("spark-role", role)]).collect();
            // Spark adds labels of its own, and a template may add any.
            let is_known =
                |key: &str| !labels[key].is_null() || !(has_template || key.starts_with("spark-"));
            self.object_selector.selects(&labels, &is_known) != Some(false)
        })
    }

    /// `None` where that depends on labels of the namespace that were not given.
    pub fn selects(&self, item: &Item, offline: &Offline) -> Option<bool> {
        let namespace = item.namespace();
        let old = item.request.as_ref().map(|request| &request["oldObject"]);
        let is_labelled = |object: &Value| {
            self.object_selector.selects(&object["metadata"]["labels"], &|_| true) == Some(true)
        };
        let is_sent = is_labelled(item.outline())
            || (item.is_conf && self.may_select_a_pod_of(item.conf()))
            || old.is_some_and(|old| old.is_object() && is_labelled(old));
        if !is_sent || self.namespace.as_ref().is_some_and(|own| namespace != *own) {
            return Some(false);
        }
        let by_name = json!({NAME_LABEL: namespace.as_str()});
        self.namespace_selector.selects(&by_name, &|key| key == NAME_LABEL).or_else(|| {
            let labels = &offline.namespace(&namespace)?["metadata"]["labels"];
            self.namespace_selector.selects(labels, &|_| true)
        })
    }
}

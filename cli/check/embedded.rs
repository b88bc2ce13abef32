//! Spark in an object of a kind that the policy is never sent. In a cluster, it judges the pods and
//! applications that such an object leads to.

use serde_json::{Value, json};
use spark_sizing_policy::{Verdict, catalogue};

use super::argo;
use crate::input::field_types;
use crate::input::item::Item;

/// One thing that its holder will create. A pod is dressed as a Job.
pub struct Part {
    /// Its task's or its step's, which may be empty.
    pub name: String,
    pub item: Item,
    /// Why its pod will not be as it is here.
    pub doubt: Option<&'static str>,
}

impl Part {
    pub fn of_template(name: &str, template: Value, replicas: &Value, holder: &Item) -> Self {
        let spec = json!({"parallelism": replicas.as_u64(), "template": template});
        let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": holder.name()}, "spec": spec});
        Self { name: name.to_owned(), item: Item::new(job, &holder.namespace()), doubt: None }
    }

    pub fn name_within(&self, holder: &Item) -> String {
        if self.name.is_empty() {
            holder.name()
        } else {
            format!("{}/{}", holder.name(), self.name)
        }
    }

    /// Why a verdict on it cannot be trusted.
    pub fn doubt_of(&self, verdict: &Verdict) -> Option<String> {
        let refusal = field_types::refusals(&self.item).into_iter().next();
        let is_misread =
            refusal.is_some() || verdict.findings().any(|it| it.rule() == "size-syntax");
        let is_unset = is_misread && self.item.json.contains(argo::UNSET);
        let doubt = is_unset.then_some("a size comes from a parameter that has no one value here");
        doubt.or(self.doubt).map(str::to_owned).or(refusal)
    }

    /// For a part that is not taken for Spark's.
    pub fn unread_line(&self) -> Option<String> {
        let containers =
            self.item.object().pointer("/spec/template/spec/containers")?.as_array()?;
        let mut words = containers.iter().flat_map(|it| [&it["command"], &it["args"]]);
        words.any(|words| words.to_string().contains("spark-submit")).then(|| {
            "its spark-submit line does not show its mode, its master or all its options; give the line to `plan`".into()
        })
    }
}

/// A stored object has made its pods, which speak for themselves.
pub fn parts(holder: &Item) -> Vec<Part> {
    let mentions = |word| holder.json.contains(word);
    if !holder.is_manifest() || !["spark", "Spark", "SPARK"].into_iter().any(mentions) {
        return Vec::new();
    }
    let mut parts = argo::parts(holder);
    add_templates(holder.object(), "", &Value::Null, holder, &mut parts);
    parts
}

/// `name` and `replicas` are those of the nearest map around the value that has them.
fn add_templates(
    value: &Value,
    name: &str,
    replicas: &Value,
    holder: &Item,
    parts: &mut Vec<Part>,
) {
    if value["spec"]["containers"].is_array() {
        let template = json!({"metadata": value["metadata"], "spec": value["spec"]});
        return parts.push(Part::of_template(name, template, replicas, holder));
    }
    let name = value["name"].as_str().unwrap_or(name);
    let replicas = value.get("replicas").unwrap_or(replicas);
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    for inner in members.chain(value.as_array().into_iter().flatten()) {
        add_templates(inner, name, replicas, holder, parts);
    }
}

/// For a job of Spark's that only its own operator can size.
pub fn why_unread(item: &Item) -> Option<String> {
    let (group, kind) = (item.group(), item.kind());
    let is_custom = group.contains('.') && !group.ends_with(".k8s.io");
    let is_read = || catalogue::kinds().any(|(_, it)| it.kind == kind && it.group() == group);
    let is_sparks = || {
        kind.starts_with("Spark")
            || kind.contains("SparkApp")
            || group.split(['.', '-']).any(|word| word.starts_with("spark"))
            || has_sparks_field(&item.object()["spec"], 3)
    };
    (is_custom && !is_read() && is_sparks())
        .then(|| format!("the policy reads no {kind} of {group}"))
}

/// Such as `sparkConf` or `pysparkJob`.
fn has_sparks_field(value: &Value, depth: usize) -> bool {
    let is_sparks = |key: &str| {
        let rest = key.trim_start_matches("py").strip_prefix("spark");
        rest.is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    // A chart's values may be an operator's own.
    let mut members = value.as_object().into_iter().flatten().filter(|(key, _)| *key != "values");
    depth > 0 && members.any(|(key, inner)| is_sparks(key) || has_sparks_field(inner, depth - 1))
}

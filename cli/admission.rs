//! Puts one object through what a cluster would: its defaults, and each policy that selects it.

use serde::Serialize;
use serde_json::{Value, json};
use spark_sizing_policy::{Policy, Status, Verdict};

use crate::input::item::Item;
use crate::offline::{Offline, limit_range};
use crate::policy::Policies;

pub enum Admission {
    NotSparks,
    /// It is Spark's, but no policy's selectors hold for it.
    Unselected,
    /// It is Spark's, and this depends on its namespace's labels.
    NeedsLabels(&'static str),
    /// The gravest verdict, and the object if it is patched.
    Judged(Box<Verdict>, Option<Value>),
}

pub const BY_SELECTOR: &str = "the policy";
pub const BY_PROFILE: &str = "the profile";

/// In a cluster, a policy that cannot choose a profile stops enforcing. Here that would pass what the
/// cluster denies.
pub fn missing_labels(what: &str, namespace: &str) -> String {
    format!(
        "{what} for namespace \"{namespace}\" depends on its labels; add its Namespace to the input, or pass --namespace-labels"
    )
}

pub fn admit(item: &Item, policies: &Policies, offline: &Offline) -> Admission {
    match item.future_pod().map(|pod| admit(&pod, policies, offline)) {
        Some(Admission::Judged(verdict, _)) => {
            return Admission::Judged(verdict.of_its_maker().into(), None);
        }
        // Its pods speak for a stored Job, which has most likely ended.
        None if item.kind() == "Job" && item.is_stored() => return Admission::NotSparks,
        // The pod may yet submit a job that is Spark's.
        Some(Admission::NotSparks) | None => {}
        Some(other) => return other,
    }
    let selected = policies.for_item(item, offline);
    let Some(selected) = selected.as_ref().filter(|selected| !selected.is_empty()) else {
        return match selected {
            _ if !review(item, &item.object, policies.first(), offline).is_sparks() => {
                Admission::NotSparks
            }
            Some(_) => Admission::Unselected,
            None => Admission::NeedsLabels(BY_SELECTOR),
        };
    };

    let defaulted = limit_range::apply(item, offline);
    let sent = defaulted.as_ref().map_or(&item.object, |it| &it.pod);
    let (mut gravest, mut patched) = (None::<Verdict>, None::<Value>);
    for policy in selected {
        let verdict = review(item, patched.as_ref().unwrap_or(sent), policy, offline);
        if verdict.lacks_namespace() {
            return Admission::NeedsLabels(BY_PROFILE);
        } else if verdict.status() == Status::Denied {
            return Admission::Judged(verdict.into(), None);
        }
        if let Some(json) = verdict.patched() {
            patched = Some(serde_json::from_str(json).expect("a patch is JSON"));
        }
        if verdict.is_sparks() && gravest.as_ref().is_none_or(|it| verdict.status() > it.status()) {
            gravest = Some(verdict);
        }
    }
    let patched = match defaulted {
        Some(defaulted) => patched.map(|pod| defaulted.undo(pod)),
        None => patched,
    };
    gravest.map_or(Admission::NotSparks, |verdict| Admission::Judged(verdict.into(), patched))
}

/// A stored object is judged as if it were being created, as Kubewarden's audit scanner does.
fn review(item: &Item, object: &Value, policy: &Policy, offline: &Offline) -> Verdict {
    #[derive(Serialize)]
    struct Request<'a> {
        #[serde(flatten)]
        envelope: Value,
        object: &'a Value,
    }
    let mut envelope = item.request.clone().unwrap_or_else(
        || json!({"kind": {"group": item.group(), "kind": item.kind()}, "operation": "CREATE"}),
    );
    envelope["namespace"] = item.namespace().into();
    envelope.as_object_mut().map(|envelope| envelope.remove("object"));
    let request = serde_json::to_string(&Request { envelope, object });
    policy.review(&request.expect("a JSON value serialises"), offline)
}

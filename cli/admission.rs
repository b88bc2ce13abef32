//! Puts one object through what a cluster would: its defaults, and each policy that selects it.

use serde_json::json;
use spark_sizing_policy::{Policy, Status, Verdict};

use crate::input::item::Item;
use crate::input::spanned::open;
use crate::offline::{Offline, limit_range};
use crate::policy::Policies;

pub enum Admission {
    NotSparks,
    /// It is Spark's, but no policy's selectors hold for it.
    Unselected,
    /// It is Spark's, and this depends on its namespace's labels.
    NeedsLabels(&'static str),
    /// The gravest verdict, and the object as JSON if it is patched.
    Judged(Box<Verdict>, Option<String>),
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
            _ if !review(item, None, policies.first(), offline).is_sparks() => Admission::NotSparks,
            Some(_) => Admission::Unselected,
            None => Admission::NeedsLabels(BY_SELECTOR),
        };
    };

    let defaulted = limit_range::apply(item, offline);
    let sent = defaulted.as_ref().map(|it| it.pod.to_string());
    let (mut gravest, mut patched) = (None::<Verdict>, None::<String>);
    for policy in selected {
        let verdict = review(item, patched.as_deref().or(sent.as_deref()), policy, offline);
        if verdict.lacks_namespace() {
            return Admission::NeedsLabels(BY_PROFILE);
        } else if verdict.status() == Status::Denied {
            return Admission::Judged(verdict.into(), None);
        }
        patched = verdict.patched().map(str::to_owned).or(patched);
        if verdict.is_sparks() && gravest.as_ref().is_none_or(|it| verdict.status() > it.status()) {
            gravest = Some(verdict);
        }
    }
    let patched = match defaulted {
        Some(defaulted) => patched.map(|pod| defaulted.undo(open(&pod)).to_string()),
        None => patched,
    };
    gravest.map_or(Admission::NotSparks, |verdict| Admission::Judged(verdict.into(), patched))
}

/// A stored object is judged as if it were being created, as Kubewarden's audit scanner does.
/// `changed` is the object as earlier stages have left it.
fn review(item: &Item, changed: Option<&str>, policy: &Policy, offline: &Offline) -> Verdict {
    let (namespace, object) = (item.namespace(), changed.unwrap_or(&item.json));
    let members = match item.request.clone() {
        None if item.is_conf && changed.is_none() => {
            return policy.review_conf_in(item.conf(), &namespace, offline);
        }
        None => {
            let [group, kind, namespace] =
                [item.group(), item.kind(), &namespace].map(|it| json!(it));
            format!(
                r#""kind":{{"group":{group},"kind":{kind}}},"operation":"CREATE","namespace":{namespace}"#
            )
        }
        Some(mut request) => {
            request["namespace"] = namespace.as_str().into();
            let members =
                request.as_object().into_iter().flatten().filter(|(key, _)| *key != "object");
            members.map(|(key, it)| format!("{}:{it}", json!(key))).collect::<Vec<_>>().join(",")
        }
    };
    policy.review(&format!(r#"{{{members},"object":{object}}}"#), offline)
}

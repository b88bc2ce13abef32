//! Puts each object through the same review that the module runs.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};
use spark_sizing_policy::Verdict;

use crate::input::{Input, Problem, shown};
use crate::item::Item;
use crate::namespace::Namespaces;
use crate::offline::{Offline, identity};
use crate::policy::Policies;
use crate::report::{Checked, Report};
use crate::{field_types, limit_range, namespace_totals};

/// Leaves each item patched. One of Spark's gets an error and no verdict if Kubernetes would refuse
/// it, or if its profile depends on labels that were not given.
pub fn check(input: &mut Input, policies: Option<&Policies>, namespaces: &Namespaces) -> Report {
    let defaults;
    let policies = match policies {
        Some(policies) => policies,
        None => {
            defaults = defaults_for(&input.items, namespaces);
            &defaults
        }
    };
    let (mut objects, mut looked_up, mut refused) = (Vec::new(), HashSet::new(), 0);
    let mut unlabelled = HashSet::new();
    // A driver's conf is held against its PodGroup as that will be stored, so ConfigMaps go last.
    for config_maps in [false, true] {
        let offline = Offline::new(&input.items, namespaces);
        let mut patches = Vec::new();
        for (index, item) in input.items.iter().enumerate() {
            if (item.kind() == "ConfigMap") != config_maps {
                continue;
            }
            let (verdict, patched) = review(item, policies, &offline);
            let matters =
                verdict.is_sparks() || (config_maps && looked_up.contains(&identity(item)));
            let refusals = if matters { type_errors(item) } else { Vec::new() };
            if !refusals.is_empty() {
                refused += 1;
                input.problems.extend(refusals);
            } else if verdict.lacks_namespace() {
                refused += 1;
                input.problems.extend(unlabelled.insert(item.namespace()).then(|| no_labels(item)));
            } else if verdict.is_sparks() {
                patches.extend(patched.map(|object| (index, object)));
                objects.push(checked(index, item, &verdict));
            }
        }
        looked_up.extend(offline.answers.into_inner());
        for (index, object) in patches {
            input.items[index].object = object;
        }
    }
    let is_read = |item: &&Item| item.is_namespace() && looked_up.contains(&identity(item));
    input.problems.extend(input.items.iter().filter(is_read).flat_map(type_errors));
    objects.sort_by_key(|object| object.index);
    Report {
        settings: policies.description.clone(),
        namespaces: namespace_totals::by_namespace(&input.items, &objects),
        others: input.items.len() - objects.len() - refused,
        objects,
    }
}

fn type_errors(item: &Item) -> Vec<Problem> {
    let problem =
        |refusal| Problem::new(&item.file, format!("{} {}: {refusal}", item.kind(), item.name()));
    field_types::refusals(&item.object).into_iter().map(problem).collect()
}

/// In a cluster, the policy would stop enforcing. Here that would pass what the cluster denies.
fn no_labels(item: &Item) -> Problem {
    let cause = format!(
        "the profile for namespace \"{}\" depends on its labels; add its Namespace to the input, or pass --namespace-labels",
        item.namespace()
    );
    Problem::new(&item.file, cause)
}

/// The default settings, with each kind of look-up on that the input can answer.
fn defaults_for(items: &[Item], namespaces: &Namespaces) -> Policies {
    let queues = [("scheduling.volcano.sh", "Queue"), ("kueue.x-k8s.io", "ClusterQueue")];
    let switches = [("queues", queues), ("quotas", [("", "ResourceQuota"), ("", "LimitRange")])];
    let is_given = |kinds: &[_]| items.iter().any(|it| kinds.contains(&(it.group(), it.kind())));
    let capacity: Vec<_> = switches.iter().filter(|it| is_given(&it.1)).map(|it| it.0).collect();
    Policies::defaults(!capacity.is_empty() || answers_a_lookup(items, namespaces), &capacity)
}

fn answers_a_lookup(items: &[Item], namespaces: &Namespaces) -> bool {
    let (offline, looking_up) = (Offline::new(items, namespaces), Policies::defaults(true, &[]));
    let can_answer =
        items.iter().any(|item| ["ConfigMap", "SparkApplication"].contains(&item.kind()));
    can_answer
        && items.iter().any(|item| {
            review(item, &looking_up, &offline);
            !offline.answers.borrow().is_empty()
        })
}

/// The verdict, and the object if that patches it.
fn review(item: &Item, policies: &Policies, offline: &Offline) -> (Verdict, Option<Value>) {
    if let Some(pod) = item.future_pod() {
        return (review(&pod, policies, offline).0.of_its_maker(), None);
    }
    let (policy, namespace) = (policies.for_item(item), item.namespace());
    let defaulted = limit_range::apply(item, &offline.all("LimitRange", &namespace));
    let verdict = if item.is_conf {
        policy.review_conf_in(&item.text("/data/spark.properties"), &namespace, offline)
    } else {
        policy
            .review(&request(item, defaulted.as_ref().map_or(&item.object, |it| &it.pod)), offline)
    };
    let patched =
        verdict.patched().map(|json| serde_json::from_str(json).expect("a patch is JSON"));
    let patched = match defaulted {
        Some(defaulted) => patched.map(|pod| defaulted.undo(pod)),
        None => patched,
    };
    (verdict, patched)
}

/// A stored object is judged as if it were being created, as Kubewarden's audit scanner does.
fn request(item: &Item, object: &Value) -> String {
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
    serde_json::to_string(&Request { envelope, object }).expect("a JSON value serialises")
}

fn checked(index: usize, item: &Item, verdict: &Verdict) -> Checked {
    let kind = match item.future_pod() {
        Some(_) => format!("Pod of {}", item.kind()),
        None if item.is_conf => "Spark conf".to_owned(),
        None => shown(item.kind()),
    };
    Checked {
        index,
        file: item.file.clone(),
        kind,
        namespace: (!item.is_conf).then(|| shown(item.namespace())),
        name: if item.is_conf { String::new() } else { shown(item.name()) },
        profile: verdict.profile().map(str::to_owned),
        status: verdict.status(),
        findings: verdict.findings().collect(),
        terms: verdict.sum(),
        reservation: verdict.reservation().filter(|_| item.is_conf),
        added: verdict.added(),
    }
}

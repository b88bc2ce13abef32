//! Puts each object through the same `review` that the module runs.

use serde::Serialize;
use serde_json::{Value, json};
use spark_sizing_policy::admission::{Disposition, Judged, review};
use spark_sizing_policy::finding::Rule;
use spark_sizing_policy::spark::resources::Resources;
use spark_sizing_policy::spark::subject::Subject;

use crate::input::{Input, shown};
use crate::item::Item;
use crate::offline::Offline;
use crate::policy::{Policies, Policy};
use crate::summary::{self, Namespace};
use crate::sums::{self, Reservation, Term};

/// An object has the gravest status that applies to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Warned,
    Fixed,
    Denied,
}

pub struct Checked {
    /// Its place in the input.
    pub index: usize,
    pub file: String,
    pub kind: String,
    /// `None` for a conf.
    pub namespace: Option<String>,
    pub name: String,
    pub status: Status,
    pub findings: Vec<Judged>,
    pub terms: Vec<Term>,
    pub reservation: Option<Reservation>,
    /// What the fixes add to each pod's requests, for each of the object's templates.
    pub added: Vec<Resources>,
    patched: Option<Value>,
}

impl Checked {
    /// A future pod's verdict, as that of its holder, which is never patched.
    fn on_behalf_of(mut self, holder: &Item) -> Self {
        for judged in self.findings.iter_mut().filter(|judged| judged.disposition.is_fix()) {
            judged.disposition = Disposition::FixedLater;
        }
        Self {
            kind: format!("Pod of {}", holder.kind()),
            name: shown(holder.name()),
            patched: None,
            ..self
        }
    }
}

pub struct Report {
    pub settings: String,
    pub objects: Vec<Checked>,
    pub namespaces: Vec<Namespace>,
    /// The objects that are not Spark's.
    pub others: usize,
}

/// Leaves each item patched.
pub fn check(input: &mut Input, policies: Option<&Policies>) -> Report {
    let defaults;
    let policies = match policies {
        Some(policies) => policies,
        None => {
            defaults = Policies::defaults(answers_a_lookup(&input.items));
            &defaults
        }
    };
    let mut objects = Vec::new();
    // A driver's conf is held against its PodGroup as that will be stored, so ConfigMaps go last.
    for config_maps in [false, true] {
        let offline = Offline::new(&input.items);
        let items = input
            .items
            .iter()
            .enumerate()
            .filter(|(_, item)| (item.kind() == "ConfigMap") == config_maps);
        let mut checked: Vec<Checked> = items
            .filter_map(|(index, item)| match item.future_pod() {
                Some(pod) => check_item(index, &pod, policies.for_item(&pod), &offline)
                    .map(|checked| checked.on_behalf_of(item)),
                None => check_item(index, item, policies.for_item(item), &offline),
            })
            .collect();
        for object in &mut checked {
            if let Some(patched) = object.patched.take() {
                input.items[object.index].object = patched;
            }
        }
        objects.append(&mut checked);
    }
    objects.sort_by_key(|object| object.index);
    Report {
        settings: policies.description.clone(),
        namespaces: summary::by_namespace(&input.items, &objects),
        others: input.items.len() - objects.len(),
        objects,
    }
}

fn answers_a_lookup(items: &[Item]) -> bool {
    let offline = Offline::new(items);
    let can_answer =
        items.iter().any(|item| ["ConfigMap", "SparkApplication"].contains(&item.kind()));
    can_answer
        && items.iter().any(|item| {
            let pod = item.future_pod();
            review(
                &payload(
                    pod.as_ref().unwrap_or(item),
                    item.request.as_ref(),
                    &json!({"lookups": true}),
                ),
                &offline,
            )
            .is_ok()
                && offline.has_answered.get()
        })
}

/// A stored object is judged as if it were being created, as Kubewarden's audit scanner does.
fn payload(item: &Item, request: Option<&Value>, settings: &Value) -> String {
    #[derive(Serialize)]
    struct Request<'a> {
        #[serde(flatten)]
        envelope: Value,
        object: &'a Value,
    }
    let mut envelope = request.cloned().unwrap_or_else(
        || json!({"kind": {"group": item.group(), "kind": item.kind()}, "operation": "CREATE"}),
    );
    envelope["namespace"] = item.namespace().into();
    envelope.as_object_mut().map(|envelope| envelope.remove("object"));
    let request = serde_json::to_string(&Request { envelope, object: &item.object })
        .expect("a JSON value serialises");
    format!(r#"{{"request":{request},"settings":{settings}}}"#)
}

/// `None` for an object that is not Spark's.
fn check_item(index: usize, item: &Item, policy: &Policy, offline: &Offline) -> Option<Checked> {
    let as_it_stands = || {
        let mut settings = json!({"mutate": false, "lookups": policy.settings.lookups});
        Rule::ALL.iter().for_each(|rule| settings["rules"][rule.id()] = "ignore".into());
        review(&payload(item, None, &settings), offline)
            .map(|verdict| verdict.subjects)
            .unwrap_or_default()
    };
    let request = payload(item, item.request.as_ref(), &policy.json);
    let verdict = review(&request, offline).expect("the settings were validated");
    // An update that leaves sizing alone is accepted unread, but is still Spark's.
    if verdict.subjects.is_empty() && (item.request.is_none() || as_it_stands().is_empty()) {
        return None;
    }
    // An update that only gets its old values back is patched with no finding.
    let is_fixed = verdict.findings.iter().any(|judged| judged.disposition.is_fix())
        || (verdict.patched.is_some() && verdict.findings.is_empty());
    let status = if verdict.is_denied() {
        Status::Denied
    } else if is_fixed {
        Status::Fixed
    } else if verdict.findings.is_empty() {
        Status::Passed
    } else {
        Status::Warned
    };
    let unfixed = if status == Status::Fixed { as_it_stands() } else { Vec::new() };
    let conf = verdict.subjects.first().filter(|_| item.is_conf);
    Some(Checked {
        index,
        file: item.file.clone(),
        kind: if item.is_conf { "Spark conf".to_owned() } else { shown(item.kind()) },
        namespace: (!item.is_conf).then(|| shown(item.namespace())),
        name: if item.is_conf { String::new() } else { shown(item.name()) },
        status,
        terms: verdict
            .subjects
            .iter()
            .flat_map(|subject| sums::terms(subject, &policy.settings))
            .collect(),
        reservation: conf.and_then(|subject| {
            Reservation::of(subject, &item.text("/data/spark.properties"), &policy.settings)
        }),
        added: unfixed
            .iter()
            .zip(&verdict.subjects)
            .map(|(before, after)| added(before, after))
            .collect(),
        patched: verdict
            .patched
            .as_ref()
            .map(|object| serde_json::to_value(object).expect("a patched object is JSON")),
        findings: verdict.reported().cloned().collect(),
    })
}

fn added(before: &Subject, after: &Subject) -> Resources {
    let [before, after] = [before, after]
        .map(|subject| subject.pod.as_ref().map(|pod| pod.total()).unwrap_or_default());
    let mut added = Resources::default();
    after.iter().for_each(|(name, amount)| added.set(name, amount.minus(before.get(name))));
    added
}

//! What ties an object to the others of its job.

use std::collections::HashMap;

use spark_sizing_policy::{catalogue, conf_entries, job_name};
use ustr::Ustr;

use crate::input::entry::Entry;
use crate::input::item::Item;
use crate::problem::shown;

/// The label by which an operator marks what it makes, and the kind that the label names.
const OPERATORS_LABELS: [(&str, &str); 4] = [
    ("sparkoperator.k8s.io/app-name", "SparkApplication"),
    ("sparkoperator.k8s.io/connect-name", "SparkConnect"),
    ("spark.operator/spark-app-name", "SparkApplication"),
    ("spark.operator/spark-cluster-name", "SparkCluster"),
];
/// In place of a kind.
const APPLICATION_ID: &str = "application id";

/// Namespace, kind and name.
pub type Key = [Ustr; 3];

pub struct JobKeys {
    /// `None` for an object without a name.
    pub own: Option<Key>,
    pub owner: Option<Key>,
    pub marks: Vec<Key>,
    /// What the object would call the job. Of these the least wins.
    pub name: (Naming, Ustr),
    /// It has ended, or is held.
    pub is_idle: bool,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Naming {
    Operator,
    Conf,
    Label,
    Holder,
    Object,
}

impl JobKeys {
    pub fn of(item: &Item, entry: &Entry) -> Self {
        let namespace = item.namespace();
        let key = |kind: &str, name: &str| [namespace, kind.into(), name.into()];
        let declared = item.outline()["metadata"]["annotations"]["spark-sizing/conf"].as_str();
        let conf: HashMap<_, _> =
            conf_entries(declared.unwrap_or(item.conf())).into_iter().flatten().collect();
        let setting = |key: &str| conf.get(key).map(|value| value.trim());
        let operator = OPERATORS_LABELS.iter().find_map(|(label, kind)| {
            let in_conf = || setting(&format!("spark.kubernetes.driver.label.{label}"));
            Some(key(kind, item.label(label).or_else(|| (!conf.is_empty()).then(in_conf)?)?))
        });
        let (kind, name) = (item.kind(), item.name());
        let of_group = name.strip_suffix("-podgroup").filter(|_| kind == "PodGroup");
        let id = item.label("spark-app-selector").or(setting("spark.app.id")).or(of_group);
        let owner = item.owner().filter(|(kind, _)| owns_one_job(kind));

        let names = [
            (Naming::Operator, is_operators(kind).then_some(&*name)),
            (Naming::Operator, operator.as_ref().map(|[.., name]| name.as_str())),
            (Naming::Conf, setting("spark.app.name").map(job_name)),
            (Naming::Label, item.label("spark-app-name")),
            (Naming::Holder, owner.as_ref().map(|(_, name)| &**name)),
            (Naming::Object, Some(if item.is_conf { &*entry.source.name } else { &name })),
        ];
        let named = |(naming, name): (_, Option<&str>)| Some((naming, shown(name?).into()));
        let is_named = !item.is_conf && !item.metadata("name").is_empty();
        let id = id.map(|id| key(APPLICATION_ID, id));
        let best_name =
            names.into_iter().find_map(named).unwrap_or((Naming::Object, Ustr::default()));
        Self {
            name: best_name,
            own: is_named.then(|| key(kind, &name)),
            owner: owner.map(|(kind, name)| key(&kind, &name)),
            marks: operator.into_iter().chain(id).filter(|_| !item.is_conf).collect(),
            is_idle: item.has_ended() || item.label("spark-sizing/held").is_some(),
        }
    }

    /// For one of several things that an object will create, which together are one job.
    pub fn of_part(holder: &Item, entry: &Entry) -> Self {
        let keys = Self::of(holder, entry);
        Self { own: None, marks: keys.own.into_iter().collect(), ..keys }
    }

    pub fn holder(&self) -> Option<&Key> {
        self.owner.as_ref().filter(|[_, kind, _]| is_holder(kind))
    }
}

/// A resource that only Spark has.
pub fn is_operators(kind: &str) -> bool {
    kind.contains("Spark") && catalogue::kinds().any(|(_, it)| it.kind == kind)
}

/// An owner whose template stands for its pods.
pub fn is_holder(kind: &str) -> bool {
    kind == "SparkCluster"
        || catalogue::kinds().any(|(_, it)| it.kind == kind && it.group() == "apps")
}

/// Any other owner, such as a schedule or a workflow, may own several jobs.
fn owns_one_job(kind: &str) -> bool {
    let is_application = is_operators(kind) && !kind.starts_with("Scheduled");
    is_application || is_holder(kind) || kind == "Pod" || kind == "Job"
}

//! Gathers the objects of one job, and finds the job's own name and size among them.

use std::collections::{HashMap, HashSet};

use spark_sizing_policy::{Resources, Size, Status, Total, conf_entries};

use crate::input::entry::Entry;
use crate::input::item::Item;
use crate::problem::shown;
use crate::report::{Application, Checked};

/// The label by which an operator marks what it makes, and the kind that the label names.
const OPERATORS_LABELS: [(&str, &str); 4] = [
    ("sparkoperator.k8s.io/app-name", "SparkApplication"),
    ("sparkoperator.k8s.io/connect-name", "SparkConnect"),
    ("spark.operator/spark-app-name", "SparkApplication"),
    ("spark.operator/spark-cluster-name", "SparkCluster"),
];
const OPERATORS_KINDS: [&str; 4] =
    ["SparkApplication", "ScheduledSparkApplication", "SparkConnect", "SparkCluster"];
/// Owners whose template stands for their pods.
const HOLDERS: [&str; 4] = ["StatefulSet", "Deployment", "DaemonSet", "SparkCluster"];
/// Owners of a single job. Any other, such as a workflow, may own several.
const OWNERS_OF_ONE: [&str; 4] = ["Pod", "Job", "SparkApplication", "SparkConnect"];
/// In place of a kind.
const APPLICATION_ID: &str = "application id";

/// Namespace, kind and name.
pub type Key = [String; 3];

/// What ties an object to the others of its job.
pub struct Ties {
    /// `None` for an object without a name.
    pub own: Option<Key>,
    owner: Option<Key>,
    marks: Vec<Key>,
    /// What the object would call the job. Of these the least wins.
    name: (Naming, String),
    has_ended: bool,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Naming {
    Operator,
    Conf,
    Label,
    Holder,
    Object,
}

impl Ties {
    pub fn of(item: &Item, entry: &Entry) -> Self {
        let key = |kind: &str, name: &str| [item.namespace(), kind.to_owned(), name.to_owned()];
        let declared = item.object["metadata"]["annotations"]["spark-sizing/conf"].as_str();
        let conf: HashMap<_, _> =
            conf_entries(declared.unwrap_or(item.conf())).into_iter().flatten().collect();
        let setting = |key: &str| conf.get(key).map(String::as_str);
        let operator = OPERATORS_LABELS.iter().find_map(|(label, kind)| {
            let in_conf = || setting(&format!("spark.kubernetes.driver.label.{label}"));
            Some(key(kind, item.label(label).or_else(in_conf)?))
        });
        let (kind, name) = (item.kind(), item.name());
        let of_group = name.strip_suffix("-podgroup").filter(|_| kind == "PodGroup");
        let id = item.label("spark-app-selector").or(setting("spark.app.id")).or(of_group);
        let is_of_one = |kind: &str| HOLDERS.contains(&kind) || OWNERS_OF_ONE.contains(&kind);
        let owner = item.owner().filter(|(kind, _)| is_of_one(kind));

        let names = [
            (Naming::Operator, OPERATORS_KINDS.contains(&kind).then_some(&*name)),
            (Naming::Operator, operator.as_ref().map(|[.., name]| &**name)),
            (Naming::Conf, setting("spark.app.name")),
            (Naming::Label, item.label("spark-app-name")),
            (Naming::Holder, owner.as_ref().map(|(_, name)| &**name)),
            (Naming::Object, Some(if item.is_conf { &*entry.source.name } else { &name })),
        ];
        let named = |(naming, name): (_, Option<&str>)| Some((naming, shown(name?)));
        let is_named = !item.is_conf && !item.text("/metadata/name").is_empty();
        let id = id.map(|id| key(APPLICATION_ID, id));
        let best_name =
            names.into_iter().find_map(named).unwrap_or((Naming::Object, String::new()));
        Self {
            name: best_name,
            own: is_named.then(|| key(kind, &name)),
            owner: owner.map(|(kind, name)| key(&kind, &name)),
            marks: operator.into_iter().chain(id).filter(|_| !item.is_conf).collect(),
            has_ended: item.has_ended(),
        }
    }

    pub fn holder(&self) -> Option<&Key> {
        self.owner.as_ref().filter(|[_, kind, _]| HOLDERS.contains(&kind.as_str()))
    }
}

/// Some pods, added up.
#[derive(Clone, Default)]
pub struct Pods {
    pub executors: u64,
    pub resources: Resources,
}

impl From<&Total> for Pods {
    fn from(total: &Total) -> Self {
        Self { executors: total.executors(), resources: total.resources() }
    }
}

impl Pods {
    pub fn add(&mut self, other: &Self) {
        self.executors = self.executors.saturating_add(other.executors);
        self.resources.add(&other.resources, 1);
    }
}

#[derive(Clone)]
pub struct Extent {
    pub start: Pods,
    /// `None` is unbounded.
    pub peak: Option<Pods>,
    is_whole_job: bool,
}

impl Extent {
    /// `None` where a size is unknown.
    pub fn of(size: &Size) -> Option<Self> {
        let (start, peak) = (size.start.as_ref()?.into(), size.peak.as_ref().map(Pods::from));
        Some(Self { start, peak, is_whole_job: size.is_whole_job })
    }

    fn plus(mut self, other: Self) -> Self {
        self.start.add(&other.start);
        self.peak = self.peak.zip(other.peak).map(|(mut peak, more)| {
            peak.add(&more);
            peak
        });
        self
    }
}

/// Gives each object the index of its application.
pub fn gather(objects: &mut [Checked]) -> Vec<Application> {
    let mut leaders: Vec<usize> = (0..objects.len()).collect();
    let mut first_with = HashMap::new();
    for (index, Checked { ties, .. }) in objects.iter().enumerate() {
        for key in ties.own.iter().chain(&ties.owner).chain(&ties.marks) {
            let other = *first_with.entry(key).or_insert(index);
            let (one, other) = (leader(&mut leaders, index), leader(&mut leaders, other));
            leaders[one.max(other)] = one.min(other);
        }
    }
    let mut members: Vec<Vec<usize>> = Vec::new();
    for index in 0..objects.len() {
        let leader = leader(&mut leaders, index);
        if leader == index {
            objects[index].application = members.len();
            members.push(Vec::new());
        }
        objects[index].application = objects[leader].application;
        members[objects[index].application].push(index);
    }
    members.into_iter().map(|members| application(members, objects)).collect()
}

/// The first object of those that are tied to this one so far.
fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}

fn application(members: Vec<usize>, all: &[Checked]) -> Application {
    let objects: Vec<_> = members.iter().map(|index| &all[*index]).collect();
    let name = objects.iter().map(|object| &object.ties.name).min();
    Application {
        namespace: objects[0].namespace.clone(),
        name: name.map(|(_, name)| name.clone()).unwrap_or_default(),
        status: objects.iter().map(|object| object.status).max().unwrap_or(Status::Passed),
        extent: extent(&objects),
        members,
    }
}

/// From the object that shows most of the job. Failing that its templates are added up, or its pods.
fn extent(objects: &[&Checked]) -> Option<Extent> {
    let is_operators = |object: &Checked| OPERATORS_KINDS.contains(&object.kind.as_str());
    let shows_all = |object: &&&Checked| {
        object.extent.as_ref().is_some_and(|extent| extent.is_whole_job || is_operators(object))
    };
    let rank = |object: &&&Checked| (!is_operators(object), object.kind != "ConfigMap");
    if let Some(best) = objects.iter().filter(shows_all).min_by_key(rank) {
        return best.extent.clone();
    }
    let is_template = |object: &Checked| HOLDERS.contains(&object.kind.as_str());
    let has_templates = objects.iter().any(|object| is_template(object));
    let mut seen = HashSet::new();
    let counted = objects.iter().rev().filter(|object| {
        let is_pod = object.kind.starts_with("Pod") && object.kind != "PodGroup";
        let is_due = if has_templates { is_template(object) } else { is_pod };
        is_due
            && !object.ties.has_ended
            && object.ties.own.as_ref().is_none_or(|it| seen.insert(it))
    });
    let extents: Option<Vec<_>> = counted.map(|object| object.extent.clone()).collect();
    extents?.into_iter().reduce(Extent::plus)
}

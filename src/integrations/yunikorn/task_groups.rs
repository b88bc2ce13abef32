//! Reads a job's YuniKorn task groups from each object that shows them.

use crate::kubernetes::{Entries, Metadata, Node, Resources, Text, embedded, json};
use crate::limits;
use crate::model::field::{MEMBERS, RESOURCES};
use crate::model::task_groups::{DEFINED_BY, DEFINED_IN_CONF, JOINED_BY};
use crate::model::{TaskGroup, TaskGroups, Whereabouts, Workload};
use crate::reading::Notes;
use crate::spark::{ConfParser, Role};
use crate::units::Quantity;
use crate::workload::{InlineTemplate, JobSpec, Peers, Sources};

/// `None` where the driver defines no group, and no pod names one.
pub(super) fn read(driver: &Metadata, is_named: bool) -> Option<Box<TaskGroups>> {
    let text = driver.annotations.get(DEFINED_BY).unwrap_or_default();
    (is_named || !text.is_empty()).then(|| {
        let (groups, whereabouts) = (parse(text), Whereabouts::Here);
        Box::new(TaskGroups { groups, whereabouts, is_annotated: None })
    })
}

fn parse(text: &str) -> Option<Vec<TaskGroup>> {
    let items = embedded::items(text).filter(|items| items.len() <= limits::BOUNDS)?;
    items.into_iter().map(group).collect()
}

/// `None` for one that no change to its numbers would make YuniKorn accept.
fn group(mut item: Node) -> Option<TaskGroup> {
    let mut json = |name| embedded::member(&mut item, name)?.raw().filter(|json| *json != "null");
    let name = json("name").filter(|it| it.starts_with('"')).and_then(json::read::<Text>);
    let name = name.filter(|it| !it.is_empty())?.to_string();
    let members = json(MEMBERS).map_or(Some(0), |count| count.parse::<i32>().ok())?;
    let resources = match json(RESOURCES) {
        Some(json) => Some(amounts(&json::read(json)?)?),
        None => None,
    };
    Some(TaskGroup { name, members: members.try_into().ok()?, resources })
}

fn amounts(entries: &Entries) -> Option<Resources> {
    let mut amounts = Resources::default();
    for (name, text) in entries.iter().take(limits::RESOURCE_KINDS) {
        amounts.set(name, Quantity::parse(text).ok()?);
    }
    Some(amounts)
}

/// For a driver's pod, as it is created.
pub(crate) fn add_to_driver(pod: &Metadata, workload: &mut Workload, sources: &Sources) {
    let Sources { settings, peers, .. } = *sources;
    let is_built = workload.observed().is_some_and(|pod| pod.context.is_built_by_spark);
    // A client-mode driver is seldom in its executors' application, unless it defines their groups.
    let is_first = is_built || pod.annotations.get(DEFINED_BY).is_some();
    let Some(mut groups) = peers.task_groups(pod, workload).filter(|_| is_first) else { return };
    let application = peers.operators.iter().filter(|_| is_built).find_map(|operator| {
        Some(sources.application(operator, pod.labels.get(operator.pod_label)?).ok()?.workload)
    });
    let asks =
        |job: &Workload| job.queueing.as_ref().is_some_and(|it| it.is_annotated == Some(true));
    groups.is_annotated = Some(
        settings.is_asked_to_reserve(&pod.annotations) || application.as_ref().is_some_and(asks),
    );
    let declared = || declared_job(pod, &groups, peers).filter(|_| is_built);
    workload.told.drivers_job = application.map(Box::new).or_else(declared);
    workload.told.task_groups = Some(groups);
}

/// For a driver's ConfigMap. `driver` is the pod if it was read, and else what the conf gave it.
pub(crate) fn add_to_conf(
    driver: &Metadata,
    was_read: bool,
    workload: &mut Workload,
    sources: &Sources,
) {
    let Sources { settings, peers, .. } = *sources;
    workload.told.task_groups = peers.task_groups(driver, workload);
    let Some(groups) = &mut workload.told.task_groups else { return };
    // An application's own annotation does not reach its pods.
    let is_operators = peers.operator_of(driver).is_some();
    let is_annotated = settings.is_asked_to_reserve(&driver.annotations);
    groups.is_annotated = (is_annotated || !is_operators).then_some(is_annotated);
    groups.whereabouts = Whereabouts::OnTheDriver { was_read };
    workload.told.drivers_job = declared_job(driver, groups, peers).filter(|_| !was_read);
}

/// A declaration seldom names the executors' group. That is then the one that is not the driver's.
fn declared_job(driver: &Metadata, groups: &TaskGroups, peers: &Peers) -> Option<Box<Workload>> {
    let notes = &mut Notes::default();
    let (conf, version) = (driver.declared_conf(notes)?, driver.spark_version());
    let mut job = JobSpec::new(&conf, peers).plan(&mut ConfParser { version, notes });
    let own = driver.annotations.get(JOINED_BY);
    let names = groups.groups.iter().flatten().map(|group| &*group.name);
    let mut others: Vec<&str> = names.filter(|name| Some(*name) != own).collect();
    if others.len() > 1 {
        others.retain(|name| name.contains("exec"));
    }
    let executor = &mut job.sets.iter_mut().find(|set| set.pod.role == Role::Executor)?.pod;
    if executor.context.task_group.is_none() {
        let [name] = others[..] else { return None };
        executor.context.task_group = Some(name.to_owned());
    }
    Some(Box::new(job))
}

/// Where in an operator's spec the groups are that win, from the strongest place to the weakest.
/// `in_template` is the path to the driver template's annotations.
pub(crate) fn place_in_spec(
    spark_conf: &Entries,
    template: Option<InlineTemplate>,
    in_template: &'static [&'static str],
) -> (&'static [&'static str], &'static str) {
    let is_in_template =
        template.is_some_and(|it| it.pod.metadata.annotations.get(DEFINED_BY).is_some());
    if is_in_template && spark_conf.get(DEFINED_IN_CONF).is_none() {
        (in_template, DEFINED_BY)
    } else {
        (&["sparkConf"], DEFINED_IN_CONF)
    }
}

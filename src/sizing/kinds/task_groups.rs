//! Reads a job's YuniKorn task groups from each object that shows them.

use super::context::{Context, Unread};
use super::group_source::OPERATORS;
use super::planned::{InlineTemplate, Outline, is_operators};
use crate::sizing::kubernetes::embedded;
use crate::sizing::kubernetes::json::{self, Entries, Node, Text};
use crate::sizing::kubernetes::resources::Resources;
use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::limits;
use crate::sizing::model::case::Case;
use crate::sizing::model::task_groups::{
    DEFINED_BY, DEFINED_IN_CONF, JOINED_BY, MEMBERS, RESOURCES, TaskGroup, TaskGroups, Whereabouts,
};
use crate::sizing::reading::Notes;
use crate::sizing::settings::Settings;
use crate::sizing::spark::reader::Reader;
use crate::sizing::spark::role::Role;
use crate::sizing::units::Quantity;

/// `None` where the driver defines no group, and no pod of the case names one.
pub(super) fn read(driver: &Metadata, case: &Case) -> Option<Box<TaskGroups>> {
    let text = driver.annotations.get(DEFINED_BY).unwrap_or_default();
    let is_named = case.pods().any(|pod| pod.context.task_group.is_some());
    (is_named || !text.is_empty()).then(|| {
        let (groups, whereabouts) = (parse(text), Whereabouts::Here);
        Box::new(TaskGroups { groups, whereabouts, is_annotated: None, drivers_job: None })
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
pub(super) fn of_driver(pod: &Metadata, case: &mut Case, context: &Context) -> Result<(), Unread> {
    let is_built = case.observed().is_some_and(|pod| pod.context.is_built_by_spark);
    // A client-mode driver is seldom in its executors' application, unless it defines their groups.
    let is_first = is_built || pod.annotations.get(DEFINED_BY).is_some();
    let Some(mut groups) = read(pod, case).filter(|_| is_first) else { return Ok(()) };
    let (settings, cluster) = (context.settings()?, context.cluster()?);
    let application = OPERATORS.into_iter().filter(|_| is_built).find_map(|operator| {
        let json = cluster.object(operator.kind, pod.labels.get(operator.pod_label)?).ok()?;
        Some((operator.read)(&json, settings).ok()?.case)
    });
    let asks = |job: &Case| job.queueing.as_ref().is_some_and(|it| it.is_annotated == Some(true));
    groups.is_annotated = Some(
        settings.is_asked_to_reserve(&pod.annotations) || application.as_ref().is_some_and(asks),
    );
    groups.drivers_job =
        application.map(Box::new).or_else(|| declared_job(pod, &groups).filter(|_| is_built));
    case.task_groups = Some(groups);
    Ok(())
}

/// For a driver's ConfigMap. `driver` is the pod if it was read, and else what the conf gave it.
pub(super) fn of_conf(
    driver: &Metadata,
    was_read: bool,
    case: &Case,
    settings: &Settings,
) -> Option<Box<TaskGroups>> {
    let mut groups = read(driver, case)?;
    // An application's own annotation does not reach its pods.
    let is_operators = is_operators(driver);
    let is_annotated = settings.is_asked_to_reserve(&driver.annotations);
    groups.is_annotated = (is_annotated || !is_operators).then_some(is_annotated);
    groups.whereabouts = Whereabouts::OnTheDriver { was_read };
    groups.drivers_job = declared_job(driver, &groups).filter(|_| !was_read);
    Some(groups)
}

/// A declaration seldom names the executors' group. That is then the one that is not the driver's.
fn declared_job(driver: &Metadata, groups: &TaskGroups) -> Option<Box<Case>> {
    let notes = &mut Notes::default();
    let (conf, version) = (driver.declared_conf(notes)?, driver.spark_version());
    let mut job = Outline::from(&conf).plan(&mut Reader { version, notes });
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
pub(super) fn place_in_spec(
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

//! Holds each task group against its members.

use super::members::{Member, Members};
use crate::kubernetes::Resources;
use crate::model::task_groups::DEFINED_BY;
use crate::model::{Change, Field, Finding, TaskGroup, TaskGroups};
use crate::rules::support::findings::change;
use crate::spark::reader::LARGEST_INT;
use crate::text;
use crate::units::Quantity;

/// What the pods that join one group want of it.
#[derive(Default)]
struct Wanted {
    who: Vec<String>,
    size: Resources,
    /// Its members, with any maximum that is to be reserved.
    count: u64,
    is_reserved: bool,
    most: u64,
}

impl Wanted {
    /// `None` where no pod that is known names the group.
    fn of(name: &str, members: &Members) -> Option<Self> {
        let mut wanted = Self::default();
        for member in members.known.iter().filter(|member| member.group == name) {
            wanted.who.push(format!("the {}", member.role.name()));
            member.size.iter().for_each(|(name, amount)| wanted.size.raise(name, amount));
            wanted.count = wanted.count.saturating_add(member.reserved.unwrap_or(member.starting));
            wanted.is_reserved |= member.reserved.is_some();
            wanted.most = wanted.most.saturating_add(member.most);
        }
        (!wanted.who.is_empty() && !wanted.size.is_too_large()).then_some(wanted)
    }

    fn members(&self, name: &str) -> Change {
        change(
            Field::of_task_group(name, None),
            Quantity::from_units(self.count.clamp(1, LARGEST_INT)),
        )
    }

    fn raises(&self, name: &str, held: &Resources) -> Vec<Change> {
        let short = self.size.iter().filter(|(resource, amount)| held.get(resource) < *amount);
        short
            .map(|(resource, amount)| change(Field::of_task_group(name, Some(resource)), amount))
            .collect()
    }
}

pub(super) fn all(defined: &TaskGroups, members: &Members) -> Vec<Finding> {
    let Some(groups) = &defined.groups else {
        let problem = format!("YuniKorn cannot read {DEFINED_BY}, and so ignores it");
        let advice =
            "Write a JSON list, with a name, a whole minMember and a minResource in each item.";
        return vec![Finding::advising(problem, advice)];
    };
    let mut findings = Vec::new();
    let mut has_spare = false;
    for (index, group) in groups.iter().enumerate() {
        let is_repeat = groups.iter().take(index).any(|earlier| earlier.name == group.name);
        match Wanted::of(&group.name, members).filter(|_| !is_repeat) {
            Some(wanted) => findings
                .extend(size(group, &wanted).into_iter().chain(count(group, &wanted, members))),
            None => {
                has_spare = true;
                findings.extend(spare(group, members));
            }
        }
    }
    let is_defined = |member: &&Member| groups.iter().any(|group| group.name == member.group);
    let mut undefined: Vec<&str> =
        members.known.iter().filter(|it| !is_defined(it)).map(|it| &*it.group).collect();
    undefined.dedup();
    findings.extend(undefined.into_iter().filter_map(|name| missing(name, has_spare, members)));
    findings
}

fn size(group: &TaskGroup, wanted: &Wanted) -> Option<Finding> {
    let held = group.resources.clone().unwrap_or_default();
    let changes = Some(wanted.raises(&group.name, &held)).filter(|changes| !changes.is_empty())?;
    let (name, who) = (text::quoted(&group.name), text::listed(&wanted.who));
    let problem = format!("task group {name} holds {held}, under the {} of {who}", wanted.size);
    Some(Finding::changing(problem, changes).comparing(&held, &wanted.size))
}

fn count(group: &TaskGroup, wanted: &Wanted, members: &Members) -> Option<Finding> {
    let (name, awaited) = (text::quoted(&group.name), group.members);
    let has_executors = wanted.who.len() > 1 || wanted.most != 1;
    let problem = if awaited == 0 {
        format!("task group {name} has no minMember above 0, so YuniKorn ignores every group")
    } else if awaited > wanted.most.max(1) && (members.are_all || has_executors) {
        format!("task group {name} waits for {awaited} pods, but only {} will start", wanted.count)
    } else if awaited < wanted.count && wanted.is_reserved {
        format!("task group {name} holds {awaited} pods, but {} are to be reserved", wanted.count)
    } else {
        return None;
    };
    Some(
        Finding::changing(problem, vec![wanted.members(&group.name)])
            .comparing(&awaited, &wanted.count),
    )
}

/// A group that none of the known pods joins.
fn spare(group: &TaskGroup, members: &Members) -> Option<Finding> {
    let name = text::quoted(&group.name);
    if group.members == 0 || group.resources.is_none() {
        let problem = format!(
            "task group {name} lacks a minMember above 0 or a minResource, so YuniKorn ignores every group"
        );
        return Some(Finding::advising(problem, "Give it both, or remove it."));
    }
    let problem = format!(
        "task group {name} waits for {} pods, but none of the job's names it",
        group.members
    );
    members
        .are_all
        .then(|| Finding::advising(problem, "Name it in their task-group-name, or remove it."))
}

/// A name beside a spare group is likely a slip, which one more group would not mend.
fn missing(name: &str, has_spare: bool, members: &Members) -> Option<Finding> {
    // No group can be defined for pods of which none start.
    let wanted = Wanted::of(name, members).filter(|wanted| wanted.count > 0)?;
    let problem = format!(
        "task group {} is named for {}, but not defined",
        text::quoted(name),
        text::listed(&wanted.who)
    );
    Some(if has_spare && members.are_all {
        Finding::advising(problem, "Name a group that is, or define it.")
    } else {
        let changes =
            [wanted.members(name)].into_iter().chain(wanted.raises(name, &Resources::default()));
        Finding::changing(problem, changes.collect())
    })
}

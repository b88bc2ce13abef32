//! The catalogue, gathered into webhook rules, policies and grants.

use serde::Serialize;
use spark_sizing_policy::catalogue::{self, Admitted, LookedUp, LookupPurpose, Patched};

pub const BUILT_IN: &str = "built-in";

/// One ClusterAdmissionPolicy.
#[derive(Serialize)]
pub struct Policy {
    /// What follows the release's name in the chart.
    subject: &'static str,
    integration: &'static str,
    /// In the plain files.
    name: String,
    mutating: bool,
    /// It must become mutating under `repairConf`.
    repairs: bool,
    rules: Vec<Rule>,
    /// The rules, split wherever the chart must tell their kinds apart.
    targets: Vec<Rule>,
    conditions: Vec<Condition>,
}

/// Kinds that one rule of a webhook can name. The first speaks for them all.
#[derive(Serialize)]
struct Rule {
    api_version: &'static str,
    group: &'static str,
    kind: &'static str,
    resources: Vec<&'static str>,
    operations: &'static [&'static str],
    patched: &'static str,
    conditions: Vec<&'static str>,
}

#[derive(PartialEq, Serialize)]
struct Condition {
    name: &'static str,
    expression: String,
}

#[derive(Clone, Serialize)]
pub struct Lookup {
    integration: &'static str,
    api_version: &'static str,
    group: &'static str,
    kind: &'static str,
    resource: &'static str,
    purpose: &'static str,
    is_listed: bool,
}

/// One rule of a ClusterRole.
#[derive(Serialize)]
pub struct Grant {
    group: &'static str,
    resources: Vec<&'static str>,
    is_listed: bool,
}

/// The policies for the kinds that `is_wanted` picks.
pub fn policies(is_wanted: impl Fn(&str, &Admitted) -> bool) -> Vec<Policy> {
    let kinds = catalogue::kinds().filter(|(integration, kind)| is_wanted(integration, kind));
    let groups = grouped(kinds, |(_, kind)| kind.policy);
    let policy = |group: &Vec<(_, _)>| {
        Policy::new(group[0].0, &Vec::from_iter(group.iter().map(|(_, kind)| *kind)))
    };
    groups.iter().map(policy).collect()
}

impl Policy {
    fn new(integration: &'static str, kinds: &[&'static Admitted]) -> Self {
        let subject = kinds[0].policy;
        let has = |patched| kinds.iter().any(|kind| kind.patched == patched);
        let rules = grouped(kinds.iter().copied(), |kind| (kind.api_version, kind.operations));
        let targets = grouped(kinds.iter().copied(), |kind| {
            (kind.api_version, kind.operations, kind.patched, condition_names(kind))
        });
        let conditions = kinds.iter().flat_map(|kind| kind.conditions);
        Self {
            subject,
            integration,
            name: match subject {
                BUILT_IN => "spark-sizing".into(),
                _ => format!("spark-sizing-{subject}"),
            },
            mutating: has(Patched::Always),
            repairs: has(Patched::Repairs) && !has(Patched::Always),
            rules: rules.iter().map(|kinds| Rule::new(kinds)).collect(),
            targets: targets.iter().map(|kinds| Rule::new(kinds)).collect(),
            conditions: distinct(
                conditions.map(|it| Condition { name: it.name, expression: (it.expression)() }),
            ),
        }
    }
}

impl Rule {
    fn new(kinds: &[&Admitted]) -> Self {
        let first = kinds[0];
        Self {
            api_version: first.api_version,
            group: first.group(),
            kind: first.kind,
            resources: kinds.iter().map(|kind| kind.resource).collect(),
            operations: first.operations,
            patched: match first.patched {
                Patched::Always => "always",
                Patched::Repairs => "repairs",
                Patched::Never => "never",
            },
            conditions: condition_names(first),
        }
    }
}

fn condition_names(kind: &Admitted) -> Vec<&'static str> {
    kind.conditions.iter().map(|condition| condition.name).collect()
}

/// The look-ups whose purpose `is_wanted` picks.
pub fn lookups(is_wanted: impl Fn(LookupPurpose) -> bool) -> Vec<Lookup> {
    let lookup = |(integration, kind): (_, &LookedUp)| Lookup {
        integration,
        api_version: kind.api_version,
        group: kind.api_version.split_once('/').map_or("", |(group, _)| group),
        kind: kind.kind,
        resource: kind.resource,
        purpose: match kind.purpose {
            LookupPurpose::Lookups => "lookups",
            LookupPurpose::NamespaceLabels => "namespaceLabels",
            LookupPurpose::Queues => "queues",
        },
        is_listed: kind.is_listed,
    };
    catalogue::lookups().filter(|(_, kind)| is_wanted(kind.purpose)).map(lookup).collect()
}

/// Each kind once, though several settings may need it.
pub fn distinct_kinds(lookups: &[Lookup]) -> Vec<Lookup> {
    let alike = grouped(lookups, |lookup| (lookup.api_version, lookup.kind));
    alike.into_iter().map(|alike| alike[0].clone()).collect()
}

/// What the audit scanner must list. It has the role `view`, which covers the built-in kinds.
pub fn audit_grants() -> Vec<Grant> {
    let kinds = catalogue::kinds().filter(|(integration, _)| *integration != BUILT_IN);
    let grant = |alike: Vec<&Admitted>| Grant {
        group: alike[0].group(),
        resources: distinct(alike.iter().map(|kind| kind.resource)),
        is_listed: false,
    };
    grouped(kinds.map(|(_, kind)| kind), |kind| kind.group()).into_iter().map(grant).collect()
}

pub fn grants(lookups: &[Lookup]) -> Vec<Grant> {
    let grant = |alike: Vec<&Lookup>| Grant {
        group: alike[0].group,
        resources: distinct(alike.iter().map(|lookup| lookup.resource)),
        is_listed: alike[0].is_listed,
    };
    grouped(lookups, |lookup| (lookup.group, lookup.is_listed)).into_iter().map(grant).collect()
}

/// Those that the chart can turn on and off: each has a kind to judge or to look up.
pub fn integrations() -> Vec<&'static str> {
    let names = catalogue::kinds().map(|it| it.0).chain(catalogue::lookups().map(|it| it.0));
    distinct(names.filter(|name| *name != BUILT_IN))
}

pub fn kind_names() -> Vec<&'static str> {
    distinct(catalogue::kinds().map(|(_, kind)| kind.kind))
}

/// In the order that each key first appears.
fn grouped<T, K: PartialEq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|group| key(&group[0]) == key(&item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}

//! What an integration says of itself. The engine, the command and every published file follow from it.

use super::context::{Read, ReadContext};
use super::naming::Namer;
use super::peers::{Operator, Peers};
use crate::kubernetes::lookup::api_group;
use crate::kubernetes::{Kind, Lookups, Node, PodObject, RestOfPod};
use crate::model::{JobName, OrphanedValues, Pod, Scheduler};

/// A program whose objects the policy judges or reads.
pub(crate) struct Integration {
    /// Its key in the chart's `integrations`, and the name of its plain file.
    pub name: &'static str,
    pub kinds: &'static [&'static ObjectKind],
    pub lookups: &'static [LookedUp],
    pub scheduler: Option<&'static Scheduler>,
    pub operator: Option<&'static Operator>,
}

impl Integration {
    pub(crate) const EMPTY: Self =
        Self { name: "", kinds: &[], lookups: &[], scheduler: None, operator: None };
}

/// A kind of object that the policy judges, as a webhook's rule names it.
#[derive(Debug)]
pub struct Admitted {
    /// The chart's policy that covers it. A CRD has one to itself, since the audit scanner skips a
    /// whole policy if the cluster lacks one of its resources.
    pub policy: &'static str,
    /// The version that is asked for. The API server converts the others.
    pub api_version: &'static str,
    /// Such as `Pod`.
    pub kind: &'static str,
    /// Such as `pods` or `pods/resize`.
    pub resource: &'static str,
    /// `CREATE`, `UPDATE` or both.
    pub operations: &'static [&'static str],
    /// When its policy must be a mutating one.
    pub patched: Patched,
    /// Together they let through all that the policy acts on.
    pub conditions: &'static [&'static Condition],
}

impl Admitted {
    /// Empty for Kubernetes' core kinds.
    pub fn group(&self) -> &'static str {
        api_group(self.api_version)
    }

    pub(crate) fn is_named(&self, group: &str, kind: &str, sub_resource: &str) -> bool {
        let own = || self.resource.split_once('/').map_or("", |(_, sub_resource)| sub_resource);
        self.kind == kind && self.group() == group && own() == sub_resource
    }
}

pub(crate) const CREATE: &[&str] = &["CREATE"];
pub(crate) const CREATE_AND_UPDATE: &[&str] = &["CREATE", "UPDATE"];

/// When a kind may be patched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Patched {
    /// With `mutate`.
    Always,
    /// With `repairConf` too.
    Repairs,
    /// Under no settings.
    Never,
}

/// One of a webhook's `matchConditions`.
#[derive(Debug)]
pub struct Condition {
    /// Unique within a policy.
    pub name: &'static str,
    /// In CEL.
    pub expression: fn() -> String,
}

/// A kind of object that the policy reads, and so must be granted.
#[derive(Debug)]
pub struct LookedUp {
    /// Such as `v1`.
    pub api_version: &'static str,
    /// Such as `ConfigMap`.
    pub kind: &'static str,
    /// Such as `configmaps`.
    pub resource: &'static str,
    /// What makes the policy read it.
    pub purpose: LookupPurpose,
    /// It takes `list` and `watch`, as well as `get`.
    pub is_listed: bool,
}

impl LookedUp {
    pub(crate) const fn by_name(Kind { api_version, kind }: Kind, resource: &'static str) -> Self {
        Self { api_version, kind, resource, purpose: LookupPurpose::Lookups, is_listed: false }
    }
}

/// The setting under which a look-up is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LookupPurpose {
    /// `lookups`.
    Lookups,
    /// A profile's `namespaceLabels`.
    NamespaceLabels,
    /// `capacity.queues`.
    Queues,
}

/// A kind of object, and how it is read.
pub(crate) struct ObjectKind {
    pub admitted: Admitted,
    pub read: fn(&str, &ReadContext) -> Read,
    /// For a kind so common that it is parsed along with its request, in one pass.
    pub read_parsed: Option<fn(&PodObject, &ReadContext) -> Read>,
    /// For a kind that other webhooks add containers to: the rest of its pod without those.
    pub rest_as_sent: Option<fn(&str, &Pod) -> Option<RestOfPod>>,
    pub job: fn(&str, &Namer) -> JobName,
    /// For a kind that is also made for a job that is running: when that job began, given the time
    /// now and the account that may list. `None` where that may have been at any time.
    pub began: fn(&str, i64, &Lookups, &str) -> Option<i64>,
    /// How many workloads one object holds. [`ReadContext::part`] says which is asked for.
    pub parts: usize,
    /// The part of the object that holds all its sizing.
    pub sized_by: &'static [&'static str],
    /// Whether an object that `read` cannot parse is Spark's all the same.
    pub is_sparks: fn(&mut Node, &Peers) -> bool,
    /// Whether such an object, as it is stored, must never be denied.
    pub has_started: fn(&mut Node) -> bool,
    pub orphaned_values: Option<FindOrphans>,
    /// For a kind whose edits replace its pods: whether an update from the second object to the first
    /// does so, or has none to disturb. It is told whether the update dropped filled values.
    pub restarts: Option<fn(&str, &str, bool) -> bool>,
    /// Its operator leaves what runs alone after an edit, so the pods' faults are not held against one.
    pub defers_edits: bool,
}

/// Finds the filled values in the new and the old object of an update that is not recognised.
type FindOrphans = fn(&str, &str, &Peers) -> Option<OrphanedValues>;

impl ObjectKind {
    /// A resource that only Spark has, for the kinds to build on.
    pub(crate) const fn new(admitted: Admitted, read: fn(&str, &ReadContext) -> Read) -> Self {
        Self {
            admitted,
            read,
            read_parsed: None,
            rest_as_sent: None,
            job: |json, namer| namer.of_application(json),
            began: |_, now, _, _| Some(now),
            parts: 1,
            sized_by: &["spec"],
            is_sparks: |_, _| true,
            has_started: |_| false,
            orphaned_values: None,
            restarts: None,
            defers_edits: false,
        }
    }
}

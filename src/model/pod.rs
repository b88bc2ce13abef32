//! One pod's two sets of books: what its Spark process hands out, and what its container asks for.
//!
//! A pod is *observed* where the object shows it, and *planned* where a conf says what it will be.
//! The rules judge both alike.

use super::field::{Change, Field};
use super::membership::QueueMembership;
use super::scheduler::Scheduler;
use crate::kubernetes::{ByDimension, Claim, Dimension, Resources, RestOfPod};
use crate::reading::ConfValue;
use crate::spark::startup::SMALLEST_HEAP;
use crate::spark::{Headroom, IgnoredConf, Launcher, Process, Role, RolePod, Scratch};
use crate::units::{Mebibytes, Quantity};

/// A request or a limit. Equal by value: `4Gi` is `4096Mi`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Amount {
    pub value: Quantity,
    pub text: String,
    /// A LimitRange supplied it.
    pub is_defaulted: bool,
    /// This policy wrote it, or will.
    pub is_filled: bool,
    /// The setting that gives a planned pod this amount.
    pub setting: Option<Box<ConfValue>>,
}

impl PartialEq for Amount {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Amount {
    pub(crate) fn of(dimension: Dimension, value: Quantity) -> Self {
        Self { value, text: dimension.spell(value), ..Self::default() }
    }
}

/// Kubernetes' side of one dimension.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RequestAndLimit {
    pub request: Option<Amount>,
    pub limit: Option<Amount>,
    /// An operator's webhook replaces the limit with this, after the policy has judged the pod.
    pub later_limit: Option<Amount>,
    /// Such a webhook may do so, but the application that would tell could not be read.
    pub may_change_later: bool,
    /// What comes before `cpu` or `memory` in the name under which the container has this.
    pub renaming: Option<&'static str>,
    /// The pod has its own `resources`, which a larger container could make invalid.
    pub is_bound_by_pod: bool,
    /// A value is malformed or hidden, so nothing here can be trusted.
    pub is_unreadable: bool,
}

impl RequestAndLimit {
    pub(crate) fn unreadable() -> Self {
        Self { is_unreadable: true, ..Self::default() }
    }

    /// As in Kubernetes, a missing request equals the limit.
    pub(crate) fn requested(&self) -> Option<&Amount> {
        self.request.as_ref().or(self.limit.as_ref())
    }

    pub(crate) fn requested_value(&self) -> Quantity {
        self.requested().map_or(Quantity::ZERO, |amount| amount.value)
    }

    pub(crate) fn claim(&self) -> Claim {
        let value = |amount: &Option<Amount>| amount.as_ref().map(|amount| amount.value);
        Claim { request: value(&self.request), limit: value(&self.limit) }
    }

    /// The final limit, unless it is zero, which the kubelet takes as none.
    pub(crate) fn enforced_limit(&self) -> Option<&Amount> {
        self.final_limit().filter(|limit| limit.value > Quantity::ZERO)
    }

    /// The limit with which the pod is stored.
    pub(crate) fn final_limit(&self) -> Option<&Amount> {
        self.later_limit.as_ref().or(self.limit.as_ref())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.requested().is_none() && !self.is_unreadable
    }
}

/// What decides how a pod's findings are worded and enforced, but is no part of its sizing.
#[derive(Clone, Debug)]
pub(crate) struct PodContext {
    pub launcher: Launcher,
    /// Its resources come from a conf, so that is where to change them.
    pub is_built_by_spark: bool,
    /// The scheduler that has already counted its requests from a parent object.
    pub counted_by: Option<&'static Scheduler>,
    /// The scheduler in whose queue the object that holds this template waits.
    pub queued_in: Option<&'static Scheduler>,
    /// That queue admits all of the template's replicas at once.
    pub is_queued_whole: bool,
    /// That queue lets nobody change the requests that it has counted.
    pub is_frozen: bool,
    /// The memory that an operator has had a queue charge for a container that states none.
    pub charged_memory: Option<Mebibytes>,
    pub membership: Option<Box<QueueMembership>>,
    pub task_group: Option<String>,
    pub is_template: bool,
    /// A LimitRange has given one of its containers a default.
    pub shows_defaults: bool,
    /// Whether its application is in Python or R. A pod that Spark built does not show that.
    pub is_non_jvm: Option<bool>,
    /// The smallest heap with which Spark starts, unless only a conf that is not here can tell.
    pub least_heap: Option<Mebibytes>,
    pub are_cores_filled: bool,
    pub is_pool_filled: bool,
    /// A size is read from the container's memory by the downward API, and would grow with it.
    pub follows_memory: bool,
}

impl PodContext {
    pub(crate) fn under(launcher: Launcher) -> Self {
        Self {
            launcher,
            is_built_by_spark: false,
            counted_by: None,
            queued_in: None,
            is_queued_whole: false,
            is_frozen: false,
            charged_memory: None,
            membership: None,
            task_group: None,
            is_template: false,
            shows_defaults: false,
            is_non_jvm: Some(false),
            least_heap: Some(SMALLEST_HEAP),
            are_cores_filled: false,
            is_pool_filled: false,
            follows_memory: false,
        }
    }
}

/// What a conf says of a pod that its admission will not show, and what it leaves open.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub built: RolePod,
    /// A file that cannot be read may add to the pod.
    pub has_template_file: bool,
    /// Its unlimited scratch includes the volume that Spark adds by itself.
    pub has_sparks_own_tmpfs: bool,
    /// What an operator's webhook mounts after the policy has judged the pod.
    pub later_scratch: Scratch,
    /// The path to an operator's fields, such as `spec`.
    pub root: &'static str,
}

#[derive(Clone, Debug)]
pub(crate) struct Pod {
    pub role: Role,
    /// Empty in a planned pod.
    pub container: String,
    pub cpu: RequestAndLimit,
    pub memory: RequestAndLimit,
    pub process: Process,
    pub scratch: Scratch,
    pub rest: RestOfPod,
    pub ignored_conf: Vec<IgnoredConf>,
    pub context: PodContext,
    /// `None` in an observed pod.
    pub plan: Option<Box<Plan>>,
}

impl Pod {
    pub(crate) fn is_sized_like(&self, other: &Self) -> bool {
        let Self {
            role,
            cpu,
            memory,
            process,
            scratch,
            rest,
            plan: _,
            container: _,
            ignored_conf: _,
            context: _,
        } = self;
        (role, cpu, memory) == (&other.role, &other.cpu, &other.memory)
            && (process, scratch, rest) == (&other.process, &other.scratch, &other.rest)
            && (self.built(), self.later_scratch()) == (other.built(), other.later_scratch())
    }

    pub(crate) fn is_planned(&self) -> bool {
        self.plan.is_some()
    }

    pub(crate) fn built(&self) -> Option<&RolePod> {
        self.plan.as_ref().map(|plan| &plan.built)
    }

    pub(crate) fn later_scratch(&self) -> Option<&Scratch> {
        self.plan.as_ref().map(|plan| &plan.later_scratch)
    }

    /// One of this role's settings, as its author would write it.
    pub(crate) fn term(&self, name: fn(Launcher, Role) -> String) -> String {
        let term = name(self.context.launcher, self.role);
        match (term.strip_prefix("spec"), &self.plan) {
            (Some(field), Some(plan)) => format!("{}{field}", plan.root),
            _ => term,
        }
    }

    pub(crate) fn has_template_file(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.has_template_file)
    }

    pub(crate) fn amounts(&self, dimension: Dimension) -> &RequestAndLimit {
        match dimension {
            Dimension::Cpu => &self.cpu,
            Dimension::Memory => &self.memory,
        }
    }

    pub(crate) fn claims(&self) -> ByDimension<Claim> {
        ByDimension::from_fn(|dimension| self.amounts(dimension).claim())
    }

    pub(crate) fn renaming(&self) -> Option<&'static str> {
        self.cpu.renaming.or(self.memory.renaming)
    }

    /// "its", or for a planned pod "the executor's".
    pub(crate) fn whose(&self) -> String {
        if self.is_planned() { format!("the {}'s", self.role.name()) } else { "its".to_owned() }
    }

    /// "it", or for a planned pod "the executor".
    pub(crate) fn who(&self) -> String {
        if self.is_planned() { format!("the {}", self.role.name()) } else { "it".to_owned() }
    }

    /// The memory that the container needs, where Spark's size is known.
    pub(crate) fn need(
        &self,
        headroom: Headroom,
        assumed_executor: Mebibytes,
    ) -> Option<Mebibytes> {
        self.process.need(self.role, &self.scratch, headroom, assumed_executor)
    }

    /// The whole pod's requests, as far as they can be read.
    pub(crate) fn total(&self) -> Resources {
        self.rest.total(self.cpu.requested_value(), self.memory.requested_value())
    }

    pub(crate) fn known_total(&self) -> Option<Resources> {
        (!self.cpu.is_unreadable && !self.memory.is_unreadable).then(|| self.total())
    }

    /// Makes in a planned pod the change that its own admission will make.
    pub(crate) fn apply_planned_fix(&mut self, Change { field, value }: &Change) {
        let (Some(dimension), Ok(value)) = (field.dimension(), Quantity::parse(value)) else {
            return;
        };
        let amounts = match dimension {
            Dimension::Cpu => &mut self.cpu,
            Dimension::Memory => &mut self.memory,
        };
        let amount = Some(Amount { is_filled: true, ..Amount::of(dimension, value) });
        match field {
            Field::Request(_) => amounts.request = amount,
            Field::Limit(_) => amounts.limit = amount,
            _ => {}
        }
    }
}

//! The released model of an observed pod.

use crate::sizing::kubernetes::resources::{Dimension, Resources, RestOfPod};
use crate::sizing::model::pod::{self, Pod, PodContext, RequestAndLimit};
use crate::sizing::schedulers;
use crate::sizing::spark::headroom::Headroom;
use crate::sizing::spark::process::{IgnoredConf, Process};
use crate::sizing::spark::role::{Launcher, Role};
use crate::sizing::spark::scratch::Scratch;
use crate::sizing::spark::worker::Worker;
use crate::sizing::units::{Mebibytes, Quantity};

#[derive(Clone, Debug)]
pub struct Amount {
    pub value: Quantity,
    pub text: String,
    pub is_defaulted: bool,
    pub is_filled: bool,
}

impl PartialEq for Amount {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Books {
    pub request: Option<Amount>,
    pub limit: Option<Amount>,
    pub is_bound_by_pod: bool,
    pub is_unreadable: bool,
}

impl Books {
    pub fn requested(&self) -> Option<&Amount> {
        self.request.as_ref().or(self.limit.as_ref())
    }

    pub fn requested_value(&self) -> Quantity {
        self.requested().map_or(Quantity::ZERO, |amount| amount.value)
    }

    pub fn enforced_limit(&self) -> Option<&Amount> {
        self.limit.as_ref().filter(|limit| limit.value > Quantity::ZERO)
    }

    pub fn is_empty(&self) -> bool {
        self.thawed().is_empty()
    }

    pub(super) fn frozen(amounts: &RequestAndLimit) -> Self {
        let amount = |pod::Amount { value, text, is_defaulted, is_filled, .. }| Amount {
            value,
            text,
            is_defaulted,
            is_filled,
        };
        let RequestAndLimit { request, limit, is_bound_by_pod, is_unreadable, .. } =
            amounts.clone();
        Self {
            request: request.map(amount),
            limit: limit.map(amount),
            is_bound_by_pod,
            is_unreadable,
        }
    }

    fn thawed(&self) -> RequestAndLimit {
        let amount = |Amount { value, text, is_defaulted, is_filled }| pod::Amount {
            value,
            text,
            is_defaulted,
            is_filled,
            setting: None,
        };
        let Self { request, limit, is_bound_by_pod, is_unreadable } = self.clone();
        let (request, limit) = (request.map(amount), limit.map(amount));
        RequestAndLimit { request, limit, later_limit: None, is_bound_by_pod, is_unreadable }
    }
}

#[derive(Clone, Debug)]
pub struct Circumstances {
    pub launcher: Launcher,
    pub is_built_by_spark: bool,
    pub counted_by: Option<&'static str>,
    pub is_replica: bool,
    pub is_template: bool,
    pub is_pool_filled: bool,
    pub follows_memory: bool,
}

#[derive(Clone, Debug)]
pub struct SparkPod {
    pub role: Role,
    pub container: String,
    pub cpu: Books,
    pub memory: Books,
    pub process: Process,
    pub scratch: Scratch,
    pub rest: RestOfPod,
    pub ignored_conf: Vec<IgnoredConf>,
    pub circumstances: Circumstances,
}

impl PartialEq for SparkPod {
    fn eq(&self, other: &Self) -> bool {
        self.role == other.role
            && (&self.cpu, &self.memory) == (&other.cpu, &other.memory)
            && (&self.process, &self.scratch, &self.rest)
                == (&other.process, &other.scratch, &other.rest)
    }
}

impl SparkPod {
    pub fn books(&self, dimension: Dimension) -> &Books {
        match dimension {
            Dimension::Cpu => &self.cpu,
            Dimension::Memory => &self.memory,
        }
    }

    pub fn worker(&self, headroom: Headroom, assumed_executor: Mebibytes) -> Option<Worker> {
        self.process.worker(&self.scratch, headroom, assumed_executor)
    }

    pub fn executor_memory(&self, assumed: Mebibytes) -> Mebibytes {
        self.process.executor_size(assumed)
    }

    pub fn need(&self, headroom: Headroom, assumed_executor: Mebibytes) -> Option<Mebibytes> {
        self.process.need(self.role, &self.scratch, headroom, assumed_executor)
    }

    pub fn total(&self) -> Resources {
        self.thawed().total()
    }

    pub(super) fn frozen(pod: &Pod, is_replica: bool) -> Self {
        let Pod { role, container, process, scratch, rest, ignored_conf, context, .. } =
            pod.clone();
        let PodContext {
            launcher,
            is_built_by_spark,
            is_template,
            is_pool_filled,
            follows_memory,
            ..
        } = context;
        let counted_by = context.counted_by.map(|scheduler| scheduler.name);
        let circumstances = Circumstances {
            launcher,
            is_built_by_spark,
            counted_by,
            is_replica,
            is_template,
            is_pool_filled,
            follows_memory,
        };
        let (cpu, memory) = (Books::frozen(&pod.cpu), Books::frozen(&pod.memory));
        Self { role, container, cpu, memory, process, scratch, rest, ignored_conf, circumstances }
    }

    pub(super) fn thawed(&self) -> Pod {
        let Self { role, container, process, scratch, rest, ignored_conf, circumstances, .. } =
            self.clone();
        let context = PodContext {
            is_built_by_spark: circumstances.is_built_by_spark,
            counted_by: schedulers::find(|it| Some(it.name) == circumstances.counted_by),
            is_template: circumstances.is_template,
            is_pool_filled: circumstances.is_pool_filled,
            follows_memory: circumstances.follows_memory,
            ..PodContext::under(circumstances.launcher)
        };
        let (cpu, memory) = (self.cpu.thawed(), self.memory.thawed());
        Pod {
            role,
            container,
            cpu,
            memory,
            process,
            scratch,
            rest,
            ignored_conf,
            context,
            plan: None,
        }
    }
}

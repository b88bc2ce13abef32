//! The schedulers and operators, as the shared readers see them. No reader names one.

use crate::kubernetes::{Kind, LookupError, Lookups, Metadata, PodObject};
use crate::model::{PodMarks, QueueMembership, QueueName, Scheduler, TaskGroups, Workload};
use crate::settings::Settings;
use crate::spark::{Conf, Launcher, Version};

/// An operator whose applications can own a PodGroup.
pub(crate) struct Operator {
    pub kind: Kind,
    /// The error says how the object is malformed.
    pub read: fn(&str, &Sources) -> Result<OperatorApplication, String>,
    /// The label that names the application on each of its pods.
    pub pod_label: &'static str,
    /// That label, and those that name a job of one of its other kinds.
    pub job_labels: &'static [&'static str],
    pub launcher: Launcher,
    /// The operator's own Spark builds the driver, and the image's builds the executors. This says which
    /// of the two is in the driver's `spark-version` label.
    pub labels_driver_with_own_version: bool,
    /// A rerun joins the group of the run before.
    pub keeps_its_group: bool,
    /// The operator names a group `<application>-<attempt>-podgroup`, and labels it only later.
    pub labels_its_group: bool,
    /// The operator's webhook may replace a pod's memory limit, after this policy.
    pub sets_memory_limit: bool,
}

pub(crate) struct OperatorApplication {
    pub workload: Workload,
    /// A person has chosen its PodGroup's `minResources`.
    pub has_chosen_resources: bool,
    /// That of its image.
    pub version: Version,
}

/// What a reader may consult beside its object.
pub(crate) struct Sources<'s> {
    pub settings: &'s Settings,
    pub cluster: &'s Lookups<'s>,
    pub peers: &'s Peers,
}

impl Sources<'_> {
    pub(crate) fn application(
        &self,
        operator: &Operator,
        name: &str,
    ) -> Result<OperatorApplication, LookupError> {
        let json = self.cluster.object(operator.kind, name)?;
        (operator.read)(&json, self).map_err(|_| LookupError::Failed)
    }
}

/// Of two schedulers that answer, the first is meant.
pub(crate) struct Peers {
    pub schedulers: Vec<&'static Scheduler>,
    pub operators: Vec<&'static Operator>,
}

impl Peers {
    pub(crate) fn operator(&self, is_it: impl Fn(&Operator) -> bool) -> Option<&'static Operator> {
        self.operators.iter().copied().find(|operator| is_it(operator))
    }

    /// The operator that made this pod, and the application's name.
    pub(crate) fn operator_of<'m>(
        &self,
        pod: &'m Metadata,
    ) -> Option<(&'static Operator, &'m str)> {
        self.operators.iter().find_map(|it| Some((*it, pod.labels.get(it.pod_label)?)))
    }

    pub(crate) fn scheduler(
        &self,
        is_it: impl Fn(&Scheduler) -> bool,
    ) -> Option<&'static Scheduler> {
        self.schedulers.iter().copied().find(|scheduler| is_it(scheduler))
    }

    /// Every scheduler that an application asks for, with the one that its operator is told first.
    pub(crate) fn chosen(
        &self,
        batch_scheduler: &str,
        conf: &Conf,
        metadata: &Metadata,
    ) -> Vec<&'static Scheduler> {
        let named = self.scheduler(|scheduler| (scheduler.answers_to)(batch_scheduler));
        let implied = (self.schedulers.iter().copied()).filter(|other| {
            (other.is_named_in)(conf) || (other.queue_named_by)(metadata).is_some()
        });
        named.into_iter().chain(implied).collect()
    }

    pub(crate) fn asked_by(&self, metadata: &Metadata) -> Option<&'static Scheduler> {
        self.scheduler(|scheduler| (scheduler.queue_named_by)(metadata).is_some())
    }

    pub(crate) fn queue_named_by(&self, metadata: &Metadata) -> Option<QueueName> {
        let scheduler = self.asked_by(metadata)?;
        let name = (scheduler.queue_named_by)(metadata)?.to_owned();
        Some(QueueName { scheduler, name, may_move: false })
    }

    /// The scheduler in whose queue an object that holds a template is.
    pub(crate) fn holding(&self, object: &PodObject) -> Option<&'static Scheduler> {
        let template = &object.spec.template.as_ref()?.metadata;
        self.asked_by(&object.metadata)
            .or_else(|| self.scheduler(|it| (it.holds_template)(template)))
    }

    pub(crate) fn membership_of(&self, pod: &Metadata) -> Option<Box<QueueMembership>> {
        let queue = self.queue_named_by(pod)?;
        Some(Box::new(QueueMembership { gang: (queue.scheduler.gang_of)(pod), queue }))
    }

    pub(crate) fn having_counted(&self, pod: &PodMarks) -> Option<&'static Scheduler> {
        self.scheduler(|scheduler| (scheduler.has_counted)(pod))
    }

    pub(crate) fn is_placeholder(&self, pod: &PodObject) -> bool {
        self.schedulers.iter().any(|scheduler| (scheduler.is_placeholder)(pod))
    }

    /// `None` where the driver defines no task group, and no pod of the workload names one.
    pub(crate) fn task_groups(
        &self,
        driver: &Metadata,
        workload: &Workload,
    ) -> Option<Box<TaskGroups>> {
        let is_named = workload.pods().any(|pod| pod.context.task_group.is_some());
        self.schedulers.iter().find_map(|scheduler| (scheduler.task_groups_of)(driver, is_named))
    }

    /// The group that a pod with this metadata joins, and whose it is.
    pub(crate) fn group_joined_by(&self, pod: &Metadata) -> Option<(&'static Scheduler, String)> {
        self.schedulers.iter().find_map(|it| Some((*it, it.group()?.joined_by.on(pod)?.to_owned())))
    }
}

//! A scheduler's PodGroup, in the shape that Volcano and coscheduling share.

use super::catalogue::{Admitted, Condition, ObjectKind};
use super::context::{Purpose, Read, ReadContext};
use super::group_source::{GroupOwner, GroupSource};
use super::peers::Peers;
use super::read_error::parse;
use crate::kubernetes::json::{self, records};
use crate::kubernetes::{Entries, Metadata, Node, Text, requests};
use crate::model::{
    Basis, Group, GroupSizeSource, Lifecycle, Minimums, PatchTarget, Patching, QueueName,
    Scheduler, Stage, Workload,
};
use crate::reading::{ConfValue, Notes, Source};
use crate::spark::{ConfParser, Version};

pub(crate) const DEFAULT_QUEUE: &str = "default";

pub(crate) const fn kind(admitted: Admitted, read: fn(&str, &ReadContext) -> Read) -> ObjectKind {
    ObjectKind {
        is_sparks: |object, peers| is_claimed(object, peers).unwrap_or(false),
        job: |json, namer| namer.of_group(json),
        has_started: |object| {
            object.text_at(&["status", "phase"]).is_some_and(|it| is_started(&it))
        },
        ..ObjectKind::new(admitted, read)
    }
}

/// A group of the Apache operator shows only its name, `<app>-<attempt>-podgroup`, as it is created.
pub(crate) static MAY_BE_SPARKS: Condition = Condition {
    name: "may-be-sparks",
    expression: || {
        "object.metadata.?name.orValue('').matches('^(spark-[0-9a-f]{32}|.+-[0-9]+)-podgroup$') \
         || object.metadata.?annotations.orValue({}).exists(key, key.startsWith('spark-sizing/')) \
         || 'spark.operator/spark-app-name' in object.metadata.?labels.orValue({}) \
         || object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'SparkApplication')"
            .into()
    },
};

/// In CEL: the request is more than a scheduler's update of the status.
pub(crate) const IS_EDITED: &str = "request.operation == 'CREATE' \
    || object.?spec != oldObject.?spec \
    || object.metadata.?annotations != oldObject.metadata.?annotations \
    || object.metadata.?labels != oldObject.metadata.?labels \
    || object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences";

records! {
    pub(crate) struct PodGroup<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
        status: Status<'a>,
    }

    pub(crate) struct Spec<'a> {
        min_member as "minMember": Text<'a>,
        min_resources as "minResources": Entries<'a>,
        min_task_member as "minTaskMember": Entries<'a>,
    }

    pub(crate) struct Status<'a> {
        phase: Text<'a>,
    }
}

/// Read in a pass of its own, which the many updates that change no size are spared.
pub(crate) fn queue_of(json: &str, scheduler: &'static Scheduler) -> Option<QueueName> {
    let name = serde_json::from_str::<Node>(json).ok()?.text_at(&["spec", "queue"])?;
    Some(QueueName { scheduler, name: queue_or_default(&name), may_move: false })
}

fn is_claimed(object: &mut Node, peers: &Peers) -> Option<bool> {
    let metadata: Metadata = json::read(object.at(&["metadata"])?.raw()?)?;
    Some(GroupOwner::of(&metadata, peers)?.is_proof(&metadata))
}

fn is_started(phase: &str) -> bool {
    !["", "Pending"].contains(&phase)
}

pub(crate) fn read(json: &str, scheduler: &'static Scheduler, context: &ReadContext) -> Read {
    let view: PodGroup = parse(json)?;
    let metadata = &view.metadata;
    let peers = context.peers();
    let source = match (GroupOwner::of(metadata, peers), context.purpose) {
        // A group may become Spark's only in an update, which must know how it was stored.
        (Some(_), Purpose::Comparing { .. })
        | (None, Purpose::Comparing { is_stored: true, .. }) => {
            Some(GroupSource::declared(metadata, &context.sources()?))
        }
        (Some(owner), _) => GroupSource::read(metadata, &owner, &context.sources()?),
        (None, _) => None,
    };
    let Some(source) = source else { return Ok(None) };
    let basis = view.basis(scheduler, &source, peers);
    let before = match (context.stored(), context.purpose) {
        (Some(stored), _) => stored
            .group()
            .filter(|_| stored.lifecycle == Lifecycle::Started || view.has_left_pending())
            .map(|group| group.minimums.clone()),
        // Whoever creates a group can give it any phase, so that counts only in a stored one.
        (None, Purpose::Judging { .. }) if !context.sender.is_audit() => None,
        (None, _) => view
            .has_left_pending()
            .then(|| view.read_group(GroupSizeSource::Absent, peers).0.minimums),
    };
    // A new run is sized like the first. But it was admitted once, and a retry must not be refused.
    let started_with = before.as_ref().filter(|_| basis != Basis::NewRun);
    let is_judged = matches!(context.purpose, Purpose::Judging { .. });
    let queue = is_judged.then(|| queue_of(json, scheduler)).flatten();
    let may_move = context.stored().is_none() && !context.sender.is_audit();
    Ok(Some(Workload {
        lifecycle: if before.is_some() { Lifecycle::Started } else { Lifecycle::New },
        is_being_deleted: metadata.deletion_timestamp.is_some(),
        queue: queue.map(|queue| QueueName { may_move, ..queue }),
        target: Some(PatchTarget { basis, ..PatchTarget::new(&[], Patching::Always, metadata) }),
        ..view.workload(scheduler, source, started_with, peers)
    }))
}

impl PodGroup<'_> {
    pub(crate) fn has_left_pending(&self) -> bool {
        is_started(&self.status.phase)
    }

    /// Kubeflow keeps a group while its application is edited. Where the scheduler holds no room,
    /// it writes the whole group again for each run, with no phase.
    fn basis(&self, scheduler: &Scheduler, source: &GroupSource, peers: &Peers) -> Basis {
        let is_kept = |kind| peers.operator(|it| it.kind == kind && it.keeps_its_group).is_some();
        let owner = GroupOwner::of(&self.metadata, peers);
        if !matches!(owner, Some(GroupOwner::OwnedBy(kind, _)) if is_kept(kind))
            || source.sizing == GroupSizeSource::Annotation
        {
            Basis::Settled
        } else if self.status.phase.is_empty() && !scheduler.holds_room() {
            Basis::NewRun
        } else {
            Basis::Owner
        }
    }

    /// The group, and the faults in its numbers.
    pub(crate) fn read_group(&self, sizing: GroupSizeSource, peers: &Peers) -> (Group, Notes) {
        let mut own_notes = Notes::default();
        let notes = &mut own_notes;
        let mut minimums = Minimums::default();
        requests::resources(
            &self.spec.min_resources,
            "minResources",
            &mut minimums.resources,
            notes,
        );
        let mut count = |name: &str, text: &str| {
            let setting = (!text.is_empty()).then(|| ConfValue::new(name, text, Source::Object));
            ConfParser { version: Version::default(), notes }
                .count(setting, 0, None)
                .value()
                .unwrap_or(0)
        };
        minimums.members = count("minMember", &self.spec.min_member);
        let (mut task_members, mut executor_task_members) = (0_u64, 0_u64);
        for (task, text) in self.spec.min_task_member.iter() {
            let members = count("minTaskMember", text);
            task_members = task_members.saturating_add(members);
            if task.contains("exec") {
                executor_task_members = executor_task_members.saturating_add(members);
            }
        }
        let group = Group {
            name: self.metadata.name.to_string(),
            minimums,
            task_members,
            executor_task_members,
            sizing,
            is_readable: notes.faults.is_empty(),
            started_with: None,
            owner: match GroupOwner::of(&self.metadata, peers) {
                Some(GroupOwner::OwnedBy(kind, name)) => Some((kind, name)),
                _ => None,
            },
        };
        (group, own_notes)
    }

    pub(crate) fn workload(
        &self,
        scheduler: &'static Scheduler,
        source: GroupSource,
        started_with: Option<&Minimums>,
        peers: &Peers,
    ) -> Workload {
        let (mut group, mut notes) = self.read_group(source.sizing_under(scheduler), peers);
        group.started_with = started_with.cloned();
        let queueing = Some(source.queueing(scheduler, Stage::Grouped(group)));
        let mut workload = Workload { queueing, ..source.planned };
        workload.notes.faults.append(&mut notes.faults);
        workload
    }
}

pub(crate) fn queue_or_default(name: &str) -> String {
    if name.is_empty() { DEFAULT_QUEUE } else { name }.to_owned()
}

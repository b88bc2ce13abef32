//! A scheduler's PodGroup.

use super::context::{Context, Purpose, parse};
use super::group_source::{GroupOwner, GroupSource};
use super::{ObjectKind, Read, kubeflow_application};
use crate::sizing::kubernetes::json::{self, Entries, Node, Text, records};
use crate::sizing::kubernetes::requests;
use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::model::case::{Case, Standing};
use crate::sizing::model::charge::QueueName;
use crate::sizing::model::queueing::{Group, Minimums, Sizing, Stage};
use crate::sizing::model::scheduler::Scheduler;
use crate::sizing::model::site::{Basis, Patching, Site};
use crate::sizing::reading::{Notes, Setting, Source};
use crate::sizing::schedulers;
use crate::sizing::spark::reader::{Reader, Version};

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| kind == "PodGroup" && scheduler_of(group).is_some(),
    read,
    is_sparks: |object| is_claimed(object).unwrap_or(false),
    has_started: |object| {
        object.text_at(&["status", "phase"]).is_some_and(|phase| is_started(&phase))
    },
    ..ObjectKind::SPARKS_OWN
};

records! {
    pub struct PodGroup<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
        status: Status<'a>,
    }

    pub struct Spec<'a> {
        min_member as "minMember": Text<'a>,
        min_resources as "minResources": Entries<'a>,
        min_task_member as "minTaskMember": Entries<'a>,
    }

    pub struct Status<'a> {
        phase: Text<'a>,
    }
}

fn scheduler_of(api_group: &str) -> Option<&'static Scheduler> {
    schedulers::find(|scheduler| {
        scheduler.group().is_some_and(|group| group.kind.group() == api_group)
    })
}

/// Read in a pass of its own, which the many updates that change no size are spared.
pub(super) fn queue_of(json: &str, scheduler: &'static Scheduler) -> Option<QueueName> {
    let name = serde_json::from_str::<Node>(json).ok()?.text_at(&["spec", "queue"])?;
    Some(QueueName { scheduler, name: schedulers::volcano::queue_or_default(&name) })
}

fn is_claimed(object: &mut Node) -> Option<bool> {
    let metadata: Metadata = json::read(object.at(&["metadata"])?.raw()?)?;
    Some(GroupOwner::of(&metadata)?.is_proof(&metadata))
}

fn is_started(phase: &str) -> bool {
    !["", "Pending"].contains(&phase)
}

fn read(json: &str, context: &Context) -> Read {
    let view: PodGroup = parse(json)?;
    let metadata = &view.metadata;
    let source = match (GroupOwner::of(metadata), context.purpose) {
        // A group may become Spark's only in an update, which must know how it was stored.
        (Some(_), Purpose::Comparing { .. })
        | (None, Purpose::Comparing { is_stored: true, .. }) => {
            Some(GroupSource::declared(metadata, context.settings()?))
        }
        (Some(owner), _) => {
            GroupSource::read(metadata, &owner, context.settings()?, context.cluster()?)
        }
        (None, _) => None,
    };
    let Some(source) = source else { return Ok(None) };
    let scheduler = scheduler_of(context.api_group);
    let basis = view.basis(scheduler, &source);
    let before = match (context.stored(), context.purpose) {
        (Some(stored), _) => stored
            .group()
            .filter(|_| stored.standing == Standing::Started || view.has_left_pending())
            .map(|group| group.minimums.clone()),
        // Whoever creates a group can give it any phase, so that counts only in a stored one.
        (None, Purpose::Judging { .. }) if !context.sender.is_audit() => None,
        (None, _) => view.has_left_pending().then(|| view.read_group(Sizing::Absent).0.minimums),
    };
    // A new run is sized like the first. But it was admitted once, and a retry must not be refused.
    let started_with = before.as_ref().filter(|_| basis != Basis::NewRun);
    let is_judged = matches!(context.purpose, Purpose::Judging { .. });
    Ok(Some(Case {
        standing: if before.is_some() { Standing::Started } else { Standing::New },
        is_being_deleted: metadata.deletion_timestamp.is_some(),
        queue: scheduler.filter(|_| is_judged).and_then(|scheduler| queue_of(json, scheduler)),
        site: Some(Site { basis, ..Site::new(&[], Patching::Always, metadata) }),
        ..view.case(scheduler, source, started_with)
    }))
}

impl PodGroup<'_> {
    pub fn has_left_pending(&self) -> bool {
        is_started(&self.status.phase)
    }

    /// Kubeflow keeps a group while its application is edited. Where the scheduler holds no room,
    /// it writes the whole group again for each run, with no phase.
    fn basis(&self, scheduler: Option<&Scheduler>, source: &GroupSource) -> Basis {
        let is_kubeflows = matches!(
            GroupOwner::of(&self.metadata),
            Some(GroupOwner::OwnedBy(kind, _)) if kind == kubeflow_application::OPERATOR.kind
        );
        if !is_kubeflows || source.sizing == Sizing::Annotation {
            Basis::Settled
        } else if self.status.phase.is_empty() && scheduler.is_some_and(|it| !it.holds_room()) {
            Basis::NewRun
        } else {
            Basis::Owner
        }
    }

    /// The group, and the faults in its numbers.
    pub(crate) fn read_group(&self, sizing: Sizing) -> (Group, Notes) {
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
            let setting = (!text.is_empty()).then(|| Setting::new(name, text, Source::Object));
            Reader { version: Version::default(), notes }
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
            declared: None,
            owner: match GroupOwner::of(&self.metadata) {
                Some(GroupOwner::OwnedBy(kind, name)) => Some((kind, name)),
                _ => None,
            },
        };
        (group, own_notes)
    }

    pub(crate) fn case(
        &self,
        scheduler: Option<&'static Scheduler>,
        source: GroupSource,
        started_with: Option<&Minimums>,
    ) -> Case {
        let (mut group, mut notes) = self.read_group(source.sizing_under(scheduler));
        group.started_with = started_with.cloned();
        let queueing = Some(source.queueing(scheduler, Stage::Grouped(group)));
        let mut case = Case { queueing, ..source.planned };
        case.notes.faults.append(&mut notes.faults);
        case
    }
}

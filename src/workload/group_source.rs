//! Whose a PodGroup is, and the application that it is sized from.

use super::peers::{Operator, Peers, Sources};
use super::planned::{JobSpec, note_template_file};
use crate::kubernetes::lookup::api_group;
use crate::kubernetes::{Kind, LookupError, Metadata};
use crate::model::{GroupSizeSource, Queueing, Scheduler, Stage, Told, Workload, annotations};
use crate::reading::Notes;
use crate::spark::{ConfParser, Role};
use crate::text;

/// Why a group is taken for Spark's.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum GroupOwner {
    /// Its name or one of our annotations.
    Marked,
    OwnedBy(Kind, String),
    /// Only its name suggests this application. The Apache operator labels a group after creating
    /// it, which is too late to size it.
    Suggested(String),
}

impl GroupOwner {
    /// `None` for a group that is not Spark's, and for the ones that a scheduler makes itself.
    pub(crate) fn of(metadata: &Metadata, peers: &Peers) -> Option<Self> {
        let mut groups = peers.schedulers.iter().filter_map(|scheduler| scheduler.group());
        if groups.any(|group| (group.is_its_own)(&metadata.name)) {
            return None;
        }
        let owner = metadata.owner_references.iter().find_map(|owner| {
            let is_its = |it: &Operator| {
                owner.kind == it.kind.kind && api_group(&owner.api_version) == it.kind.group()
            };
            Some(Self::OwnedBy(peers.operator(is_its)?.kind, owner.name.to_string()))
        });
        let labelled = || {
            let operator = peers.operator(|operator| operator.labels_its_group)?;
            Some(Self::OwnedBy(operator.kind, metadata.labels.get(operator.pod_label)?.to_owned()))
        };
        let application_id = metadata.name.strip_suffix("-podgroup");
        let is_named = application_id
            .and_then(|id| id.strip_prefix("spark-"))
            .is_some_and(|id| text::is_hex_id(id, 32));
        let suggested = || {
            let (application, attempt) = application_id?.rsplit_once('-')?;
            attempt.parse::<u32>().is_ok().then(|| Self::Suggested(application.to_owned()))
        };
        owner
            .or_else(labelled)
            .or(is_named.then_some(Self::Marked))
            .or_else(suggested)
            .or(is_annotated(metadata).then_some(Self::Marked))
    }

    pub(crate) fn is_proof(&self, metadata: &Metadata) -> bool {
        !matches!(self, Self::Suggested(_)) || is_annotated(metadata)
    }
}

fn is_annotated(metadata: &Metadata) -> bool {
    metadata.annotations.iter().any(|(key, _)| key.starts_with(annotations::PREFIX))
}

/// What a group is sized from.
#[derive(Clone, Debug)]
pub(crate) struct GroupSource {
    /// The job's planned pods, and the notes on them.
    pub planned: Workload,
    pub sizing: GroupSizeSource,
    pub is_annotated: bool,
    pub only: Option<Role>,
}

impl GroupSource {
    /// `None` where the owner was only a suggestion, and no such application can be fetched.
    pub(crate) fn read(metadata: &Metadata, owner: &GroupOwner, sources: &Sources) -> Option<Self> {
        let mut source = Self::declared(metadata, sources);
        let (operator, name) = match owner {
            _ if source.sizing == GroupSizeSource::Annotation => return Some(source),
            GroupOwner::Marked => return Some(source),
            GroupOwner::OwnedBy(kind, name) => {
                (sources.peers.operator(|operator| operator.kind == *kind)?, name)
            }
            GroupOwner::Suggested(name) => {
                (sources.peers.operator(|it| it.labels_its_group)?, name)
            }
        };
        match sources.application(operator, name) {
            Ok(application) => {
                let Workload { sets, job, queueing, mut notes, .. } = application.workload;
                source.sizing = if application.has_chosen_resources {
                    GroupSizeSource::ChosenByPerson
                } else {
                    GroupSizeSource::Application { outlives_a_run: operator.keeps_its_group }
                };
                source.is_annotated |=
                    queueing.is_some_and(|queueing| queueing.is_annotated == Some(true));
                notes.faults.append(&mut source.planned.notes.faults);
                source.planned = Workload { sets, job, ..Workload::of_notes(notes) };
            }
            Err(_) if !owner.is_proof(metadata) => return None,
            Err(LookupError::NotFound) if matches!(owner, GroupOwner::Suggested(_)) => {}
            Err(LookupError::Disabled) => source.sizing = GroupSizeSource::NotLookedUp,
            Err(error) => {
                source.sizing = GroupSizeSource::Unreachable(operator.kind.cause(name, error))
            }
        }
        Some(source)
    }

    /// As far as the group's own annotations say.
    pub(crate) fn declared(metadata: &Metadata, sources: &Sources) -> Self {
        let mut notes = Notes::default();
        let only = metadata.declared_role(&mut notes);
        let is_declared = metadata.annotations.get(annotations::CONF).is_some()
            && !only.is_some_and(Role::is_standalone_daemon);
        let conf = is_declared.then(|| metadata.declared_conf(&mut notes)).flatten();
        let planned = conf.map(|conf| {
            let roles = [Role::Driver, Role::Executor]
                .into_iter()
                .filter(|role| only.is_none_or(|only| only == *role));
            roles.for_each(|role| note_template_file(&conf, role, &mut notes));
            let version = metadata.spark_version();
            JobSpec::new(&conf, sources.peers).plan(&mut ConfParser { version, notes: &mut notes })
        });
        Self {
            planned: Workload { notes, told: Told::default(), ..planned.unwrap_or_default() },
            sizing: if is_declared { GroupSizeSource::Annotation } else { GroupSizeSource::Absent },
            is_annotated: sources.settings.is_asked_to_reserve(&metadata.annotations),
            only,
        }
    }

    /// What a group of this scheduler's is sized from.
    pub(crate) fn sizing_under(&self, scheduler: &Scheduler) -> GroupSizeSource {
        let is_made_once = scheduler.group().is_none_or(|api| api.is_made_once);
        match self.sizing {
            GroupSizeSource::ChosenByPerson | GroupSizeSource::Application { .. }
                if !is_made_once =>
            {
                GroupSizeSource::Application { outlives_a_run: false }
            }
            _ => self.sizing.clone(),
        }
    }

    pub(crate) fn queueing(&self, scheduler: &'static Scheduler, stage: Stage) -> Queueing {
        Queueing {
            scheduler: Some(scheduler),
            is_annotated: Some(self.is_annotated),
            can_reserve: true,
            only: self.only,
            stage,
        }
    }
}

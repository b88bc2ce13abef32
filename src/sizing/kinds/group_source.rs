//! Whose a PodGroup is, and the application that it is sized from.

use super::operator::Operator;
use super::planned::{Outline, note_template_file};
use super::{apache_application, kubeflow_application};
use crate::sizing::kubernetes::lookup::{Cluster, Kind, LookupError, api_group};
use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::model::annotations;
use crate::sizing::model::case::Case;
use crate::sizing::model::queueing::{Queueing, Sizing, Stage};
use crate::sizing::model::scheduler::Scheduler;
use crate::sizing::reading::Notes;
use crate::sizing::settings::Settings;
use crate::sizing::spark::reader::Reader;
use crate::sizing::spark::role::Role;
use crate::sizing::{schedulers, text};

const APACHE: &Operator = &apache_application::OPERATOR;
pub(crate) const OPERATORS: [&Operator; 2] = [&kubeflow_application::OPERATOR, APACHE];

/// Why a group is taken for Spark's.
#[derive(Clone, Debug, PartialEq)]
pub enum GroupOwner {
    /// Its name or one of our annotations.
    Marked,
    OwnedBy(Kind, String),
    /// Only its name suggests this application. The Apache operator labels a group after creating
    /// it, which is too late to size it.
    Suggested(String),
}

impl GroupOwner {
    /// `None` for a group that is not Spark's, and for the ones that a scheduler makes itself.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        let mut groups = schedulers::ALL.iter().filter_map(|scheduler| scheduler.group());
        if groups.any(|group| (group.is_its_own)(&metadata.name)) {
            return None;
        }
        let owner = metadata.owner_references.iter().find_map(|owner| {
            let is_its = |operator: &&Operator| {
                operator.is_named(api_group(&owner.api_version), &owner.kind)
            };
            Some(Self::OwnedBy(OPERATORS.into_iter().find(is_its)?.kind, owner.name.to_string()))
        });
        let labelled =
            || Some(Self::OwnedBy(APACHE.kind, metadata.labels.get(APACHE.pod_label)?.to_owned()));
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

    pub fn is_proof(&self, metadata: &Metadata) -> bool {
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
    pub planned: Case,
    pub sizing: Sizing,
    pub is_annotated: bool,
    pub only: Option<Role>,
}

impl GroupSource {
    /// `None` where the owner was only a suggestion, and no such application can be fetched.
    pub(crate) fn read(
        metadata: &Metadata,
        owner: &GroupOwner,
        settings: &Settings,
        cluster: &Cluster,
    ) -> Option<Self> {
        let mut source = Self::declared(metadata, settings);
        let (operator, name) = match owner {
            _ if source.sizing == Sizing::Annotation => return Some(source),
            GroupOwner::Marked => return Some(source),
            GroupOwner::OwnedBy(kind, name) => {
                (OPERATORS.into_iter().find(|operator| operator.kind == *kind)?, name)
            }
            GroupOwner::Suggested(name) => (APACHE, name),
        };
        let read = |json: &str| (operator.read)(json, settings).map_err(|_| LookupError::Failed);
        match cluster.object(operator.kind, name).and_then(|json| read(&json)) {
            Ok(application) => {
                let Case { sets, job, queueing, mut notes, .. } = application.case;
                source.sizing = if application.has_chosen_resources {
                    Sizing::ChosenByPerson
                } else {
                    Sizing::Application { outlives_a_run: operator.keeps_its_group }
                };
                source.is_annotated |=
                    queueing.is_some_and(|queueing| queueing.is_annotated == Some(true));
                notes.faults.append(&mut source.planned.notes.faults);
                source.planned = Case { sets, job, ..Case::of_notes(notes) };
            }
            Err(_) if !owner.is_proof(metadata) => return None,
            Err(LookupError::NotFound) if matches!(owner, GroupOwner::Suggested(_)) => {}
            Err(LookupError::Disabled) => source.sizing = Sizing::NotLookedUp,
            Err(error) => source.sizing = Sizing::Unreachable(operator.kind.cause(name, error)),
        }
        Some(source)
    }

    /// As far as the group's own annotations say.
    pub(crate) fn declared(metadata: &Metadata, settings: &Settings) -> Self {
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
            Outline::from(&conf).plan(&mut Reader { version, notes: &mut notes })
        });
        Self {
            planned: Case { notes, task_groups: None, ..planned.unwrap_or_default() },
            sizing: if is_declared { Sizing::Annotation } else { Sizing::Absent },
            is_annotated: settings.is_asked_to_reserve(&metadata.annotations),
            only,
        }
    }

    /// What a group of this scheduler's is sized from.
    pub(crate) fn sizing_under(&self, scheduler: Option<&Scheduler>) -> Sizing {
        let is_made_once = scheduler.and_then(Scheduler::group).is_none_or(|api| api.is_made_once);
        match self.sizing {
            Sizing::ChosenByPerson | Sizing::Application { .. } if !is_made_once => {
                Sizing::Application { outlives_a_run: false }
            }
            _ => self.sizing.clone(),
        }
    }

    pub(crate) fn queueing(&self, scheduler: Option<&'static Scheduler>, stage: Stage) -> Queueing {
        Queueing {
            scheduler,
            is_annotated: Some(self.is_annotated),
            can_reserve: true,
            only: self.only,
            stage,
        }
    }
}

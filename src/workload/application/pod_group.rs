//! Volcano's and coscheduling's PodGroups, and the application behind one.

use super::{apache, kubeflow, note_template_file};
use crate::finding::Field;
use crate::json::{Entries, Text, records};
use crate::settings::Settings;
use crate::spark::application::Application;
use crate::spark::group::{Group, Minimums, Queueing, Scheduler, Sizing, Stage};
use crate::spark::reader::{Reader, Version};
use crate::spark::role::Role;
use crate::spark::setting::{Notes, Setting, Source};
use crate::spark::subject::Subject;
use crate::workload::filled::Fillable;
use crate::workload::lookup::{Cluster, Kind, LookupError};
use crate::workload::view::Metadata;
use crate::workload::{annotations, books};

const APACHE_LABEL: &str = "spark.operator/spark-app-name";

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

/// Why a group is taken for Spark's.
#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    /// Its name or one of our annotations.
    Marked,
    OwnedBy(Kind, String),
    /// Only its name suggests this application. The Apache operator labels a group after creating
    /// it, which is too late to size it.
    Suggested(String),
}

impl Claim {
    /// `None` for a group that is not Spark's, and for the ones that Volcano makes itself.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        let is_hex = |id: &str, length| {
            id.len() == length && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        };
        if metadata.name.strip_prefix("podgroup-").is_some_and(|uid| is_hex(uid, 36)) {
            return None;
        }
        let owner = metadata.owner_references.iter().find_map(|owner| {
            let group = owner.api_version.split('/').next()?;
            let mut kinds = [Kind::KUBEFLOW_APPLICATION, Kind::APACHE_APPLICATION].into_iter();
            let kind = kinds.find(|kind| {
                owner.kind == kind.kind && kind.api_version.split('/').next() == Some(group)
            })?;
            Some(Self::OwnedBy(kind, owner.name.to_string()))
        });
        let labelled = || {
            Some(Self::OwnedBy(
                Kind::APACHE_APPLICATION,
                metadata.labels.get(APACHE_LABEL)?.to_owned(),
            ))
        };
        let application_id = metadata.name.strip_suffix("-podgroup");
        let is_named = application_id
            .and_then(|id| id.strip_prefix("spark-"))
            .is_some_and(|id| is_hex(id, 32));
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
#[derive(Clone, Debug, PartialEq)]
pub struct Backing {
    pub application: Option<Application>,
    pub sizing: Sizing,
    pub is_annotated: bool,
    only: Option<Role>,
    notes: Notes,
}

impl Backing {
    /// `None` where the claim was only a suggestion, and no such application can be fetched.
    pub fn read(
        metadata: &Metadata,
        claim: &Claim,
        settings: &Settings,
        cluster: &Cluster,
    ) -> Option<Self> {
        let mut backing = Self::declared(metadata, settings);
        let (kind, name) = match claim {
            _ if backing.sizing == Sizing::Declared => return Some(backing),
            Claim::Marked => return Some(backing),
            Claim::OwnedBy(kind, name) => (*kind, name),
            Claim::Suggested(name) => (Kind::APACHE_APPLICATION, name),
        };
        let read = if kind == Kind::KUBEFLOW_APPLICATION {
            kubeflow::read
        } else {
            apache::read_application
        };
        match cluster
            .fetch(kind, name)
            .and_then(|json| read(&json, settings).map_err(|_| LookupError::Failed))
        {
            Ok(operated) => {
                let Subject { application, queueing, mut notes, .. } = operated.subject;
                backing.application = application;
                backing.sizing = if operated.has_chosen_resources {
                    Sizing::ChosenByPerson
                } else {
                    Sizing::Declared
                };
                backing.is_annotated |=
                    queueing.is_some_and(|queueing| queueing.is_annotated == Some(true));
                notes.faults.append(&mut backing.notes.faults);
                backing.notes = notes;
            }
            Err(_) if !claim.is_proof(metadata) => return None,
            Err(LookupError::NotFound) if matches!(claim, Claim::Suggested(_)) => {}
            Err(LookupError::Disabled) => backing.sizing = Sizing::NotLookedUp,
            Err(error) => backing.sizing = Sizing::Unreachable(kind.unread(name, error)),
        }
        Some(backing)
    }

    /// As far as the group's own annotations say.
    pub fn declared(metadata: &Metadata, settings: &Settings) -> Self {
        let mut notes = Notes::default();
        let only = metadata.declared_role(&mut notes);
        let is_declared = metadata.annotations.get(annotations::CONF).is_some()
            && !only.is_some_and(Role::is_standalone_daemon);
        let conf = is_declared.then(|| metadata.declared_conf(&mut notes)).flatten();
        let application = conf.map(|conf| {
            let roles = [Role::Driver, Role::Executor]
                .into_iter()
                .filter(|role| only.is_none_or(|only| only == *role));
            roles.for_each(|role| note_template_file(&conf, role, &mut notes));
            Application::read(
                (&conf).into(),
                &mut Reader { version: metadata.spark_version(), notes: &mut notes },
            )
        });
        let sizing = if is_declared { Sizing::Declared } else { Sizing::Absent };
        Self { application, sizing, is_annotated: metadata.asks_to_reserve(settings), only, notes }
    }

    pub fn queueing(&self, scheduler: Scheduler, stage: Stage) -> Queueing {
        Queueing { scheduler, is_annotated: Some(self.is_annotated), only: self.only, stage }
    }
}

impl PodGroup<'_> {
    pub fn has_left_pending(&self) -> bool {
        !["", "Pending"].contains(&&*self.status.phase)
    }

    /// The group, and the faults in its numbers.
    pub fn group(&self, sizing: Sizing) -> (Group, Notes) {
        let mut own_notes = Notes::default();
        let notes = &mut own_notes;
        let mut minimums = Minimums::default();
        books::resources(&self.spec.min_resources, "minResources", &mut minimums.resources, notes);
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
        };
        (group, own_notes)
    }

    pub fn subject(
        &self,
        scheduler: Scheduler,
        backing: &Backing,
        started_with: Option<&Minimums>,
    ) -> Subject {
        let mut notes = backing.notes.clone();
        let (mut group, mut own_notes) = self.group(backing.sizing.clone());
        group.started_with = started_with.cloned();
        notes.faults.append(&mut own_notes.faults);
        Subject {
            application: backing.application.clone(),
            queueing: Some(backing.queueing(scheduler, Stage::Grouped(group))),
            notes,
            ..Subject::default()
        }
    }
}

impl Fillable for PodGroup<'_> {
    fn metadata(&self) -> &Metadata<'_> {
        &self.metadata
    }

    fn value(&self, field: &Field) -> Option<&str> {
        match field {
            Field::MinResource(name) => self.spec.min_resources.get(name),
            Field::MinMember => Some(&*self.spec.min_member).filter(|count| !count.is_empty()),
            _ => None,
        }
    }

    fn set(&mut self, field: &Field, value: Option<&str>) {
        match field {
            Field::MinResource(name) => self.spec.min_resources.set(name, value.map(Into::into)),
            Field::MinMember => self.spec.min_member = value.unwrap_or_default().into(),
            _ => {}
        }
    }
}

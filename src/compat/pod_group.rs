//! The released readers of a PodGroup.

use super::filled::Fillable;
use super::finding::Field;
use super::group::{Group, Queueing, Scheduler, Sizing, Stage};
use super::subject::Subject;
use crate::sizing::kinds::group_source::{GroupOwner, GroupSource};
use crate::sizing::kinds::pod_group::PodGroup;
use crate::sizing::kubernetes::lookup::Cluster;
use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::model::queueing::Minimums;
use crate::sizing::reading::Notes;
use crate::sizing::settings::Settings;
use crate::sizing::spark::application::Application;
use crate::sizing::spark::role::Role;

#[derive(Clone, Debug, PartialEq)]
pub struct Backing {
    pub application: Option<Application>,
    pub sizing: Sizing,
    pub is_annotated: bool,
    only: Option<Role>,
    notes: Notes,
}

impl Backing {
    pub fn read(
        metadata: &Metadata,
        claim: &GroupOwner,
        settings: &Settings,
        cluster: &Cluster,
    ) -> Option<Self> {
        GroupSource::read(metadata, claim, settings, cluster).map(Self::frozen)
    }

    pub fn declared(metadata: &Metadata, settings: &Settings) -> Self {
        Self::frozen(GroupSource::declared(metadata, settings))
    }

    pub fn queueing(&self, scheduler: Scheduler, stage: Stage) -> Queueing {
        Queueing { scheduler, is_annotated: Some(self.is_annotated), only: self.only, stage }
    }

    fn frozen(GroupSource { planned, sizing, is_annotated, only }: GroupSource) -> Self {
        let Subject { application, notes, .. } = Subject::frozen(&planned);
        Self { application, sizing: Sizing::frozen(&sizing), is_annotated, only, notes }
    }
}

impl PodGroup<'_> {
    pub fn group(&self, sizing: Sizing) -> (Group, Notes) {
        let (group, notes) = self.read_group(sizing.thawed());
        (Group::frozen(&group), notes)
    }

    pub fn subject(
        &self,
        scheduler: Scheduler,
        backing: &Backing,
        started_with: Option<&Minimums>,
    ) -> Subject {
        let (is_annotated, only, sizing) =
            (backing.is_annotated, backing.only, backing.sizing.thawed());
        let planned = Subject {
            application: backing.application.clone(),
            notes: backing.notes.clone(),
            ..Subject::default()
        };
        let source = GroupSource { planned: planned.thawed(), sizing, is_annotated, only };
        Subject::frozen(&self.case(scheduler.thawed(), source, started_with))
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

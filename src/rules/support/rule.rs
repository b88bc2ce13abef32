//! What a rule is.

use super::findings;
use crate::model::{Finding, Workload};
use crate::settings::{Action, Settings};

#[derive(Debug)]
pub(crate) struct Rule {
    /// Once released, it stays.
    pub id: &'static str,
    pub default: Action,
    pub has_fix: bool,
    /// Its fix is made even under `enforce: false`, since Kubernetes would refuse the object without.
    pub fixes_unenforced: bool,
    /// It returns `None` as soon as it finds that it does not apply.
    pub check: fn(&Workload, &Settings) -> Option<Vec<Finding>>,
    pub trigger: Trigger,
    /// It also judges an update that only adds replicas.
    pub judges_rescales: bool,
    /// It also judges a change to a running pod's resources.
    pub judges_resizes: bool,
    /// Its findings stop a pod from starting, or guard a limit that a forged owner must not lift.
    /// Any other rule only warns about a replica.
    pub denies_replicas: bool,
    /// It looks at the group that a driver has joined, which takes a look-up.
    pub needs_joined_group: bool,
}

/// What an update must change for a rule to judge it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trigger {
    Sizes,
    Replicas,
}

/// A rule's part of docs/rules.md, where a test runs its example.
#[derive(Debug, PartialEq)]
pub(crate) struct Manual {
    pub rule: &'static Rule,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown.
    pub details: &'static str,
    /// The settings that the example needs, as one line of YAML.
    pub settings: &'static str,
    /// Manifests or a conf, as a diff: its `-` lines raise the finding, and its `+` lines clear it.
    pub example: &'static str,
}

impl Rule {
    /// What most rules share.
    pub(crate) const PLAIN: Self = Self {
        id: "",
        default: Action::Warn,
        has_fix: false,
        fixes_unenforced: false,
        check: |_, _| None,
        trigger: Trigger::Sizes,
        judges_rescales: false,
        judges_resizes: false,
        denies_replicas: false,
        needs_joined_group: false,
    };

    pub(crate) fn action(&self, settings: &Settings) -> Action {
        settings.chosen_action(self.id).unwrap_or(self.default)
    }

    pub(crate) fn findings(&self, workload: &Workload, settings: &Settings) -> Vec<Finding> {
        let findings = (self.check)(workload, settings).unwrap_or_default();
        match workload.guess.filter(|_| !self.fixes_unenforced) {
            Some(guess) => findings.into_iter().map(|it| findings::as_guess(it, guess)).collect(),
            None => findings,
        }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

//! One file a rule: its id and default, its check, and its page of the manual.

pub(crate) mod fit;
mod repair;
pub(crate) mod reservation;
mod shared;

use super::model::case::Case;
use super::model::finding::Finding;
use super::settings::{Action, RuleOption, Settings};

listed! {
    /// In the order that fixes apply and findings are reported.
    RULE: Rule = [
        size_syntax,
        heap_too_small,
        conf_refused,
        worker_env,
        missing_requests,
        worker_unsized,
        pub(crate) size_hidden,
        role_unclear,
        limit_below_request,
        missing_limits,
        memory_over_limit,
        memory_headroom,
        oversubscription,
        ceiling,
        executor_too_large,
        conf_ignored,
        setting_ignored,
        executor_bounds,
        reservation_too_small,
        reservation_unbounded,
        reservation_mismatch,
        reservation_too_large,
        task_group_mismatch,
        queue_undercount,
        dynamic_allocation_unreserved,
        gang_unsized,
        autoscaled_in_queue,
        gang_deadlock,
        never_fits,
    ]
}

#[derive(Debug)]
pub(crate) struct Rule {
    /// Once released, it stays.
    pub id: &'static str,
    pub default: Action,
    pub has_fix: bool,
    /// Its fix is made even under `enforce: false`, since Kubernetes would refuse the object without.
    pub fixes_unenforced: bool,
    /// It returns `None` as soon as it finds that it does not apply.
    pub check: fn(&Case, &Settings) -> Option<Vec<Finding>>,
    pub judges: Judges,
    /// It also judges an update that only adds replicas.
    pub judges_rescales: bool,
    /// It also judges a change to a running pod's resources.
    pub judges_resizes: bool,
    /// Its findings stop a pod from starting, or guard a limit that a forged owner must not lift.
    /// Any other rule only warns about a replica.
    pub denies_replicas: bool,
    /// It looks at the group that a driver has joined, which takes a look-up.
    pub needs_joined_group: bool,
    #[cfg(not(target_arch = "wasm32"))]
    pub manual: Manual,
}

/// What an update must change for a rule to judge it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Judges {
    Sizes,
    Replicas,
}

/// A rule's part of docs/rules.md, where a test runs its example.
#[derive(Debug)]
pub(crate) struct Manual {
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
    const PLAIN: Self = Self {
        id: "",
        default: Action::Warn,
        has_fix: false,
        fixes_unenforced: false,
        check: |_, _| None,
        judges: Judges::Sizes,
        judges_rescales: false,
        judges_resizes: false,
        denies_replicas: false,
        needs_joined_group: false,
        #[cfg(not(target_arch = "wasm32"))]
        manual: Manual { summary: "", details: "", settings: "", example: "" },
    };

    pub(crate) fn action(&self, settings: &Settings) -> Action {
        settings.chosen_action(self.id).unwrap_or(self.default)
    }

    pub(crate) fn findings(&self, case: &Case, settings: &Settings) -> Vec<Finding> {
        let findings = (self.check)(case, settings).unwrap_or_default();
        match case.is_guess && !self.fixes_unenforced {
            true => findings.into_iter().map(shared::as_guess).collect(),
            false => findings,
        }
    }

    /// Its place in [`ALL`].
    pub(crate) fn rank(&self) -> usize {
        ALL.iter().position(|rule| *rule == self).unwrap_or(usize::MAX)
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// Heads the warning that no profile could be chosen. It is in no list, so no setting silences it.
pub(crate) static PROFILE_UNKNOWN: Rule = Rule { id: "profile-unknown", ..Rule::PLAIN };

/// Heads the warning that an object has lost a value which its record lists.
pub(crate) static RECORD_OUTDATED: Rule = Rule { id: "record-outdated", ..Rule::PLAIN };

/// The rules, as the settings know them.
pub(crate) fn options() -> Vec<RuleOption> {
    ALL.iter().map(|rule| RuleOption { id: rule.id, has_fix: rule.has_fix }).collect()
}

pub(crate) fn need_joined_group(settings: &Settings) -> bool {
    ALL.iter().any(|rule| rule.needs_joined_group && rule.action(settings) != Action::Ignore)
}

pub(crate) fn need_capacity(settings: &Settings) -> bool {
    (settings.capacity.queues || settings.capacity.quotas)
        && never_fits::RULE.action(settings) != Action::Ignore
}

/// Whether a job that is over its queue's bound is denied.
pub(crate) fn deny_over_queue(settings: &Settings) -> bool {
    settings.capacity.queues && never_fits::RULE.action(settings) == Action::Deny
}

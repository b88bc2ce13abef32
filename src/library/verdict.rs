//! What a policy says of one object.

use super::finding::{Filled, Finding, Status};
use super::resources::Resources;
use super::terms::{self, Term};
use crate::engine::judge::{self, Disposition, RuleResult};
use crate::kubernetes::{ByDimension, Claim, Dimension, resources};
use crate::model::{Entry, Pod, Workload};
use crate::settings::{Origin, Settings};
use crate::{limits, text};

/// What a policy says of one object, and why.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub(super) is_sparks: bool,
    pub(super) workloads: Vec<Workload>,
    pub(super) findings: Vec<RuleResult>,
    pub(super) patched: Option<String>,
    pub(super) filled: Vec<Entry>,
    /// The workloads before any fix, where there was one.
    pub(super) unfixed: Vec<Workload>,
    /// What the namespace gives a container that lacks an amount, where there was a fix.
    pub(super) defaults: ByDimension<Claim>,
    /// Those of the profile, if one applied.
    pub(super) settings: Settings,
    pub(super) origin: Origin,
}

impl Verdict {
    /// Anything that is not Spark's has passed untouched.
    pub fn is_sparks(&self) -> bool {
        self.is_sparks
    }

    /// Whether it is on an application that has yet to be submitted, as by a Job's `spark-submit`.
    pub fn is_submission(&self) -> bool {
        self.workloads.iter().any(|workload| workload.is_preview)
    }

    /// The name of the profile that applied. `None` for the top level, and for what is not Spark's.
    pub fn profile(&self) -> Option<&str> {
        self.origin.profile()
    }

    /// Whether the choice of a profile needed a Namespace that the [`Cluster`] did not give. The
    /// top-level settings then applied, with `enforce: false`.
    pub fn lacks_namespace(&self) -> bool {
        matches!(self.origin, Origin::Fallback(_))
    }

    /// An update that only gets its earlier values back is [`Status::Fixed`], with no finding.
    pub fn status(&self) -> Status {
        let gravest = self.findings().map(|finding| finding.status()).max();
        gravest.unwrap_or(if self.patched.is_some() { Status::Fixed } else { Status::Passed })
    }

    /// In the order of the rules. A denied object is not patched, so its fixes are left out.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        judge::reported(&self.findings).cloned().map(Finding)
    }

    /// The whole patched object, as JSON.
    pub fn patched(&self) -> Option<&str> {
        self.patched.as_deref()
    }

    /// The same verdict as that of an object that makes this one and is never patched, such as a Job.
    pub fn of_its_maker(mut self) -> Self {
        for judged in self.findings.iter_mut().filter(|judged| judged.disposition.is_fix()) {
            judged.disposition = Disposition::FixedLater;
        }
        Self { patched: None, ..self }
    }

    /// The sum behind each size, term by term.
    pub fn sum(&self) -> Vec<Term> {
        self.workloads
            .iter()
            .flat_map(|workload| terms::terms(workload, &self.unfixed, &self.settings))
            .collect()
    }

    /// What the fixes add to one pod's requests, for each of the object's pod templates. A
    /// LimitRange's default, which the pod would have had anyway, is not counted.
    pub fn added(&self) -> Vec<Resources> {
        self.growth(|pod| {
            let [cpu, memory] =
                Dimension::BOTH.map(|it| self.claim(pod, it).request.unwrap_or_default());
            pod.rest.total(cpu, memory)
        })
    }

    /// The same for its limits.
    pub fn added_limits(&self) -> Vec<Resources> {
        self.growth(|pod| {
            let mut limits = resources::Resources::default();
            Dimension::BOTH
                .into_iter()
                .for_each(|it| limits.set(it.key(), self.claim(pod, it).limit.unwrap_or_default()));
            limits
        })
    }

    fn claim(&self, pod: &Pod, dimension: Dimension) -> Claim {
        pod.claims().of(dimension).or(self.defaults.of(dimension))
    }

    fn growth(&self, of: impl Fn(&Pod) -> resources::Resources) -> Vec<Resources> {
        let added = |before: &Pod| {
            let mut judged = self.workloads.iter().filter_map(Workload::observed);
            let after = judged.find(|pod| pod.role == before.role).map(&of).unwrap_or_default();
            Resources(terms::growth(&of(before), &after))
        };
        self.unfixed.iter().filter_map(Workload::observed).map(added).collect()
    }

    /// What the policy wrote at earlier admissions, as the object's own record lists it.
    pub fn filled(&self) -> impl Iterator<Item = Filled> {
        let shown = |text: &str| text::printable(text, limits::TERM_BYTES);
        self.filled.iter().map(move |Entry { field, value, replaced }| Filled {
            field: shown(&field.to_string()),
            value: shown(value),
            replaced: replaced.as_deref().map(shown),
        })
    }
}

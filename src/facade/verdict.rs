//! What a policy says of one object.

use std::fmt;

use serde::Serialize;
use serde_json::json;

use super::cluster::{Asking, Cluster};
use super::policy::Policy;
use super::resources::Resources;
use super::text::conf_namespace;
use crate::sizing::engine::explain::{self, Term};
use crate::sizing::engine::judge::{self, Disposition, Judged};
use crate::sizing::engine::request::Request;
use crate::sizing::engine::{self, Environment};
use crate::sizing::kinds::driver_config_map::PROPERTIES;
use crate::sizing::limits;
use crate::sizing::model::case::Case;
use crate::sizing::model::pod::Pod;
use crate::sizing::model::queueing::{Queueing, Stage};
use crate::sizing::model::total;
use crate::sizing::rules::reservation;
use crate::sizing::schedulers::volcano;
use crate::sizing::settings::{Origin, Settings};

impl Policy {
    /// Reviews one AdmissionRequest, given as JSON. Text that is no request is not Spark's.
    pub fn review(&self, request: &str, cluster: &dyn Cluster) -> Verdict {
        let parse = || Request::parse(request).unwrap_or_default();
        let (request, lookup) = (parse(), Asking(cluster));
        let namespace = request.namespace.clone();
        let may_pass_unread = request.old_object.is_some() || request.judged_kind().is_none();
        let around = Environment::new(&self.json, &lookup, &namespace);
        let outcome = engine::review(request, &around).unwrap_or_default();
        let mut verdict = Verdict {
            is_sparks: !outcome.cases.is_empty(),
            cases: outcome.cases,
            findings: outcome.findings,
            patched: outcome.patched.and_then(|object| serde_json::to_string(&object).ok()),
            unfixed: Vec::new(),
            settings: self.settings.top_level.clone(),
            origin: Origin::TopLevel,
        };
        if verdict.status() == Status::Fixed || (!verdict.is_sparks && may_pass_unread) {
            verdict.unfixed = engine::as_it_stands(&parse(), &around);
            verdict.is_sparks |= !verdict.unfixed.is_empty();
        }
        if let Some(Ok(choice)) = verdict.is_sparks.then(|| around.choice()) {
            (verdict.settings, verdict.origin) = (choice.settings.clone(), choice.origin.clone());
        }
        verdict
    }

    /// Reviews text in spark-defaults.conf format, as a submission in cluster mode to the namespace
    /// that it names, or else to `default`.
    pub fn review_conf(&self, conf: &str, cluster: &dyn Cluster) -> Verdict {
        self.review_conf_in(conf, conf_namespace(conf).as_deref().unwrap_or("default"), cluster)
    }

    /// As [`Self::review_conf`], for a submission to this namespace.
    pub fn review_conf_in(&self, conf: &str, namespace: &str, cluster: &dyn Cluster) -> Verdict {
        let object =
            json!({"metadata": {"name": "spark-drv-0-conf-map"}, "data": {PROPERTIES: conf}});
        let request = json!({
            "kind": {"kind": "ConfigMap"},
            "operation": "CREATE",
            "namespace": namespace,
            "object": object,
        });
        self.review(&request.to_string(), cluster)
    }
}

/// The gravest thing that a policy does with an object.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[non_exhaustive]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It is admitted as it is, in silence.
    Passed,
    /// It is admitted with a warning.
    Warned,
    /// It is patched, or what an operator makes from it will be.
    Fixed,
    /// It is refused.
    Denied,
}

/// What a policy says of one object, and why.
#[derive(Clone, Debug)]
pub struct Verdict {
    is_sparks: bool,
    cases: Vec<Case>,
    findings: Vec<Judged>,
    patched: Option<String>,
    /// The cases before any fix, where there was one.
    unfixed: Vec<Case>,
    /// Those of the profile, if one applied.
    settings: Settings,
    origin: Origin,
}

impl Verdict {
    /// Anything that is not Spark's has passed untouched.
    pub fn is_sparks(&self) -> bool {
        self.is_sparks
    }

    /// The name of the profile that applied. `None` for the top level, and for what is not Spark's.
    pub fn profile(&self) -> Option<&str> {
        match &self.origin {
            Origin::Profile(name) => Some(name),
            _ => None,
        }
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
        self.cases.iter().flat_map(|case| explain::terms(case, &self.settings)).collect()
    }

    /// What the fixes add to one pod's requests, for each of the object's pod templates.
    pub fn added(&self) -> Vec<Resources> {
        let added = |before: &Pod| {
            let mut judged = self.cases.iter().filter_map(Case::observed);
            let after =
                judged.find(|pod| pod.role == before.role).map(Pod::total).unwrap_or_default();
            let (before, mut added) = (before.total(), Resources::default());
            after
                .iter()
                .for_each(|(name, amount)| added.0.set(name, amount.minus(before.get(name))));
            added
        };
        self.unfixed.iter().filter_map(Case::observed).map(added).collect()
    }

    /// What a Volcano PodGroup would have to hold for the job, where its sizes are all known.
    pub fn reservation(&self) -> Option<Reservation> {
        let case = self.cases.first()?;
        let total = |is_annotated| {
            let queueing = Queueing {
                scheduler: Some(&volcano::SCHEDULER),
                is_annotated: Some(is_annotated),
                can_reserve: true,
                only: None,
                stage: Stage::Declared,
            };
            let total = reservation::needed_under(case, Some(&queueing), &self.settings);
            total.filter(|total| !total.resources.is_too_large())
        };
        let plain = total(false)?;
        Some(Reservation {
            at_maximum: total(true).filter(|most| most.executors != plain.executors).map(Total),
            plain: Total(plain),
            has_template_file: case.pods().any(Pod::has_template_file),
        })
    }
}

/// One thing that a rule has found.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding(Judged);

impl Finding {
    /// The rule's id.
    pub fn rule(&self) -> &'static str {
        self.0.rule.id
    }

    /// What this finding alone would make of the object.
    pub fn status(&self) -> Status {
        match self.0.disposition {
            Disposition::Fixed | Disposition::FixedLater => Status::Fixed,
            Disposition::Warned => Status::Warned,
            Disposition::Denied => Status::Denied,
        }
    }

    /// One printable line: `[rule-id]`, the problem, and what was done or is to be done.
    pub fn message(&self) -> String {
        self.0.message(limits::FINDING_BYTES)
    }

    /// The Spark container, where the object has one.
    pub fn container(&self) -> Option<&str> {
        self.0.finding.container.as_deref()
    }

    /// The figure that was found, where the rule compares two.
    pub fn actual(&self) -> Option<&str> {
        self.0.finding.actual.as_deref()
    }

    /// The figure that it was compared with.
    pub fn required(&self) -> Option<&str> {
        self.0.finding.required.as_deref()
    }

    /// Each field that the fix writes, such as `requests.cpu`, with its value.
    pub fn changes(&self) -> impl Iterator<Item = (String, &str)> {
        self.0.finding.changes().iter().map(|change| (change.field.to_string(), &*change.value))
    }
}

/// The `minResources` that a job's PodGroup needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reservation {
    /// Without the annotation that reserves the maximum.
    pub plain: Total,
    /// With it, where that differs.
    pub at_maximum: Option<Total>,
    /// The conf names a pod template file, whose sidecars are not counted.
    pub has_template_file: bool,
}

/// Some of a job's pods, added up. It displays as `the driver and 6 executors`.
#[derive(Clone, Debug)]
pub struct Total(total::Total);

impl Total {
    /// How many executors are counted.
    pub fn executors(&self) -> u64 {
        self.0.executors
    }

    /// What the pods request together.
    pub fn resources(&self) -> Resources {
        Resources(self.0.resources.clone())
    }
}

impl fmt::Display for Total {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

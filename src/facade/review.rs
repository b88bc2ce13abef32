//! The three things that a program can have reviewed: a request, a conf and a submission.

use std::fmt;

use serde_json::{Value, json};

use super::cluster::{Asking, Cluster};
use super::finding::Status;
use super::policy::Policy;
use super::text::conf_namespace;
use super::verdict::Verdict;
use crate::sizing::engine::request::Request;
use crate::sizing::engine::{self, Environment, Outcome, inspect};
use crate::sizing::kinds::context::Surroundings;
use crate::sizing::kinds::driver_config_map::PROPERTIES;
use crate::sizing::kubernetes::resources::ByDimension;
use crate::sizing::settings::Origin;

impl Policy {
    /// Reviews one AdmissionRequest, given as JSON. Text that is no request is not Spark's.
    pub fn review(&self, request: &str, cluster: &dyn Cluster) -> Verdict {
        let parse = || Request::parse(request).unwrap_or_default();
        let (request, lookup) = (parse(), Asking(cluster));
        let namespace = request.namespace.clone();
        let may_pass_unread = request.old_object.is_some() || request.judged_kind().is_none();
        let around = Environment::new(&self.json, &lookup, &namespace);
        let mut verdict = self.verdict(engine::review(request, &around).unwrap_or_default());
        if verdict.status() == Status::Fixed || (!verdict.is_sparks && may_pass_unread) {
            verdict.unfixed = inspect::as_it_stands(&parse(), &around);
            verdict.is_sparks |= !verdict.unfixed.is_empty();
        }
        if verdict.findings().any(|finding| finding.changes_an_amount()) {
            let bounds = around.namespace_bounds().unwrap_or_default();
            verdict.defaults = ByDimension::from_fn(|dimension| bounds.defaults(dimension));
        }
        let cases = if verdict.unfixed.is_empty() { &verdict.cases } else { &verdict.unfixed };
        if cases.iter().any(|case| case.site.as_ref().is_some_and(|site| site.is_annotated)) {
            verdict.filled = inspect::filled(&parse(), cases, &around);
        }
        under_its_profile(verdict, &around)
    }

    /// Reviews text in spark-defaults.conf format, as a submission in cluster mode to the namespace
    /// that it names, or else to `default`.
    pub fn review_conf(&self, conf: &str, cluster: &dyn Cluster) -> Verdict {
        self.review_conf_in(conf, conf_namespace(conf).as_deref().unwrap_or("default"), cluster)
    }

    /// As [`Self::review_conf`], for a submission to this namespace.
    pub fn review_conf_in(&self, conf: &str, namespace: &str, cluster: &dyn Cluster) -> Verdict {
        let request = json!({
            "kind": {"kind": "ConfigMap"},
            "operation": "CREATE",
            "namespace": namespace,
            "object": config_map(conf),
        });
        self.review(&request.to_string(), cluster)
    }

    /// Reviews a job before it is submitted. The verdict has what the policy will say at every stage,
    /// and [`Verdict::patched`] is a ConfigMap with any repaired conf under `spark.properties`.
    pub fn review_submission(
        &self,
        submission: &Submission,
        cluster: &dyn Cluster,
    ) -> Result<Verdict, MalformedTemplate> {
        let mut object = config_map(submission.conf);
        let mut set = |key: &str, value| object.as_object_mut()?.insert(key.to_owned(), value);
        let templates = [
            ("driverTemplate", submission.driver_template),
            ("executorTemplate", submission.executor_template),
        ];
        for (key, json) in templates {
            let template = serde_json::from_str(json.unwrap_or("null"));
            set(key, template.map_err(|error| MalformedTemplate(format!("{key}: {error}")))?);
        }
        set("sparkVersion", submission.spark_version.into());
        set("isRewritten", submission.is_rewritten.into());

        let (json, lookup) = (object.to_string(), Asking(cluster));
        let around = Environment::new(&self.json, &lookup, submission.namespace);
        let around = if submission.is_rewritten { around.repairing() } else { around };
        let (outcome, unfixed) =
            inspect::review_submission(&json, &around).map_err(MalformedTemplate)?;
        Ok(under_its_profile(Verdict { unfixed, ..self.verdict(outcome) }, &around))
    }

    fn verdict(&self, outcome: Outcome) -> Verdict {
        Verdict {
            is_sparks: !outcome.cases.is_empty(),
            cases: outcome.cases,
            findings: outcome.findings,
            patched: outcome.patched.and_then(|object| serde_json::to_string(&object).ok()),
            filled: Vec::new(),
            unfixed: Vec::new(),
            defaults: ByDimension::default(),
            settings: self.settings.top_level.clone(),
            origin: Origin::TopLevel,
        }
    }
}

fn under_its_profile(mut verdict: Verdict, around: &Environment) -> Verdict {
    if let Some(Ok(choice)) = verdict.is_sparks.then(|| around.choice()) {
        (verdict.settings, verdict.origin) = (choice.settings.clone(), choice.origin.clone());
    }
    verdict
}

fn config_map(conf: &str) -> Value {
    json!({"metadata": {"name": "spark-drv-0-conf-map"}, "data": {PROPERTIES: conf}})
}

/// A job as `spark-submit` has it, once it has merged its options and files.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Submission<'a> {
    /// In spark-defaults.conf format.
    pub conf: &'a str,
    /// The one that it is submitted to.
    pub namespace: &'a str,
    /// The pod in the driver's `podTemplateFile`, as JSON.
    pub driver_template: Option<&'a str>,
    /// The same for the executors.
    pub executor_template: Option<&'a str>,
    /// Such as `3.5.6`. Without it, the newest release's arithmetic applies.
    pub spark_version: Option<&'a str>,
    /// The conf is to be rewritten before it is submitted. Every repair is then made, the driver's
    /// too, as if `mutate`, `repairConf` and `enforce` were on.
    pub is_rewritten: bool,
}

impl<'a> Submission<'a> {
    /// With no template file, as it is submitted.
    pub fn new(conf: &'a str, namespace: &'a str) -> Self {
        Self {
            conf,
            namespace,
            driver_template: None,
            executor_template: None,
            spark_version: None,
            is_rewritten: false,
        }
    }
}

/// Says which field of a pod template has the wrong type.
#[derive(Clone, Debug, PartialEq)]
pub struct MalformedTemplate(String);

impl fmt::Display for MalformedTemplate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for MalformedTemplate {}

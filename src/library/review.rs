//! The three things that a program can have reviewed: a request, a conf and a submission.

use std::fmt;

use super::finding::Status;
use super::policy::Policy;
use super::text::conf_namespace;
use super::verdict::Verdict;
use crate::engine::outcome::Outcome;
use crate::engine::request::Request;
use crate::engine::{self, inspect};
use crate::kubernetes::{ByDimension, Cluster, PodObject, json};
use crate::model::conf_place::PROPERTIES;
use crate::reading::Fault;
use crate::settings::Origin;
use crate::spark::{Version, ignored_settings};
use crate::workload::{Local, RequestContext};

impl Policy {
    /// Reviews one AdmissionRequest, given as JSON. Text that is no request is not Spark's.
    pub fn review(&self, request: &str, cluster: &dyn Cluster) -> Verdict {
        self.review_request(|| Request::parse(request).unwrap_or_default(), Vec::new(), cluster)
    }

    fn review_request<'r>(
        &self,
        parse: impl Fn() -> Request<'r>,
        overridden_lines: Vec<Fault>,
        cluster: &dyn Cluster,
    ) -> Verdict {
        let mut request = parse();
        let namespace = request.namespace.clone();
        let may_pass_unread = request.old_object.is_some() || request.judged_kind().is_none();
        let mut context = engine::context(&self.json, cluster, &namespace);
        context.overridden_lines = overridden_lines;
        let mut verdict =
            self.verdict(engine::review(&mut request, &mut context).unwrap_or_default());
        if verdict.status() == Status::Fixed || (!verdict.is_sparks && may_pass_unread) {
            verdict.unfixed = inspect::as_it_stands(&parse(), &context);
            verdict.is_sparks |= !verdict.unfixed.is_empty();
        }
        if verdict.findings().any(|finding| finding.changes_an_amount()) {
            let bounds = context.namespace_bounds().unwrap_or_default();
            verdict.defaults = ByDimension::from_fn(|dimension| bounds.defaults(dimension));
        }
        let workloads =
            if verdict.unfixed.is_empty() { &verdict.workloads } else { &verdict.unfixed };
        if workloads
            .iter()
            .any(|workload| workload.target.as_ref().is_some_and(|target| target.is_annotated))
        {
            verdict.filled = inspect::filled(&parse(), workloads, &context);
        }
        under_its_profile(verdict, &context)
    }

    /// Reviews text in spark-defaults.conf format, as a submission in cluster mode to the namespace
    /// that it names, or else to `default`.
    pub fn review_conf(&self, conf: &str, cluster: &dyn Cluster) -> Verdict {
        self.review_conf_in(conf, conf_namespace(conf).as_deref().unwrap_or("default"), cluster)
    }

    /// As [`Self::review_conf`], for a submission to this namespace.
    pub fn review_conf_in(&self, conf: &str, namespace: &str, cluster: &dyn Cluster) -> Verdict {
        let object = config_map(conf);
        let request = || Request::creating("ConfigMap", namespace, &object);
        self.review_request(request, ignored_settings::overridden_lines(conf), cluster)
    }

    /// Reviews a job before it is submitted. The verdict has what the policy will say at every stage,
    /// and [`Verdict::patched`] is a ConfigMap with any repaired conf under `spark.properties`.
    pub fn review_submission(
        &self,
        submission: &Submission,
        cluster: &dyn Cluster,
    ) -> Result<Verdict, MalformedTemplate> {
        let local = Local {
            driver_template: template("driverTemplate", submission.driver_template)?,
            executor_template: template("executorTemplate", submission.executor_template)?,
            version: Version::parse(submission.spark_version),
            is_rewritten: submission.is_rewritten,
        };
        let json = config_map(submission.conf);
        let mut context = engine::context(&self.json, cluster, submission.namespace);
        context.local = Some(&local);
        let (outcome, unfixed) =
            inspect::review_submission(&json, &mut context).map_err(MalformedTemplate)?;
        Ok(under_its_profile(Verdict { unfixed, ..self.verdict(outcome) }, &context))
    }

    fn verdict(&self, outcome: Outcome) -> Verdict {
        Verdict {
            is_sparks: !outcome.workloads.is_empty(),
            workloads: outcome.workloads,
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

fn under_its_profile(mut verdict: Verdict, context: &RequestContext) -> Verdict {
    if let Some(Ok(choice)) = verdict.is_sparks.then(|| context.choice()) {
        (verdict.settings, verdict.origin) = (choice.settings.clone(), choice.origin.clone());
    }
    verdict
}

fn template<'a>(
    name: &str,
    json: Option<&'a str>,
) -> Result<Option<PodObject<'a>>, MalformedTemplate> {
    json::parse(json.unwrap_or("null"))
        .map_err(|fault| MalformedTemplate(format!("{name}: {fault}")))
}

/// The driver's ConfigMap, as `spark-submit` would make it.
fn config_map(conf: &str) -> String {
    serde_json::json!({"metadata": {"name": "spark-drv-0-conf-map"}, "data": {PROPERTIES: conf}})
        .to_string()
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

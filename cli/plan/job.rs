//! A job as `spark-submit` has it, just before it talks to the cluster.

use std::path::Path;

use serde_json::{Value, json};
use spark_sizing_policy::job_name;

use super::conf::{Conf, DEPLOY_MODE, MASTER, NAME, NAMESPACE};
use super::launcher::Launcher;
use super::line::{LINE, Line};
use super::{merge, unexpanded};
use crate::input::{Repeats, documents};
use crate::offline::namespace;
use crate::problem::{Problem, place_in};

pub const DRIVER: &str = "driver";
pub const EXECUTOR: &str = "executor";
pub const LANGUAGE: &str = "spark.kubernetes.resource.type";
pub const VOLCANO_API: &str = "scheduling.volcano.sh/v1beta1";
pub const VOLCANO_TEMPLATE: &str = "spark.kubernetes.scheduler.volcano.podGroupTemplateFile";
pub const VOLCANO_STEP: &str = "org.apache.spark.deploy.k8s.features.VolcanoFeatureStep";
/// In the form of the random one that Spark will choose.
pub const APPLICATION_ID: &str = "spark-00000000000000000000000000000000";

#[derive(Clone)]
pub struct Job {
    pub name: String,
    pub namespace: String,
    /// As the policy is to judge it.
    pub conf: Conf,
    /// As the line and its files give it, with nothing derived or assumed.
    pub given: Conf,
    pub driver_template: Option<Value>,
    pub executor_template: Option<Value>,
    pub spark_version: Option<String>,
    /// What its author should know of how the line was read.
    pub notes: Vec<String>,
}

impl Job {
    pub fn of(line: &Line, assumed: &str, spark_version: Option<String>) -> Result<Self, Problem> {
        let mut notes = line.notes();
        let given = merge::conf_of(line, &mut notes)?;
        let of_line = |cause| Problem::new(LINE, cause);
        let mut conf = unexpanded::known_part(&given, line, &mut notes).map_err(of_line)?;
        settle_mode(&mut conf, line, &mut notes).map_err(of_line)?;
        settle_language(&mut conf, line, spark_version.as_deref(), &mut notes).map_err(of_line)?;
        check_counts(&conf).map_err(of_line)?;
        let namespace = namespace::name(conf.get(NAMESPACE).unwrap_or(assumed))
            .map_err(|cause| Problem::new(NAMESPACE, cause))?;
        let file = line
            .main_file
            .as_deref()
            .and_then(|uri| place_in(uri).split('?').next()?.rsplit('/').next());
        let name = given.get(NAME).map(job_name).or(line.last("class")).or(file).unwrap_or("job");
        let name = line.unknowns.shown(name);

        let mut template = |role| {
            let key = format!("spark.kubernetes.{role}.podTemplateFile");
            let is_read = role == EXECUTOR || !conf.is_client_mode();
            let uri = conf.get(&key).filter(|_| is_read)?;
            let path = local_path(uri);
            if path.is_none() {
                notes.push(format!("{key} is not a local file, so what it adds is not counted."));
            }
            path.map(|path| manifest(path, "Pod"))
        };
        let driver_template = template(DRIVER).transpose()?;
        let executor_template = template(EXECUTOR).transpose()?;
        Ok(Self {
            name,
            namespace,
            conf,
            given,
            driver_template,
            executor_template,
            spark_version,
            notes,
        })
    }

    pub fn template(&self, role: &str) -> &Value {
        let template = if role == DRIVER { &self.driver_template } else { &self.executor_template };
        template.as_ref().unwrap_or_default()
    }

    /// A label or an annotation of the role's pods. The conf beats a template.
    pub fn mark(&self, role: &str, kind: &str, key: &str) -> Option<&str> {
        let in_template = self.template(role)["metadata"][format!("{kind}s")][key].as_str();
        self.conf.get(&mark_key(role, kind, key)).or(in_template)
    }

    pub fn annotations(&self, role: &str) -> Value {
        let in_template = self.template(role)["metadata"]["annotations"].as_object();
        let in_template =
            in_template.into_iter().flatten().filter_map(|(key, it)| Some((&**key, it.as_str()?)));
        in_template.chain(self.conf.under(&mark_key(role, "annotation", ""))).collect()
    }

    pub fn roles(&self) -> &'static [&'static str] {
        if self.conf.is_client_mode() { &[EXECUTOR] } else { &[DRIVER, EXECUTOR] }
    }

    pub fn has_volcano_step(&self, role: &str) -> bool {
        self.conf.get(&steps_key(role)).is_some_and(|steps| steps.contains("VolcanoFeatureStep"))
    }

    /// The PodGroup that Spark will make.
    pub fn volcano_group(&self) -> Result<Option<Value>, Problem> {
        if self.conf.is_client_mode() || !self.has_volcano_step(DRIVER) {
            return Ok(None);
        }
        let template = self.conf.get(VOLCANO_TEMPLATE).map(|path| manifest(path, "PodGroup"));
        Ok(Some(self.volcano_group_from(template.transpose()?.unwrap_or(json!({})))))
    }

    pub fn volcano_group_from(&self, mut template: Value) -> Value {
        template["apiVersion"] = VOLCANO_API.into();
        template["kind"] = "PodGroup".into();
        template["metadata"]["name"] = format!("{APPLICATION_ID}-podgroup").into();
        template["metadata"]["namespace"] = self.namespace.clone().into();
        template
    }
}

pub fn mark_key(role: &str, kind: &str, key: &str) -> String {
    format!("spark.kubernetes.{role}.{kind}.{key}")
}

pub fn steps_key(role: &str) -> String {
    format!("spark.kubernetes.{role}.pod.featureSteps")
}

fn settle_mode(conf: &mut Conf, line: &Line, notes: &mut Vec<String>) -> Result<(), String> {
    let is_session = line.launcher == Launcher::Session;
    let mode = match (conf.get(MASTER), conf.get(DEPLOY_MODE)) {
        (Some(master), _) if !master.starts_with("k8s") => {
            return Err("its master is not k8s://..., so the job makes no pods".to_owned());
        }
        (_, Some("cluster")) if is_session => {
            return Err("Spark runs no shell or server in cluster mode".to_owned());
        }
        (_, Some("cluster")) => "cluster",
        (_, Some("client")) => "client",
        (_, Some(_)) => return Err("the deploy mode must be client or cluster".to_owned()),
        (None, None) if !is_session => "cluster",
        (_, None) => {
            notes.push("With no --deploy-mode, the driver runs where it is started.".to_owned());
            "client"
        }
    };
    if conf.get(MASTER).is_none() {
        notes.push(format!("No master is given, so Kubernetes in {mode} mode is assumed."));
    }
    conf.set(DEPLOY_MODE, mode);
    Ok(())
}

/// Spark goes by the end of the main file's URI, with any query.
fn settle_language(
    conf: &mut Conf,
    line: &Line,
    version: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<(), String> {
    match line.main_file.as_deref() {
        _ if conf.is_client_mode() => {}
        Some(file) if file.ends_with(".py") => conf.set(LANGUAGE, "python"),
        Some(file) if file.ends_with(".R") || file.ends_with(".r") => conf.set(LANGUAGE, "r"),
        Some(file) => {
            let is_known = file.ends_with(".jar") || line.last("class").is_some();
            if !is_known
                && line.unknowns.name_in(file).is_some()
                && unexpanded::does_language_matter(conf, version)
            {
                let end = file.rsplit('.').next().unwrap_or_default();
                line.unknowns.refuse("the main file's language, and so the overhead,", end)?;
            }
            conf.set(LANGUAGE, "java");
        }
        None if conf.get(LANGUAGE).is_some() || line.launcher == Launcher::Example => {}
        None => notes.push("No main file is given. A Python or R one adds overhead.".to_owned()),
    }
    Ok(())
}

/// `spark-submit` refuses these itself, so the policy never sees them.
fn check_counts(conf: &Conf) -> Result<(), String> {
    let is_dynamic = conf.get("spark.dynamicAllocation.enabled");
    let is_static = !is_dynamic.is_some_and(|it| it.eq_ignore_ascii_case("true"));
    let keys = ["spark.executor.cores", "spark.executor.instances"];
    let is_refused = |key: &&&str| conf.get(key).is_some_and(|it| it.parse() == Ok(0));
    match keys[..1 + usize::from(is_static)].iter().find(is_refused) {
        Some(key) => Err(format!("{key} is 0, and spark-submit needs a positive number")),
        None => Ok(()),
    }
}

fn local_path(uri: &str) -> Option<&str> {
    match uri.split_once(':') {
        Some(("file" | "local", path)) => Some(path.strip_prefix("//").unwrap_or(path)),
        Some((_, rest)) if rest.starts_with("//") => None,
        _ => Some(uri),
    }
}

/// The first document of a template file.
pub fn manifest(path: &str, kind: &str) -> Result<Value, Problem> {
    let documents = documents::values(Path::new(path), Repeats::LastWins)?;
    let is_map = |value: &Value| value.is_object() || value.is_null();
    let is_one = |it: &Value| {
        it.is_object()
            && (it["kind"].is_null() || it["kind"] == kind)
            && ["/spec", "/metadata", "/metadata/annotations", "/metadata/labels"]
                .iter()
                .all(|place| it.pointer(place).is_none_or(is_map))
    };
    documents.into_iter().next().filter(is_one).ok_or_else(|| {
        Problem::new(
            path,
            format!("holds no {kind}; it must start with a map whose kind is {kind}"),
        )
    })
}

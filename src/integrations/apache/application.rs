//! The Apache operator's SparkApplication.

use super::queueing;
use crate::integrations::yunikorn::task_groups;
use crate::kubernetes::json::{self, records};
use crate::kubernetes::{Entries, Kind, Metadata, PodObject, Text};
use crate::model::{ConfPlace, PatchTarget, Workload};
use crate::reading::{ConfValue, Notes, Source};
use crate::spark::application::{DEPLOY_MODE, RESOURCE_TYPE};
use crate::spark::{Conf, Declaration, Launcher, Role, Version};
use crate::workload::application::{additions, conf_from, is_spec_edited, workload_of};
use crate::workload::catalogue::CREATE_AND_UPDATE;
use crate::workload::{
    Admitted, DriverBuilder, InlineTemplate, JobSpec, ObjectKind, Operator, OperatorApplication,
    Patched, ReadError, Sources,
};

const POD_LABEL: &str = "spark.operator/spark-app-name";

pub(crate) const OPERATOR: Operator = Operator {
    kind: Kind { api_version: "spark.apache.org/v1", kind: "SparkApplication" },
    read,
    pod_label: POD_LABEL,
    job_labels: &[POD_LABEL, "spark.operator/spark-cluster-name"],
    labels_driver_with_own_version: false,
    launcher: Launcher::SparkSubmit,
    keeps_its_group: false,
    labels_its_group: true,
    sets_memory_limit: false,
};

const ADMITTED: Admitted = Admitted {
    policy: "apache-application",
    api_version: OPERATOR.kind.api_version,
    kind: OPERATOR.kind.kind,
    resource: "sparkapplications",
    operations: CREATE_AND_UPDATE,
    patched: Patched::Repairs,
    conditions: &[],
};

pub(crate) static KIND: ObjectKind = ObjectKind {
    restarts: Some(|new, old, _| is_spec_edited(new, old)),
    defers_edits: true,
    ..ObjectKind::new(ADMITTED, |json, context| {
        Ok(Some(read(json, &context.sources()?).map_err(ReadError::Malformed)?.workload))
    })
};

records! {
    struct SparkApplication<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
    }

    struct Spec<'a> {
        spark_conf as "sparkConf": Entries<'a>,
        runtime_versions as "runtimeVersions": Entries<'a>,
        main_class as "mainClass": Text<'a>,
        jars: Text<'a>,
        py_files as "pyFiles": Text<'a>,
        spark_r_files as "sparkRFiles": Text<'a>,
        driver_spec as "driverSpec": RoleSpec<'a>,
        executor_spec as "executorSpec": RoleSpec<'a>,
    }

    struct RoleSpec<'a> {
        pod_template_spec as "podTemplateSpec": Option<PodObject<'a>>,
    }
}

fn read(json: &str, sources: &Sources) -> Result<OperatorApplication, String> {
    let SparkApplication { metadata, spec } = json::parse(json)?;
    let mut conf = conf_from(&spec.spark_conf);
    let language =
        match (spec.jars.is_empty(), spec.py_files.is_empty(), spec.spark_r_files.is_empty()) {
            (true, false, _) => "python",
            (true, ..) if spec.main_class == "org.apache.spark.deploy.PythonRunner" => "python",
            (true, true, false) => "r",
            _ => "java",
        };
    conf.set(RESOURCE_TYPE, ConfValue::new(RESOURCE_TYPE, language, Source::Object));
    // The operator always makes a driver pod.
    conf.set(DEPLOY_MODE, ConfValue::new(DEPLOY_MODE, "cluster", Source::Object));

    let mut notes = Notes::default();
    let driver_template = template(&conf, Role::Driver, &spec.driver_spec);
    let executor_template = template(&conf, Role::Executor, &spec.executor_spec);
    let declaration = Declaration {
        conf: &conf,
        launcher: Launcher::SparkSubmit,
        driver: additions(&conf, Role::Driver, driver_template, &mut notes),
        executor: additions(&conf, Role::Executor, executor_template, &mut notes),
    };
    let job_spec = JobSpec {
        declaration,
        driver_template,
        executor_template,
        driver_builder: DriverBuilder::Newest,
        ..JobSpec::new(&conf, sources.peers)
    };
    let version = Version::parse(spec.runtime_versions.get("sparkVersion"));
    let mut workload = workload_of(job_spec, version, &metadata, "", notes, sources.settings);
    let is_reserving = sources.settings.is_operator_asked_to_reserve(&metadata.annotations);
    workload.told.operator_count = queueing::of_application(&workload, &conf, is_reserving);
    let in_template = &["driverSpec", "podTemplateSpec", "metadata", "annotations"];
    let task_groups =
        Some(task_groups::place_in_spec(&spec.spark_conf, driver_template, in_template));
    let place = ConfPlace::Spec { root: &["spec"], typed: Vec::new(), task_groups };
    let workload = Workload { target: Some(PatchTarget::of_conf(place, &metadata)), ..workload };
    Ok(OperatorApplication { workload, has_chosen_resources: false, version })
}

fn template<'a>(conf: &Conf, role: Role, fields: &'a RoleSpec) -> Option<InlineTemplate<'a>> {
    let name = conf.text(&format!("spark.kubernetes.{}.podTemplateContainerName", role.name()));
    Some(InlineTemplate::new(fields.pod_template_spec.as_ref()?, name))
}

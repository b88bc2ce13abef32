//! The Apache operator's SparkApplication and SparkCluster.

use super::{Operated, additions, conf_from};
use crate::json::{self, Entries, Text, records};
use crate::settings::Settings;
use crate::spark::application::{DEPLOY_MODE, Declaration, RESOURCE_TYPE};
use crate::spark::reader::Version;
use crate::spark::role::{Launcher, Role};
use crate::spark::setting::{Notes, Setting, Source};
use crate::workload::pod::Template;
use crate::workload::pod::recognise::Recognised;
use crate::workload::view::{Container, Metadata, PodSpec, Workload};

records! {
    /// Either kind.
    struct Resource<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
    }

    struct Spec<'a> {
        spark_conf as "sparkConf": Entries<'a>,
        runtime_versions as "runtimeVersions": Entries<'a>,
        jars: Text<'a>,
        py_files as "pyFiles": Text<'a>,
        spark_r_files as "sparkRFiles": Text<'a>,
        driver_spec as "driverSpec": Option<RoleSpec<'a>>,
        executor_spec as "executorSpec": Option<RoleSpec<'a>>,
        master_spec as "masterSpec": Option<RoleSpec<'a>>,
        worker_spec as "workerSpec": Option<RoleSpec<'a>>,
        cluster_tolerations as "clusterTolerations": Option<Tolerations<'a>>,
    }

    struct RoleSpec<'a> {
        pod_template_spec as "podTemplateSpec": Option<Workload<'a>>,
        stateful_set_spec as "statefulSetSpec": Option<PodSpec<'a>>,
    }

    struct Tolerations<'a> {
        instance_config as "instanceConfig": Entries<'a>,
    }
}

pub fn read_application(json: &str, settings: &Settings) -> Result<Operated, String> {
    let Resource { metadata, spec } = json::parse(json)?;
    let mut conf = conf_from(&spec.spark_conf);
    let language =
        match (spec.jars.is_empty(), spec.py_files.is_empty(), spec.spark_r_files.is_empty()) {
            (true, false, _) => "python",
            (true, true, false) => "r",
            _ => "java",
        };
    conf.set(RESOURCE_TYPE, Setting::new(RESOURCE_TYPE, language, Source::Object));
    // The operator always makes a driver pod.
    conf.set(DEPLOY_MODE, Setting::new(DEPLOY_MODE, "cluster", Source::Object));

    let mut notes = Notes::default();
    let mut added = |role: Role, fields: &Option<RoleSpec>| {
        let template = fields.as_ref().and_then(|fields| fields.pod_template_spec.as_ref());
        additions(
            &conf,
            role,
            template,
            conf.text(&format!("spark.kubernetes.{}.podTemplateContainerName", role.name())),
            &mut notes,
        )
    };
    let (driver, executor) =
        (added(Role::Driver, &spec.driver_spec), added(Role::Executor, &spec.executor_spec));
    let declaration =
        Declaration { conf: &conf, launcher: Launcher::SparkSubmit, driver, executor };
    let version = Version::parse(spec.runtime_versions.get("sparkVersion"));
    Ok(Operated::new(declaration, version, &metadata, None, notes, settings))
}

pub struct SparkCluster<'a> {
    /// The master's and the worker's, as the operator will complete them.
    pub templates: [Template<'a>; 2],
    pub queued_workers: Option<(u64, u64)>,
    pub is_being_deleted: bool,
}

pub fn read_cluster(json: &str) -> Result<SparkCluster<'_>, String> {
    let Resource { metadata, spec } = json::parse(json)?;
    let mut templates =
        [completed(Role::Master, spec.master_spec), completed(Role::Worker, spec.worker_spec)];
    for template in &mut templates {
        template.version = Version::parse(spec.runtime_versions.get("sparkVersion"));
        template.given = conf_from(&spec.spark_conf);
        template.is_counted_by_kueue = metadata.is_in_kueue();
    }
    let counts = spec.cluster_tolerations.unwrap_or_default().instance_config;
    let count = |key| counts.get(key).and_then(|count| count.parse().ok()).unwrap_or(0);
    Ok(SparkCluster {
        templates,
        queued_workers: metadata.is_in_kueue().then(|| (count("minWorkers"), count("maxWorkers"))),
        is_being_deleted: metadata.deletion_timestamp.is_some(),
    })
}

/// The operator runs the daemon in the container named for the role, which it adds if need be.
fn completed(role: Role, fields: Option<RoleSpec<'_>>) -> Template<'_> {
    let mut pod = *fields.and_then(|fields| fields.stateful_set_spec?.template).unwrap_or_default();
    let containers = &mut pod.spec.containers;
    let container = containers
        .iter()
        .position(|container| container.name == role.name())
        .unwrap_or_else(|| {
            containers.push(Container { name: role.name().into(), ..Container::default() });
            containers.len().saturating_sub(1)
        });
    Template::new(pod, Recognised { role, container }, true)
}

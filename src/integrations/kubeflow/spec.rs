//! The fields of a SparkApplication's spec that bear on its pods.

use crate::kubernetes::json::records;
use crate::kubernetes::{Container, Entries, List, Mount, PodObject, Text, Volume};
use crate::spark::Role;
use crate::workload::InlineTemplate;

records! {
    pub(crate) struct Spec<'a> {
        language as "type": Text<'a>,
        mode: Text<'a>,
        spark_version as "sparkVersion": Text<'a>,
        main_application_file as "mainApplicationFile": Text<'a>,
        spark_conf as "sparkConf": Entries<'a>,
        memory_overhead_factor as "memoryOverheadFactor": Text<'a>,
        volumes: List<Volume<'a>>,
        driver: RoleSpec<'a>,
        executor: RoleSpec<'a>,
        dynamic_allocation as "dynamicAllocation": Entries<'a>,
        batch_scheduler as "batchScheduler": Text<'a>,
        batch_scheduler_options as "batchSchedulerOptions": Option<SchedulerOptions<'a>>,
    }

    /// The operator passes on a field that is there, even if it is empty.
    pub(crate) struct RoleSpec<'a> {
        cores: Option<Text<'a>>,
        core_request as "coreRequest": Option<Text<'a>>,
        core_limit as "coreLimit": Option<Text<'a>>,
        memory: Option<Text<'a>>,
        memory_limit as "memoryLimit": Option<Text<'a>>,
        memory_overhead as "memoryOverhead": Option<Text<'a>>,
        instances: Option<Text<'a>>,
        java_options as "javaOptions": Option<Text<'a>>,
        kubernetes_master as "kubernetesMaster": Option<Text<'a>>,
        gpu: Entries<'a>,
        labels: Entries<'a>,
        annotations: Entries<'a>,
        env_vars as "envVars": Entries<'a>,
        volume_mounts as "volumeMounts": List<Mount<'a>>,
        sidecars: List<Container<'a>>,
        init_containers as "initContainers": List<Container<'a>>,
        template: Option<PodObject<'a>>,
    }

    pub(crate) struct SchedulerOptions<'a> {
        queue: Text<'a>,
        resources: Entries<'a>,
    }
}

impl<'a> Spec<'a> {
    pub(crate) fn of(&self, role: Role) -> &RoleSpec<'a> {
        if role == Role::Driver { &self.driver } else { &self.executor }
    }
}

/// Where a spec stands.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// The path to it, such as `spec`.
    pub root: &'static str,
    /// Whether the operator's webhook has yet to give it its defaults.
    pub gets_defaults: bool,
}

pub(crate) fn container_name(role: Role) -> &'static str {
    if role == Role::Driver { "spark-kubernetes-driver" } else { "spark-kubernetes-executor" }
}

pub(crate) fn template<'a>(role: Role, pod: Option<&'a PodObject>) -> Option<InlineTemplate<'a>> {
    Some(InlineTemplate::new(pod?, Some(container_name(role))))
}

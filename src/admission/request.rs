//! The request's envelope, and which kinds and operations the policy has anything to say about.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::{Entries, Text};
use crate::settings::Settings;
use crate::spark::group::Scheduler;
use crate::workload::application::{Operated, apache, kubeflow};

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a, Object: Deserialize<'de>"))]
pub struct Review<'a, Object> {
    pub request: Request<'a, Object>,
    pub settings: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a, Object: Deserialize<'de>"))]
pub struct Request<'a, Object> {
    kind: Entries<'a>,
    operation: Text<'a>,
    #[serde(default)]
    sub_resource: Text<'a>,
    #[serde(default)]
    pub namespace: Text<'a>,
    pub object: Option<Object>,
    pub old_object: Option<Object>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WorkloadKind {
    Pod,
    StatefulSet,
    /// A Deployment or a DaemonSet.
    OtherTemplate,
}

pub type ApplicationReader = fn(&str, &Settings) -> Result<Operated, String>;

#[derive(Clone, Copy)]
pub enum Kind {
    Workload(WorkloadKind),
    PodGroup(Scheduler),
    ConfigMap,
    SparkApplication(ApplicationReader),
    SparkCluster,
}

impl<Object> Request<'_, Object> {
    pub fn kind_name(&self) -> &str {
        self.kind.get("kind").unwrap_or_default()
    }

    /// `None` for a request that passes whatever it holds.
    pub fn kind(&self) -> Option<Kind> {
        let is_create = self.operation == "CREATE";
        if !self.sub_resource.is_empty() || !(is_create || self.operation == "UPDATE") {
            return None;
        }
        Some(match (self.kind.get("group").unwrap_or_default(), self.kind_name()) {
            ("", "Pod") if is_create => Kind::Workload(WorkloadKind::Pod),
            ("", "ConfigMap") if is_create => Kind::ConfigMap,
            ("apps", "StatefulSet") => Kind::Workload(WorkloadKind::StatefulSet),
            ("apps", "Deployment" | "DaemonSet") => Kind::Workload(WorkloadKind::OtherTemplate),
            ("scheduling.volcano.sh", "PodGroup") => Kind::PodGroup(Scheduler::Volcano),
            ("scheduling.x-k8s.io", "PodGroup") => Kind::PodGroup(Scheduler::Coscheduling),
            ("sparkoperator.k8s.io", "SparkApplication") => Kind::SparkApplication(kubeflow::read),
            ("spark.apache.org", "SparkApplication") => {
                Kind::SparkApplication(apache::read_application)
            }
            ("spark.apache.org", "SparkCluster") => Kind::SparkCluster,
            _ => return None,
        })
    }
}

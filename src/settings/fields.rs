//! Every setting. A field's doc comment is its entry in the reference, the schema and the form.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use smart_default::SmartDefault;

use super::values::{
    Account, AnnotationKey, Cores, Cpu, Executors, Factor, MaxRatio, Memory, MemoryOrZero,
    NodeShape, OtherResources, Pool,
};
use crate::kubernetes::Maxima;
use crate::limits;
use crate::model::annotations;
use crate::spark::Headroom;
use crate::units::Mebibytes;

/// What a policy may do is granted to all of it, so no profile can set these.
pub(crate) const TOP_LEVEL_ONLY: [&str; 5] =
    ["mutate", "lookups", "monitor", "patchApplications", "profiles"];

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize, SmartDefault)]
#[serde(default, deny_unknown_fields, expecting = "a map", rename_all = "camelCase")]
pub(crate) struct Settings {
    /// With `false` nothing is patched, and each fix becomes a denial that states the change.
    #[default = true]
    pub mutate: bool,
    /// Read other objects, to find sizes and to check that a fix fits. With `false` the policy is blind.
    #[default = true]
    pub lookups: bool,
    /// Set it where the policy has `mode: monitor`, which the module cannot see. Each fix and denial is
    /// then worded as what would happen.
    pub monitor: bool,
    /// With `false` each fix and denial becomes a warning, and filled values go at their workload's next
    /// restart. A LimitRange's default limit is still raised to its request.
    #[default = true]
    pub enforce: bool,
    /// Let a fix write Spark settings, in a driver's ConfigMap or an operator's application.
    pub repair_conf: bool,
    /// With `false` no operator's object is patched, as a policy with `mutating: false` needs. A repair
    /// then waits for the driver's ConfigMap, and an application loses its own when it is applied again.
    #[default = true]
    pub patch_applications: bool,
    /// What each rule does, by its id.
    pub rules: BTreeMap<String, Option<Action>>,
    pub oversubscription: Oversubscription,
    pub dynamic_allocation: DynamicAllocation,
    pub headroom: HeadroomSettings,
    pub standalone: Standalone,
    pub ceilings: Ceilings,
    pub capacity: CapacitySettings,
    /// Other settings for some namespaces or jobs. The first profile that matches applies.
    #[schemars(length(max = limits::PROFILES))]
    pub profiles: Vec<RawJson>,
}

/// A profile, or its settings. A request reads only as much of them as it needs.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub(crate) struct RawJson(#[schemars(with = "serde_json::Value")] pub Box<RawValue>);

impl PartialEq for RawJson {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    Ignore,
    Warn,
    Fix,
    Deny,
}

impl Action {
    pub(crate) const ALL: [Self; 4] = [Self::Ignore, Self::Warn, Self::Fix, Self::Deny];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ignore => "ignore",
            Self::Warn => "warn",
            Self::Fix => "fix",
            Self::Deny => "deny",
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize, SmartDefault)]
#[serde(default, deny_unknown_fields, expecting = "a map", rename_all = "camelCase")]
pub(crate) struct Oversubscription {
    /// The most cores that Spark may hand out for each CPU requested. Unset allows any.
    pub max_cpu_ratio: Option<MaxRatio>,
    /// The most that Spark's heap or pool may be, over the memory request. Unset allows any.
    pub max_memory_ratio: Option<MaxRatio>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize, SmartDefault)]
#[serde(default, deny_unknown_fields, expecting = "a map", rename_all = "camelCase")]
pub(crate) struct DynamicAllocation {
    /// Whether a PodGroup holds `maxExecutors`: when annotated, always (`max`), or never (`initial`).
    #[default(Reserve::Annotated)]
    pub reserve: Reserve,
    /// Any of these annotations set to `true` asks for the maximum. The list replaces the default.
    #[default(vec![AnnotationKey(annotations::RESERVE.to_owned())])]
    pub reserve_annotations: Vec<AnnotationKey>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reserve {
    Annotated,
    Max,
    Initial,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize, SmartDefault)]
#[serde(default, deny_unknown_fields, expecting = "a map", rename_all = "camelCase")]
pub(crate) struct HeadroomSettings {
    /// The non-heap memory wanted for each JVM, as a share of its heap.
    #[default(Factor(Headroom::SPARK.factor))]
    pub factor: Factor,
    /// The same share for Python and R applications. Unset, `factor` applies.
    pub non_jvm_factor: Option<Factor>,
    /// The least non-heap memory wanted for each JVM.
    #[default(MemoryOrZero(Headroom::SPARK.minimum.into()))]
    pub minimum: MemoryOrZero,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize, SmartDefault)]
#[serde(default, deny_unknown_fields, expecting = "a map", rename_all = "camelCase")]
pub(crate) struct Standalone {
    /// The executor size assumed where a worker declares none.
    #[default(Memory(Mebibytes(1024).into()))]
    pub executor_memory: Memory,
    pub default_worker: DefaultWorker,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize, SmartDefault)]
#[serde(default, deny_unknown_fields, expecting = "a map", rename_all = "camelCase")]
pub(crate) struct DefaultWorker {
    /// The cores that `worker-unsized: fix` writes.
    #[default(Cores(1))]
    pub cores: Cores,
    /// The pool that `worker-unsized: fix` writes.
    #[default(Pool(Mebibytes(1024).into()))]
    pub memory: Pool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize, SmartDefault)]
#[serde(default, deny_unknown_fields, expecting = "a map", rename_all = "camelCase")]
pub(crate) struct Ceilings {
    /// The most that one whole pod may request.
    pub pod: Ceiling,
    /// The most that an application may request at its maximum.
    pub application: ApplicationCeiling,
    /// The most that a template may request for all its replicas, or a SparkCluster for its workers.
    pub cluster: Ceiling,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize, SmartDefault)]
#[serde(default, deny_unknown_fields, expecting = "a map", rename_all = "camelCase")]
pub(crate) struct Ceiling {
    /// The ceiling on CPU.
    pub cpu: Option<Cpu>,
    /// The ceiling on memory.
    pub memory: Option<Memory>,
    /// The ceilings on other resources, such as `nvidia.com/gpu: 8`. Zero allows none.
    #[default(OtherResources(Maxima::default()))]
    pub resources: OtherResources,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize, SmartDefault)]
#[serde(default, deny_unknown_fields, expecting = "a map", rename_all = "camelCase")]
pub(crate) struct ApplicationCeiling {
    /// The ceiling on CPU.
    pub cpu: Option<Cpu>,
    /// The ceiling on memory.
    pub memory: Option<Memory>,
    /// The most executors.
    pub executors: Option<Executors>,
    /// The ceilings on other resources, such as `nvidia.com/gpu: 8`. Zero allows none.
    #[default(OtherResources(Maxima::default()))]
    pub resources: OtherResources,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize, SmartDefault)]
#[serde(default, deny_unknown_fields, expecting = "a map", rename_all = "camelCase")]
pub(crate) struct CapacitySettings {
    /// What one node of each shape can give to a pod. A pod that fits none is denied.
    #[schemars(length(max = limits::NODE_SHAPES))]
    pub nodes: Vec<NodeShape>,
    /// Deny a job that its queue could never hold. It needs `lookups`.
    pub queues: bool,
    /// Deny a job that its namespace's ResourceQuotas or LimitRanges could never hold. It needs `lookups`.
    pub quotas: bool,
    /// The PolicyServer's account, as `NAMESPACE/NAME`. Its permission is checked before any list.
    #[default(Account("kubewarden/policy-server".to_owned()))]
    pub service_account: Account,
}

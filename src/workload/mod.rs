//! The readers that integrations share: pod specs, planned pods, PodGroups and the signs of Spark.

pub(crate) mod application;
pub(crate) mod capacity;
pub(crate) mod catalogue;
pub(crate) mod context;
pub(crate) mod group_source;
pub(crate) mod naming;
pub(crate) mod peers;
pub(crate) mod planned;
pub(crate) mod pod_group;
pub(crate) mod pod_spec;
pub(crate) mod read_error;
pub(crate) mod request_context;
pub(crate) mod siblings;
pub(crate) mod signs;
pub(crate) mod template_resources;

pub(crate) use catalogue::{
    Admitted, Condition, Integration, LookedUp, LookupPurpose, ObjectKind, Patched,
};
pub(crate) use context::{Purpose, Read, ReadContext};
pub(crate) use group_source::{GroupOwner, GroupSource};
pub(crate) use peers::{Operator, OperatorApplication, Peers, Sources};
pub(crate) use planned::{DriverBuilder, InlineTemplate, JobSpec};
pub(crate) use pod_group::PodGroup;
pub(crate) use pod_spec::recognise::Recognised;
pub(crate) use pod_spec::{Holder, SparkPodSpec};
pub(crate) use read_error::ReadError;
pub(crate) use request_context::{Judged, Local, RequestContext, RuleNeeds};

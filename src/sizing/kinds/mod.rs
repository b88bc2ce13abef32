//! One file a kind of object: it recognises Spark's, and reads one into a [`Case`].

pub(crate) mod capacity;
pub(crate) mod context;
pub(crate) mod group_source;
mod kubeflow;
pub(crate) mod leftovers;
pub(crate) mod operator;
pub(crate) mod planned;
pub(crate) mod pod_spec;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod submission;
mod task_groups;
pub(crate) mod template;
mod template_resources;

use context::{Context, Unread};
use leftovers::Leftovers;

use super::kubernetes::json::Node;
use super::kubernetes::view::Workload;
use super::model::case::Case;

listed! {
    /// Every kind of object that the policy has anything to say about.
    KIND: ObjectKind = [
        pub(crate) pod,
        pod_resize,
        pub(crate) driver_config_map,
        stateful_set,
        deployment,
        pub(crate) pod_group,
        native_pod_group,
        pub(crate) kubeflow_application,
        kubeflow_schedule,
        kubeflow_connect,
        pub(crate) apache_application,
        pub(crate) apache_cluster,
    ]
}

/// `None` for an object that is not Spark's.
pub(crate) type Read = Result<Option<Case>, Unread>;

pub(crate) struct ObjectKind {
    /// Whether a request's API group and kind mean this one.
    pub is_named: fn(&str, &str) -> bool,
    /// Empty for the object itself.
    pub sub_resource: &'static str,
    pub read: fn(&str, &Context) -> Read,
    /// For a kind so common that it is parsed along with its request, in one pass.
    pub read_parsed: Option<fn(&Workload, &Context) -> Read>,
    /// How many cases one object holds. [`Context::part`] says which is asked for.
    pub parts: usize,
    pub is_judged_on_update: bool,
    /// The part of the object that holds all its sizing.
    pub sized_by: &'static [&'static str],
    /// Whether an object that `read` cannot parse is Spark's all the same.
    pub is_sparks: fn(&mut Node) -> bool,
    /// Whether such an object, as it is stored, must never be denied.
    pub has_started: fn(&mut Node) -> bool,
    /// Finds the filled values in the new and the old object of an update that is not recognised.
    pub leftovers: Option<fn(&str, &str) -> Option<Leftovers>>,
    /// For a kind whose edits replace its pods: whether an update from the second object to the first
    /// does so, or has none to disturb. It is told whether the update dropped filled values.
    pub restarts: Option<fn(&str, &str, bool) -> bool>,
    /// Its operator leaves what runs alone after an edit, so the pods' faults are not held against one.
    pub defers_edits: bool,
}

impl ObjectKind {
    /// A resource that only Spark has, for the kinds to build on.
    const SPARKS_OWN: Self = Self {
        is_named: |_, _| false,
        sub_resource: "",
        read: |_, _| Ok(None),
        read_parsed: None,
        parts: 1,
        is_judged_on_update: true,
        sized_by: &["spec"],
        is_sparks: |_| true,
        has_started: |_| false,
        leftovers: None,
        restarts: None,
        defers_edits: false,
    };
}

pub(crate) fn named(group: &str, kind: &str, sub_resource: &str) -> Option<&'static ObjectKind> {
    ALL.iter()
        .copied()
        .find(|known| (known.is_named)(group, kind) && known.sub_resource == sub_resource)
}

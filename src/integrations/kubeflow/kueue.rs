//! What Kueue reads in a spec: a few typed fields, and nothing of `sparkConf` or the templates.

use super::spec::Spec;
use super::webhook;
use crate::kubernetes::{Text, requests};
use crate::model::{TypedCount, TypedPod};
use crate::reading::{ConfValue, Notes, Source};
use crate::spark::allocation::INSTANCES;
use crate::spark::{Conf, Role};
use crate::units::Quantity;

/// `conf` is what the operator will submit.
pub(super) fn count(spec: &Spec, conf: &Conf, gets_defaults: bool) -> TypedCount {
    // The operator's defaults are in the stored object, which is what Kueue reads.
    let typed = |field: &Option<Text>, key: &str| {
        let is_typed =
            |it: &ConfValue| field.is_some() || (gets_defaults && it.source == Source::Default);
        conf.get(key).filter(is_typed)
    };
    let pod = |role: Role| {
        let fields = spec.of(role);
        let cpu = |field: &Option<Text>| Quantity::parse(field.as_ref()?).ok();
        let heap = typed(&fields.memory, &format!("spark.{}.memory", role.name()));
        let memory = heap.as_ref().and_then(|heap| size(heap.text.as_ref().ok()?));
        let mut pod = TypedPod {
            requests: [cpu(&fields.core_request), memory],
            limits: [cpu(&fields.core_limit), fields.memory_limit.as_deref().and_then(size)],
            misspelled: heap.filter(|_| memory.is_none()).map(|heap| heap.to_string()),
            ..TypedPod::default()
        };
        let (sidecars, init) = (fields.sidecars.iter(), fields.init_containers.iter());
        requests::add_each(sidecars, init, &mut pod.rest, &mut Notes::default());
        webhook::gpu(fields)
            .into_iter()
            .for_each(|(name, count)| pod.rest.extended.set(name, count));
        pod
    };
    let instances = typed(&spec.executor.instances, INSTANCES);
    TypedCount {
        driver: pod(Role::Driver),
        executor: pod(Role::Executor),
        executors: instances.and_then(|it| it.text.ok()?.parse().ok()).unwrap_or(0),
        is_dynamic: spec.dynamic_allocation.get("enabled") == Some("true"),
    }
}

/// Kueue swaps only a lower-case Java suffix for a binary one, and refuses any other.
fn size(text: &str) -> Option<Quantity> {
    let is_javas = text.to_ascii_lowercase().ends_with(['k', 'm', 'g', 't', 'p', 'b']);
    let is_refused = text.trim() != text || (is_javas && text.contains(char::is_uppercase));
    webhook::memory_limit(text).filter(|_| !is_refused)
}

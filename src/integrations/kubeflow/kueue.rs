//! What Kueue counts of a spec. Until September 2026 it read a few typed fields. Since its pull request
//! 15833 it adds the pods up as Spark 3.5 would, from those fields or `sparkConf`.

use super::spec::{RoleSpec, Spec};
use super::webhook;
use crate::kubernetes::{Container, Metadata, Text, requests};
use crate::model::{ConfKey, TypedCount, TypedPod, Workload};
use crate::reading::{ConfValue, Notes, Source};
use crate::spark::allocation::INSTANCES;
use crate::spark::{Conf, Headroom, Role};
use crate::units::spark_size::{self, Suffix};
use crate::units::{Mebibytes, Quantity};

/// An application as it is stored, with the operator's defaults. `conf` is what the operator will submit.
pub(super) struct Stored<'s> {
    pub spec: &'s Spec<'s>,
    pub conf: &'s Conf,
    pub gets_defaults: bool,
}

impl Stored<'_> {
    /// There are none for an elastic job, whose count Kueue is to follow.
    pub(super) fn counts(&self, metadata: &Metadata, workload: &Workload) -> Vec<TypedCount> {
        let is_dynamic = self.spec.dynamic_allocation.get("enabled") == Some("true");
        if is_dynamic && metadata.annotations.get("kueue.x-k8s.io/elastic-job") == Some("true") {
            return Vec::new();
        }
        let count =
            |it: Option<ConfValue>| it.and_then(|it| it.text.ok()?.parse().ok()).unwrap_or(0);
        let is_stored = |it: &ConfValue| self.gets_defaults || it.source != Source::Default;
        let earlier = TypedCount {
            counter: "Kueue before September 2026",
            driver: self.typed_pod(Role::Driver),
            executor: self.typed_pod(Role::Executor),
            executors: count(self.typed(&self.spec.executor.instances, INSTANCES)),
            is_dynamic,
            has_overhead: false,
        };
        let later = TypedCount {
            counter: "Kueue since September 2026",
            driver: self.summed_pod(Role::Driver, workload),
            executor: self.summed_pod(Role::Executor, workload),
            executors: count(self.conf.get(INSTANCES).filter(is_stored)),
            is_dynamic,
            has_overhead: true,
        };
        vec![earlier, later]
    }

    fn typed(&self, field: &Option<Text>, key: &str) -> Option<ConfValue> {
        let is_default = |it: &ConfValue| self.gets_defaults && it.source == Source::Default;
        self.conf.get(key).filter(|it| field.is_some() || is_default(it))
    }

    fn typed_pod(&self, role: Role) -> TypedPod {
        let (fields, heap_key) = (self.spec.of(role), ConfKey::Heap(role));
        let heap = self.typed(&fields.memory, heap_key.key());
        let memory = heap.as_ref().and_then(|heap| quantity(heap.text.as_ref().ok()?));
        TypedPod {
            requests: [cpu(fields.core_request.as_deref()), memory],
            misspelled: heap.filter(|_| memory.is_none()).map(|heap| heap.to_string()),
            misread: memory.is_none().then_some(heap_key).into_iter().collect(),
            ..without_requests(fields, &[])
        }
    }

    fn summed_pod(&self, role: Role, workload: &Workload) -> TypedPod {
        let (Self { spec, conf, .. }, name) = (self, role.name());
        let (heap_key, overhead_key) = (ConfKey::Heap(role), ConfKey::Overhead(role));
        let fields = spec.of(role);
        let init = fields.template.as_ref().map_or(&[][..], |it| &it.spec.init_containers);
        let mut pod = without_requests(fields, init);
        let mut size = |key: &str, bare_unit: u64| {
            let parsed = spark_size::parse(conf.text(key)?)?;
            if parsed.suffix == Suffix::Kubernetes {
                pod.misspelled = conf.get(key).map(|it| it.to_string());
                pod.misread.extend([heap_key, overhead_key].into_iter().find(|it| it.key() == key));
            }
            let unit = if parsed.suffix == Suffix::Missing { bare_unit } else { 1 };
            Some(Mebibytes::from_bytes(parsed.amount.saturating_mul(unit)))
        };
        let heap = size(heap_key.key(), 1 << 20).unwrap_or_default();
        let overhead =
            size(overhead_key.key(), 1 << 20).unwrap_or_else(|| self.headroom(name).overhead(heap));
        let mut memory = heap.plus(overhead);
        if role == Role::Executor && spec.language == "Python" {
            memory =
                memory.plus(size("spark.executor.pyspark.memory", 1 << 20).unwrap_or_default());
        }
        if role == Role::Executor && conf.switch("spark.memory.offHeap.enabled") == Some(true) {
            memory = memory.plus(size("spark.memory.offHeap.size", 1).unwrap_or_default());
        }
        let built = workload.planned().find(|pod| pod.role == role).and_then(|pod| pod.built());
        if built.and_then(|it| it.overhead.value()).is_some_and(|real| real > overhead) {
            pod.misread.push(overhead_key);
        }
        let request = conf.text(ConfKey::CpuRequest(role).key());
        let [cpu_limit, memory_limit] = pod.limits;
        TypedPod {
            requests: [
                cpu(request.or(conf.text(&format!("spark.{name}.cores")))),
                Some(memory.into()),
            ],
            limits: [cpu_limit, memory_limit.or(Some(memory.into()))],
            ..pod
        }
    }

    /// Kueue goes by `type`, which Spark is never told, and knows no other minimum.
    fn headroom(&self, role: &str) -> Headroom {
        let stated = [role, "kubernetes"].iter().find_map(|it| {
            self.conf.text(&format!("spark.{it}.memoryOverheadFactor"))?.parse().ok()
        });
        let is_non_jvm = self.spec.language == "Python" || self.spec.language == "R";
        let usual = if is_non_jvm { 0.4 } else { Headroom::SPARK.factor };
        Headroom { factor: stated.unwrap_or(usual), ..Headroom::SPARK }
    }
}

fn without_requests<'a>(fields: &'a RoleSpec, template_init: &'a [Container]) -> TypedPod {
    let limits =
        [cpu(fields.core_limit.as_deref()), fields.memory_limit.as_deref().and_then(quantity)];
    let mut pod = TypedPod { limits, ..TypedPod::default() };
    let init = template_init.iter().chain(fields.init_containers.iter());
    requests::add_each(fields.sidecars.iter(), init, &mut pod.rest, &mut Notes::default());
    webhook::gpu(fields).into_iter().for_each(|(name, count)| pod.rest.extended.set(name, count));
    pod
}

fn cpu(text: Option<&str>) -> Option<Quantity> {
    Quantity::parse(text?).ok()
}

/// Kueue swaps only a lower-case Java suffix for a binary one, and refuses any other.
fn quantity(text: &str) -> Option<Quantity> {
    let is_javas = text.to_ascii_lowercase().ends_with(['k', 'm', 'g', 't', 'p', 'b']);
    let is_refused = text.trim() != text || (is_javas && text.contains(char::is_uppercase));
    webhook::memory_limit(text).filter(|_| !is_refused)
}

//! How Kubernetes sums a pod around its main container.

use super::other_containers::OtherContainers;
use super::resources::Resources;
use crate::units::Quantity;

/// Everything in a pod but the CPU and memory of its main container.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RestOfPod {
    /// The main container's other resources, such as GPUs.
    pub extended: Resources,
    /// The other containers.
    pub beside: Resources,
    /// The init containers with `restartPolicy: Always`.
    sidecars: Resources,
    init_peak: Resources,
    pub pod_level: Resources,
    pub overhead: Resources,
    pub(crate) others: OtherContainers,
}

impl RestOfPod {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn most_kinds(&self) -> usize {
        self.beside.kinds().max(self.sidecars.kinds()).max(self.init_peak.kinds())
    }

    /// Init containers must be added in the pod's order.
    pub(crate) fn add_init_container(&mut self, requests: &Resources, is_sidecar: bool) {
        if is_sidecar {
            return self.sidecars.add(requests, 1);
        }
        for (name, amount) in requests.iter() {
            self.init_peak.raise(name, amount.plus(self.sidecars.get(name)));
        }
    }

    /// For each resource, as the scheduler sums it:
    ///
    /// ```text
    /// max(containers + sidecars, largest (init container + the sidecars before it)) + overhead
    /// ```
    ///
    /// A pod-level request replaces the maximum.
    pub(crate) fn total(&self, cpu: Quantity, memory: Quantity) -> Resources {
        let mut total = self.extended.clone();
        total.set("cpu", cpu);
        total.set("memory", memory);
        total.add(&self.beside, 1);
        total.add(&self.sidecars, 1);
        self.init_peak.iter().for_each(|(name, amount)| total.raise(name, amount));
        self.pod_level.iter().for_each(|(name, amount)| total.set(name, amount));
        total.add(&self.overhead, 1);
        total
    }
}

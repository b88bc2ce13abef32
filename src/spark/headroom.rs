use crate::units::Mebibytes;

/// The memory that a JVM takes beyond its heap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Headroom {
    pub factor: f64,
    pub minimum: Mebibytes,
}

impl Headroom {
    pub(crate) const SPARK: Self = Self { factor: 0.1, minimum: Mebibytes(384) };

    /// For `jvms` JVMs that share `heap` between them.
    pub(crate) fn shared_overhead(self, heap: Mebibytes, jvms: u64) -> Mebibytes {
        heap.scaled(self.factor).max(self.minimum.times(jvms))
    }

    pub(crate) fn overhead(self, heap: Mebibytes) -> Mebibytes {
        self.shared_overhead(heap, 1)
    }

    pub(crate) fn with_overhead(self, heap: Mebibytes) -> Mebibytes {
        heap.plus(self.overhead(heap))
    }
}

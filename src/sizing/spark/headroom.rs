use crate::sizing::units::Mebibytes;

/// The memory that a JVM takes beyond its heap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Headroom {
    pub factor: f64,
    pub minimum: Mebibytes,
}

impl Headroom {
    pub const SPARK: Self = Self { factor: 0.1, minimum: Mebibytes(384) };

    /// For `jvms` JVMs that share `heap` between them.
    pub fn shared_overhead(self, heap: Mebibytes, jvms: u64) -> Mebibytes {
        heap.scaled(self.factor).max(self.minimum.times(jvms))
    }

    pub fn overhead(self, heap: Mebibytes) -> Mebibytes {
        self.shared_overhead(heap, 1)
    }

    pub fn with_overhead(self, heap: Mebibytes) -> Mebibytes {
        heap.plus(self.overhead(heap))
    }
}

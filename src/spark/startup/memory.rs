//! What Spark's memory manager demands.

use super::Checks;
use crate::spark::conf::Conf;
use crate::spark::role::Role;
use crate::units::spark_size::{self, Suffix};
use crate::units::{Mebibytes, Quantity};

/// One and a half times the 300 MiB that Spark keeps for itself by default.
pub(crate) const SMALLEST_HEAP: Mebibytes = Mebibytes(450);
const RESERVED: &str = "spark.testing.reservedMemory";

/// The smallest heap with which this role starts. `None` where that cannot be told.
pub(crate) fn least_heap(conf: &Conf, role: Role) -> Option<Mebibytes> {
    // This stands in for the JVM's own heap, but not for `spark.executor.memory`.
    if role == Role::Driver && conf.has("spark.testing.memory") {
        None
    } else if conf.has(RESERVED) {
        let reserved: u64 = conf.text(RESERVED)?.trim_ascii().parse().ok()?;
        Some(Quantity::from_units(reserved.saturating_add(reserved.div_ceil(2))).ceil_mebibytes())
    } else {
        Some(if conf.has("spark.testing") { Mebibytes(0) } else { SMALLEST_HEAP })
    }
}

impl Checks<'_> {
    pub(super) fn memory(&mut self) {
        self.bounded(
            "spark.memory.fraction",
            |it| it > 0.0 && it <= 1.0,
            "above 0 and at most 1",
            "0.6",
        );
        if self.version.is_at_least(3, 0) {
            self.bounded(
                "spark.memory.storageFraction",
                |it| (0.0..1.0).contains(&it),
                "from 0 to under 1",
                "0.5",
            );
        }
        if !self.version.is_at_least(3, 3) {
            self.bounded(
                "spark.kubernetes.memoryOverheadFactor",
                |it| it < 1.0,
                "under 1 before Spark 3.3",
                "0.9",
            );
        }
        if let Some(text) =
            self.conf.text(RESERVED).filter(|text| text.trim_ascii().parse::<i64>().is_err())
        {
            let bytes = spark_size::parse(text).map_or(0, |size| size.amount);
            let shown =
                self.conf.get(RESERVED).map(|setting| setting.to_string()).unwrap_or_default();
            self.refuse(format!("{shown} is not a number of bytes"), format!("Write {bytes}."));
        }
        self.heap_of_executors_elsewhere();
    }

    pub(super) fn bounded(
        &mut self,
        key: &str,
        is_allowed: fn(f64) -> bool,
        range: &str,
        example: &str,
    ) {
        if let Some((setting, _)) = self.number(key).filter(|(_, value)| !is_allowed(*value)) {
            self.refuse(format!("{setting} must be {range}"), format!("Write {example}."));
        }
    }

    /// The driver checks this heap under any master, even where it makes no pod.
    fn heap_of_executors_elsewhere(&mut self) -> Option<()> {
        const HEAP: &str = "spark.executor.memory";
        let application = self.application;
        let text = self
            .conf
            .text(HEAP)
            .filter(|_| application.is_shape_known && application.executor.is_none())?;
        let size = spark_size::parse(text).filter(|size| size.suffix != Suffix::Missing)?;
        let least = least_heap(self.conf, Role::Executor)?;
        if Mebibytes::from_bytes(size.amount) < least {
            let (setting, least) = (self.conf.get(HEAP)?, least.spark_spelling());
            let problem =
                format!("{setting} is under the {least} that the driver demands under any master");
            self.refuse(problem, "Raise it, or remove it.");
        }
        Some(())
    }
}

//! The memory that Spark adds to a pod beside its heap.

use super::headroom::Headroom;
use super::reader::{ConfParser, LARGEST_INT, MemorySyntax};
use super::submission::{Language, Mode, Submission};
use crate::reading::{ConfValue, Reading, Source};
use crate::units::Mebibytes;

const NON_JVM_FACTOR: f64 = 0.4;

pub(super) fn overhead(
    role: &str,
    heap: Option<Mebibytes>,
    submission: Submission,
    reader: &mut ConfParser,
) -> Reading<Mebibytes> {
    let conf = submission.conf;
    let version = reader.version;
    let since =
        |major, minor, key: String| conf.get(&key).filter(|_| version.is_at_least(major, minor));
    // The key for YARN is an alternate, on Kubernetes too.
    let given = conf.get(&format!("spark.{role}.memoryOverhead"));
    let given = given.or_else(|| conf.get(&format!("spark.yarn.{role}.memoryOverhead")));
    let given = given_size(given, role, heap, reader);
    let minimum = reader
        .memory(since(4, 0, format!("spark.{role}.minMemoryOverhead")), MemorySyntax::Mebibytes);
    let factor = reader
        .factor(since(3, 3, format!("spark.{role}.memoryOverheadFactor")), |factor| factor > 0.0)
        .or_else(|| {
            reader.factor(conf.get("spark.kubernetes.memoryOverheadFactor"), |factor| factor >= 0.0)
        });

    let is_non_jvm = submission.language != Language::Jvm && submission.mode == Mode::Cluster;
    let default_factor = if is_non_jvm { NON_JVM_FACTOR } else { Headroom::SPARK.factor };
    let source =
        if factor.is_unset() && minimum.is_unset() { Source::Default } else { Source::Formula };
    given.or_else(|| {
        match (heap, factor.value_or(default_factor), minimum.value_or(Headroom::SPARK.minimum)) {
            (Some(heap), Some(factor), Some(minimum)) => {
                // Spark narrows the product to an `int`.
                let value = heap.scaled(factor).min(Mebibytes(LARGEST_INT)).max(minimum);
                Reading::known(value, FORMULA, &format!("max({factor} x heap, {minimum})"), source)
            }
            _ => Reading::Unknown,
        }
    })
}

/// A bare fraction is a share of the heap, under the wrong key.
fn given_size(
    setting: Option<ConfValue>,
    role: &str,
    heap: Option<Mebibytes>,
    reader: &mut ConfParser,
) -> Reading<Mebibytes> {
    let text = setting.as_ref().and_then(|setting| setting.text.as_deref().ok());
    let share = text
        .filter(|text| text.contains('.'))
        .and_then(|text| text.trim_ascii().parse::<f64>().ok());
    let (Some(setting), Some(share), Some(heap)) =
        (&setting, share.filter(|it| *it > 0.0 && *it < 10.0), heap)
    else {
        return reader.memory(setting, MemorySyntax::Mebibytes);
    };
    let share = share.max(Headroom::SPARK.factor);
    let size = Headroom { factor: share, ..Headroom::SPARK }.overhead(heap).spark_spelling();
    let factor = if reader.version.is_at_least(3, 3) { role } else { "kubernetes" };
    reader.notes.fault(
        format!("{setting} is a fraction, where Spark takes a size"),
        format!("Write {size}, or set spark.{factor}.memoryOverheadFactor={share} in its place."),
    );
    Reading::Unknown
}

/// Names an overhead that no setting gives outright.
pub(crate) const FORMULA: &str = "overhead";

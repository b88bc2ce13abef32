//! The driver or executor pod that Spark builds from a conf.

use super::conf::Conf;
use super::headroom::Headroom;
use super::reader::{LARGEST_INT, MemorySyntax, Reader, Version};
use super::role::{Launcher, Role};
use super::scratch::{Scratch, add_tmpfs_volumes};
use crate::sizing::kubernetes::resources::RestOfPod;
use crate::sizing::reading::{Notes, Reading, Source};
use crate::sizing::text;
use crate::sizing::units::{Mebibytes, Quantity};

/// Names an overhead that no setting gives outright.
pub const FORMULA: &str = "overhead";
const NON_JVM_FACTOR: f64 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Jvm,
    Python,
    R,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Cluster,
    Client,
}

/// What a pod template or an operator adds to the pod that the conf describes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Additions {
    pub rest: RestOfPod,
    pub scratch: Scratch,
    pub cpu_limit: Reading<Quantity>,
    /// Kubeflow's `memoryLimit`. Spark itself sets the limit to the request.
    pub memory_limit: Reading<Quantity>,
}

/// What the two roles of one application share.
#[derive(Clone, Copy)]
pub struct Submission<'a> {
    pub conf: &'a Conf,
    pub launcher: Launcher,
    pub mode: Mode,
    pub language: Language,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RolePod {
    pub role: Role,
    pub cores: Reading<u64>,
    pub cpu_request: Reading<Quantity>,
    pub heap: Reading<Mebibytes>,
    pub overhead: Reading<Mebibytes>,
    pub off_heap: Reading<Mebibytes>,
    pub pyspark: Reading<Mebibytes>,
    pub additions: Additions,
    /// False where an extended resource could not be read.
    is_complete: bool,
    /// What Spark 3.5 would give instead, where the version is unknown and that differs.
    pub(crate) overhead_if_older: Option<Mebibytes>,
}

impl RolePod {
    pub fn read(
        role: Role,
        submission: Submission,
        mut additions: Additions,
        reader: &mut Reader,
    ) -> Self {
        let Submission { conf, launcher, mode, language } = submission;
        let name = role.name();
        let fraction_place = launcher.request_cores(role);
        let cores = reader
            .count(conf.get(&format!("spark.{name}.cores")), 1, Some(&fraction_place))
            .or_default(1, &launcher.cores(role), "1");
        let cpu_request = reader
            .quantity(conf.get(&format!("spark.kubernetes.{name}.request.cores")))
            .or_else(|| {
                cores
                    .stated()
                    .map_or(Reading::Unknown, |cores| cores.with(Quantity::from_units(cores.value)))
            });
        additions.cpu_limit = reader
            .quantity(conf.get(&format!("spark.kubernetes.{name}.limit.cores")))
            .or_else(|| additions.cpu_limit.clone());

        let place = match (role, mode) {
            (Role::Executor, _) => MemorySyntax::ExecutorHeap,
            (_, Mode::Cluster) => MemorySyntax::DriverHeap,
            (_, Mode::Client) => MemorySyntax::Jvm,
        };
        let heap = reader.memory(conf.get(&format!("spark.{name}.memory")), place).or_default(
            Mebibytes(1024),
            &launcher.memory(role),
            "1g",
        );
        let overhead_if_older = (reader.version == Version::default()).then(|| {
            let (version, notes) = (Version::parse(Some("3.5")), &mut Notes::default());
            overhead(name, heap.value(), submission, &mut Reader { version, notes }).value()
        });
        let overhead = overhead(name, heap.value(), submission, reader);
        let overhead_if_older =
            overhead_if_older.flatten().filter(|older| overhead.value() != Some(*older));

        let (mut off_heap, mut pyspark) = (Reading::Unset, Reading::Unset);
        if role == Role::Executor {
            off_heap = read_off_heap(conf, reader);
            if language == Language::Python {
                pyspark = reader
                    .memory(conf.get("spark.executor.pyspark.memory"), MemorySyntax::Mebibytes);
            }
        }
        add_tmpfs_volumes(name, conf, &mut additions.scratch, reader.notes);
        let is_complete = add_extended_resources(name, conf, &mut additions.rest, reader).is_some();
        Self {
            role,
            cores,
            cpu_request,
            heap,
            overhead,
            off_heap,
            pyspark,
            additions,
            is_complete,
            overhead_if_older,
        }
    }

    /// The Spark container's memory request and limit.
    pub fn memory(&self) -> Option<Mebibytes> {
        let extra =
            self.off_heap.value_or(Mebibytes(0))?.plus(self.pyspark.value_or(Mebibytes(0))?);
        self.is_complete.then_some(self.heap.value()?.plus(self.overhead.value()?).plus(extra))
    }
}

fn overhead(
    role: &str,
    heap: Option<Mebibytes>,
    submission: Submission,
    reader: &mut Reader,
) -> Reading<Mebibytes> {
    let conf = submission.conf;
    let version = reader.version;
    let since =
        |major, minor, key: String| conf.get(&key).filter(|_| version.is_at_least(major, minor));
    let given =
        reader.memory(conf.get(&format!("spark.{role}.memoryOverhead")), MemorySyntax::Mebibytes);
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

fn read_off_heap(conf: &Conf, reader: &mut Reader) -> Reading<Mebibytes> {
    const SIZE: &str = "spark.memory.offHeap.size";
    let size = reader.memory(conf.get(SIZE), MemorySyntax::Bytes);
    match reader.switch(conf.get("spark.memory.offHeap.enabled")).value_or(false) {
        Some(true) if size.value_or(Mebibytes(0)) == Some(Mebibytes(0)) => {
            let shown = size.stated().map_or(format!("the unset {SIZE}"), ToString::to_string);
            let problem =
                format!("{shown} is under 1 MiB, which Spark refuses with off-heap memory enabled");
            reader.notes.fault(problem, "Write a size with a unit, such as 1g.");
            Reading::Unknown
        }
        Some(true) if reader.version.is_at_least(3, 1) => size,
        Some(_) => Reading::Unset,
        None => Reading::Unknown,
    }
}

fn add_extended_resources(
    role: &str,
    conf: &Conf,
    rest: &mut RestOfPod,
    reader: &mut Reader,
) -> Option<()> {
    let prefix = format!("spark.{role}.resource.");
    let mut outcome = Some(());
    for name in conf.names_between(&prefix, ".amount", reader.notes)? {
        let amount = reader.count(conf.get(&format!("{prefix}{name}.amount")), 0, None).value();
        let vendor_key = format!("{prefix}{name}.vendor");
        match (conf.get(&vendor_key).map(|vendor| vendor.text), amount) {
            (_, Some(0)) => continue,
            (Some(Ok(vendor)), Some(amount))
                if text::is_kubernetes_name(&vendor, 253) && text::is_kubernetes_name(name, 63) =>
            {
                rest.extended.set(&format!("{vendor}/{name}"), Quantity::from_units(amount));
                continue;
            }
            (_, None) => {}
            (Some(Err(cause)), _) => reader.notes.hide(&vendor_key, &cause),
            _ => reader.notes.fault(
                format!("{} is missing or gives no valid resource name", text::name(&vendor_key)),
                "Set it to the device plugin's domain, such as nvidia.com.",
            ),
        }
        outcome = None;
    }
    outcome
}

//! The driver or executor pod that Spark builds from a conf.

use super::application::{DRIVER_MASTER, MASTER, local_threads};
use super::conf::Conf;
use super::overhead::overhead;
use super::reader::{ConfParser, MemorySyntax, Version};
use super::role::Role;
use super::scratch::{Scratch, add_tmpfs_volumes};
use super::submission::{Language, Mode, Submission};
use crate::kubernetes::RestOfPod;
use crate::reading::{ConfValue, Notes, Reading, Stated};
use crate::text;
use crate::units::{Mebibytes, Quantity};

/// What a pod template or an operator adds to the pod that the conf describes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Additions {
    pub rest: RestOfPod,
    pub scratch: Scratch,
    pub cpu_limit: Reading<Quantity>,
    /// Kubeflow's `memoryLimit`. Spark itself sets the limit to the request.
    pub memory_limit: Reading<Quantity>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RolePod {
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
    pub(crate) fn read(
        role: Role,
        submission: Submission,
        mut additions: Additions,
        reader: &mut ConfParser,
    ) -> Self {
        let Submission { conf, launcher, mode, language } = submission;
        let name = role.name();
        let (cores, cpu_request) = cpu(role, submission, reader);
        additions.cpu_limit = reader
            .quantity(conf.get(&format!("spark.kubernetes.{name}.limit.cores")))
            .or_else(|| additions.cpu_limit.clone());

        let place = match (role, mode) {
            (Role::Executor, _) => MemorySyntax::ExecutorHeap,
            (_, Mode::Cluster) => MemorySyntax::DriverHeap,
            (_, Mode::Client) => MemorySyntax::Jvm,
        };
        let heap = reader.memory(heap_setting(role, submission), place).or_default(
            Mebibytes(1024),
            &launcher.memory(role),
            "1g",
        );
        // Before 3.1 an executor's heap reaches -Xmx as it is written.
        if let Some(heap) =
            heap.stated().filter(|_| role == Role::Executor && !reader.version.is_at_least(3, 1))
        {
            let has_unit =
                heap.setting.text.as_ref().is_ok_and(|it| it.ends_with(char::is_alphabetic));
            reader.memory(has_unit.then(|| heap.setting.clone()), MemorySyntax::Jvm);
        }
        let overhead_if_older = (!reader.version.is_known()).then(|| {
            let (version, notes) = (Version::parse(Some("3.5")), &mut Notes::default());
            overhead(name, heap.value(), submission, &mut ConfParser { version, notes }).value()
        });
        let overhead = overhead(name, heap.value(), submission, reader);
        let overhead_if_older =
            overhead_if_older.flatten().filter(|older| overhead.value() != Some(*older));

        let (mut off_heap, mut pyspark) = (Reading::Unset, Reading::Unset);
        if role == Role::Executor {
            off_heap = read_off_heap(conf, reader);
            // Spark parses it in every language.
            let size =
                reader.memory(conf.get("spark.executor.pyspark.memory"), MemorySyntax::Mebibytes);
            if language == Language::Python {
                pyspark = size;
            }
        }
        add_tmpfs_volumes(name, conf, &mut additions.scratch, reader.notes);
        let is_complete = !reader.version.is_at_least(3, 0)
            || add_extended_resources(name, conf, &mut additions.rest, reader).is_some();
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
    pub(crate) fn memory(&self) -> Option<Mebibytes> {
        let extra =
            self.off_heap.value_or(Mebibytes(0))?.plus(self.pyspark.value_or(Mebibytes(0))?);
        self.is_complete.then_some(self.heap.value()?.plus(self.overhead.value()?).plus(extra))
    }
}

/// The cores and the CPU request.
fn cpu(
    role: Role,
    submission: Submission,
    reader: &mut ConfParser,
) -> (Reading<u64>, Reading<Quantity>) {
    let (Submission { conf, launcher, mode, .. }, name) = (submission, role.name());
    let setting = conf.get(&format!("spark.{name}.cores"));
    let default = |cores: Reading<u64>| cores.or_default(1, &launcher.cores(role), "1");
    let whole = |cores: &Reading<u64>| {
        cores
            .stated()
            .map_or(Reading::Unknown, |cores| cores.with(Quantity::from_units(cores.value)))
    };
    // Spark 2 passes a driver's cores to its pod as a quantity, and has no other way to ask.
    if role == Role::Driver && mode == Mode::Cluster && !reader.version.is_at_least(3, 0) {
        let request = reader.quantity(setting).or_else(|| whole(&default(Reading::Unset)));
        let cores = request.stated().map_or(Reading::Unknown, |it| it.with(it.value.ceil_units()));
        return (cores, request);
    }
    let setting = or_from_driver_env(setting, role, "SPARK_EXECUTOR_CORES", submission);
    let cores = default(reader.count(setting, 1, Some(&launcher.request_cores(role))));
    let request = reader.quantity(conf.get(&format!("spark.kubernetes.{name}.request.cores")));
    let threads = (role == Role::Driver).then(|| local_cores(submission)).flatten();
    // Spark builds a driver's pod from its cores, whatever the master runs in it.
    let asked = threads.as_ref().filter(|_| mode == Mode::Client).unwrap_or(&cores);
    let request = request.or_else(|| whole(asked));
    (threads.unwrap_or(cores), request)
}

/// Under a master such as `local[16]`, the tasks run in the driver.
fn local_cores(Submission { conf, mode, .. }: Submission) -> Option<Reading<u64>> {
    let setting = conf.get(if mode == Mode::Client { MASTER } else { DRIVER_MASTER })?;
    let threads = local_threads(setting.text.as_ref().ok()?).filter(|threads| *threads > 1)?;
    Some(Reading::Known(Stated { value: threads.into(), setting }))
}

fn heap_setting(role: Role, submission: Submission) -> Option<ConfValue> {
    let setting = submission.conf.get(&format!("spark.{}.memory", role.name()));
    or_from_driver_env(setting, role, "SPARK_EXECUTOR_MEMORY", submission)
}

/// `spark-submit` runs again in the driver's pod, where it falls back on these variables.
fn or_from_driver_env(
    setting: Option<ConfValue>,
    role: Role,
    variable: &str,
    submission: Submission,
) -> Option<ConfValue> {
    let applies = role == Role::Executor && submission.mode == Mode::Cluster;
    let from_env = || submission.conf.get(&format!("spark.kubernetes.driverEnv.{variable}"));
    setting.or_else(|| applies.then(from_env)?)
}

fn read_off_heap(conf: &Conf, reader: &mut ConfParser) -> Reading<Mebibytes> {
    const SIZE: &str = "spark.memory.offHeap.size";
    let size = reader.memory(conf.get(SIZE), MemorySyntax::Bytes);
    let switch =
        conf.get("spark.memory.offHeap.enabled").or_else(|| conf.get("spark.unsafe.offHeap"));
    // Before 3.1 a single byte will do.
    let is_too_small = size.value_or(Mebibytes(0)) == Some(Mebibytes(0))
        && (reader.version.is_at_least(3, 1) || conf.text(SIZE).is_none_or(|size| size == "0"));
    match reader.switch(switch).value_or(false) {
        Some(true) if is_too_small => {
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
    reader: &mut ConfParser,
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

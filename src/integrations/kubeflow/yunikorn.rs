//! The task groups that the operator writes under `batchScheduler: yunikorn`, from its typed fields.

use super::spec::Spec;
use crate::kubernetes::{Resources, Text};
use crate::model::{ConfKey, TaskGroup, TaskGroups, Whereabouts, Workload};
use crate::reading::{Fault, Source};
use crate::spark::allocation::INSTANCES;
use crate::spark::{Conf, Headroom, Role};
use crate::units::spark_size::{self, Suffix};
use crate::units::{Mebibytes, Quantity};

/// Replaces any groups that a person wrote, as the operator does. `conf` is what it will submit.
pub(super) fn add_task_groups(
    workload: &mut Workload,
    spec: &Spec,
    conf: &Conf,
    gets_defaults: bool,
) {
    workload.remarks.refusals.extend(unreadable_size(spec, conf));
    let name = |role: Role| format!("spark-{}", role.name());
    let is_default =
        |key: &str| gets_defaults && conf.get(key).is_some_and(|it| it.source == Source::Default);
    let group = |role: Role, members| {
        let resources = Some(resources(
            workload,
            spec,
            role,
            is_default(&format!("spark.{}.memory", role.name())),
        )?);
        Some(TaskGroup { name: name(role), members, resources })
    };
    let executors = starting_executors(spec, if is_default(INSTANCES) { 1 } else { 2 });
    let groups = [(Role::Driver, 1), (Role::Executor, executors)].into_iter();
    let groups: Option<Vec<_>> = groups
        .filter(|(_, members)| *members > 0)
        .map(|(role, members)| group(role, members))
        .collect();
    workload.told.task_groups = groups.map(|groups| {
        let (groups, whereabouts) = (Some(groups), Whereabouts::ToBeComputed);
        Box::new(TaskGroups { groups, whereabouts, is_annotated: None })
    });
    workload.sets.iter_mut().for_each(|set| set.pod.context.task_group = Some(name(set.pod.role)));
}

/// The operator reads only a size with one of Java's units here, and otherwise fails the submission.
fn unreadable_size(spec: &Spec, conf: &Conf) -> Option<Fault> {
    const OFF_HEAP: &str = "spark.memory.offHeap.size";
    const PYSPARK: &str = "spark.executor.pyspark.memory";
    let typed = [Role::Driver, Role::Executor].into_iter().flat_map(|role| {
        let fields = spec.of(role);
        let heap = fields.memory.as_ref().map(|_| ConfKey::Heap(role).key());
        [heap, fields.memory_overhead.as_ref().map(|_| ConfKey::Overhead(role).key())]
    });
    let has_off_heap = conf.text("spark.memory.offHeap.enabled").is_some_and(|it| it != "false");
    let others = [has_off_heap.then_some(OFF_HEAP), (spec.language == "Python").then_some(PYSPARK)];
    typed.chain(others).flatten().find_map(|key| {
        let size = spark_size::parse(conf.text(key)?)?;
        let spelling = match size.suffix {
            Suffix::Missing if key == OFF_HEAP => format!("{}b", size.amount),
            Suffix::Missing if key != PYSPARK => format!("{}m", size.amount),
            Suffix::Kubernetes => Mebibytes::from_bytes(size.amount).spark_spelling(),
            _ => return None,
        };
        Some(Fault {
            problem: format!(
                "for YuniKorn the operator cannot read {}, and submits nothing",
                conf.get(key)?
            ),
            advice: format!("Write {spelling}."),
            is_certain: false,
        })
    })
}

fn starting_executors(spec: &Spec, default: u64) -> u64 {
    let instances = spec.executor.instances.as_ref().and_then(|count| count.parse().ok());
    let block = &spec.dynamic_allocation;
    if block.get("enabled") != Some("true") {
        return instances.unwrap_or(default);
    }
    let counts = ["initialExecutors", "minExecutors"].map(|key| block.get(key)?.parse().ok());
    counts.into_iter().chain([instances]).flatten().max().unwrap_or(0)
}

/// A typed field has won, so the planned pod has its value. `None` where that is misspelled.
fn resources(
    workload: &Workload,
    spec: &Spec,
    role: Role,
    has_default_heap: bool,
) -> Option<Resources> {
    let (fields, built) =
        (spec.of(role), workload.planned().find(|pod| pod.role == role)?.built()?);
    let is_typed = fields.memory.is_some() || has_default_heap;
    let heap = if is_typed { built.heap.value()? } else { Mebibytes(0) };
    let factor = match (&*spec.memory_overhead_factor, &*spec.language) {
        ("", "Java" | "Scala" | "") => Headroom::SPARK.factor,
        ("", _) => 0.4,
        (factor, _) => factor.parse().ok()?,
    };
    let overhead = match fields.memory_overhead {
        Some(_) => built.overhead.value()?,
        None => Headroom { factor, ..Headroom::SPARK }.overhead(heap),
    };
    let pyspark = built.pyspark.value().filter(|_| spec.language == "Python").unwrap_or_default();
    let extra = built.off_heap.value().unwrap_or_default().plus(pyspark);
    let cores: Option<&Text> = fields.core_request.as_ref().or(fields.cores.as_ref());
    let mut resources = Resources::default();
    resources.set("cpu", Quantity::parse(cores.map_or("1", |cores| cores)).ok()?);
    resources.set("memory", heap.plus(overhead).plus(extra).into());
    Some(resources)
}

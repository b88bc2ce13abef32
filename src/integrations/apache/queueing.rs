//! From 1.1 the operator makes Kueue's Workloads itself, for an object that has the queue's label.

use crate::kubernetes::json::records;
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{Container, Dimension, Kind, LookupError, Metadata, PodObject};
use crate::model::{Demand, OperatorCount, Pod, Workload};
use crate::reading::Fault;
use crate::spark::allocation::{ENABLED, INSTANCES};
use crate::spark::worker::{CORES_VARIABLE, DAEMON_VARIABLE, POOL_VARIABLE};
use crate::spark::{Conf, Headroom, Role};
use crate::units::{Mebibytes, Quantity, spark_size};
use crate::workload::{ReadContext, ReadError};

pub(crate) const CLUSTER: Kind = Kind { api_version: "spark.apache.org/v1", kind: "SparkCluster" };
const COUNTER: &str = "Apache's operator since 1.1";

records! {
    struct Labelled<'a> {
        metadata: Metadata<'a>,
    }
}

/// An application is charged Spark's own sum. `is_reserving` is an annotation that the operator reads.
pub(super) fn of_application(
    workload: &Workload,
    conf: &Conf,
    is_reserving: bool,
) -> Option<Box<OperatorCount>> {
    workload.queue.as_ref()?;
    let refusal = |what: &str, advice: String| Fault {
        problem: format!("{COUNTER} refuses {what} in a Kueue queue"),
        advice,
        is_certain: false,
    };
    let demand = if conf.switch(ENABLED) == Some(true) && !is_reserving {
        Err(refusal("dynamic allocation", format!("Turn it off, and set {INSTANCES}.")))
    } else if let Some(pod) = workload.planned().find(|pod| pod.has_template_file()) {
        let advice = format!("Move it to spec.{}Spec.podTemplateSpec.", pod.role.name());
        Err(refusal("a pod template file", advice))
    } else {
        let demand = workload.planned_demand(&|_| true, &Pod::known_total)?;
        Ok(Demand { at_once: demand.peak?, ..demand })
    };
    Some(Box::new(OperatorCount { counter: COUNTER, demand }))
}

/// The operator goes by the template as its author wrote it, so filled values do not count.
pub(super) fn of_daemons(pod: &Pod, container: &Container, count: u64) -> Box<OperatorCount> {
    let stated = |dimension| {
        let amounts = pod.amounts(dimension);
        [&amounts.request, &amounts.limit]
            .into_iter()
            .flatten()
            .find(|it| !it.is_filled)
            .map(|it| it.value)
    };
    let cores = container
        .literal_env(CORES_VARIABLE)
        .filter(|_| pod.role == Role::Worker && !pod.context.are_cores_filled);
    let cores = cores.and_then(|it| Quantity::parse(it).ok()).unwrap_or(Quantity::from_units(1));
    let each = pod.rest.total(
        stated(Dimension::Cpu).unwrap_or(cores),
        stated(Dimension::Memory).unwrap_or(memory_by_formula(pod, container).into()),
    );
    let demand =
        Demand { driver: None, each, noun: pod.role.name(), at_once: count, peak: Some(count) };
    Box::new(OperatorCount { counter: COUNTER, demand: Ok(demand) })
}

/// The charge for a daemon that states no memory. Only variables that are written in place count.
pub(super) fn memory_by_formula(pod: &Pod, container: &Container) -> Mebibytes {
    let size =
        |name| Some(Mebibytes::from_bytes(spark_size::parse(container.literal_env(name)?)?.amount));
    let pool =
        size(POOL_VARIABLE).filter(|_| pod.role == Role::Worker && !pod.context.is_pool_filled);
    let daemon = size(DAEMON_VARIABLE).unwrap_or(Mebibytes(1024));
    Headroom::SPARK.with_overhead(daemon.plus(pool.unwrap_or_default()))
}

/// Gives a SparkCluster's StatefulSet the memory that was charged for it. Only its owner has the label.
pub(crate) fn add_charge(
    set: &PodObject,
    workload: &mut Workload,
    context: &ReadContext,
) -> Result<(), ReadError> {
    let owner = set.metadata.owner_references.iter().find(|owner| owner.kind == CLUSTER.kind);
    let pod = workload.sets.first_mut().map(|set| &mut set.pod).filter(|pod| pod.memory.is_empty());
    let (Some(owner), Some(pod), Some(template)) = (owner, pod, &set.spec.template) else {
        return Ok(());
    };
    let Some(container) = template.spec.containers.iter().find(|it| *it.name == *pod.container)
    else {
        return Ok(());
    };
    let charged = memory_by_formula(pod, container);
    let is_queued = match parsed::<Labelled>(&context.cluster()?.object(CLUSTER, &owner.name)) {
        Ok(cluster) => context.peers().asked_by(&cluster.metadata).is_some(),
        Err(LookupError::NotFound) => false,
        // A failed look-up changes no filled value.
        Err(_) => (context.stored().and_then(Workload::observed))
            .is_some_and(|before| before.memory.requested_value() == charged.into()),
    };
    pod.context.charged_memory = is_queued.then_some(charged);
    Ok(())
}

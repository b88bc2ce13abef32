use super::support::findings::change;
use super::support::workers::{self, capacity};
use super::support::{Manual, Rule};
use crate::kubernetes::{ByDimension, Dimension};
use crate::model::{Change, Field, Finding, Pod, Workload};
use crate::reading::{ConfValue, Source};
use crate::settings::{Action, Settings};
use crate::spark::Worker;
use crate::spark::reader::LARGEST_INT;
use crate::text;
use crate::units::{Mebibytes, Quantity};

pub(crate) static RULE: Rule =
    Rule { id: "worker-env", default: Action::Fix, check, has_fix: true, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A worker has resources, but does not say how many cores or how much memory to offer.",
    details: "
It would offer all that its JVM sees, which leaves no room for overhead. The fix writes `SPARK_WORKER_CORES` and
`SPARK_WORKER_MEMORY`, [derived](arithmetic.md#worker) from the limits, else from the requests. A value that the
policy filled is never the source. One that a LimitRange defaulted can be.

What ran keeps its size. A replica whose template sets no pool keeps the one that Spark picks, which is its memory
limit less 1 GiB. With a request and no limit it offers its node, and is left so. Only a set ratio gives it less.

An update derives a pool for the first time, or lowers one, only if it edits memory. It derives cores for the first
time only if it edits the CPU limit.
",
    settings: "",
    example: r#"
  apiVersion: v1
  kind: Pod
  metadata: {name: worker, labels: {spark-role: worker}}
  spec:
    containers:
      - name: worker
        resources: {limits: {cpu: "3", memory: 3Gi}}
+       env:
+         - {name: SPARK_WORKER_CORES, value: "3"}
+         - {name: SPARK_WORKER_MEMORY, value: 1280m}
"#,
};

/// Without a pool of its own, a worker offers all that its JVM sees but this, and at least this.
const LEFT_BY_SPARK: Mebibytes = Mebibytes(1024);

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let pod = workers::worker(workload)?;
    let cores = derived_cores(pod, workload, settings);
    let offered = cores.as_ref().filter(|cores| !cores.is_left).map(|it| it.amount.floor_units());
    let pool = derived_pool(pod, offered.or(pod.process.cores.value()), workload, settings);
    let (left, written): (Vec<_>, Vec<_>) =
        cores.into_iter().chain(pool).partition(|it| it.is_left);
    let written = described(&written).map(|(problem, changes)| Finding::changing(problem, changes));
    let left =
        described(&left).map(|(problem, changes)| workers::left_as_it_ran(problem, &changes));
    let outgrown = workload.is_replica().then(|| over_ratio(pod, settings)).flatten();
    Some(written.into_iter().chain(left).chain(outgrown).collect())
}

/// The cores or the pool for a worker that sets none.
struct Derived {
    dimension: Dimension,
    amount: Quantity,
    /// Such as "its CPU limit of 2".
    source: String,
    /// What Spark offers by itself. `None` is the whole node's.
    sparks_own: Option<Quantity>,
    /// The worker may have run with Spark's own, and keeps that.
    is_left: bool,
}

impl Derived {
    /// As large as its source.
    fn of(
        pod: &Pod,
        dimension: Dimension,
        workload: &Workload,
        settings: &Settings,
    ) -> Option<Self> {
        let (side, text, amount) =
            capacity(pod, dimension).filter(|_| pod.process.is_unset(dimension))?;
        let limit = pod.amounts(dimension).enforced_limit().map(|limit| limit.value);
        let sparks_own = limit.map(|limit| match dimension {
            Dimension::Cpu => Quantity::from_units(limit.ceil_units()),
            Dimension::Memory => {
                limit.minus(LEFT_BY_SPARK.into()).floor_mebibytes().max(LEFT_BY_SPARK).into()
            }
        });
        // A replica can be given what it had only where a limit says how much that was.
        let is_bounded = sparks_own.is_some() || settings.ratio(dimension).is_some();
        let is_left = workers::keeps_sparks_own(workload, dimension)
            && !(workload.is_replica() && is_bounded);
        let source = format!("its {} {side} of {text}", dimension.noun());
        Some(Self { dimension, amount, source, sparks_own, is_left })
    }

    /// With the amount that is left of `wanted` under a set ratio, which is then its source.
    fn capped(self, wanted: Quantity, amount: Quantity) -> Self {
        let ratio = ByDimension { cpu: "maxCpuRatio", memory: "maxMemoryRatio" }.of(self.dimension);
        Self {
            amount,
            source: if amount < wanted { ratio.to_owned() } else { self.source },
            ..self
        }
    }

    /// The least that the worker is to offer before any ratio: for a replica, what it had.
    fn least(&self, pod: &Pod, workload: &Workload, settings: &Settings) -> Quantity {
        let had = self.sparks_own.or_else(|| ratio_cap(pod, self.dimension, settings));
        had.filter(|_| workload.is_replica()).unwrap_or_default()
    }
}

fn derived_cores(pod: &Pod, workload: &Workload, settings: &Settings) -> Option<Derived> {
    let derived = Derived::of(pod, Dimension::Cpu, workload, settings)?;
    let cores = derived.amount.max(derived.least(pod, workload, settings)).ceil_units();
    let capped = capped_cores(cores, pod, settings);
    Some(derived.capped(Quantity::from_units(cores), Quantity::from_units(capped)))
}

fn derived_pool(
    pod: &Pod,
    cores: Option<u64>,
    workload: &Workload,
    settings: &Settings,
) -> Option<Derived> {
    let derived = Derived::of(pod, Dimension::Memory, workload, settings)?;
    let worker =
        pod.process.worker(&pod.scratch, settings.jvm_headroom(), settings.executor_memory())?;
    let fitting = Worker { cores, ..worker }.derived_pool(derived.amount.floor_mebibytes());
    let had = derived.least(pod, workload, settings).floor_mebibytes().min(Mebibytes(LARGEST_INT));
    let filled =
        workload.update.worker_history.map(|history| history.least_pool).unwrap_or_default();
    let wanted = fitting.max(had).max(filled);
    let pool = capped_pool(wanted, pod, settings);
    (pool.0 <= LARGEST_INT).then(|| derived.capped(wanted.into(), pool.into()))
}

/// The problem, and the changes that end it.
fn described(sizes: &[Derived]) -> Option<(String, Vec<Change>)> {
    sizes.first()?;
    let list =
        |word: fn(&Derived) -> String| text::listed(&sizes.iter().map(word).collect::<Vec<_>>());
    let offered = list(|size| match (size.dimension, size.sparks_own) {
        (Dimension::Cpu, Some(cores)) if cores.floor_units() == 1 => "1 core".to_owned(),
        (Dimension::Cpu, Some(cores)) => format!("{} cores", cores.floor_units()),
        (Dimension::Cpu, None) => "every core".to_owned(),
        (Dimension::Memory, Some(pool)) => Dimension::Memory.spell(pool),
        (Dimension::Memory, None) => "its node's memory".to_owned(),
    });
    let sources = list(|size| size.source.clone());
    let changes = sizes.iter().map(|size| change(Field::Variable(size.dimension), size.amount));
    Some((format!("not sized to {sources}, the worker would offer {offered}"), changes.collect()))
}

/// A size that the policy chose under an earlier ratio is capped again, so that it denies no replica.
fn over_ratio(pod: &Pod, settings: &Settings) -> Option<Finding> {
    let (process, context) = (&pod.process, &pod.context);
    let is_variable = |setting: &ConfValue| setting.source == Source::Env;
    let cores =
        process.cores.stated().filter(|it| context.are_cores_filled && is_variable(&it.setting));
    let cores = cores.and_then(|cores| {
        let capped =
            Some(capped_cores(cores.value, pod, settings)).filter(|it| *it < cores.value)?;
        Some(change(Field::Variable(Dimension::Cpu), Quantity::from_units(capped)))
    });
    let pool =
        process.memory.stated().filter(|it| context.is_pool_filled && is_variable(&it.setting));
    let pool = pool.and_then(|pool| {
        let capped = Some(capped_pool(pool.value, pod, settings)).filter(|it| *it < pool.value)?;
        Some(change(Field::Variable(Dimension::Memory), capped.into()))
    });
    let changes: Vec<_> = cores.into_iter().chain(pool).collect();
    let problem = "the size that the policy chose for the worker is over the set ratio";
    (!changes.is_empty()).then(|| Finding::changing(problem.to_owned(), changes))
}

fn ratio_cap(pod: &Pod, dimension: Dimension, settings: &Settings) -> Option<Quantity> {
    Some(settings.ratio(dimension)?.of(pod.amounts(dimension).requested_value()))
}

fn capped_cores(cores: u64, pod: &Pod, settings: &Settings) -> u64 {
    let cap = ratio_cap(pod, Dimension::Cpu, settings).map_or(cores, Quantity::floor_units);
    cores.min(cap).clamp(1, LARGEST_INT)
}

fn capped_pool(pool: Mebibytes, pod: &Pod, settings: &Settings) -> Mebibytes {
    let cap = ratio_cap(pod, Dimension::Memory, settings).map_or(pool, Quantity::floor_mebibytes);
    pool.min(cap).max(pod.process.executor_size(settings.executor_memory()))
}

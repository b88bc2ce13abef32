use super::Rule;
use super::shared::{self, capacity, change};
use crate::sizing::kubernetes::resources::Dimension;
use crate::sizing::model::case::Case;
use crate::sizing::model::field::Field;
use crate::sizing::model::finding::Finding;
use crate::sizing::model::pod::Pod;
use crate::sizing::reading::{Setting, Source};
use crate::sizing::settings::{Action, Settings};
use crate::sizing::spark::reader::LARGEST_INT;
use crate::sizing::spark::worker::Worker;
use crate::sizing::text;
use crate::sizing::units::{Mebibytes, Quantity};

pub(crate) static RULE: Rule = Rule {
    id: "worker-env",
    default: Action::Fix,
    check,
    has_fix: true,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "A worker has resources, but does not say how many cores or how much memory to offer.",
        details: "
It would offer all that its JVM sees, which leaves no room for overhead. The fix writes `SPARK_WORKER_CORES` and
`SPARK_WORKER_MEMORY`, [derived](arithmetic.md#worker) from the limits, else from the requests. A value that the
policy filled is never the source. One that a LimitRange defaulted can be.

A replica may have been running with the pool that Spark picks, which is its memory limit less 1 GiB. So it keeps
that pool, and `memory-headroom` warns. Only a set `maxMemoryRatio` gives it less, and the warning says so. To get
the derived pool, change a size in its template.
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
    },
    ..Rule::PLAIN
};

/// Without a pool of its own, a worker offers all that its JVM sees but this, and at least this.
const LEFT_BY_SPARK: Mebibytes = Mebibytes(1024);

fn check(case: &Case, settings: &Settings) -> Option<Vec<Finding>> {
    let pod = shared::worker(case)?;
    let derivable =
        |dimension| capacity(pod, dimension).filter(|_| pod.process.is_unset(dimension));
    let (mut sources, mut changes, mut aside) = (Vec::new(), Vec::new(), String::new());

    let mut cores = pod.process.cores.value();
    if let Some((side, text, amount)) = derivable(Dimension::Cpu) {
        let derived = *cores.insert(capped_cores(amount.ceil_units(), pod, settings));
        sources.push(format!("its CPU {side} of {text}"));
        changes.push(change(Field::Variable(Dimension::Cpu), Quantity::from_units(derived)));
    }
    let worker = pod.process.worker(&pod.scratch, settings.headroom, settings.executor_memory);
    if let Some(((side, text, amount), worker)) = derivable(Dimension::Memory).zip(worker) {
        let fitting = Worker { cores, ..worker }.largest_pool(amount.floor_mebibytes());
        let sparks_own = sparks_own_pool(pod).filter(|_| case.is_replica()).unwrap_or_default();
        let pool = capped_pool(fitting.max(sparks_own), pod, settings);
        if pool < sparks_own {
            aside =
                format!(", and maxMemoryRatio shrinks the {sparks_own} pool that Spark gives it");
        } else if pool == sparks_own {
            aside = ", and as a replica keeps the pool that Spark gives it".to_owned();
        }
        if pool.0 <= LARGEST_INT {
            sources.push(format!("its memory {side} of {text}"));
            changes.push(change(Field::Variable(Dimension::Memory), pool.into()));
        }
    }
    let unsized_worker = (!changes.is_empty()).then(|| {
        let problem = format!("the worker is not sized to {}{aside}", text::listed(&sources));
        Finding::changing(problem, changes)
    });
    let outgrown = case.is_replica().then(|| over_ratio(pod, settings)).flatten();
    Some(unsized_worker.into_iter().chain(outgrown).collect())
}

/// A replica may have run with this pool, and executors that fill it.
fn sparks_own_pool(pod: &Pod) -> Option<Mebibytes> {
    let limit = pod.memory.enforced_limit().filter(|limit| !limit.is_filled)?.value;
    let pool = Mebibytes(limit.floor_mebibytes().0.saturating_sub(LEFT_BY_SPARK.0));
    Some(pool.max(LEFT_BY_SPARK).min(Mebibytes(LARGEST_INT)))
}

/// A size that the policy chose under an earlier ratio is capped again, so that it denies no replica.
fn over_ratio(pod: &Pod, settings: &Settings) -> Option<Finding> {
    let (process, context) = (&pod.process, &pod.context);
    let is_variable = |setting: &Setting| setting.source == Source::Env;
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
    Some(settings.ratios.of(dimension)?.of(pod.amounts(dimension).requested_value()))
}

fn capped_cores(cores: u64, pod: &Pod, settings: &Settings) -> u64 {
    let cap = ratio_cap(pod, Dimension::Cpu, settings).map_or(cores, Quantity::floor_units);
    cores.min(cap).clamp(1, LARGEST_INT)
}

fn capped_pool(pool: Mebibytes, pod: &Pod, settings: &Settings) -> Mebibytes {
    let cap = ratio_cap(pod, Dimension::Memory, settings).map_or(pool, Quantity::floor_mebibytes);
    pool.min(cap).max(pod.process.executor_size(settings.executor_memory))
}

use super::support::{Manual, Rule, workers};
use crate::model::{Finding, Workload};
use crate::reading::Reading;
use crate::settings::{Action, Settings};

pub(crate) static RULE: Rule =
    Rule { id: "executor-too-large", default: Action::Warn, check, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "The executor that a worker's conf declares has more cores or memory than the worker.",
    details: "
Such an executor never starts.
",
    settings: "",
    example: r#"
  apiVersion: v1
  kind: Pod
  metadata: {name: worker, labels: {spark-role: worker}}
  spec:
    containers:
      - name: worker
        resources: {limits: {cpu: "4", memory: 16Gi}}
        env:
          - {name: SPARK_WORKER_CORES, value: "4"}
          - {name: SPARK_WORKER_MEMORY, value: 8g}
-         - {name: SPARK_WORKER_OPTS, value: -Dspark.executor.memory=12g}
+         - {name: SPARK_WORKER_OPTS, value: -Dspark.executor.memory=8g}
"#,
};

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    let process = &workers::worker(workload)?.process;
    let findings = [
        larger(&process.executor_cores, &process.cores),
        larger(&process.executor_memory, &process.memory),
    ];
    Some(findings.into_iter().flatten().collect())
}

fn larger<T: Copy + Ord + std::fmt::Display>(
    executor: &Reading<T>,
    worker: &Reading<T>,
) -> Option<Finding> {
    let (executor, worker) = executor
        .stated()
        .zip(worker.stated())
        .filter(|(executor, worker)| executor.value > worker.value)?;
    let problem =
        format!("{executor} is more than the worker's {worker}, so that executor never starts");
    Some(
        Finding::advising(problem, "Lower the one or raise the other.")
            .comparing(&worker.value, &executor.value),
    )
}

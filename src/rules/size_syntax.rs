use super::support::findings::of_fault;
use super::support::{Manual, Rule, reservation};
use crate::limits;
use crate::model::{Finding, Workload};
use crate::settings::{Action, Settings};
use crate::units::Quantity;

pub(crate) static RULE: Rule =
    Rule { id: "size-syntax", default: Action::Deny, check, denies_replicas: true, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A size is written in a way that Spark, the JVM or Kubernetes refuses or misreads.",
    details: "
The message gives the right spelling. The same text means different things in different places:

| Place | `4096` | `4gb` | `4Gi` | empty |
|---|---|---|---|---|
| The overhead settings, `spark.executor.pyspark.memory` | MiB | fine | from Spark 4.2 | refused |
| `spark.executor.memory` | refused: it sizes the pod in MiB, but the driver reads bytes and exits | fine | from Spark 4.2 | refused |
| `spark.driver.memory` | refused: it sizes the pod in MiB, but the JVM reads bytes | refused | refused | refused |
| `spark.memory.offHeap.size` | bytes; refused under 1 MiB if enabled | fine | from Spark 4.2 | refused |
| `SPARK_WORKER_MEMORY`, `--memory` | bytes; refused under 1 MiB | fine | from Spark 4.2 | refused |
| `SPARK_DAEMON_MEMORY` | bytes; refused under 2 MiB | refused | refused | 1g |

Spark takes no fractions, and cores are whole numbers. A fraction of a CPU belongs in
`spark.kubernetes.<role>.request.cores`.

The rule also covers a size or total above 2^63 - 1 bytes, a Spark object whose fields have the wrong types,
one of the policy's annotations that cannot be read, and input past a [limit](performance.md#limits).

It only warns where the process may run all the same:

- `4Gi`, where the Spark version is unknown;
- an executor's settings in a worker's conf, which the worker never reads;
- a unitless `spark.executor.memory` in `spark-sizing/conf`, which only declares a size;
- any slip in the policy's own annotations on a replica.
",
    settings: "",
    example: "
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: report}
  spec:
-   executor: {memory: 4.5g}
+   executor: {memory: 4608m}
",
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    // The certain ones first, so that a flood of warnings cannot crowd out a denial.
    let faults = |is_certain| {
        workload.notes.faults.iter().filter(move |fault| fault.is_certain == is_certain)
    };
    let mut findings: Vec<Finding> = faults(true).chain(faults(false)).map(of_fault).collect();
    let too_large = |what: &str| {
        Finding::advising(format!("{what} is too large to represent"), "Lower the sizes.")
    };

    if let Some(pod) = workload.observed() {
        let need =
            pod.need(settings.headroom_for(pod.context.is_non_jvm), settings.executor_memory());
        if need.is_some_and(|need| Quantity::from(need).is_too_large()) {
            findings.push(too_large("the memory that it needs"));
        } else if !pod.rest.is_empty() && pod.total().is_too_large() {
            findings.push(too_large("the pod's total"));
        }
    }
    if let Some(total) = reservation::needed(workload, settings) {
        if total.resources.is_too_large() {
            findings.push(too_large(&format!("the total for {total}")));
        } else if total.resources.kinds() > limits::RESOURCE_KINDS {
            let problem = format!(
                "the application is over the limit of {} kinds of resource",
                limits::RESOURCE_KINDS
            );
            findings.push(Finding::advising(problem, "Remove some."));
        }
    }
    Some(findings)
}

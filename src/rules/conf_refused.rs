use super::support::findings::of_fault;
use super::support::{Manual, Rule};
use crate::model::{Finding, Workload};
use crate::settings::{Action, Settings};
use crate::spark::startup::SMALLEST_HEAP;
use crate::spark::{Launcher, Role};
use crate::units::Mebibytes;

pub(crate) static RULE: Rule =
    Rule { id: "conf-refused", default: Action::Deny, check, denies_replicas: true, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "The sizing is one with which Spark exits as it starts.",
    details: "
Each setting is well written, but Spark refuses it or the combination:

- a task that needs more CPUs, or more of a resource such as a GPU, than an executor has;
- `-Xmx` among a role's Java options, `-Dspark` among an executor's, or a driver's `-Xms` over its heap;
- `spark.executor.instances=0` without dynamic allocation, or dynamic allocation with shuffle tracking turned off and
  no other way to keep shuffle files, such as a remote shuffle service's plugin;
- a GPU or another resource with no `discoveryScript` and no discovery plugin;
- one `claimName` for a claim that each of several executors creates, which ends the job from Spark 4.2;
- `spark.shuffle.service.enabled`, since Kubernetes has no such service;
- a memory fraction, overhead factor or allocation ratio out of its range;
- a GPU whose request and limit will differ, which the API server refuses;
- a driver's memory limit under 64Mi, in which no heap fits.

It only warns where the job may run all the same. In client mode, the image's `spark-defaults.conf` may supply a
setting that is missing. A sidecar may run a shuffle service, and a patched Spark may accept a remote one.
Streaming allocation is checked only if the job starts a StreamingContext. A driver's limit
under 450Mi works if the conf lowers Spark's reserved memory. A client-mode driver's `-Xms` only warns too, as do its
Java options where a part of its conf cannot be read.
",
    settings: "",
    example: r#"
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: report}
  spec:
    sparkConf: {spark.task.cpus: "4"}
-   executor: {cores: 2}
+   executor: {cores: 4}
"#,
};

/// A driver's classes alone take more than this, whatever its heap.
const SMALLEST_DRIVER: Mebibytes = Mebibytes(64);

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    // A replica's conf may be only a declaration, which Spark never sees.
    let refusals = workload
        .remarks
        .refusals
        .iter()
        .map(|fault| of_fault(fault).advisory_if(workload.is_replica()));
    Some(refusals.chain(cramped_driver(workload)).collect())
}

/// `memory-over-limit` judges a driver that shows its heap.
fn cramped_driver(workload: &Workload) -> Option<Finding> {
    let pod = workload
        .observed()
        .filter(|pod| pod.role == Role::Driver && pod.process.memory.is_unset())?;
    let limit = pod.memory.enforced_limit().filter(|limit| limit.value < SMALLEST_HEAP.into())?;
    let is_hopeless = limit.value < SMALLEST_DRIVER.into();
    let heap = if is_hopeless { "any heap" } else { "the heap that Spark needs by default" };
    let advice = if pod.context.is_built_by_spark {
        format!(
            "Set {} to 512m or more, and let nothing else set the limit.",
            pod.term(Launcher::memory)
        )
    } else {
        "Raise it to 1408Mi, which fits the default heap.".to_owned()
    };
    let finding = Finding::advising(
        format!("its memory limit of {} is too small for {heap}", limit.text),
        advice,
    );
    Some(
        finding
            .comparing(&limit.text, &SMALLEST_HEAP)
            .advisory_if(!is_hopeless || limit.is_defaulted),
    )
}

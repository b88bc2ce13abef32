use super::support::{Manual, Rule};
use crate::model::{Finding, Workload, annotations};
use crate::settings::{Action, Settings};
use crate::text;

pub(crate) static RULE: Rule =
    Rule { id: "role-unclear", default: Action::Warn, check, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A container looks like a Spark worker, but nothing proves it, so its size is not checked.",
    details: "
Many images start the worker from a script of their own, which the policy cannot see. It reports a container with
two of these signs, and judges nothing else in that pod:

- a `SPARK_WORKER_*` variable, each of which counts;
- a `spark://` address in its variables or its command line;
- a name that says Spark and worker, in the container, its image or its command. Beside a `SPARK_WORKER_*`
  variable, a container called `worker` or an image called `spark` will do.

A container named for another role, such as `spark-master`, is left alone. So is a worker of Airflow, Celery, Dagster
or Prefect with no `SPARK_WORKER_*` variable, and an update that changes neither the container's CPU and memory nor
its two size variables. If the container is no worker, remove the variables or rename it.
",
    settings: "",
    example: r#"
  apiVersion: v1
  kind: Pod
  metadata:
    name: compute
+   annotations: {spark-sizing/role: worker}
  spec:
    containers:
      - name: compute
        command: [/usr/local/bin/run]
        resources: {limits: {cpu: "4", memory: 16Gi}}
        env:
          - {name: SPARK_WORKER_CORES, value: "4"}
          - {name: SPARK_WORKER_MEMORY, value: 8g}
"#,
};

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    let worker = workload.remarks.likely_worker.as_ref()?;
    let problem = format!(
        "container {} looks like a Spark worker, from {}, but is not checked",
        text::quoted(&worker.container),
        text::listed(&worker.signs)
    );
    let mut advice = format!("Annotate the pod with {}: worker", annotations::ROLE);
    if worker.has_sidecars {
        advice = format!("{advice} and {}: {}", annotations::CONTAINER, worker.container);
    }
    Some(vec![Finding::advising(problem, advice + ".")])
}

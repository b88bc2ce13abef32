use super::support::findings::{change, raising_requests};
use super::support::workers::{self, capacity};
use super::support::{Manual, Rule};
use crate::kubernetes::Dimension;
use crate::model::{Change, Field, Finding, Workload};
use crate::settings::{Action, Settings};
use crate::spark::Worker;
use crate::units::Quantity;

pub(crate) static RULE: Rule =
    Rule { id: "worker-unsized", default: Action::Warn, check, has_fix: true, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A worker has neither a size nor resources, so it offers its whole node.",
    details: "
CPU and memory are judged separately. The fix writes `standalone.defaultWorker`, and the requests that go with it.
It is not made on a replica, or in an update of a worker that was unsized before: jobs may need what it offered.
",
    settings: "",
    example: r#"
  apiVersion: v1
  kind: Pod
  metadata: {name: worker, labels: {spark-role: worker}}
  spec:
    containers:
      - name: worker
+       resources: {limits: {cpu: "4", memory: 16Gi}}
"#,
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let pod = workers::worker(workload)?;
    let is_unsized = |dimension| {
        pod.process.is_unset(dimension)
            && capacity(pod, dimension).is_none()
            && !pod.amounts(dimension).is_unreadable
    };
    let offered = match Dimension::BOTH.map(is_unsized) {
        [true, true] => "cores and memory",
        [true, false] => "cores",
        [false, true] => "memory",
        [false, false] => return None,
    };

    let mut changes = Vec::new();
    let mut size = |dimension, variable: Quantity, request: Option<Quantity>| {
        changes.push(change(Field::Variable(dimension), variable));
        let request =
            request.filter(|request| pod.amounts(dimension).is_empty() && !request.is_too_large());
        changes.extend(request.map(|request| change(Field::Request(dimension), request)));
    };
    let mut cores = pod.process.cores.value();
    if is_unsized(Dimension::Cpu) {
        let default =
            Quantity::from_units(*cores.insert(settings.standalone.default_worker.cores.0));
        size(Dimension::Cpu, default, Some(default));
    }
    if is_unsized(Dimension::Memory) {
        let pool = settings.standalone.default_worker.memory.0.ceil_mebibytes();
        let need = pod
            .process
            .worker(&pod.scratch, settings.jvm_headroom(), settings.executor_memory())
            .map(|worker| Worker { cores, ..worker }.need(pool));
        size(Dimension::Memory, pool.into(), need.map(Into::into));
    }
    let problem = format!("the worker is unsized, so it offers all its node's {offered}");
    let is_kept = |change: &Change| {
        change.field.dimension().is_some_and(|it| workers::keeps_sparks_own(workload, it))
    };
    // What may be written comes first, and the rest is found again.
    let written: Vec<_> = changes.iter().filter(|change| !is_kept(change)).cloned().collect();
    Some(vec![match written.is_empty() {
        true => workers::left_as_it_ran(problem, &changes),
        false => raising_requests(pod, problem, written),
    }])
}

use super::support::findings::{change, raising_requests};
use super::support::{Manual, Rule, need};
use crate::kubernetes::Dimension;
use crate::model::{Field, Finding, Pod, Workload};
use crate::reading::{ConfValue, Reading, Source};
use crate::settings::{Action, Settings};
use crate::text;
use crate::units::Quantity;

pub(crate) static RULE: Rule =
    Rule { id: "missing-requests", default: Action::Fix, check, has_fix: true, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "Spark's size is known, but the container has neither a request nor a limit.",
    details: "
Kubernetes then counts the pod as free, and packs others beside it. The fix writes the requests. It covers workers,
masters and history servers. It also covers a client-mode driver or a Connect server whose settings are on its
command line or in `spark-sizing/conf`.
",
    settings: "",
    example: r#"
  apiVersion: v1
  kind: Pod
  metadata: {name: worker, labels: {spark-role: worker}}
  spec:
    containers:
      - name: worker
        env:
          - {name: SPARK_WORKER_CORES, value: "4"}
          - {name: SPARK_WORKER_MEMORY, value: 8g}
+       resources: {requests: {cpu: "4", memory: 11136Mi}}
"#,
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let pod = workload.observed()?;
    let (mut sizes, mut changes) = (Vec::new(), Vec::new());
    for dimension in Dimension::BOTH {
        let amounts = pod.amounts(dimension);
        // Under Kueue a template keeps the request filled earlier, even once it is outgrown.
        let context = &pod.context;
        let is_kept = context.is_template
            && context.counted_by.is_some()
            && amounts.request.as_ref().is_some_and(|request| request.is_filled);
        if !(amounts.is_empty() || is_kept) {
            continue;
        }
        let wanted = match dimension {
            Dimension::Cpu => cpu(pod),
            Dimension::Memory => memory(pod, settings),
        };
        if let Some((size, amount)) =
            wanted.filter(|(_, amount)| *amount > amounts.requested_value())
        {
            sizes.push((dimension, size));
            changes.push(change(Field::Request(dimension), amount));
        }
    }
    let problem = || format!("its requests do not account for {}", listed(&sizes));
    (!changes.is_empty()).then(|| vec![raising_requests(pod, problem(), changes)])
}

/// Two sizes from one file name it once.
fn listed(sizes: &[(Dimension, &ConfValue)]) -> String {
    let last_source = sizes.get(1).map(|(_, setting)| &setting.source);
    let name = |(dimension, setting): &(Dimension, &ConfValue)| match (dimension, &setting.source) {
        (Dimension::Cpu, Source::Default) => "one core".to_owned(),
        (Dimension::Cpu, source) if Some(source) == last_source => setting.without_source(),
        _ => setting.to_string(),
    };
    text::listed(&sizes.iter().map(name).collect::<Vec<_>>())
}

fn cpu(pod: &Pod) -> Option<(&ConfValue, Quantity)> {
    match &pod.process.cpu_request {
        Reading::Known(request) => Some((&request.setting, request.value)),
        Reading::Unset => {
            let cores = pod.process.cores.stated()?;
            Some((&cores.setting, Quantity::from_units(cores.value.max(1))))
        }
        Reading::Unknown => None,
    }
}

fn memory<'p>(pod: &'p Pod, settings: &Settings) -> Option<(&'p ConfValue, Quantity)> {
    let heap = pod.process.memory.stated()?;
    let amount = match &pod.process.overhead {
        Reading::Unset => need::of(pod, settings)?,
        overhead => heap.value.plus(overhead.value()?).plus(pod.scratch.sized),
    };
    // A queue's charge is the request, so long as it covers all that Spark hands out.
    let handed_out = heap.value.plus(pod.process.daemon.value().unwrap_or_default());
    let charged = pod.context.charged_memory.filter(|charged| *charged > handed_out);
    Some((&heap.setting, amount.min(charged.unwrap_or(amount)).into()))
        .filter(|(_, amount): &(_, Quantity)| !amount.is_too_large())
}

use super::support::findings::{self, is_no_worse};
use super::support::workers::is_pool_at_floor;
use super::support::{Manual, Rule, need};
use crate::kubernetes::Dimension;
use crate::model::{Field, Finding, Pod, Workload};
use crate::reading::Source;
use crate::settings::{Action, Settings};
use crate::spark::{Launcher, Role};
use crate::text;
use crate::units::Quantity;

pub(crate) static RULE: Rule = Rule {
    id: "memory-over-limit",
    default: Action::Deny,
    check,
    judges_resizes: true,
    ..Rule::PLAIN
};

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A heap or pool that a person set is larger than the memory limit.",
    details: "
The kernel kills the container once Spark uses what it was promised. The rule only warns where a LimitRange
defaulted the limit.

Kubeflow's `memoryLimit` counts as the limit. The operator applies it after this policy, so for a pod or a conf the
policy looks the application up. Where that fails, it only warns.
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
-       resources: {limits: {cpu: "4", memory: 4Gi}}
+       resources: {limits: {cpu: "4", memory: 11136Mi}}
"#,
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    workload.each_pod(|pod| over_limit(pod, workload, settings).unwrap_or_default())
}

fn over_limit(pod: &Pod, workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let limit = pod.memory.enforced_limit()?;
    let memory = pod.process.memory.stated().filter(|_| !is_pool_at_floor(pod, settings));
    let sizes = [(memory, pod.role == Role::Worker), (pod.process.daemon.stated(), false)];
    // The downward API rounds up.
    let most =
        if pod.context.follows_memory { limit.value.ceil_mebibytes().into() } else { limit.value };
    let was_as_tight =
        |before: &Pod| before.memory.enforced_limit().is_some_and(|it| it.value <= limit.value);
    let findings = sizes.into_iter().filter_map(|(size, is_pool)| {
        let size = size.filter(|size| {
            size.setting.source != Source::Default && Quantity::from(size.value) > most
        })?;
        let need =
            need::of(pod, settings).unwrap_or(settings.jvm_headroom().with_overhead(size.value));
        let name = text::name(&size.setting.name);
        let advice = if is_pool {
            format!("Raise the limit to {need}, or remove {name} to have it derived.")
        } else if pod.is_planned() && name != pod.term(Launcher::memory) {
            format!("Remove {name}, and set {}.", pod.term(Launcher::memory))
        } else if pod.context.is_built_by_spark {
            format!(
                "Raise the limit to {need}, or lower {}.",
                pod.context.launcher.memory(pod.role)
            )
        } else {
            format!("Raise the limit to {need}, or lower {name}.")
        };
        let whose = if limit.is_defaulted { "the LimitRange's default" } else { "its" };
        let origin = if limit.is_filled { ", which this policy sets" } else { "" };
        let finding = Finding::advising(
            format!("{size} is more than {whose} memory limit of {}{origin}", limit.text),
            advice,
        );
        let raised = vec![findings::change(Field::Limit(Dimension::Memory), need.into())];
        let is_unsure = limit.is_defaulted || pod.memory.may_change_later;
        Some(
            finding
                .comparing(&limit.text, &need)
                .raising(raised, need::shrinking(pod, limit.value, settings))
                .advisory_if(is_unsure || is_no_worse(workload, was_as_tight)),
        )
    });
    Some(findings.collect())
}

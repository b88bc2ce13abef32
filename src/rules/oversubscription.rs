use super::missing_requests;
use super::support::findings::{change, is_no_worse};
use super::support::need::RAISE_BOUNDS;
use super::support::workers::is_pool_at_floor;
use super::support::{Manual, Rule};
use crate::kubernetes::Dimension;
use crate::model::{Field, Finding, Pod, Workload};
use crate::settings::{Action, Settings};
use crate::spark::Launcher;
use crate::spark::startup::SMALLEST_HEAP;
use crate::text;
use crate::units::{Quantity, Ratio};

pub(crate) static RULE: Rule = Rule {
    id: "oversubscription",
    default: Action::Deny,
    check,
    judges_resizes: true,
    denies_replicas: true,
    ..Rule::PLAIN
};

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "Spark hands out more than a set ratio times the request.",
    details: "
This compares Spark's cores with the CPU request, and its heap or pool with the memory request. One core is never
too many, since Spark cannot express less. With no ratio set there is no finding.

It only warns where the policy would have filled the request, and withheld that.
",
    settings: "oversubscription: {maxCpuRatio: 2}",
    example: r#"
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: report}
  spec:
-   executor: {cores: 8, coreRequest: "1"}
+   executor: {cores: 8, coreRequest: "4"}
"#,
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let mut findings = Vec::new();
    for dimension in Dimension::BOTH {
        let Some(ratio) = settings.ratio(dimension) else { continue };
        for pod in workload.pods().filter(|pod| !pod.amounts(dimension).is_unreadable) {
            let request = |pod: &Pod| pod.amounts(dimension).requested_value();
            let is_blameless = (dimension == Dimension::Memory && is_pool_at_floor(pod, settings))
                || is_no_worse(workload, |before| request(before) <= request(pod))
                || (workload.is_replica() && pod.is_planned())
                || was_left_unfilled(pod, dimension, workload, settings);
            findings.extend(
                excess(pod, dimension, ratio, workload.update.resized_from.is_some())
                    .map(|it| it.advisory_if(is_blameless)),
            );
        }
    }
    Some(findings)
}

/// Whether the request is short only because the policy could not fill it.
fn was_left_unfilled(
    pod: &Pod,
    dimension: Dimension,
    workload: &Workload,
    settings: &Settings,
) -> bool {
    // Each LimitRange overwrites the note of the one before, so it may not list every default.
    let may_be_default = pod.context.shows_defaults && workload.is_replica();
    (pod.amounts(dimension).requested().is_none() || may_be_default)
        && (pod.context.counted_by.is_none()
            || pod.context.queued_in.is_some()
            || workload.is_replica())
        && workload.update.resized_from.is_none()
        && missing_requests::RULE.action(settings) == Action::Fix
}

fn excess(pod: &Pod, dimension: Dimension, ratio: Ratio, is_resize: bool) -> Option<Finding> {
    let (setting, offered) = match dimension {
        Dimension::Cpu => {
            // Spark cannot express less than one core, so one is never too many.
            let cores = pod.process.cores.stated().filter(|cores| cores.value > 1)?;
            (&cores.setting, Quantity::from_units(cores.value))
        }
        Dimension::Memory => {
            pod.process.memory.stated().map(|size| (&size.setting, size.value.into()))?
        }
    };
    let amounts = pod.amounts(dimension);
    let (request, limit) =
        (amounts.requested_value(), amounts.limit.as_ref().map(|limit| limit.value));
    (offered > ratio.of(request)).then(|| {
        let request_name = match dimension {
            Dimension::Cpu if pod.context.is_built_by_spark && !is_resize => {
                pod.term(Launcher::request_cores)
            }
            _ => Field::Request(dimension).to_string(),
        };
        let least = ratio.base_for(offered);
        let least =
            if dimension == Dimension::Memory { least.ceil_mebibytes().into() } else { least };
        let and_limit =
            if limit.is_some_and(|limit| limit < least) { " and the limit" } else { "" };
        let raised = [Field::Request(dimension), Field::Limit(dimension)];
        let raised = raised.into_iter().take(if and_limit.is_empty() { 1 } else { 2 });
        let changes = raised.map(|field| change(field, least)).collect();
        let most = match dimension {
            Dimension::Cpu => Some(ratio.of(request).floor_units().max(1).to_string()),
            Dimension::Memory => Some(ratio.of(request).floor_mebibytes())
                .filter(|most| *most >= SMALLEST_HEAP)
                .map(|most| most.spark_spelling()),
        };
        let otherwise = match most {
            Some(most) if setting.name.to_ascii_lowercase().ends_with("master") => {
                format!("Set {} to local[{most}].", text::name(&setting.name))
            }
            Some(most) => format!("Lower {} to {most}.", text::name(&setting.name)),
            None => RAISE_BOUNDS.to_owned(),
        };
        let (request, least) = (dimension.spell_most(request), dimension.spell(least));
        let problem = format!(
            "{setting} is more than {ratio} times the {} request of {request}",
            dimension.noun()
        );
        Finding::advising(
            problem,
            format!("Raise {request_name}{and_limit} to {least}, or have Spark use less."),
        )
        .comparing(&request, &least)
        .raising(changes, otherwise)
    })
}

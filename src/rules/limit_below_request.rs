use super::support::{Manual, Rule};
use crate::kubernetes::Dimension;
use crate::model::{Change, Field, Finding, Pod, Severity, Workload};
use crate::settings::{Action, Settings};
use crate::spark::Launcher;

pub(crate) static RULE: Rule = Rule {
    id: "limit-below-request",
    default: Action::Fix,
    check,
    has_fix: true,
    fixes_unenforced: true,
    denies_replicas: true,
    ..Rule::PLAIN
};

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A CPU or memory limit is under its request, which the API server refuses.",
    details: "
The fix raises a limit that a LimitRange defaulted. A limit that a person chose is never raised: under `fix` it is a
denial, which names the settings to change.
",
    settings: "",
    example: r#"
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: report}
  spec:
-   driver: {cores: 1, coreLimit: 200m}
+   driver: {cores: 1, coreLimit: "1"}
"#,
};

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    let of_pod = |pod: &Pod, dimension| {
        let finding = short_limit(pod, dimension)?.with_severity(Severity::Unworkable);
        // A driver starts even if its executors cannot.
        let is_spared = workload.is_replica() || workload.guess.is_some();
        Some(finding.advisory_if(is_spared && pod.is_planned()))
    };
    let of_dimension = |dimension| workload.pods().filter_map(move |pod| of_pod(pod, dimension));
    Some(Dimension::BOTH.into_iter().flat_map(of_dimension).collect())
}

fn short_limit(pod: &Pod, dimension: Dimension) -> Option<Finding> {
    let amounts = pod.amounts(dimension);
    let request = amounts.request.as_ref()?;
    let limit = amounts.final_limit().filter(|limit| limit.value < request.value)?;
    let (noun, wanted) = (dimension.noun(), &request.text);
    let lowered = match dimension {
        Dimension::Cpu if pod.context.is_built_by_spark => pod.term(Launcher::request_cores),
        Dimension::Memory if pod.is_planned() => pod.term(Launcher::memory),
        _ => Field::Request(dimension).to_string(),
    };
    let problem = |whose: &str| {
        format!("{whose} {noun} limit of {} is under its request of {wanted}", limit.text)
    };

    let finding = if let Some(setting) = &limit.setting {
        let origin = if request.is_filled { ", which this policy will set" } else { "" };
        Finding::advising(
            format!("{setting} is under {} {noun} request of {wanted}{origin}", pod.whose()),
            format!("Raise it to {wanted}, or lower {lowered}."),
        )
    } else if limit.is_defaulted {
        let change =
            Change { field: Field::Limit(dimension), value: dimension.spell(request.value) };
        Finding::changing(problem("the LimitRange's default"), vec![change])
    } else {
        let raised = match dimension {
            Dimension::Cpu if pod.context.is_built_by_spark => pod.term(Launcher::limit_cores),
            _ => Field::Limit(dimension).to_string(),
        };
        let advice = format!("Raise {raised} to {wanted}, or lower {lowered} to {}.", limit.text);
        Finding::advising(problem(&pod.whose()), advice)
    };
    Some(finding.comparing(&limit.text, wanted))
}

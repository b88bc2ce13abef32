mod members;
mod mismatches;

use super::support::{Manual, Rule};
use crate::model::{Change, Finding, Pod, Whereabouts, Workload};
use crate::settings::{Action, Settings};
use crate::spark::Role;

pub(crate) static RULE: Rule =
    Rule { id: "task-group-mismatch", default: Action::Warn, check, has_fix: true, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A YuniKorn task group does not match the pods that join it.",
    details: "
YuniKorn holds a job's room with a placeholder pod for each member of a task group. The rule finds a group that:

- is smaller than its pods, for which YuniKorn drops the placeholders;
- waits for more pods than will start, or that no pod names;
- is short of a maximum that is to be reserved;
- is named by a pod, but not defined;
- makes YuniKorn ignore every group, as a `minMember` of 0 does.

The fix corrects the numbers in `yunikorn.apache.org/task-groups`, and keeps every other key. YuniKorn reads that
annotation once, from the driver's pod. [Reservations](reservations.md#yunikorn) says where it can still be corrected.
",
    settings: "",
    example: r#"
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: report}
  spec:
    driver:
      annotations:
        yunikorn.apache.org/task-groups: |
-         [{"name": "work", "minMember": 2, "minResource": {"cpu": 1, "memory": "4Gi"}}]
+         [{"name": "work", "minMember": 2, "minResource": {"cpu": 1, "memory": "4505Mi"}}]
    executor:
      instances: 2
      memory: 4g
      annotations: {yunikorn.apache.org/task-group-name: work}
"#,
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let defined = workload.told.task_groups.as_deref()?;
    let is_fixing = RULE.action(settings) == Action::Fix;
    let drivers_view =
        || members::of(workload, workload.told.drivers_job.as_deref(), defined, settings);
    let is_built_driver = workload.observed().is_some_and(|pod| pod.context.is_built_by_spark);
    let members = if is_built_driver {
        drivers_view()
    } else {
        members::of(workload, Some(workload), defined, settings)
    };

    let mut stored = defined.clone();
    if defined.whereabouts == (Whereabouts::OnTheDriver { was_read: false }) {
        let has_file = |pod: &Pod| pod.role == Role::Driver && pod.has_template_file();
        if workload.pods().any(has_file) && defined.groups.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        // The conf has the groups as they were before the driver's pod was fixed.
        let fixes = is_fixing.then(|| mismatches::all(defined, &drivers_view()));
        fixes.iter().flatten().flat_map(Finding::changes).for_each(|change| stored.apply(change));
    }
    let findings = mismatches::all(&stored, &members).into_iter();
    Some(
        findings
            .map(|finding| with_remedy(finding, defined.whereabouts, workload, settings))
            .collect(),
    )
}

/// Keeps the changes where this object can take them.
fn with_remedy(
    finding: Finding,
    whereabouts: Whereabouts,
    workload: &Workload,
    settings: &Settings,
) -> Finding {
    let changes = finding.changes().to_vec();
    let Some(first) = changes.first() else { return finding };
    let is_application = workload.conf_place().is_some();
    let has_address =
        workload.target.as_ref().is_some_and(|target| target.address(&first.field).is_some());
    if has_address && (!is_application || settings.repairs()) {
        return finding;
    }
    let advice = match whereabouts {
        Whereabouts::Here => format!("Set {}.", Change::list(&changes)),
        Whereabouts::ToBeComputed => {
            "The operator writes it. To have it corrected, set this rule to fix, with lookups."
                .to_owned()
        }
        Whereabouts::OnTheDriver { .. } => {
            return finding.with_advice(format!("Submit the job with {}.", Change::list(&changes)));
        }
    };
    let finding = finding.with_advice(advice);
    // The driver's pod is corrected from its application.
    if settings.lookups { finding.planning(Role::Driver, changes) } else { finding }
}

mod members;
mod mismatches;

use super::Rule;
use crate::sizing::model::case::Case;
use crate::sizing::model::field::Change;
use crate::sizing::model::finding::Finding;
use crate::sizing::model::pod::Pod;
use crate::sizing::model::task_groups::Whereabouts;
use crate::sizing::settings::{Action, Settings};
use crate::sizing::spark::role::Role;

pub(crate) static RULE: Rule = Rule {
    id: "task-group-mismatch",
    default: Action::Warn,
    check,
    has_fix: true,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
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
    },
    ..Rule::PLAIN
};

fn check(case: &Case, settings: &Settings) -> Option<Vec<Finding>> {
    let defined = case.task_groups.as_deref()?;
    let is_fixing = RULE.action(settings) == Action::Fix;
    let drivers_view = || members::of(case, defined.drivers_job.as_deref(), defined, settings);
    let is_built_driver = case.observed().is_some_and(|pod| pod.context.is_built_by_spark);
    let members = if is_built_driver {
        drivers_view()
    } else {
        members::of(case, Some(case), defined, settings)
    };

    let mut stored = defined.clone();
    if defined.whereabouts == (Whereabouts::OnTheDriver { was_read: false }) {
        let has_file = |pod: &Pod| pod.role == Role::Driver && pod.has_template_file();
        if case.pods().any(has_file) && defined.groups.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        // The conf has the groups as they were before the driver's pod was fixed.
        let fixes = is_fixing.then(|| mismatches::all(defined, &drivers_view()));
        fixes.iter().flatten().flat_map(Finding::changes).for_each(|change| stored.apply(change));
    }
    let findings = mismatches::all(&stored, &members).into_iter();
    Some(
        findings.map(|finding| with_remedy(finding, defined.whereabouts, case, settings)).collect(),
    )
}

/// Keeps the changes where this object can take them.
fn with_remedy(
    finding: Finding,
    whereabouts: Whereabouts,
    case: &Case,
    settings: &Settings,
) -> Finding {
    let changes = finding.changes().to_vec();
    let Some(first) = changes.first() else { return finding };
    let is_application = case.conf_place().is_some();
    let has_address = case.site.as_ref().is_some_and(|site| site.address(&first.field).is_some());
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
    if settings.lookups { finding.foreseeing(Role::Driver, changes) } else { finding }
}

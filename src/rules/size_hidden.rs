use super::support::{Manual, Rule};
use crate::cause::Blindness;
use crate::model::{Finding, Workload};
use crate::reading::Hidden;
use crate::settings::{Action, Settings};
use crate::{limits, text};

pub(crate) static RULE: Rule =
    Rule { id: "size-hidden", default: Action::Warn, check, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A size may come from somewhere that the policy cannot read.",
    details: "
That can be a Secret, a look-up that is off or has failed, a shell expression or a pod template file. The message
names the place, and says what would let the policy read the size. A pod that Spark built never gets this finding.
A look-up that is refused or fails only ever warns.

The policy writes nothing that depends on a hidden size. There are two exceptions, for a worker whose cores and
pool are known:

- an unreadable source that does not name `SPARK_DAEMON_MEMORY`, such as `envFrom`, is assumed to leave it alone;
- an unreadable executor size is taken as `standalone.executorMemory`.
",
    settings: "",
    example: r#"
  apiVersion: v1
  kind: Pod
  metadata: {name: worker, labels: {spark-role: worker}}
  spec:
    containers:
      - name: worker
        resources: {limits: {cpu: "4", memory: 16Gi}}
        env:
          - name: SPARK_WORKER_MEMORY
-           valueFrom: {secretKeyRef: {name: sizes, key: memory}}
+           value: 8g
"#,
};

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    let finding = |hidden: &Hidden| {
        let Hidden { names, cause } = hidden;
        let problem = format!("{} may come from {}", text::listed(names), cause.origin());
        Finding::advising(problem, cause.advice())
            .advisory_if(cause.blindness() == Some(Blindness::Unavailable))
    };
    let missing =
        workload.remarks.missing.hidden.iter().map(|hidden| finding(hidden).advisory_if(true));
    let findings = workload.notes.hidden.iter().take(limits::FINDINGS).map(finding).chain(missing);
    Some(findings.collect())
}

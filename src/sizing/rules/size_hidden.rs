use super::Rule;
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::Finding;
use crate::sizing::settings::{Action, Settings};
use crate::sizing::{limits, text};

pub(crate) static RULE: Rule = Rule {
    id: "size-hidden",
    default: Action::Warn,
    check,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "A size may come from somewhere that the policy cannot read.",
        details: "
That can be a Secret, a look-up that is off or has failed, a shell expression or a pod template file. The message
names the place. To clear the finding, state the size where it beats that source: a variable in `env` beats
`envFrom`, and a flag beats both. A pod that Spark built never gets this finding.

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
    },
    ..Rule::PLAIN
};

fn check(case: &Case, _: &Settings) -> Option<Vec<Finding>> {
    let findings = case.notes.hidden.iter().take(limits::FINDINGS).map(|hidden| {
        Finding::advising(
            format!("{} may come from {}", text::listed(&hidden.names), hidden.cause),
            "Check that size yourself.",
        )
    });
    Some(findings.collect())
}

use super::support::{Manual, Rule};
use crate::model::{Finding, Workload};
use crate::settings::{Action, Settings};
use crate::text;

pub(crate) static RULE: Rule =
    Rule { id: "conf-ignored", default: Action::Warn, check, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A ConfigMap in Spark's conf directory holds settings under keys that Spark does not read.",
    details: "
Spark reads only `spark-env.sh` and `spark-defaults.conf`.
",
    settings: "",
    example: r#"
  apiVersion: v1
  kind: Pod
  metadata: {name: master, labels: {spark-role: master}}
  spec:
    containers:
      - name: master
        resources: {requests: {cpu: "1", memory: 4Gi}}
        volumeMounts: [{name: conf, mountPath: /opt/spark/conf}]
    volumes: [{name: conf, configMap: {name: conf}}]
  ---
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: conf}
  data:
-   SPARK_DAEMON_MEMORY: 2g
+   spark-env.sh: SPARK_DAEMON_MEMORY=2g
"#,
};

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    let findings = workload.observed()?.ignored_conf.iter().map(|ignored| {
        let problem = format!(
            "Spark ignores {} in ConfigMap {}",
            text::listed(&ignored.keys),
            text::quoted(&ignored.config_map)
        );
        Finding::advising(
            problem,
            "Put variables under the key spark-env.sh, and properties under spark-defaults.conf.",
        )
    });
    Some(findings.collect())
}

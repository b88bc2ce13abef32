//! `conf-ignored`: a mounted ConfigMap holds Spark settings under keys that Spark does not read.

use crate::finding::Finding;
use crate::settings::Settings;
use crate::spark::subject::Subject;
use crate::text;

pub fn check(subject: &Subject, _: &Settings) -> Option<Vec<Finding>> {
    let findings = subject.pod.as_ref()?.ignored_conf.iter().map(|ignored| {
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

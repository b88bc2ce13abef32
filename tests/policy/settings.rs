//! Settings, through the module's `validate_settings`.

use crate::support::*;

#[rstest]
#[case(json!({}))]
#[case(json!(null))]
#[case(json!({"mutate": null, "rules": null, "standalone": {"defaultWorker": null}, "ceilings": {"pod": {"cpu": null}}}))]
#[case(json!({"rules": {"worker-unsized": "fix", "ceiling": "ignore"}, "ceilings": {"pod": {"cpu": 0.5, "memory": "1G"}, "application": {"cpu": "64", "executors": 0}}}))]
#[case(json!({"lookups": true, "capacity": {"nodes": [{"cpu": 15, "memory": "58Gi", "nvidia.com/gpu": 1}], "queues": true, "quotas": true, "serviceAccount": "policies/server"}}))]
#[case(json!({"ceilings": {"cluster": {"cpu": 400, "resources": {"nvidia.com/gpu": 0}}, "pod": {"resources": null}}}))]
fn valid(#[case] settings: Value) {
    assert_eq!(MODULE.settings_error(&settings).unwrap(), None);
}

#[rstest]
#[case(json!([]), "settings: must be a map, not []")]
#[case(json!({"headroom": {"min": 1}}), "headroom.min: unknown field `min`, expected one of `factor`, `nonJvmFactor`, `minimum`")]
#[case(json!({"standalone": {"defaultWorker": {"cpu": 1}}}), "standalone.defaultWorker.cpu: unknown field `cpu`, expected `cores` or `memory`")]
#[case(json!({"mutate": "false"}), "mutate: invalid type: string \"false\", expected a boolean")]
#[case(json!({"rules": []}), "rules: must be a map, not []")]
#[case(json!({"rules": {"oversubscription": "fix"}}), "rules.oversubscription: must be one of ignore, warn, deny, not \"fix\"")]
#[case(json!({"rules": {"worker-env": "Fix"}}), "rules.worker-env: unknown variant `Fix`, expected one of `ignore`, `warn`, `fix`, `deny`")]
#[case(json!({"oversubscription": {"maxCpuRatio": 0.9}}), "oversubscription.maxCpuRatio: must be a number of at least 1, not 0.9")]
#[case(json!({"dynamicAllocation": {"reserve": "all"}}), "dynamicAllocation.reserve: unknown variant `all`, expected one of `annotated`, `max`, `initial`")]
#[case(json!({"dynamicAllocation": {"reserveAnnotations": ["a b"]}}), "dynamicAllocation.reserveAnnotations[0]: must be an annotation's key, not \"a b\"")]
#[case(json!({"headroom": {"factor": -0.1}}), "headroom.factor: must be a number from 0 to 10, not -0.1")]
#[case(json!({"headroom": {"nonJvmFactor": 11}}), "headroom.nonJvmFactor: must be a number from 0 to 10, not 11")]
#[case(json!({"headroom": {"minimum": 384}}), "headroom.minimum: must be a Kubernetes quantity of at least 1Mi, such as 512Mi or 4Gi, not 384")]
#[case(json!({"headroom": {"minimum": "384m"}}), "headroom.minimum: 384m means thousandths of a byte; write 384Mi")]
#[case(json!({"standalone": {"executorMemory": "4g"}}), "standalone.executorMemory: must be a Kubernetes quantity of at least 1Mi, such as 512Mi or 4Gi, not \"4g\"")]
#[case(json!({"standalone": {"defaultWorker": {"cores": 1.5}}}), "standalone.defaultWorker.cores: must be a whole number from 1 to 2147483647, not 1.5")]
#[case(json!({"standalone": {"defaultWorker": {"memory": "4Pi"}}}), "standalone.defaultWorker.memory: must be under 2Pi, the most that a worker can offer")]
#[case(json!({"ceilings": {"pod": {"cpu": 0}}}), "ceilings.pod.cpu: must be a Kubernetes quantity above 0, such as 4 or 500m, not 0")]
#[case(json!({"ceilings": {"pod": {"resources": {"gpu": 1}}}}), "ceilings.pod.resources: gpu is not a resource, such as ephemeral-storage or nvidia.com/gpu")]
#[case(json!({"ceilings": {"cluster": {"resources": {"cpu": 1}}}}), "ceilings.cluster.resources: cpu belongs beside resources, not in it")]
#[case(json!({"capacity": {"nodes": [{"cpu": 1}, {"memory": "512m"}]}}), "capacity.nodes[1]: memory: 512m means thousandths of a byte; write 512Mi")]
#[case(json!({"lookups": false, "capacity": {"quotas": true}}), "capacity.quotas: needs lookups: true")]
#[case(json!({"capacity": {"serviceAccount": "policy-server"}}), "capacity.serviceAccount: must be NAMESPACE/NAME, not \"policy-server\"")]
fn invalid(#[case] settings: Value, #[case] message: &str) {
    assert_eq!(MODULE.settings_error(&settings).unwrap().as_deref(), Some(message));
}

#[test]
fn an_unknown_rule_lists_the_known_ones() {
    let message =
        MODULE.settings_error(&json!({"rules": {"size-sintax": "warn"}})).unwrap().unwrap();
    assert!(
        message
            .starts_with("rules.size-sintax: unknown key; allowed: size-syntax, heap-too-small,")
    );
    assert!(message.ends_with("never-fits"));
}

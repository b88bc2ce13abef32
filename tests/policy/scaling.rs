//! `kubectl scale` and autoscalers, which go through `/scale`.

use policy_host::fixtures;

use crate::support::*;

/// Three workers fit.
fn scale(workload: &Value, from: u64, to: u64) -> Admission {
    let of = |replicas| json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": workload["metadata"], "spec": {"replicas": replicas}});
    let resource = fixtures::request(workload, None)["resource"].take();
    let request = fixtures::request(&of(to), Some(&of(from)))
        .merged(json!({"resource": resource, "subResource": "scale"}));
    replay(&request)
        .with(json!({"ceilings": {"cluster": {"cpu": 9}}}))
        .among(std::slice::from_ref(workload))
}

fn workers(kind: &str) -> Value {
    holding(kind, &sized_worker()).merged(json!({"metadata": {"name": "workers"}}))
}

#[rstest]
fn growth_past_the_ceiling_is_denied(#[values("StatefulSet", "Deployment")] kind: &str) {
    scale(&workers(kind), 2, 3).run().assert_untouched();
    let over = scale(&workers(kind), 2, 4).run();
    assert!(over.denial().contains("cpu=12, over ceilings.cluster.cpu of 9. Have at most 3"));
    assert_eq!((&over.log[0]["job"], &over.log[0]["kind"]), (&json!("workers"), &json!(kind)));
}

#[test]
fn nothing_else_is() {
    let workers = workers("StatefulSet");
    for unasked in [scale(&workers, 9, 8), scale(&workers, 2, 4).with(json!({"ceilings": null}))] {
        let outcome = unasked.run();
        outcome.assert_untouched();
        assert_eq!(outcome.lookups, [""; 0]);
    }
    scale(&workers, 2, 4).withholding("get").run().assert_untouched();
    scale(&holding("Deployment", &scripted("serve")), 2, 400).run().assert_untouched();
}

#[rstest]
#[case("workers", true)]
#[case("others", false)]
fn an_exception_reaches_it(#[case] job: &str, #[case] is_admitted: bool) {
    let profile =
        json!({"name": "a", "namespaces": ["*"], "jobs": [job], "settings": {"ceilings": null}});
    let outcome = scale(&workers("StatefulSet"), 2, 4).with(json!({"profiles": [profile]})).run();
    assert_eq!(outcome.response.accepted, is_admitted);
}

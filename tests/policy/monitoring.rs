//! Under `mode: monitor` Kubewarden drops a patch or a denial, and passes the warnings on.

use crate::support::*;

fn monitored(object: &Value) -> Vec<String> {
    create(object).with(json!({"monitor": true})).run().response.warnings.unwrap()
}

#[test]
fn no_warning_claims_a_change() {
    let workers = stateful_set(&sized_worker());
    let unenforced = create(&workers).with(json!({"enforce": false})).run();
    assert_eq!(monitored(&workers).len(), unenforced.warnings().len());
    assert!(
        monitored(&workers).iter().all(|it| it.contains("would") && !it.contains("policy set"))
    );
}

#[test]
fn a_denial_is_also_a_warning_and_is_still_logged() {
    let tight = stateful_set(&worker(&[(CORES, "3"), (POOL, "5g")], NONE, ["3", "4Gi"]));
    assert!(monitored(&tight).iter().any(|it| it.starts_with("[memory-over-limit]")));
    let outcome = create(&tight).with(json!({"monitor": true})).run();
    assert!(outcome.denial().starts_with("[memory-over-limit]"));
}

//! The checks pass the policy's answers, and fail each kind of wrong one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;

const CONTAINER: &str = "/mutated_object/spec/template/spec/containers/0";
const RECORD: &str = "/mutated_object/spec/template/metadata/annotations/spark-sizing~1filled";

fn payload() -> String {
    let limits = json!({"limits": {"cpu": "4", "memory": "16Gi"}});
    let containers = json!([{"name": "worker", "image": "spark", "resources": limits}]);
    let pod = json!({"metadata": {"labels": {"spark-role": "worker"}}, "spec": {"containers": containers}});
    let kind = json!({"group": "apps", "kind": "StatefulSet"});
    let object = json!({"spec": {"template": pod}});
    json!({"request": {"kind": kind, "operation": "CREATE", "object": object}}).to_string()
}

fn answer(payload: &str) -> Value {
    serde_json::from_str(&respond(payload, &Answer("{}"))).unwrap()
}

/// What the checks say of this policy, or nothing.
fn complaint(policy: impl Fn(&str) -> Value) -> String {
    let checked = AssertUnwindSafe(|| check(&payload(), &|payload| policy(payload).to_string()));
    let Err(panic) = catch_unwind(checked) else { return String::new() };
    let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
    text.unwrap_or_else(|| *panic.downcast().unwrap())
}

#[test]
fn a_real_patch_passes() {
    assert!(answer(&payload())["mutated_object"].is_object());
    assert_eq!(complaint(answer), "");
}

#[test]
fn a_wrong_answer_fails() {
    let record = answer(&payload()).pointer(RECORD).unwrap().as_str().unwrap().to_owned();
    let replacing = record.replace("}}", r#"},"replaced":{"SPARK_WORKER_CORES":"9"}}"#);
    let padded = record.replace("}}", r#","limits.cpu":"4"}}"#);
    for (pointer, value, expected) in [
        ("/accepted", json!(false), "denied without a message"),
        ("/warnings/0", json!("x".repeat(257)), "too long"),
        ("/warnings/0", json!("[worker-env] a\nb"), "not one printable line"),
        ("/warnings/0", json!("no id"), "no rule's id"),
        ("/warnings/0", json!("[not-a-rule] a"), "no rule's id"),
        ("/audit_annotations", json!({}), "not in the audit annotations"),
        (&format!("{CONTAINER}/image"), json!("other"), "not the policy's"),
        (&format!("{CONTAINER}/resources/limits/cpu"), json!("5"), "limits.cpu is not recorded"),
        (RECORD, json!(replacing), "undoing SPARK_WORKER_CORES"),
        (RECORD, json!(padded), "recorded what it did not write"),
    ] {
        let complaint = complaint(|payload| {
            let mut answer = answer(payload);
            *answer.pointer_mut(pointer).unwrap() = value.clone();
            answer
        });
        assert!(complaint.contains(expected), "{pointer}: {complaint}");
    }
}

#[test]
fn a_denial_with_a_patch_fails() {
    let denial = json!({"accepted": false, "code": 400, "message": "[a] b", "mutated_object": {}});
    assert!(complaint(|_| denial.clone()).contains("denied and patched"));
}

#[test]
#[should_panic(expected = "patched a resize")]
fn a_patched_resize_fails() {
    let resize = json!({"request": {"subResource": "resize", "object": {}}});
    check(&resize.to_string(), &|_| json!({"accepted": true, "mutated_object": {}}).to_string());
}

#[test]
fn a_policy_that_does_not_settle_fails() {
    assert!(complaint(|_| answer(&payload())).contains("patched a second time"));
    let forgetful = |payload: &str| {
        if payload.contains("UPDATE") { json!({"accepted": true}) } else { answer(payload) }
    };
    assert!(complaint(forgetful).contains("applying the manifest again"));
}

#[test]
fn a_wrong_repair_fails() {
    let file = "spark.dynamicAllocation.enabled=true\nspark.app.name=a\\";
    let object =
        json!({"metadata": {"name": "spark-drv-0-conf-map"}, "data": {"spark.properties": file}});
    let request = json!({"kind": {"kind": "ConfigMap"}, "operation": "CREATE", "object": object});
    let ceilings = json!({"application": {"executors": 4}});
    let settings = json!({"repairConf": true, "rules": {"ceiling": "fix"}, "ceilings": ceilings});
    let payload = json!({"request": request, "settings": settings}).to_string();
    let fails_with = |from: &str, to: &str| {
        let policy = |payload: &str| answer(payload).to_string().replace(from, to);
        catch_unwind(AssertUnwindSafe(|| check(&payload, &policy))).is_err()
    };
    assert!(answer(&payload)["mutated_object"].is_object());
    assert!(!fails_with("", ""));
    assert!(fails_with(r"\n\n#", r"\n#"), "the backslash carried the comment into a value");
    assert!(fails_with("maxExecutors=4", "maxExecutors=5"), "the record has another value");
    assert!(fails_with("name=a", "name=b"), "an earlier line changed");
}

#[test]
fn what_java_and_the_docs_allow_passes() {
    let file = "# C:\\users\nspark.kubernetes.executor.limit.cores=\n";
    let object =
        json!({"metadata": {"name": "spark-drv-0-conf-map"}, "data": {"spark.properties": file}});
    let request = json!({"kind": {"kind": "ConfigMap"}, "operation": "CREATE", "namespace": "ml", "object": object});
    let repairing = json!({"repairConf": true, "rules": {"missing-limits": "fix"}});
    let profiles = json!([{"name": "gpu", "namespaceLabels": {"tier": "gpu"}}]);
    for (settings, expected) in [
        (repairing, "limit.cores=1"),
        (json!({"lookups": true, "profiles": profiles}), "[profile-unknown]"),
    ] {
        let payload = json!({"request": request, "settings": settings}).to_string();
        let answer = respond(&payload, &Answer("unreadable"));
        assert!(answer.contains(expected), "{answer}");
        admit(&payload, &Answer("unreadable"));
    }
}

//! The preview shows all that fixes would add to a namespace, and each fix that would be withheld.

use crate::support::*;

fn preview(arguments: &str, bounds: &[Value]) -> Run {
    let defaults = json!({"default": {"cpu": "2", "memory": "4Gi"}, "defaultRequest": {"cpu": "1", "memory": "1Gi"}});
    let objects = [&[stateful_set(&sized_worker()), limit_range(defaults)], bounds].concat();
    check(
        &format!("{arguments} --policy settings.yaml -"),
        &[("settings.yaml", "{}".to_owned()), ("stdin", yaml(&objects))],
    )
}

fn pair(amounts: &Value) -> Value {
    json!([amounts["cpu"], amounts["memory"]])
}

#[test]
fn requests_and_limits_grow_by_what_exceeds_the_defaults() {
    let namespace = &preview("--output json", &[]).json()["namespaces"][0];
    assert_eq!(json!([namespace["addedCpu"], namespace["addedMemory"]]), json!(["4", "13312Mi"]));
    assert_eq!(pair(&namespace["addedLimits"]), json!(["2", "7168Mi"]));
    assert_eq!(namespace["withheld"], 0);
}

#[test]
fn a_withheld_fix_is_listed_with_the_room_that_it_needs() {
    let budget = [quota(json!({"limits.memory": "8Gi"}))];
    let report = preview("--output json", &budget).json();
    let findings = report["objects"][0]["findings"].as_array().unwrap();
    let withheld: Value = findings.iter().map(|it| it["withheld"].clone()).collect();
    assert_eq!(withheld, json!([{}, {"requests.memory": "7680Mi"}]));
    let namespace = &report["namespaces"][0];
    assert_eq!(
        (pair(&namespace["addedLimits"]), &namespace["withheld"]),
        (json!(["2", "0Mi"]), &json!(1))
    );
    assert_eq!(pair(&namespace["withRoom"]["limits"]), json!(["2", "7168Mi"]));

    let brief = preview("--brief", &budget).stdout;
    assert!(brief.contains("Withheld requests.memory=7680Mi"), "{brief}");
    assert!(brief.contains("and cpu=2, memory=7168Mi to limits"), "{brief}");
}

#[test]
fn a_quota_raised_by_that_room_withholds_nothing() {
    let raised = [quota(json!({"limits.memory": format!("{}Mi", 8192 + 7168)}))];
    assert_eq!(preview("--output json", &raised).json()["namespaces"][0]["withheld"], 0);
}

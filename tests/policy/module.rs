//! The module as a host sees it.

use policy_host::fixtures;

use crate::support::*;

fn call(function: &str, payload: &[u8]) -> String {
    String::from_utf8(MODULE.call(function, payload, |get| Err(get.not_granted())).unwrap())
        .unwrap()
}

#[test]
fn speaks_protocol_v1() {
    assert_eq!(call("protocol_version", b""), "\"v1\"");
}

#[rstest]
#[case(b"")]
#[case(b"\xff\xfe")]
#[case(b"{\"request\": 1}")]
#[case(&[b'['; 100_000])]
fn a_payload_that_is_no_request_gets_an_answer(#[case] payload: &[u8]) {
    assert!(call("validate", payload).starts_with(r#"{"accepted":true,"#));
    assert!(call("validate_settings", payload).starts_with(r#"{"valid":false,"#));
}

#[test]
fn invalid_settings_stop_only_sparks_objects() {
    let settings = json!({"mutate": 1});
    create(&pod(json!({}))).with(settings.clone()).run().assert_untouched();
    assert_eq!(
        create(&worker(&[], NONE, NONE)).with(settings).run().denial(),
        "invalid settings: mutate: invalid type: integer `1`, expected a boolean"
    );
}

#[test]
fn a_patch_keeps_unknown_fields_byte_for_byte() {
    let deep = format!("{}123456789012345678901234567890.10{}", "[".repeat(500), "]".repeat(500));
    let pod = worker(&[], NONE, ["3", "3Gi"]).with_container(json!({"future": "DEEP"}));
    let payload =
        fixtures::payload(&fixtures::request(&pod, None), &json!({})).replace("\"DEEP\"", &deep);
    let response = call("validate", payload.as_bytes());
    assert!(response.contains(&deep) && response.contains("1280m"));
}

#[test]
fn sections_that_yaml_left_empty_are_filled() {
    let mut pod = scripted("/opt/spark/sbin/start-worker.sh spark://m");
    pod["metadata"]["annotations"] = Value::Null;
    pod["spec"]["containers"][0]["env"] = Value::Null;
    pod["spec"]["containers"][0]["resources"] = Value::Null;
    let outcome = create(&pod).rule("worker-unsized", "fix").run();
    assert_eq!((outcome.variables(), outcome.requests()), (["1", "1024m"], ["1", "2816Mi"]));
}

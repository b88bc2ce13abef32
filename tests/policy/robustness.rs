//! Limits, and text that must never reach a message.

use policy_host::fixtures;
use policy_host::large::SHAPES;
use policy_host::meter::Meter;

use crate::support::*;

#[test]
fn a_three_megabyte_object_fits_in_64_mebibytes() {
    let meter = Meter::load(&MODULE_PATH).unwrap();
    for shape in SHAPES {
        let payload = fixtures::payload(&shape.request(3_000_000), &json!({}));
        let cost = meter.validate(payload.as_bytes()).unwrap();
        assert!(cost.memory_bytes < 64 << 20, "{}", shape.name);
        assert!(cost.response.warnings.iter().flatten().all(|warning| warning.len() <= 256));
    }
}

#[test]
fn a_conf_past_the_limit_is_refused() {
    let conf = |bytes: usize| driver_config_map(&format!("#{}", "x".repeat(bytes - 1)));
    create(&conf(1 << 20)).run().assert_untouched();
    assert_eq!(
        create(&conf((1 << 20) + 1)).run().denial(),
        "[size-syntax] spark.properties is over the limit of 1048576 bytes. Shorten it."
    );
}

#[rstest]
#[case::doubling(12, "$(V)$(V)$(V)$(V)")]
#[case::deep(40, "$(V)")]
fn expansion_past_the_limit_says_so(#[case] levels: usize, #[case] value: &str) {
    let variables: Vec<_> = [("V", "1")]
        .into_iter()
        .chain(vec![("V", value); levels])
        .chain([(POOL, "$(V)g")])
        .collect();
    let outcome = create(&worker(&variables, NONE, ["", "8Gi"])).run();
    let limit = "may come from text that expands past the limit of 1048576 bytes or 16 levels";
    assert!(outcome.warnings().iter().any(|warning| warning.contains(limit)), "{outcome:?}");
}

#[test]
fn lookups_past_the_limit_say_so() {
    let sources: Value = (0..40)
        .map(|i| json!({"configMapRef": {"name": format!("c{i}"), "optional": true}}))
        .collect();
    let outcome = create(&worker(&[], NONE, NONE).with_container(json!({"envFrom": sources})))
        .among(&[])
        .run();
    assert_eq!(outcome.lookups.len(), 16);
    assert!(outcome.warnings()[0].contains("(over the limit of 16 look-ups)"));
}

#[rstest]
#[case::need(pod(env(&[("SPARK_MODE", "master"), ("SPARK_DAEMON_MEMORY", "8388607t")])), "the memory that it needs is too large")]
#[case::quantity(worker(&[], NONE, ["1", "9Ei"]), "limits.memory=9Ei is too large")]
#[case::pod_total(worker(&[], NONE, ["1", "7Ei"]).with_pod(json!({"spec": {"overhead": {"memory": "7Ei"}}})), "the pod's total is too large")]
#[case::executors(
    group("spark.executor.memory=8t\nspark.executor.instances=2000000000"),
    "2000000000 executors is too large"
)]
fn what_overflows_is_denied_and_never_written(#[case] object: Value, #[case] problem: &str) {
    assert!(create(&object).run().denial().contains(problem));
    let tolerated = create(&object).rule("size-syntax", "ignore").run();
    assert_eq!([tolerated.requests()[1], tolerated.min_resources()[1]], NONE);
}

#[rstest]
#[case::unrelated_variable(worker(&[("PASSWORD", "hunter2"), (POOL, "x")], NONE, NONE))]
#[case::referenced(worker(&[("PASSWORD", "hunter2"), (POOL, "$(PASSWORD)")], NONE, NONE))]
#[case::in_a_script(scripted("P=hunter2; /opt/spark/sbin/start-worker.sh spark://m -m $P"))]
#[case::continued_line(driver_config_map("spark.executor.memory=4g\\\nspark.pw=hunter2"))]
#[case::beside_a_bad_escape(driver_config_map("spark.pw=hunter2\\u"))]
#[case::wrong_type(worker(&[], NONE, NONE).with_container(json!({"args": "hunter2"})))]
fn no_message_repeats_another_value(#[case] object: Value) {
    let outcome = create(&object).run();
    assert!(outcome.denial().starts_with("[size-syntax]"));
    assert!(!format!("{:?}", outcome.response).contains("hunter2"), "{outcome:?}");
}

#[test]
fn messages_are_bounded_and_printable() {
    let hostile = format!("a\n\u{1b}[31m\u{202e}{}", "é".repeat(5000));
    let pod = worker(&[(POOL, "4\u{7}g")], NONE, NONE).with_container(json!({"name": hostile}));
    let sidecars = (0..500).map(|i| resources([&format!("{i}x"), ""], NONE));
    let pod = pod.with_pod(json!({"spec": {"initContainers": sidecars.collect::<Value>()}}));

    let denied = create(&pod).run();
    let warned = create(&pod).rule("size-syntax", "warn").run();
    assert!(denied.denial().ends_with("[size-syntax] More findings are not shown."));
    assert!(
        warned.warnings().len() == 21
            && warned.warnings().iter().all(|warning| warning.len() <= 256)
    );
    let annotation =
        warned.object["metadata"]["annotations"]["spark-sizing/warnings"].as_str().unwrap();
    let audit = warned
        .response
        .audit_annotations
        .iter()
        .flat_map(|audit| audit.values().map(String::as_str));
    for text in [denied.denial(), annotation].into_iter().chain(warned.warnings()).chain(audit) {
        assert!(
            text.len() < 11_000 && !text.contains(|c: char| c.is_control() || c == '\u{202e}'),
            "{text}"
        );
    }
}

#[test]
fn a_list_past_the_limit_is_refused_only_in_sparks_objects() {
    let arguments = json!({"args": vec![""; (1 << 17) + 1]});
    assert_eq!(
        create(&worker(&[], NONE, NONE).with_container(arguments.clone())).run().denial(),
        "[size-syntax] this Pod is malformed: expected at most 131072 items at \"args\". Correct that field."
    );
    create(&pod(arguments)).run().assert_untouched();
}

#[test]
fn too_many_kinds_of_resource_are_refused() {
    let init = (0..33).map(|i| json!({"resources": {"limits": {format!("example.com/r{i}"): 1}}}));
    let pod = worker(&[], NONE, NONE)
        .with_pod(json!({"spec": {"initContainers": init.collect::<Value>()}}));
    let conf: String =
        (0..33).map(|i| format!("spark.executor.resource.r{i}.amount=1\n")).collect();
    for object in [pod, group(&conf)] {
        assert!(create(&object).run().denial().contains("is over the limit of 32 "));
    }
}

#[rstest]
#[case::argument(json!({"args": ["--cores", "$(V)"]}))]
#[case::script(json!({"command": ["sh", "-c", "A=1; /opt/spark/sbin/start-worker.sh m --cores $(V)"]}))]
#[case::long_script(json!({"command": ["sh", "-c", " ".repeat(1 << 20) + "/opt/spark/sbin/start-worker.sh m"]}))]
fn a_command_line_past_the_limit_is_not_passed_in_silence(#[case] container: Value) {
    let variables: Vec<_> =
        [("V", "1")].into_iter().chain([("V", "$(V)$(V)$(V)$(V)"); 12]).collect();
    let outcome = create(&worker(&variables, NONE, NONE).with_container(container)).run();
    assert!(outcome.warnings()[0].contains("expands past the limit"), "{outcome:?}");
}

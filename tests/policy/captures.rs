//! Real Spark's requests, and the pods in them as the right answers.

use policy_host::fixtures::Capture;

use crate::support::*;

fn capture(name: &str) -> Capture {
    Capture::load(name).unwrap()
}

#[test]
fn healthy_runs_pass_with_no_patch_and_no_warning() {
    for name in [
        "jvm-defaults",
        "fractional-cpu",
        "gpu",
        "min-overhead",
        "python-3.5",
        "python-4g",
        "python-offheap",
        "sidecars",
        "statefulset-allocator",
    ] {
        for request in capture(name).requests {
            replay(&request).run().assert_untouched();
            replay(&request).among(&[]).with(json!({"mutate": false})).run().assert_untouched();
        }
    }
}

#[rstest]
#[case("explicit-overhead", "with SPARK_EXECUTOR_MEMORY=16384m it needs 18022Mi")]
#[case("tmpfs-local-dirs", "the tmpfs scratch \"spark-local-dir-1\" has no size limit")]
fn risky_executors_are_warned_about(#[case] name: &str, #[case] problem: &str) {
    let outcome = replay(capture(name).requests.last().unwrap()).run();
    assert_eq!(outcome.rules(), ["memory-headroom"]);
    assert!(outcome.warnings()[0].contains(problem), "{outcome:?}");
}

#[test]
fn a_default_cpu_limit_is_raised() {
    let outcome = replay(&capture("limitrange-default").requests[0]).run();
    assert_eq!(outcome.limits(), ["1", "1408Mi"]);
    assert_eq!(
        outcome.warnings(),
        [
            "[limit-below-request] container \"spark-kubernetes-driver\": the LimitRange's default CPU limit of 500m is under its request of 1. The policy set limits.cpu=1."
        ]
    );
}

#[rstest]
#[case(
    "limit-below-request",
    "[limit-below-request] container \"spark-kubernetes-driver\": its CPU limit of 200m is under its request of 1. \
    Raise spark.kubernetes.driver.limit.cores to 1, or lower spark.kubernetes.driver.request.cores to 200m."
)]
#[case(
    "initial-above-max",
    "[executor-bounds] spark.executor.instances=5 starts more executors than spark.dynamicAllocation.maxExecutors=2 \
    allows, so the driver exits. Lower the one or raise the other."
)]
#[case(
    "unitless-memory",
    "[size-syntax] spark.driver.memory=2048 has no unit: the pod is sized in MiB, but the JVM reads bytes. Write 2048m. \
    [size-syntax] spark.executor.memory=4096 has no unit: the pod is sized in MiB, but the driver reads bytes and exits. Write 4096m."
)]
fn a_run_that_failed_is_denied_with_the_reason(#[case] name: &str, #[case] message: &str) {
    let capture = capture(name);
    assert!(capture.error.is_some());
    assert_eq!(replay(capture.requests.last().unwrap()).run().denial(), message);
}

#[test]
fn a_group_holds_exactly_the_pods_that_spark_built() {
    let mut compared = 0;
    for capture in CAPTURES.map(capture) {
        let objects = || capture.requests.iter().map(|request| &request["object"]);
        let pod = |role| {
            objects().find(|object| {
                pod_of(object)["metadata"]["labels"]["spark-role"] == role
                    && object["kind"] != "ConfigMap"
            })
        };
        let Some((driver, executor)) = pod("driver").zip(pod("executor")) else { continue };
        let setting = |key| {
            capture.conf.get(key).and_then(Value::as_str).map(|count| count.parse::<u64>().unwrap())
        };
        let executors = setting("spark.dynamicAllocation.maxExecutors")
            .or(setting("spark.executor.instances"))
            .unwrap_or(2);

        let mut passed: String = capture
            .conf
            .iter()
            .map(|(key, value)| format!("{key}={}\n", value.as_str().unwrap()))
            .collect();
        if capture.language == "py" {
            passed += "spark.kubernetes.resource.type=python";
        }
        let submitted = capture.first("ConfigMap").unwrap();
        for conf in [&passed, submitted["object"]["data"]["spark.properties"].as_str().unwrap()] {
            let outcome = create(
                &group(conf).annotated(RESERVE, "true").labelled("spark-version", &capture.spark),
            )
            .run();
            let held = &outcome.object["spec"]["minResources"];
            let amount = |resources: &Value, name: &str| resources[name].as_str().map_or(0, millis);
            let [driver, executor] =
                [driver, executor].map(|pod| &container(pod)["resources"]["requests"]);
            for name in
                [executor, held].iter().flat_map(|resources| resources.as_object().unwrap().keys())
            {
                assert_eq!(
                    amount(held, name),
                    amount(driver, name) + amount(executor, name) * u128::from(executors),
                    "{name} of {conf}"
                );
            }
        }
        compared += 1;
    }
    assert_eq!(compared, 12);
}

#[test]
fn a_reservation_survives_sparks_second_apply() {
    let mut requests = capture("volcano-dynamic").requests;
    let declare =
        |object: &Value| object.annotated("spark-sizing/conf", DYNAMIC).annotated(RESERVE, "True");
    let created = create(&declare(&requests[0]["object"])).run();
    assert_eq!(created.min_resources(), ["13", "29462Mi"]);
    assert_eq!(
        created.object["spec"].merged(json!({"minResources": null})),
        json!({"minMember": 1, "priorityClassName": "batch", "queue": "analytics"})
    );

    let filled = created.object["metadata"]["annotations"]["spark-sizing/filled"].as_str().unwrap();
    let applied = declare(&requests[2]["object"].take()).annotated("spark-sizing/filled", filled);
    for phase in [json!(null), json!({"phase": "Inqueue"})] {
        let with_phase = |group: &Value| group.merged(json!({"status": phase}));
        let outcome = update(&with_phase(&created.object), &with_phase(&applied)).run();
        assert_eq!(outcome.min_resources(), ["13", "29462Mi"]);
        assert_eq!(outcome.object["metadata"], applied["metadata"]);
    }
}

#[test]
fn a_group_without_a_template_is_never_sized_from_defaults() {
    let outcome = replay(&capture("volcano-no-template").requests[0]).run();
    assert_eq!(outcome.object["spec"], json!({"queue": "default", "minMember": 1}));
    assert_eq!(
        outcome.warnings(),
        [
            "[reservation-too-small] minMember is unset, so nothing waits for minResources. The policy set minMember=1.",
            "[gang-unsized] minResources holds nothing, too little for any Spark pod, and nothing says what the job needs. \
             Add the annotation spark-sizing/conf with the job's sizes.",
        ]
    );
}

#[test]
fn the_real_conf_is_held_against_its_group() {
    let capture = capture("volcano-dynamic");
    let submitted = replay(&capture.first("ConfigMap").unwrap());
    let template = capture.requests[0]["object"].clone();
    let against = |group: Value| submitted.clone().among(&[create(&group).run().object]).run();
    let reserving = template.annotated(RESERVE, "true");

    against(reserving.annotated("spark-sizing/conf", DYNAMIC)).assert_untouched();
    assert_eq!(
        against(reserving.annotated("spark-sizing/conf", &DYNAMIC.replace("4g", "2g"))).denial(),
        "[reservation-mismatch] the submitted conf needs cpu=13, memory=29462Mi for the driver and 6 executors, but PodGroup \
         \"spark-46f2bac87ef7461f963e1f99ad9238e2-podgroup\" holds cpu=13, memory=17024Mi. Declare the same sizes in its spark-sizing/conf."
    );
    assert!(against(reserving).denial().starts_with("[reservation-mismatch]"));
    assert_eq!(
        against(template).rules(),
        ["reservation-mismatch", "dynamic-allocation-unreserved"]
    );

    submitted.clone().without_lookups().run().assert_untouched();
    let unreadable = submitted.among(&[]).rule("dynamic-allocation-unreserved", "deny").run();
    assert_eq!(unreadable.rules(), ["size-hidden"]);
}

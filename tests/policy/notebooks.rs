//! Drivers that are sized by a variable, or that run their own tasks.

use crate::support::*;

fn notebook(variable: &str, options: &str, limits: [&str; 2]) -> Value {
    pod(json!({"args": ["jupyter", "lab"]})
        .merged(env(&[(variable, options)]))
        .merged(resources(NONE, limits)))
}

#[rstest]
#[case("PYSPARK_SUBMIT_ARGS", "--driver-memory 8g pyspark-shell")]
#[case("SPARKR_SUBMIT_ARGS", "--conf 'spark.driver.memory=8g' sparkr-shell")]
#[case("SPARK_SUBMIT_OPTIONS", "--jars $EXTRA --driver-memory 8g")]
fn a_variable_is_a_guess_until_the_pod_is_marked(#[case] variable: &str, #[case] options: &str) {
    let small = notebook(variable, options, ["2", "2Gi"]);
    let warned = create(&small).run();
    assert!(
        warned
            .warning("memory-over-limit")
            .contains(&format!("if it starts Spark with {variable}"))
    );
    let marked = |pod: Value| create(&pod.annotated("spark-sizing/role", "driver")).run();
    assert!(marked(small).denial().starts_with("[memory-over-limit]"));

    let bare = notebook(variable, options, NONE);
    assert_eq!(create(&bare).run().requests(), NONE);
    assert_ne!(marked(bare).requests()[1], "");
}

#[rstest]
#[case("--packages a:b:1 pyspark-shell")]
#[case("--deploy-mode cluster --driver-memory 8g")]
#[case("--driver-memory '8g")]
fn a_variable_that_sizes_no_driver_here_is_no_sign(#[case] options: &str) {
    create(&notebook("PYSPARK_SUBMIT_ARGS", options, ["2", "2Gi"])).run().assert_untouched();
}

fn local(options: &str) -> Value {
    pod(json!({"command": ["sh", "-c", format!("spark-submit {options} a.jar")]}))
}

#[rstest]
#[case("--master local[16]", "16")]
#[case("--master local[16,4] --driver-cores 2", "16")]
#[case("--master local[16] --conf spark.kubernetes.driver.request.cores=4", "4")]
#[case("--master local[*]", "1")]
fn a_local_masters_threads_are_its_cores(#[case] options: &str, #[case] cpu: &str) {
    assert_eq!(create(&local(options)).run().requests()[0], cpu);
}

#[test]
fn threads_count_towards_a_ratio() {
    let strict = json!({"oversubscription": {"maxCpuRatio": 2}});
    let pod = local("--master local[32]").with_container(resources(NONE, ["1", "2Gi"]));
    assert!(
        create(&pod)
            .with(strict.clone())
            .run()
            .denial()
            .contains("--master local[32] is more than 2 times")
    );
    let conf = driver_config_map("spark.kubernetes.driver.master=local[32]");
    assert!(create(&conf).with(strict).run().denial().starts_with("[oversubscription]"));
}

//! Doing what `size-hidden` says clears it.

use crate::support::*;

fn script(text: &str) -> Value {
    let text = text
        .replace("START", "/opt/spark/sbin/start-worker.sh spark://m")
        .replace("MASTER", "org.apache.spark.deploy.master.Master");
    scripted(&text).with_container(resources(NONE, ["2", "16Gi"]))
}

fn with_a_secret(text: &str) -> Value {
    script(text).with_container(json!({"envFrom": [{"secretRef": {"name": "s"}}]}))
}

fn mounting(source: Value) -> Value {
    let volume = json!({"name": "conf"}).merged(source);
    script("START")
        .mounting_conf("/opt/spark/conf")
        .with_pod(json!({"spec": {"volumes": [volume]}}))
}

fn mounted() -> Value {
    mounting(json!({"configMap": {"name": "conf"}}))
}

const SIZES: [(&str, &str); 3] = [(CORES, "2"), (POOL, "4g"), ("SPARK_DAEMON_MEMORY", "1g")];
const EXPORTS: &str = "export SPARK_WORKER_CORES=2 SPARK_WORKER_MEMORY=4g SPARK_DAEMON_MEMORY=1g";
const MOUNT_INSTEAD: &str = "Mount Spark's files from a ConfigMap instead, with lookups on.";

#[rstest]
#[case(script("START -c $(nproc)"), "Write a plain value in its place.", script("START -c 2"))]
#[case(script("START $MORE"), "Set that variable in env.", script("START $MORE").with_container(env(&[("MORE", "")])))]
#[case(
    script("[ -f /x ] && N=2; START -c $N"),
    "Give it a plain value there, outside any branch or parentheses.",
    script("N=2; START -c $N")
)]
#[case(script(". /etc/x; START"), "Export each with a plain value, after that command.", script(&format!(". /etc/x; {EXPORTS}; START")))]
#[case(with_a_secret("START"), "Give each a plain value, in env or where it is assigned.", with_a_secret("START").with_container(env(&SIZES)))]
#[case(
    with_a_secret("pyspark"),
    "Or end Spark's options with --driver-memory.",
    with_a_secret("pyspark --driver-memory 2g")
)]
#[case(
    with_a_secret("pyspark"),
    "SPARK_DRIVER_MEMORY may come from Secret \"s\". Give each a plain value, in env or where it is assigned. Or end Spark's options with --driver-memory.",
    with_a_secret("pyspark").with_container(env(&[("SPARK_DRIVER_MEMORY", "2g")]))
)]
#[case::no_option_helps_a_mounted_launcher(
    script("/s/pyspark --driver-memory 2g").mounting_conf("/s").labelled("spark-role", "driver"),
    "Move the script into the container's command.",
    script("pyspark --driver-memory 2g").mounting_conf("/s").labelled("spark-role", "driver")
)]
#[case::a_name_with_a_separator(mounting(json!({"secret": {"secretName": "a\u{1f}b"}})), "\"a?b\", which is mounted. Mount Spark's files from a ConfigMap instead, with lookups on.", mounted())]
#[case(script("cp /x/spark-env.sh conf; START"), MOUNT_INSTEAD, mounted())]
#[case(mounting(json!({"secret": {"secretName": "s"}})), MOUNT_INSTEAD, mounted())]
#[case(mounting(json!({"hostPath": {"path": "/x"}})), MOUNT_INSTEAD, mounted())]
#[case(mounting(json!({"configMap": {"name": "missing"}})), "Create that first.", mounted())]
#[case(script("/s/start-worker.sh spark://m").mounting_conf("/s"), "Move the script into the container's command.", script("START").mounting_conf("/s"))]
#[case(
    script("SPARK_WORKER_INSTANCES=2 START"),
    "Remove that variable, and run more pods instead.",
    script("START")
)]
#[case(
    script("su - app -c 'START'"),
    "Leave out the -, -l or --login.",
    script("su app -c 'START'")
)]
#[case(
    script("java -Xmx1g @args MASTER"),
    "Put -Xmx just before the class name.",
    script("java @args -Xmx1g MASTER")
)]
#[case(script("java MASTER"), "Put -Xmx just before the class name.", script("java -Xmx1g MASTER"))]
#[case(
    script("if x; then pyspark --driver-memory 2g; else pyspark; fi"),
    "Give each its own pod, or give all one size and run one at a time.",
    script("if x; then pyspark --driver-memory 2g; else pyspark --driver-memory 2g; fi")
)]
#[case(
    script("if x; then spark-class MASTER; else START; fi"),
    "Add that annotation.",
    script("if x; then spark-class MASTER; else START; fi").annotated("spark-sizing/role", "worker")
)]
fn the_advice_clears_the_finding(#[case] pod: Value, #[case] advice: &str, #[case] mended: Value) {
    let conf = [config_map(json!({"spark-env.sh": EXPORTS}))];
    let run = |pod| create(pod).among(&conf).run();
    let outcome = run(&pod);
    let hidden = outcome.warnings().into_iter().find(|line| line.starts_with("[size-hidden]"));
    assert!(
        hidden.is_some_and(|line| line.ends_with(advice) && !line.contains("... ")),
        "{outcome:?}"
    );
    let outcome = run(&mended);
    assert!(outcome.rules().iter().all(|rule| *rule == "worker-env"), "{outcome:?}");
    // Silence proves nothing unless the mended pod is still taken for Spark's.
    let bounded = create(&mended).among(&conf).with(json!({"ceilings": {"pod": {"cpu": "1m"}}}));
    assert!(bounded.run().denial().contains("[ceiling]"));
}

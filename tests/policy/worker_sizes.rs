//! A worker's size is read as the kubelet, the shell and Spark read it.

use crate::support::*;

const START: &str = "/opt/spark/sbin/start-worker.sh spark://m:7077";
/// For 2 cores and 4g.
const REQUESTS: [&str; 2] = ["2", "6272Mi"];

fn script(text: &str) -> Value {
    scripted(&text.replace("START", START)).with_container(env(&[
        (CORES, "9"),
        (POOL, "9g"),
        ("TWO", "2"),
        ("OPTS", "-c 2 -m 4g"),
    ]))
}

#[rstest]
#[case::long_flags("START --cores 2 --memory 4g")]
#[case::short_flags("exec START -c 2 -m 4096m")]
#[case::last_flag_wins("START -c 5 -m 4g -c 2")]
#[case::quotes("START --cores '2' --memory \"4\"g")]
#[case::continued_lines("START \\\n  --cores 2 \\\n  --memory 4g # --cores 7\n")]
#[case::redirected("START -c 2 -m 4g >/tmp/log 2>&1 & wait")]
#[case::no_space_before_operator("START -c 2 -m 4g&&tail -f /dev/null")]
#[case::kubernetes_reference("START -c $(TWO) -m 4g")]
#[case::shell_reference("START -c \"${TWO}\" -m 4g")]
#[case::split_reference("START $OPTS")]
#[case::shell_default("START -c ${N:-$TWO} -m ${M:-4g}")]
#[case::assigned_default(": ${N:=2}; START -c $N -m 4g")]
#[case::local_variable("N=2; START -c $N -m 4g")]
#[case::exported("export SPARK_WORKER_CORES=2 SPARK_WORKER_MEMORY=4g && START")]
#[case::reassigned("SPARK_WORKER_CORES=2\nSPARK_WORKER_MEMORY=4g\nSTART")]
#[case::prefixed("SPARK_WORKER_CORES=2 env SPARK_WORKER_MEMORY=4g START")]
#[case::later_export("START -c 2 -m 4g; export SPARK_DAEMON_MEMORY=9g")]
#[case::unexported("SPARK_DAEMON_MEMORY=9g; START -c 2 -m 4g")]
#[case::unknown_host("START --host $(hostname -i) -c 2 -m 4g")]
#[case::unknown_master("$SPARK_HOME/sbin/start-worker.sh $MASTER -c 2 -m 4g")]
#[case::no_more_arguments("START -c 2 -m 4g \"$@\"")]
#[case::sparks_own_setup(
    ". /opt/spark/bin/load-spark-env.sh; export SPARK_WORKER_MEMORY=4g; START -c 2"
)]
#[case::nested_shell("sh -ec 'START -c 2 -m 4g'")]
#[case::here_document("cat <<END\nSTART -c 7 -m 7g\nEND\nSTART -c 2 -m 4g")]
#[case::after_a_loop(
    "until nc -z m 7077; do sleep 1; done; export SPARK_WORKER_CORES=2; START -m 4g"
)]
#[case::within_a_subshell("(N=2; START -c $N -m 4g) &")]
#[case::earlier_in_the_chain("nc -z m 7077 && export SPARK_WORKER_CORES=2 && START -m 4g")]
#[case::after_sure_commands("cd /tmp && N=2 && export SPARK_WORKER_CORES=$N\nSTART -m 4g")]
#[case::one_file_copied("cp /x/log4j2.properties /opt/spark/conf/; START -c 2 -m 4g")]
#[case::beside_a_master("/opt/spark/sbin/start-master.sh && START -c 2 -m 4g")]
fn in_a_script(#[case] text: &str) {
    let outcome = create(&script(text)).run();
    assert_eq!((outcome.requests(), outcome.rules()), (REQUESTS, vec!["missing-requests"]));
}

#[rstest]
#[case::command_output("START -c $(nproc)", "-c may come from a shell expression")]
#[case::backquotes(
    "export SPARK_WORKER_CORES=`nproc`; START",
    "SPARK_WORKER_CORES may come from a shell expression"
)]
#[case::arithmetic("START --cores $((TWO * 2))", "--cores may come from a shell expression")]
#[case::unset("START --cores $N", "--cores may come from $N, which the pod does not set")]
#[case::branch(
    "if true; then SPARK_WORKER_CORES=1; fi; START",
    "SPARK_WORKER_CORES may come from a shell expression in the container's script"
)]
#[case::guarded(
    "[ -f /x ] && export SPARK_WORKER_CORES=1; START",
    "SPARK_WORKER_CORES may come from a shell expression in the container's script"
)]
#[case::after_a_chain(
    "grep -q big /etc/tier && export SPARK_WORKER_CORES=1; START",
    "SPARK_WORKER_CORES may come from a shell expression in the container's script"
)]
#[case::after_a_subshell(
    "(export SPARK_WORKER_CORES=1; true; ); START",
    "SPARK_WORKER_CORES may come from a shell expression in the container's script"
)]
#[case::read(
    "read N </etc/cores; START -c ${N:-4}",
    "-c may come from a shell expression in the container's script"
)]
#[case::either_branch(
    "if [ $TIER = big ]; then START -m 32g; else START -m 4g; fi",
    "SPARK_WORKER_CORES, SPARK_WORKER_MEMORY and SPARK_DAEMON_MEMORY may come from any of several commands that start it"
)]
#[case::two_workers(
    "START -m 4g & START -m 4g",
    "SPARK_WORKER_CORES, SPARK_WORKER_MEMORY and SPARK_DAEMON_MEMORY may come from any of several commands that start it"
)]
#[case::options_in_an_array(
    "A=(--memory 2g m); start-worker.sh \"${A[@]}\"",
    "SPARK_WORKER_CORES and SPARK_WORKER_MEMORY may come from a shell expression"
)]
#[case::copied(
    "cp /conf/* /opt/spark/conf/ && START",
    "SPARK_WORKER_CORES, SPARK_WORKER_MEMORY and SPARK_DAEMON_MEMORY may come from a spark-env.sh that the script writes or reads"
)]
#[case::more_options(
    "START $EXTRA",
    "SPARK_WORKER_CORES and SPARK_WORKER_MEMORY may come from $EXTRA, which the pod does not set"
)]
#[case::sourced(
    "source /etc/sizes; START",
    "SPARK_WORKER_CORES, SPARK_WORKER_MEMORY and SPARK_DAEMON_MEMORY may come from a `source` command in the container's script"
)]
#[case::written(
    "echo X=1 >> conf/spark-env.sh; START",
    "SPARK_WORKER_CORES, SPARK_WORKER_MEMORY and SPARK_DAEMON_MEMORY may come from a spark-env.sh that the script writes or reads"
)]
#[case::several(
    "SPARK_WORKER_INSTANCES=2 START",
    "SPARK_WORKER_CORES and SPARK_WORKER_MEMORY may come from several workers at once, as SPARK_WORKER_INSTANCES is set"
)]
fn what_only_running_the_script_would_tell(#[case] text: &str, #[case] problem: &str) {
    let outcome = create(&script(text)).run();
    assert_eq!(outcome.requests()[0], "");
    let expected = format!("[size-hidden] container \"spark\": {problem}. ");
    assert!(outcome.warnings().last().unwrap().starts_with(&expected), "{outcome:?}");
}

fn from(name: &str, source: Value) -> Value {
    json!({"name": name, "valueFrom": source})
}

#[rstest]
#[case::last_entry_wins(env(&[(CORES, "500m"), (POOL, "4g"), (CORES, "2")]))]
#[case::references(env(&[("N", "2"), ("G", "4"), ("M", "$(G)g"), (CORES, "$(N)"), (POOL, "$(M)"), ("N", "7")]))]
#[case::bytes(env(&[(CORES, "+2"), (POOL, "4294967296")]))]
#[case::padded_long_suffix(env(&[(CORES, "2"), (POOL, " 4GB ")]))]
#[case::flags_in_args(json!({"args": ["-c", "2", "--memory", "4g"]}))]
#[case::flag_replaces_a_tiny_pool(json!({"args": ["-c", "2", "-m", "4g"]}).merged(env(&[(POOL, "4096")])))]
fn in_env_and_arguments(#[case] container: Value) {
    assert_eq!(
        create(&worker(&[], NONE, NONE).with_container(container)).run().requests(),
        REQUESTS
    );
}

#[test]
fn the_downward_api_is_read_from_the_pod() {
    let variables = json!({"env": [
        from(CORES, json!({"resourceFieldRef": {"resource": "limits.cpu"}})),
        from("MIB", json!({"resourceFieldRef": {"resource": "limits.memory", "divisor": "1Mi"}})),
        {"name": POOL, "value": "$(MIB)m"},
    ]});
    let pod = worker(&[], NONE, ["1500m", "4Gi"]).with_container(variables);
    // Raising the limit would only raise the pool with it.
    let outcome = create(&pod).rule("memory-headroom", "fix").run();
    assert_eq!(outcome.limits(), ["1500m", "4Gi"]);
    assert_eq!(
        outcome.warnings(),
        [
            "[memory-headroom] container \"worker\": with SPARK_WORKER_MEMORY=4096m (from a $(VAR) reference) it needs 6272Mi, more \
          than its memory limit of 4Gi. Set that size lower, instead of taking it from the container's memory."
        ]
    );
}

#[rstest]
#[case::secret(json!({"env": [from(POOL, json!({"secretKeyRef": {"name": "s", "key": "k"}}))]}), "SPARK_WORKER_MEMORY may come from Secret \"s\"")]
#[case::config_map(json!({"env": [from(POOL, json!({"configMapKeyRef": {"name": "c", "key": "k"}}))]}), "SPARK_WORKER_MEMORY may come from ConfigMap \"c\" (not found)")]
#[case::env_from(json!({"envFrom": [{"secretRef": {"name": "s"}}]}), "SPARK_WORKER_CORES, SPARK_WORKER_MEMORY and SPARK_DAEMON_MEMORY may come from Secret \"s\"")]
#[case::unset_limit(json!({"env": [from(POOL, json!({"resourceFieldRef": {"resource": "limits.memory"}}))]}), "SPARK_WORKER_MEMORY may come from the node's size, as limits.memory is unset")]
fn no_variable_is_written_over_a_hidden_one(#[case] container: Value, #[case] problem: &str) {
    let outcome = create(&worker(&[], ["2", "8Gi"], NONE).with_container(container)).run();
    assert_eq!(outcome.variables()[1], "");
    let expected = format!("[size-hidden] container \"worker\": {problem}. ");
    assert!(outcome.warnings().last().unwrap().starts_with(&expected), "{outcome:?}");
}

#[rstest]
#[case::unfollowed(
    scripted("supervise app 'start-worker.sh m --memory 32g'"),
    "a command line that the policy cannot follow"
)]
#[case::before_an_entrypoint(
    scripted("export SPARK_WORKER_MEMORY=32g; exec /run.sh"),
    "a command line that the policy cannot follow"
)]
#[case::mounted(scripted("/scripts/run.sh").mounting_conf("/scripts"), "the mounted script /scripts/run.sh")]
#[case::mounted_namesake(scripted("/scripts/start-worker.sh").mounting_conf("/scripts"), "the mounted script /scripts/start-worker.sh")]
#[case::conf_directory(scripted(&format!("SPARK_CONF_DIR=$DIR {START}")).mounting_conf("/etc/x"), "a conf directory named by $DIR, which the pod does not set")]
fn no_variable_is_written_under_a_script_that_may_set_it(#[case] pod: Value, #[case] cause: &str) {
    let pod = pod.labelled("spark-role", "worker").with_container(resources(NONE, ["2", "4Gi"]));
    let outcome = create(&pod).run();
    assert_eq!(outcome.variables(), NONE);
    assert!(outcome.warnings()[0].contains(&format!(" may come from {cause}. ")), "{outcome:?}");
}

#[test]
fn the_downward_api_may_round_the_limit_up() {
    let limit = json!({"resourceFieldRef": {"resource": "limits.memory", "divisor": "1Mi"}});
    let variables = json!({"env": [from("MIB", limit), {"name": POOL, "value": "$(MIB)m"}]});
    let outcome = create(&worker(&[], NONE, ["1", "4G"]).with_container(variables)).run();
    assert_eq!(outcome.rules(), ["worker-env", "memory-headroom"]);
}

#[test]
fn env_beats_env_from_and_a_prefix_rules_a_source_out() {
    let sized = worker(&[(CORES, "2"), (POOL, "4g")], NONE, NONE);
    let secret = |prefix| json!({"envFrom": [{"prefix": prefix, "secretRef": {"name": "s"}}]});
    let doubted = create(&sized.with_container(secret(""))).run();
    assert_eq!(
        (doubted.requests(), doubted.rules()),
        (REQUESTS, vec!["missing-requests", "size-hidden"])
    );
    assert_eq!(create(&sized.with_container(secret("AWS_"))).run().rules(), ["missing-requests"]);
}

#[rstest]
#[case(
    CORES,
    "500m",
    "SPARK_WORKER_CORES=500m is not a whole number. Write 1, and put the fraction in the CPU request."
)]
#[case(CORES, "", "SPARK_WORKER_CORES=\"\" is not a whole number. Write one such as 2.")]
#[case(CORES, "2 ", "SPARK_WORKER_CORES=\"2 \" is not a whole number. Write 2.")]
#[case(CORES, "2147483648", "SPARK_WORKER_CORES=2147483648 is too large to represent. Lower it.")]
#[case(
    POOL,
    "4096",
    "SPARK_WORKER_MEMORY=4096 has no unit, so the worker reads bytes and exits. Write 4096m."
)]
#[case(POOL, "1.5g", "SPARK_WORKER_MEMORY=1.5g is not a size that Spark accepts. Write 1536m.")]
#[case(POOL, "4 GB", "SPARK_WORKER_MEMORY=\"4 GB\" is not a size that Spark accepts. Write 4g.")]
#[case(POOL, "0g", "SPARK_WORKER_MEMORY=0g is under 1 MiB, so the worker exits. Raise it.")]
#[case(POOL, "3p", "SPARK_WORKER_MEMORY=3p is too large to represent. Lower it.")]
#[case(
    POOL,
    "$(UNSET)",
    "SPARK_WORKER_MEMORY=$(UNSET) is not a size that Spark accepts. Write a whole number and a unit, such as 4g or 512m."
)]
#[case(
    "SPARK_DAEMON_MEMORY",
    "2gb",
    "SPARK_DAEMON_MEMORY=2gb is pasted into -Xmx, where the JVM refuses that unit. Write 2g."
)]
#[case(
    "SPARK_DAEMON_MEMORY",
    "2Gi",
    "SPARK_DAEMON_MEMORY=2Gi is pasted into -Xmx, where the JVM refuses that unit. Write 2g."
)]
#[case(
    "SPARK_DAEMON_MEMORY",
    "2048",
    "SPARK_DAEMON_MEMORY=2048 has no unit, so the JVM reads bytes and exits. Write 2048m."
)]
fn size_syntax(#[case] name: &str, #[case] value: &str, #[case] message: &str) {
    let outcome = create(&worker(&[(name, value)], ["2", "8Gi"], NONE)).run();
    assert_eq!(outcome.denial(), format!("[size-syntax] container \"worker\": {message}"));
}

#[rstest]
#[case::equals_sign(json!({"args": ["--cores=2"]}), "the worker exits on --cores=, as it takes no equals sign. Put a space there.")]
#[case::under_a_flag(json!({"args": ["-c", "2"]}).merged(env(&[(CORES, "0.5")])), "SPARK_WORKER_CORES=0.5 is not a whole number. Write 1, and put the fraction in the CPU request.")]
fn what_ends_the_worker_despite_a_flag(#[case] container: Value, #[case] message: &str) {
    let outcome = create(&worker(&[], ["2", "8Gi"], NONE).with_container(container)).run();
    assert_eq!(outcome.denial(), format!("[size-syntax] container \"worker\": {message}"));
}

#[test]
fn a_kubernetes_suffix_depends_on_the_version() {
    let pod = worker(&[(CORES, "2"), (POOL, "4Gi")], REQUESTS, NONE);
    let message = "[size-syntax] container \"worker\": SPARK_WORKER_MEMORY=4Gi is refused before Spark 4.2. Write 4g.";
    assert_eq!(create(&pod).run().warnings(), [message]);
    assert_eq!(create(&pod.labelled("spark-version", "4.1.2")).run().denial(), message);
    create(&pod.labelled("spark-version", "4.2.0")).run().assert_untouched();
}

//! What a CI job needs of the command. e2e-tests holds the SARIF to its schema.

use policy_host::fixtures::repository;
use spark_sizing_policy::rules;

use crate::support::*;

const HOSTILE: &str = "<a href=\"x\">&amp;]]> [x](y) {0} \u{1b}[31m\u{ffff}";
const WORKER: &str = "\
# Line 1
apiVersion: v1
kind: Pod
metadata: {name: w}
spec:
  containers:
    - name: logs
      env: [{name: SPARK_WORKER_MEMORY, value: 1g}]
    - name: worker
      command: [spark-class, org.apache.spark.deploy.worker.Worker]
      env:
        - {name: SPARK_WORKER_CORES, value: '1'}
        - name: SPARK_WORKER_MEMORY
          value: 8g
      resources: {limits: {memory: 4Gi}}
";

#[rstest]
#[case::passed(executor("1", "1g", ["1", "1408Mi"], ["", "1408Mi"]), [0, 0, 0])]
#[case::warned(worker(&[], NONE, NONE), [0, 0, 1])]
#[case::fixed(worker(&[(CORES, "1"), (POOL, "1g")], NONE, NONE), [0, 1, 1])]
#[case::denied(worker(&[(CORES, "1"), (POOL, "8g")], NONE, ["", "1Gi"]), [1, 1, 1])]
fn fail_on_names_the_mildest_verdict_that_fails(#[case] object: Value, #[case] statuses: [i32; 3]) {
    let files = [("in.yaml", yaml(&[object]))];
    for format in ["text", "json", "sarif", "junit"] {
        let status =
            |level| check(&format!("--fail-on {level} --output {format} in.yaml"), &files).status;
        assert_eq!(["deny", "fix", "warn"].map(status), statuses);
    }
}

#[rstest]
#[case::a_variable("w.yaml", WORKER.to_owned(), 13)]
#[case::a_later_document("w.yaml", format!("{{apiVersion: v1, kind: Service}}\n---\n{WORKER}"), 15)]
#[case::windows("w.yaml", format!("\u{feff}{}", WORKER.replace('\n', "\r\n")), 13)]
#[case::the_last_of_a_conf("a b.conf", "spark.executor.memory 1g\n# spark.executor.memory\nspark.executor.memory 1.5g\nspark.x y\n".into(), 3)]
#[case::inside_a_block(
    "c.yaml",
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: spark-drv-0-conf-map}\ndata:\n  spark.properties: |\n    spark.x=y\n    spark.executor.memory=1.5g\n".into(),
    7
)]
fn sarif_points_at_the_line(#[case] name: &str, #[case] text: String, #[case] line: u64) {
    let sarif = check("--output sarif .", &[(name, text)]).json();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["level"], "error");
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": name.replace(' ', "%20")}, "region": {"startLine": line}})
    );
}

#[test]
fn sarif_finds_the_line_in_a_json_list() {
    let worker: Value = serde_saphyr::from_str(WORKER).unwrap();
    let text = format!(
        "{:#}",
        json!({"apiVersion": "v1", "kind": "List", "items": [pod(json!({})), worker]})
    );
    let sarif = check("--output sarif in.json", &[("in.json", &text)]).json();
    let line =
        &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"];
    let from_there: Vec<_> =
        text.lines().skip(line.as_u64().unwrap() as usize - 1).map(str::trim).collect();
    assert_eq!(from_there[..2], ["\"name\": \"SPARK_WORKER_MEMORY\",", "\"value\": \"8g\""]);
}

fn hostile_files() -> [(&'static str, String); 2] {
    let worker = worker(&[(CORES, "1"), (POOL, "8g")], NONE, ["", "1Gi"]);
    let objects = [
        worker.merged(json!({"metadata": {"name": HOSTILE}})),
        executor("1", "1g", ["1", "2Gi"], NONE),
    ];
    [("<in>.json", json!(objects).to_string()), ("broken.yaml", "kind: [".to_owned())]
}

#[test]
fn junit_has_a_case_for_each_object_and_each_error() {
    let run = check("--output junit .", &hostile_files());
    let document = roxmltree::Document::parse(&run.stdout).unwrap();
    let counts =
        ["tests", "failures", "errors"].map(|key| document.root_element().attribute(key).unwrap());
    assert_eq!((run.status, counts), (2, ["3", "1", "1"]));
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.attribute("message").unwrap().starts_with("[memory-over-limit]"));
    let case = failure.parent().unwrap();
    assert!(case.attribute("name").unwrap().contains("<a href=\"x\">&amp;]]> [x](y) {0}"));
    assert_eq!(case.attribute("classname"), Some("./<in>.json"));
}

#[test]
fn users_text_makes_no_link_placeholder_or_escape() {
    let sarif = check("--output sarif .", &hostile_files()).json();
    let message = sarif["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
    assert!(message.contains(r"\[x\](y) {{0}}"), "{message}");
    assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], false);
    for flags in [".", "--brief ."] {
        let text = check(flags, &hostile_files()).stdout;
        assert!(text.contains("[x](y) {0}") && text.contains("[31m") && !text.contains('\u{1b}'));
    }
}

#[test]
fn every_rule_is_explained() {
    let explain = |arguments: &[&str]| run_in(&repository(""), &[&["explain"], arguments].concat());
    let list = explain(&[]).stdout;
    for rule in rules() {
        assert!(list.contains(rule.summary()));
        assert!(explain(&[rule.id()]).stdout.ends_with(&rule.manual()));
    }
    let mistyped = explain(&["celing"]);
    assert!(mistyped.status == 2 && mistyped.stderr.contains("'ceiling'"));
}

#[rstest]
fn completions_know_the_flags(#[values("bash", "zsh", "fish")] shell: &str) {
    let script = run_in(&repository(""), &["completions", shell]).stdout;
    assert!(["in-place", "reserve-max", "sarif"].iter().all(|word| script.contains(word)));
}

/// clap completes no positional argument in fish.
#[rstest]
fn completions_know_the_rules(#[values("bash", "zsh")] shell: &str) {
    let script = run_in(&repository(""), &["completions", shell]).stdout;
    let ids: Vec<_> = rules().map(|rule| rule.id()).collect();
    assert!(ids.contains(&"ceiling") && script.contains(&ids.join(" ")), "{script}");
}

#[rstest]
#[case("ch", "check")]
#[case("check --bri", "--brief")]
#[case("explain ceil", "ceiling")]
#[case("plan --emit vol", "volcano")]
fn bash_completes(#[case] typed: &str, #[case] completed: &str) {
    let script = run_in(&repository(""), &["completions", "bash"]).stdout;
    let tab = r#"COMP_WORDS=("$0" "$@"); COMP_CWORD=$#
        _spark__sizing "$0" "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[@]}""#;
    let mut bash = std::process::Command::new("bash");
    bash.args(["-c", &(script + tab), "spark-sizing"]).args(typed.split(' '));
    assert_eq!(String::from_utf8(bash.output().unwrap().stdout).unwrap().trim(), completed);
}

#[test]
fn the_pre_commit_hooks_skip_what_a_commit_also_holds() {
    let hooks = std::fs::read_to_string(repository(".pre-commit-hooks.yaml")).unwrap();
    let hooks: Vec<Value> = serde_saphyr::from_str(&hooks).unwrap();
    let fixable = WORKER.replace("{limits: {memory: 4Gi}}", "{}");
    let files = [
        ("denied.yaml", WORKER),
        ("fixable.yaml", &fixable),
        ("package.json", "{\"name\": \"site\"}"),
        ("values.yaml", "replicas: 2"),
        ("log4j2.properties", "rootLogger.level = info"),
    ];
    for (hook, fixes) in hooks.iter().zip([false, true]) {
        let (folder, entry) = (Folder::of(&files), hook["entry"].as_str().unwrap());
        let run = |names| {
            folder.run(&format!("{} {names}", entry.strip_prefix("spark-sizing ").unwrap()))
        };
        assert_eq!(run("fixable.yaml package.json values.yaml log4j2.properties").status, 0);
        assert_eq!(folder.read("fixable.yaml") != fixable, fixes);
        assert_eq!(run("denied.yaml").status, 1);
    }
}

//! `spark-sizing check` reads files as people have them.

use policy_host::fixtures;

use crate::support::*;

const CLEAN: &str = r#"apiVersion: v1
kind: Pod
metadata:
  name: w
  labels: {spark-role: worker}
spec:
  containers:
    - name: worker
      env:
        - {name: SPARK_WORKER_CORES, value: "8"}
      resources:
        limits: {memory: 16Gi}
"#;

fn object() -> Value {
    serde_saphyr::from_str(CLEAN).unwrap()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[rstest]
#[case::crlf(CLEAN.replace('\n', "\r\n").into())]
#[case::byte_order_mark(format!("\u{feff}{CLEAN}").into())]
#[case::utf16(utf16(CLEAN))]
#[case::helm(format!("---\n# Source: empty.yaml\n---\n\n---\n# Source: w.yaml\n{CLEAN}...\n---\n").into())]
#[case::helm_from_a_registry(format!("Pulled: charts.example/spark:2\nDigest: sha256:0f\n---\n{CLEAN}").into())]
#[case::directive(format!("%YAML 1.1\n---\n{CLEAN}").into())]
#[case::latin1_comment([b"# caf\xe9\n", CLEAN.as_bytes()].concat())]
#[case::commit_hash(CLEAN.replace("{spark-role", "{commit: 5e77001, spark-role").into())]
#[case::merge_last(format!("{}      <<: {{resources: {{limits: {{memory: 16Gi}}}}}}\n", CLEAN.replace("16Gi", "1Mi")).into())]
#[case::json_with_a_control(object().merged(json!({"metadata": {"annotations": {"a": "\u{80}"}}})).to_string().into())]
#[case::anchors(CLEAN.replace("spark-role: worker", "spark-role: &role worker").replace("- name: worker", "- <<: {name: *role}").into())]
#[case::repeated_key(CLEAN.replace("  name: w\n", "  name: x\n  name: w\n").into())]
#[case::json(format!("{:#}", object()).replace("  ", "\t").into())]
#[case::kubectl_list(yaml(&[json!({"apiVersion": "v1", "kind": "List", "items": [object()]})]).into())]
#[case::api_list(json!({"apiVersion": "v1", "kind": "PodList", "items": [object().merged(json!({"kind": null, "apiVersion": null}))]}).to_string().into())]
#[case::bare_request(fixtures::request(&object(), None).to_string().into())]
fn every_form_gives_the_same_report(#[case] content: Vec<u8>) {
    let clean = check("-", &[("stdin", CLEAN)]);
    assert!(
        clean.stdout.starts_with("FIXED Pod default/w (standard input)\n")
            && !clean.stdout.contains('\u{1b}')
    );
    let run = check("-", &[("stdin", content)]);
    assert_eq!((run.status, run.stdout, run.stderr), (0, clean.stdout, String::new()));
}

#[test]
fn an_octal_mode_keeps_its_value() {
    let manifest = format!("{CLEAN}  volumes:\n    - secret: {{defaultMode: 0644}}\n");
    assert!(check("--fix -", &[("stdin", manifest)]).stdout.contains("defaultMode: 420\n"));
}

#[rstest]
#[case::yaml("bad.yaml", b"kind: Pod\nspec: [a\nb: c: d\n", "line ")]
#[case::json("bad.json", b"{}\n{}\n{\"kind\": }", "line 3: expected value at column 10")]
#[case::later_document("bad.yaml", b"---\na: 1\n---\nb: 1\nc: d: e\n", "line 5: ")]
#[case::control_character("bad.yaml", b"a: 1\nb: \x1b\n", "line 2: control characters")]
#[case::tag_with_a_comma("bad.yaml", b"a: [test, !, -f]\n", "line 1: cannot be read; quote")]
#[case::tab("bad.yaml", b"a:\n\tb: 1\n", "indent with spaces")]
#[case::fence("bad.yaml", b"```yaml\na: 1\n```\n", "remove the Markdown fence")]
#[case::json_comment("bad.json", b"// a\n{\n\"a\": 1}\n", "remove the // comment")]
#[case::no_break_space("bad.yaml", b"a:\xc2\xa01\nb: 2\n", "replace the no-break space")]
#[case::deep("bad.yaml", &[b'['; 100_000], "line 1: ")]
#[case::no_kind(
    "bad.yaml",
    b"---\n- 1\n",
    "document 1, item 1: not a Kubernetes object, as it has no kind"
)]
#[case::no_version(
    "bad.yaml",
    b"kind: StatefulSet\n",
    "document 1: this StatefulSet has no apiVersion"
)]
#[case::kind_in_lower_case(
    "bad.yaml",
    b"apiVersion: apps/v1\nkind: Statefulset\n",
    "no kind \"Statefulset\""
)]
#[case::kind_with_a_period("bad.yaml", b"apiVersion: v1\nkind: Pod.\n", "no kind \"Pod.\"")]
#[case::group(
    "bad.yaml",
    b"apiVersion: app/v1\nkind: StatefulSet\n",
    "no kind \"StatefulSet\" in \"app/v1\""
)]
#[case::not_a_conf("bad.conf", b"--conf spark.executor.memory=4g\n", "no line sets a spark.* key")]
fn one_broken_file_does_not_hide_the_others(
    #[case] name: &str,
    #[case] content: &[u8],
    #[case] cause: &str,
) {
    let run =
        check(&format!("{name} good.yaml"), &[(name, content), ("good.yaml", CLEAN.as_bytes())]);
    assert_eq!(run.status, 2);
    assert!(
        run.stderr.starts_with(&format!("error: {name}: ")) && run.stderr.contains(cause),
        "{}",
        run.stderr
    );
    assert!(run.stdout.starts_with("FIXED Pod"));
}

#[rstest]
#[case::missing("nowhere.yaml", "error: nowhere.yaml: No such file")]
#[case::nothing_to_check("docs", "error: docs: holds no YAML, JSON or conf file")]
fn a_path_with_nothing_behind_it_is_an_error(#[case] path: &str, #[case] error: &str) {
    let run = check(path, &[("docs/notes.txt", "")]);
    assert!(run.status == 2 && run.stderr.starts_with(error), "{}", run.stderr);
}

#[test]
fn a_directory_may_hold_other_files() {
    let files = [
        ("a/w.YML", CLEAN),
        ("Chart.yaml", "apiVersion: v2\nname: c"),
        ("values.yaml", "kind: Deployment\nreplicas: 2"),
        ("nginx.conf", "user www;"),
        (".git/x.json", "{"),
        ("README.md", ""),
    ];
    let run = check("--output json .", &files);
    assert_eq!((run.status, run.json()["objects"].as_array().unwrap().len()), (0, 1));
}

#[rstest]
#[case::in_a_directory("pods.ndjson", ".")]
#[case::named_as_yaml("pods.yaml", "pods.yaml")]
#[case::named_as_a_conf("pods.conf", "pods.conf")]
#[case::piped("stdin", "-")]
fn json_lines_are_read_by_any_name(#[case] name: &str, #[case] path: &str) {
    let run = check(&format!("--output json {path}"), &[(name, format!("{0}\n{0}\n", object()))]);
    assert_eq!((run.status, run.json()["objects"].as_array().unwrap().len()), (0, 2));
}

#[test]
fn a_fix_writes_no_replaced_character() {
    let run = check("--fix -", &[("stdin", b"kind: Pod\nname: caf\xe9\n")]);
    assert!(run.status == 2 && run.stderr.contains("line 2: not UTF-8"), "{}", run.stderr);
}

#[test]
fn an_alias_bomb_is_refused() {
    let levels: String = (1..12)
        .map(|level| {
            format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(","))
        })
        .collect();
    let run = check("-", &[("stdin", format!("a0: &a0 [x]\n{levels}"))]);
    assert!(run.status == 2 && run.stderr.starts_with("error: standard input: "), "{}", run.stderr);
}

#[test]
fn a_files_name_is_shown_as_it_is_spelled() {
    let name = "cafe\u{301}\u{2014}\u{6d4b}.yaml";
    assert_eq!(
        check("--output json .", &[(name, CLEAN)]).json()["objects"][0]["file"],
        format!("./{name}")
    );
}

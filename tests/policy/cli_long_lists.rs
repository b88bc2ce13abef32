//! A file that is read in pieces, on every core, gives what it would if it were read whole.

use crate::support::*;

const PODS: usize = 60;

/// Together they take several pieces.
fn pods() -> Vec<Value> {
    let pod = |index| {
        let named = sized_worker().merged(json!({"metadata": {"name": format!("w-{index}")}}));
        named.annotated("padding", &"\u{6d4b}}, {".repeat(7000))
    };
    (0..PODS).map(pod).collect()
}

fn list() -> Value {
    json!({"apiVersion": "v1", "items": pods(), "kind": "List"})
}

/// As kubectl prints it, but with each pod on one line.
fn yaml_list(lead: &str) -> String {
    let items: String = pods().iter().map(|pod| format!("{lead}{pod}\n")).collect();
    format!("apiVersion: v1\nitems:\n{items}kind: List\n")
}

#[rstest]
#[case::indented(format!("{:#}", list()))]
#[case::on_one_line(list().to_string())]
#[case::an_array(format!("{:#}", list()["items"]))]
#[case::json_lines(pods().iter().map(|pod| format!("{pod}\n")).collect())]
#[case::of_the_api_server(format!("{:#}", list()).replace(r#""kind": "Pod","#, "").replace(r#""List""#, r#""PodList""#))]
#[case::documents(pods().iter().map(|pod| format!("---\n# A pod\n{pod}\n")).collect())]
#[case::yaml(yaml_list("- "))]
#[case::yaml_on_windows(yaml_list("  - ").replace('\n', "\r\n"))]
#[case::with_an_anchor(yaml_list("- ").replacen(r#""Pod""#, "&kind Pod", 1).replace(r#""Pod""#, "*kind"))]
#[case::with_dashes_in_a_text(yaml_list("- ").replace("}, {\u{6d4b}", "}\n- "))]
fn every_pod_is_reported_in_order_with_its_line(#[case] text: String) {
    let twice = format!("{text}\n---\n{text}");
    let report = check("--output json -", &[("stdin", &twice)]).json();
    let (objects, lines) = (report["objects"].as_array().unwrap(), Vec::from_iter(twice.lines()));
    assert_eq!((objects.len(), &report["errors"]), (2 * PODS, &json!([])));
    for (object, index) in objects.iter().zip((0..PODS).cycle()) {
        assert_eq!([&object["name"], &object["verdict"]], [&format!("w-{index}"), "fixed"]);
        let mut from_there = lines[object["line"].as_u64().unwrap() as usize - 1..].iter().take(6);
        assert!(from_there.any(|line| line.contains(&format!("\"w-{index}\""))), "{index}");
    }
}

#[rstest]
#[case::json(format!("{:#}", list()))]
#[case::yaml(yaml_list("- "))]
fn an_error_far_down_has_its_line(#[case] text: String, #[values(30, 59)] pod: usize) {
    let name = format!("\"w-{pod}\"");
    let line = text.lines().position(|line| line.contains(&name)).unwrap() + 1;
    let run = check("-", &[("stdin", text.replace(&name, "@"))]);
    assert!(
        run.stderr.starts_with(&format!("error: standard input: line {line}: ")),
        "{}",
        run.stderr
    );
    assert_eq!(check("-", &[("stdin", &text.as_bytes()[..text.len() / 2])]).status, 2);
}

#[test]
fn a_long_list_is_fixed_in_place() {
    let folder = Folder::of(&[("pods.yaml", yaml_list("- "))]);
    assert_eq!(folder.run("check --fix --in-place pods.yaml").status, 0);
    assert_eq!(folder.run("check --fail-on fix pods.yaml").status, 0);
}

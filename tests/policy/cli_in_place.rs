//! `check --fix --in-place` changes only the values that the policy does.

use policy_host::fixtures::{self, Capture};

use crate::support::*;

pub const WORKERS: &str = "\
# The nightly cluster
apiVersion: v1
kind: Service   # not Spark's
metadata: {name: master}
---
kind: StatefulSet
apiVersion: apps/v1
metadata:
  name: workers
  labels: &labels
    team: 'data'

spec:
  template:
    metadata:
      labels: *labels
    spec:
      containers:
      - name: worker
        command: [spark-class, org.apache.spark.deploy.worker.Worker]
        env:
        - {name: SPARK_WORKER_CORES, value: \"8\"}  # one socket
        - {name: SPARK_WORKER_MEMORY, value: 8g}
  # Keep it even
  replicas: 2
";

/// The file afterwards, which must hold what `--fix` prints and need no second fix.
fn fixed(settings: Value, name: &str, text: &str) -> String {
    let folder = Folder::of(&[(name, text), ("s", &settings.to_string())]);
    let run = |flags| folder.run(&format!("check --policy s --fix {flags} {name}"));
    let (printed, first) = (run("").stdout, run("--in-place"));
    assert!(first.stdout.contains(&format!("Fixed in place: {name}\n")), "{}", first.stderr);
    let result = folder.read(name);
    let objects = |text: &str| serde_saphyr::from_multiple::<Value>(text).unwrap();
    assert_eq!(objects(&run("").stdout), objects(&printed));
    assert!(!run("--in-place").stdout.contains("Fixed in place"));
    result
}

fn keeps_every_line(before: &str, after: &str) -> bool {
    let mut lines = after.split_inclusive('\n');
    before.split_inclusive('\n').all(|line| lines.any(|it| it == line))
}

#[rstest]
#[case::plain(WORKERS.to_owned())]
#[case::windows(format!("\u{feff}{}", WORKERS.replace('\n', "\r\n")))]
fn comments_order_and_anchors_stay(#[case] text: String) {
    let result = fixed(json!({}), "w.yaml", &text);
    assert!(keeps_every_line(&text, &result), "{result}");
    assert!(result.contains("            memory: 12672Mi"), "{result}");
    assert_eq!(result.matches('\r').count() == result.matches('\n').count(), text.contains('\r'));
}

#[rstest]
#[case::in_a_script(
    "        args:\n        - |\n          spark://master\n\n          # sleep 9 \n"
)]
#[case::among_variables("          # - {name: SPARK_LOG_DIR, value: /tmp}\n")]
fn a_fix_comes_after_the_last_entrys_own_comments(#[case] last: &str) {
    let text = WORKERS.replace("  # Keep it even\n", &format!("{last}  # Keep it even\n"));
    let result = fixed(json!({}), "w.yaml", &text);
    assert!(keeps_every_line(&text, &result), "{result}");
    assert!(result.contains(&format!("{last}        resources:\n")), "{result}");
}

#[rstest]
#[case::empty("resources: {}")]
#[case::null("resources:")]
#[case::flow("resources: {limits: {memory: 16Gi}}")]
#[case::flow_over_lines("resources: {\n          limits: {memory: 16Gi},\n        }")]
#[case::commented_brackets("resources: {  # later\n        }")]
#[case::commented_null("resources: # later")]
#[case::after_a_comment_at_the_margin(
    "resources:\n# note\n          limits: # note\n            memory: 16Gi\n# note"
)]
#[case::after_kept_blank_lines(
    "resources:\n          limits:\n            memory: 16Gi\n          x: |+\n            a\n\n"
)]
#[case::half_stated("resources:\n          requests:\n            cpu: 4 # shared")]
#[case::merged("<<: {resources: {limits: {memory: 16Gi}}}")]
fn any_layout_of_the_place_is_patched(#[case] resources: &str) {
    let text = WORKERS.replace("        env:\n", &format!("        {resources}\n        env:\n"));
    let result = fixed(json!({}), "w.yaml", &text);
    assert_eq!(result.matches('#').count(), text.matches('#').count());
}

#[test]
fn every_example_and_capture_is_patched_as_a_list_in_either_format() {
    let examples = ["worker-sized", "worker-limited", "podgroup-dynamic", "kubeflow-application"];
    let mut objects: Vec<_> =
        examples.into_iter().flat_map(|it| fixtures::example(it).unwrap()).collect();
    for name in ["volcano-dynamic", "explicit-overhead", "statefulset-allocator"] {
        objects.extend(Capture::load(name).unwrap().requests.iter().map(|it| it["object"].clone()));
    }
    let list = json!({"apiVersion": "v1", "items": objects, "kind": "List"});
    let settings = repairing().merged(json!({"rules": {"missing-limits": "fix"}}));
    fixed(settings.clone(), "list.yaml", &yaml(std::slice::from_ref(&list)));
    for text in [list.to_string(), format!("{list:#}\n")] {
        serde_json::from_str::<Value>(&fixed(settings.clone(), "list.json", &text)).unwrap();
    }
}

#[rstest]
#[case::added("", &format!("{MAXIMUM}=10\n"))]
#[case::after_a_backslash("spark.a=1\\", &format!("spark.a=1\\\n\n{MAXIMUM}=10\n"))]
#[case::in_its_place(&format!("  {MAXIMUM}\t: 50\r\n# end"), &format!("  {MAXIMUM}\t: 10\r\n# end"))]
#[case::continued(&format!("{MAXIMUM} \\\n  5\\\n  0\n"), &format!("{MAXIMUM} 10\n"))]
fn a_conf_has_its_repair_once(#[case] before: &str, #[case] after: &str) {
    let text = |end| format!("# Nightly\n{UNBOUNDED}{end}");
    assert_eq!(fixed(repairing(), "job.conf", &text(before)), text(after));
}

#[test]
fn a_line_that_a_later_one_overrides_is_warned_of() {
    let conf = format!("{UNBOUNDED}{MAXIMUM} 4\n\n# spark-sizing: ceiling\n{MAXIMUM}=10\n");
    let report = check("job.conf", &[("job.conf", &conf)]).stdout;
    assert!(report.contains(&format!("{MAXIMUM}=4 is overridden by a later line")), "{report}");
    create(&driver_config_map(&conf)).run().assert_untouched();
}

#[test]
fn a_comment_on_a_block_that_is_replaced_stays() {
    let group = "apiVersion: scheduling.volcano.sh/v1beta1\nkind: PodGroup\nmetadata:\n  name: g\n  annotations:\n    \
         spark-sizing/conf: spark.executor.instances=2\nspec:\n  minMember: 1\n  minResources:\n    cpu: >- # why\n      1\n";
    assert!(
        fixed(json!({}), "g.yaml", group).contains("    cpu: \"3\" # why\n    memory: 4224Mi\n")
    );
}

#[test]
fn each_line_keeps_its_own_ending() {
    let text = WORKERS.replace("cluster\n", "cluster\r\n").replace("worker\n", "worker\r\n");
    assert!(keeps_every_line(&text, &fixed(json!({}), "w.yaml", &text)));
}

#[rstest]
#[case(
    "resources: &shared {limits: {memory: 16Gi}}\n      - {name: logs, resources: *shared}",
    "line 6: the change is to what the anchor &shared shares"
)]
#[case(
    "x: &shared {limits: {memory: 16Gi}}\n        resources: *shared",
    "line 25: the change is to what the alias *shared brings in"
)]
fn a_file_that_cannot_be_patched_faithfully_is_left_alone(
    #[case] resources: &str,
    #[case] cause: &str,
) {
    let text = WORKERS.replace("  # Keep", &format!("        {resources}\n  # Keep"));
    let folder = Folder::of(&[("shared.yaml", &*text), ("plain.yaml", WORKERS)]);
    let run = folder.run("check --fix --in-place .");
    assert_eq!((run.status, folder.read("shared.yaml")), (2, text));
    assert!(
        run.stderr.starts_with(&format!("error: ./shared.yaml: left untouched: {cause}")),
        "{}",
        run.stderr
    );
    assert_ne!(folder.read("plain.yaml"), WORKERS);
}

#[test]
fn standard_input_has_no_place() {
    let run = check("--fix --in-place -", &[("stdin", WORKERS)]);
    assert!(run.status == 2 && run.stderr.contains("cannot be fixed in place"));
}

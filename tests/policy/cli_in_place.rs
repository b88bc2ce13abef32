//! `check --fix --in-place` changes only the values that the policy does.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use policy_host::fixtures::{self, Capture};

use crate::support::*;

const WORKERS: &str = "\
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

#[test]
fn a_conf_gains_its_repair() {
    let text = format!("# Nightly\n{UNBOUNDED}");
    let result = fixed(repairing(), "job.conf", &text);
    assert!(result.starts_with(&text) && result.ends_with(&format!("{MAXIMUM}=10\n")), "{result}");
}

#[rstest]
#[case::a_shared_anchor(
    "resources: &shared {limits: {memory: 16Gi}}\n      - {name: logs, resources: *shared}"
)]
#[case::an_alias("x: &shared {limits: {memory: 16Gi}}\n        resources: *shared")]
fn a_file_that_cannot_be_patched_faithfully_is_left_alone(#[case] resources: &str) {
    let text = WORKERS.replace("  # Keep", &format!("        {resources}\n  # Keep"));
    let folder = Folder::of(&[("shared.yaml", &*text), ("plain.yaml", WORKERS)]);
    let run = folder.run("check --fix --in-place .");
    assert_eq!((run.status, folder.read("shared.yaml")), (2, text));
    assert!(
        run.stderr.starts_with("error: ./shared.yaml: left untouched: line 6: "),
        "{}",
        run.stderr
    );
    assert_ne!(folder.read("plain.yaml"), WORKERS);
}

#[test]
fn the_file_is_replaced_whole_and_keeps_its_link_and_its_mode() {
    let folder = Folder::of(&[("real/w.yaml", WORKERS)]);
    let (real, link) = (folder.path("real/w.yaml"), folder.path("link.yaml"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    let open_before = fs::File::open(&real).unwrap();

    assert_eq!(folder.run("check --fix --in-place link.yaml").status, 0);
    assert!(link.is_symlink() && folder.read("real/w.yaml").contains("12672Mi"));
    assert_eq!(real.metadata().unwrap().mode() & 0o777, 0o640);
    assert_eq!(std::io::read_to_string(open_before).unwrap(), WORKERS);
    assert_eq!(fs::read_dir(folder.path("real")).unwrap().count(), 1);
}

#[test]
fn standard_input_has_no_place() {
    let run = check("--fix --in-place -", &[("stdin", WORKERS)]);
    assert!(run.status == 2 && run.stderr.contains("cannot be fixed in place"));
}

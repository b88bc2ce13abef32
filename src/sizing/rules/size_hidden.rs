use super::Rule;
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::Finding;
use crate::sizing::reading::Hidden;
use crate::sizing::settings::{Action, Settings};
use crate::sizing::shell::LOGIN_SHELL;
use crate::sizing::spark::application::DEPLOY_MODE;
use crate::sizing::spark::java::{ARGUMENT_FILE, DEFAULT_HEAP};
use crate::sizing::spark::several::SEVERAL_COMMANDS;
use crate::sizing::spark::submit::DRIVER_MEMORY;
use crate::sizing::{limits, text};

pub(crate) static RULE: Rule = Rule {
    id: "size-hidden",
    default: Action::Warn,
    check,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "A size may come from somewhere that the policy cannot read.",
        details: "
That can be a Secret, a look-up that is off or has failed, a shell expression or a pod template file. The message
names the place, and says what would let the policy read the size. A pod that Spark built never gets this finding.

The policy writes nothing that depends on a hidden size. There are two exceptions, for a worker whose cores and
pool are known:

- an unreadable source that does not name `SPARK_DAEMON_MEMORY`, such as `envFrom`, is assumed to leave it alone;
- an unreadable executor size is taken as `standalone.executorMemory`.
",
        settings: "",
        example: r#"
  apiVersion: v1
  kind: Pod
  metadata: {name: worker, labels: {spark-role: worker}}
  spec:
    containers:
      - name: worker
        resources: {limits: {cpu: "4", memory: 16Gi}}
        env:
          - name: SPARK_WORKER_MEMORY
-           valueFrom: {secretKeyRef: {name: sizes, key: memory}}
+           value: 8g
"#,
    },
    ..Rule::PLAIN
};

fn check(case: &Case, _: &Settings) -> Option<Vec<Finding>> {
    let finding = |hidden: &Hidden| {
        let problem = format!("{} may come from {}", text::listed(&hidden.names), hidden.cause);
        Finding::advising(problem, advice(hidden))
    };
    let missing = case.missing.hidden.iter().map(|hidden| finding(hidden).advisory_if(true));
    let findings = case.notes.hidden.iter().take(limits::FINDINGS).map(finding).chain(missing);
    Some(findings.collect())
}

const PLAIN_VALUE: &str = "Write a plain value in its place.";
const MOUNT_INSTEAD: &str = "Mount Spark's files from a ConfigMap instead, with lookups on.";

/// By how the cause ends. A name in it is quoted, so cannot be taken for an ending.
const BY_ENDING: [(&str, &str); 14] = [
    ("(lookups is off)", "Turn on the policy's lookups setting."),
    ("(access not granted)", "Let the policy get it, as deploy/lookups does."),
    ("(not found)", "Create that first."),
    ("(the look-up failed)", "Try again, and see the PolicyServer's log."),
    (" look-ups)", "Name fewer ConfigMaps in the pod."),
    (", which the pod does not set", "Set that variable in env."),
    (" is unset", "Give the container that resource."),
    (", which is mounted", MOUNT_INSTEAD),
    (" under binaryData", "Move it under data."),
    (" breaks its first line", "Save the file without that mark."),
    (" can name it", "Add that annotation."),
    (" can name the one", "Add that annotation."),
    ("SPARK_WORKER_INSTANCES is set", "Remove that variable, and run more pods instead."),
    (" are not counted", "Give an operator the template inline, or check their size yourself."),
];

/// By how the cause begins. The first that fits applies.
const BY_BEGINNING: [(&str, &str); 20] = [
    (SEVERAL_COMMANDS, "Give each its own pod, or give all one size and run one at a time."),
    (LOGIN_SHELL, "Leave out the -, -l or --login."),
    (ARGUMENT_FILE, "Put -Xmx just before the class name."),
    (DEFAULT_HEAP, "Put -Xmx just before the class name."),
    ("a conf directory named by ", "Give SPARK_CONF_DIR a plain value."),
    ("a shell expression in ", "Give it a plain value there, outside any branch or parentheses."),
    ("a shell expression", PLAIN_VALUE),
    ("a ${...} reference", PLAIN_VALUE),
    ("a valueFrom source", PLAIN_VALUE),
    ("the pod's ", PLAIN_VALUE),
    ("a `", "Export each with a plain value, after that command."),
    ("a spark-env.sh that", MOUNT_INSTEAD),
    ("the volume ", MOUNT_INSTEAD),
    ("files that init container ", MOUNT_INSTEAD),
    ("a --properties-file ", "Mount that file from a ConfigMap, with lookups on."),
    ("the mounted script ", "Move the script into the container's command."),
    ("a command line that", "Start Spark there by its own script or by spark-class."),
    ("text that expands", "Shorten the script and its variables."),
    ("a script past", "Shorten the script."),
    ("commands past", "Spread them over more pods."),
];

/// What lets the policy read the size. A cause is only text, as the released `Hidden` has it.
fn advice(Hidden { names, cause }: &Hidden) -> &'static str {
    let by_ending = BY_ENDING.iter().find(|(ending, _)| cause.ends_with(ending));
    let by_beginning = || BY_BEGINNING.iter().find(|(beginning, _)| cause.starts_with(beginning));
    let is_only = |key: &str| names.iter().all(|name| name == key);
    let is_lookup = cause.ends_with(')');
    match by_ending.or_else(by_beginning) {
        Some((SEVERAL_COMMANDS, advice)) => advice,
        Some((_, advice)) if is_lookup || cause.contains(" past the limit") => advice,
        None if cause.contains(" past the limit") => "Use fewer or shorter files.",
        // A flag beats every file and variable.
        _ if is_only(DRIVER_MEMORY) && !cause.starts_with("a ${") => {
            "End Spark's options with a plain --driver-memory."
        }
        _ if is_only(DEPLOY_MODE) && !cause.starts_with("a ${") => "Pass a plain --deploy-mode.",
        Some((_, advice)) => advice,
        None if !cause.starts_with("Secret ") => "Check that size yourself.",
        None if names.iter().all(|name| name.starts_with("SPARK_")) => {
            "Give each a plain value, in env or where it is assigned."
        }
        None => PLAIN_VALUE,
    }
}

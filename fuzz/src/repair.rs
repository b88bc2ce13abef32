//! What docs/fixes.md promises of a repair: only these settings change, and a file only grows.

use serde_json::Value;

use crate::patch::take;

pub const KINDS: [&str; 4] =
    ["ConfigMap", "SparkApplication", "ScheduledSparkApplication", "SparkConnect"];

const FILE: &str = "spark.properties";
const SETTINGS: [&str; 8] = [
    "spark.sizing.notice",
    "spark.kubernetes.executor.annotation.spark-sizing/notice",
    "spark.dynamicAllocation.maxExecutors",
    "spark.streaming.dynamicAllocation.maxExecutors",
    "spark.driver.memoryOverhead",
    "spark.executor.memoryOverhead",
    "spark.kubernetes.driver.limit.cores",
    "spark.kubernetes.executor.limit.cores",
];
const TYPED_FIELDS: [(&str, &str); 10] = [
    ("driver", "coreRequest"),
    ("executor", "coreRequest"),
    ("driver", "memory"),
    ("executor", "memory"),
    ("executor", "instances"),
    ("dynamicAllocation", "maxExecutors"),
    ("driver", "memoryOverhead"),
    ("executor", "memoryOverhead"),
    ("driver", "coreLimit"),
    ("executor", "coreLimit"),
];

/// Takes out what a repair may write, by the names that `spark-sizing/filled` uses.
pub fn take_settings(kind: &str, object: &mut Value) -> Vec<(String, Value)> {
    if kind == "ConfigMap" {
        let file = take(object, "/data", FILE).unwrap_or_default();
        return last_values(file.as_str().unwrap_or_default());
    }
    let root = if kind == "ScheduledSparkApplication" { "/spec/template" } else { "/spec" };
    let settings = SETTINGS.map(|key| ("sparkConf", key, key.to_owned()));
    let typed = TYPED_FIELDS.map(|(section, key)| (section, key, format!("{section}.{key}")));
    let taken =
        |(section, key, name)| Some((name, take(object, &format!("{root}/{section}"), key)?));
    settings.into_iter().chain(typed).filter_map(taken).collect()
}

/// Every key of a properties file, as Spark trims its value.
fn last_values(file: &str) -> Vec<(String, Value)> {
    // The crate loses a last line that ends in a backslash, which Java keeps.
    let file = without_comments(file) + "\n\n";
    let mut values = Vec::new();
    let mut lines =
        java_properties::PropertiesIter::new_with_encoding(file.as_bytes(), encoding_rs::UTF_8);
    let keep = |key, value: String| values.push((key, value.trim_matches(|c| c <= ' ').into()));
    lines.read_into(keep).expect("repaired a file that Java refuses");
    values
}

/// The crate reads escapes in a comment, which Java does not.
fn without_comments(file: &str) -> String {
    let (mut kept, mut is_carried_on) = (Vec::new(), false);
    let file = file.replace("\r\n", "\n");
    for line in file.split(['\r', '\n']) {
        let text = line.trim_start_matches([' ', '\t', '\x0c']);
        if is_carried_on || !text.starts_with(['#', '!']) {
            let backslashes = text.len() - text.trim_end_matches('\\').len();
            // After a lone backslash, the entry has still to begin.
            is_carried_on = backslashes % 2 == 1 && (is_carried_on || text.len() > 1);
            kept.push(line);
        }
    }
    kept.join("\n")
}

pub fn check_appended(before: &Value, after: &Value) {
    let [before, after] =
        [before, after].map(|object| object["data"][FILE].as_str().unwrap_or_default());
    let added = after.strip_prefix(before).expect("changed a line of the file");
    for line in
        added.lines().filter(|line| !line.is_empty() && !line.starts_with("# spark-sizing: "))
    {
        let is_setting = line.split_once('=').is_some_and(|(key, _)| SETTINGS.contains(&key));
        assert!(is_setting, "appended {line}");
    }
}

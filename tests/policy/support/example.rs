//! The example in a rule's manual, run through the command.

use serde_json::{Value, json};
use spark_sizing_policy::Rule;

use super::{check, code_blocks};

pub struct Example {
    id: &'static str,
    diff: String,
    /// Those that the manual says it needs.
    pub settings: Value,
}

impl Example {
    pub fn of(rule: Rule) -> Self {
        let manual = rule.manual();
        let settings =
            manual.lines().find_map(|line| line.strip_prefix("With `")?.strip_suffix("`:"));
        let settings = settings.map_or(json!({}), |yaml| serde_saphyr::from_str(yaml).unwrap());
        Self { id: rule.id(), diff: code_blocks(&manual, "diff").remove(0), settings }
    }

    pub fn failing(&self, settings: &Value) -> Vec<Value> {
        self.findings('+', settings)
    }

    pub fn mended(&self, settings: &Value) -> Vec<Value> {
        self.findings('-', settings)
    }

    /// Without the lines that start with `left_out`.
    fn findings(&self, left_out: char, settings: &Value) -> Vec<Value> {
        let kept = self.diff.lines().filter(|line| !line.starts_with(left_out));
        let input: String = kept.map(|line| format!("{}\n", &line[2..])).collect();
        let files = [("settings.yaml", settings.to_string()), ("stdin", input)];
        let report = check("--policy settings.yaml --output json -", &files).json();
        assert_eq!(report["errors"], json!([]), "{}", self.id);
        let objects = report["objects"].as_array().unwrap();
        assert!(!objects.is_empty(), "{} shows nothing of Spark's", self.id);
        objects.iter().flat_map(|object| object["findings"].as_array().unwrap().clone()).collect()
    }
}

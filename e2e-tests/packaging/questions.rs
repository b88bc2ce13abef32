//! questions-ui.yml against the settings.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use spark_sizing_policy::Policy;

use crate::{items, load, text};

fn questions() -> Vec<Value> {
    items(&load("questions-ui.yml")["questions"]).to_vec()
}

/// The settings that hold only `value`, at a dotted path.
fn settings_with(path: &str, value: &Value) -> Result<Policy, String> {
    let keys = path.split_terminator('.').rev();
    let nested = keys.fold(value.clone(), |inner, key| json!({key: inner}));
    Policy::new(&nested.to_string()).map_err(|error| error.to_string())
}

/// Every setting at or under `path`, learnt from how the parser refuses an unknown key.
fn variables(path: &str) -> BTreeSet<String> {
    let refusal = settings_with(path, &json!({"unknown": 1})).unwrap_err();
    match refusal.split_once("unknown key; allowed: ") {
        Some((_, keys)) => {
            keys.split(", ").flat_map(|key| variables(&format!("{path}{key}."))).collect()
        }
        None => [path.trim_end_matches('.').to_owned()].into(),
    }
}

#[test]
fn every_setting_has_one_question() {
    let mut asked: Vec<String> =
        questions().iter().map(|question| text(&question["variable"]).to_owned()).collect();
    asked.sort();
    assert_eq!(asked, Vec::from_iter(variables("")));
}

#[test]
fn the_other_defaults_are_the_policys() {
    for question in questions().iter().filter(|it| it["group"] != "Rules") {
        let variable = text(&question["variable"]);
        let settings = settings_with(variable, &question["default"]);
        assert_eq!(settings, settings_with("", &json!({})), "{variable}");
    }
}

/// A profile or a node shape, with an answer to each of its questions.
fn item_from(questions: &Value) -> Value {
    let answer = |question: &Value| {
        let value = match text(&question["type"]) {
            "string" if question["variable"] == "name" => json!("research"),
            "string" => json!("4Gi"),
            "array[" => json!(["ml-*"]),
            "map[" => json!({"tier": "batch"}),
            other => panic!("unknown type {other}"),
        };
        (text(&question["variable"]).to_owned(), value)
    };
    items(questions).iter().map(answer).collect()
}

#[test]
fn each_question_yields_what_its_setting_takes() {
    for question in questions() {
        let answers = match text(&question["type"]) {
            "enum" => question["options"].clone(),
            "boolean" => json!([true, false]),
            "int" => json!([2]),
            "float" => json!([1.5]),
            "string" if question["variable"] == "capacity.serviceAccount" => {
                json!(["policies/server"])
            }
            "string" => json!(["4Gi"]),
            "map[" => json!([{"example.com/gpu": "8"}]),
            "array[" => json!([["example.com/key"]]),
            "sequence[" => json!([[item_from(&question["sequence_questions"])]]),
            other => panic!("unknown type {other}"),
        };
        for answer in items(&answers) {
            let settings = settings_with(text(&question["variable"]), answer);
            assert_eq!(settings.err(), None);
        }
    }
}

//! What the rules' own files say of them: the pages made from it, and each rule's example.

use std::fs;

use policy_host::fixtures::repository;
use spark_sizing_policy::{Rule, rules};

use crate::support::*;

/// Everything after the line that holds `marker` must be `generated`. `make docs` makes it so.
fn assert_current(file: &str, marker: &str, generated: &str) {
    let stored = fs::read_to_string(repository(file)).unwrap();
    let lines: Vec<_> = stored.split_inclusive('\n').collect();
    let kept = lines.iter().position(|line| line.contains(marker)).expect(marker) + 1;
    let current = lines[..kept].concat() + generated;
    if std::env::var_os("REWRITE_DOCS").is_some() {
        fs::write(repository(file), &current).unwrap();
    } else {
        assert!(stored == current, "{file} is stale: run `make docs`");
    }
}

#[test]
fn the_rules_page_is_current() {
    let row = |rule: Rule| {
        let fix = if rule.actions().any(|action| action == "fix") { "yes" } else { "" };
        let (id, default, summary) = (rule.id(), rule.default_action(), rule.summary());
        format!("| [`{id}`](#{id}) | {default} | {fix} | {summary} |\n")
    };
    let section = |rule: Rule| format!("\n## {}\n\n{}", rule.id(), rule.manual());
    let rows: String = rules().map(row).chain(rules().map(section)).collect();
    let page = format!("\n| Rule | Default | Has a fix | Finds |\n|---|---|---|---|\n{rows}");
    assert_current("docs/rules.md", "`make docs` writes the rest", &page);
}

#[test]
fn the_settings_form_is_current() {
    let question = |rule: Rule| {
        let (id, options) = (rule.id(), rule.actions().collect::<Vec<_>>().join(", "));
        format!(
            "  - variable: rules.{id}\n    label: {id}\n    description: {}\n    group: Rules\n    \
             type: enum\n    options: [{options}]\n    default: {}\n",
            rule.summary(),
            rule.default_action()
        )
    };
    let questions: String = rules().map(question).collect();
    assert_current("questions-ui.yml", "`make docs` writes the rest", &questions);
}

#[test]
fn the_charts_schema_is_current() {
    let property = |rule: Rule| {
        let fix = if rule.actions().any(|action| action == "fix") { "OrFix" } else { "" };
        format!("        \"{}\": {{\"$ref\": \"#/definitions/action{fix}\"}}", rule.id())
    };
    let properties = rules().map(property).collect::<Vec<_>>().join(",\n");
    let rest = format!(
        "      \"type\": [\"object\", \"null\"],\n      \"additionalProperties\": false,\n      \
         \"properties\": {{\n{properties}\n      }}\n    }}\n  }}\n}}\n"
    );
    assert_current("deploy/chart/values.schema.json", "`make docs` writes the rest", &rest);
}

#[test]
fn each_example_raises_its_finding_and_its_remedy_clears_it() {
    for rule in rules() {
        let example = Example::of(rule);
        let (failing, mended) =
            (example.failing(&example.settings), example.mended(&example.settings));
        let is_its = |finding: &Value| finding["rule"] == rule.id();
        assert!(failing.iter().any(is_its), "{}: {failing:?}", rule.id());
        let is_old = |finding: &Value| failing.contains(finding) || finding["action"] == "fix";
        let is_past_mending =
            |finding: &Value| finding["message"].as_str().unwrap().contains("No field adds");
        let is_settled =
            |finding: &Value| (is_old(finding) && !is_its(finding)) || is_past_mending(finding);
        assert!(!failing.iter().any(is_past_mending));
        assert!(mended.iter().all(is_settled), "{}: {mended:?}", rule.id());
    }
}

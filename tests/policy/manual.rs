//! The example in each rule's manual.

use spark_sizing_policy::rules;

use crate::support::*;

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

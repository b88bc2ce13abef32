//! Kubernetes' label selectors.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

/// The default selects everything.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Selector {
    match_labels: Option<BTreeMap<String, String>>,
    match_expressions: Option<Vec<Expression>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expression {
    key: String,
    operator: Operator,
    values: Option<Vec<String>>,
}

#[derive(Deserialize)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl Selector {
    pub fn read(json: &Value) -> Result<Self, String> {
        let read = serde_path_to_error::deserialize::<_, Option<Self>>(json);
        let selector = read.map_err(|error| error.to_string())?.unwrap_or_default();
        for Expression { key, operator, values } in selector.match_expressions.iter().flatten() {
            let has_values = values.as_ref().is_some_and(|values| !values.is_empty());
            if has_values != matches!(operator, Operator::In | Operator::NotIn) {
                return Err(format!("{key}: In and NotIn need values, and the others take none"));
            }
        }
        Ok(selector)
    }

    /// `None` where the answer depends on a key that is not known.
    pub fn selects(&self, labels: &Value, is_known: &dyn Fn(&str) -> bool) -> Option<bool> {
        let labels_hold = self
            .match_labels
            .iter()
            .flatten()
            .map(|(key, value)| is_known(key).then(|| labels[key] == **value));
        let expressions_hold = self.match_expressions.iter().flatten().map(|expression| {
            let label = &labels[&expression.key];
            let is_listed = expression.values.iter().flatten().any(|value| label == value);
            is_known(&expression.key).then_some(match expression.operator {
                Operator::In => is_listed,
                Operator::NotIn => !is_listed,
                Operator::Exists => !label.is_null(),
                Operator::DoesNotExist => label.is_null(),
            })
        });
        let answers: Vec<_> = labels_hold.chain(expressions_hold).collect();
        let is_refuted = answers.contains(&Some(false));
        (is_refuted || !answers.contains(&None)).then_some(!is_refuted)
    }
}

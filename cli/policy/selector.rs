//! Kubernetes' label selectors.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde_json::Value;

/// The default selects everything.
#[derive(Default)]
pub struct Selector(LabelSelector);

impl Selector {
    pub fn read(json: &Value) -> Result<Self, String> {
        // k8s-openapi skips an unknown key, which would make a mistyped selector select everything.
        let mut keys = json.as_object().into_iter().flat_map(|selector| selector.keys());
        if let Some(key) = keys.find(|key| *key != "matchLabels" && *key != "matchExpressions") {
            return Err(format!("unknown key {key}; write matchLabels or matchExpressions"));
        }
        let read = serde_path_to_error::deserialize::<_, Option<LabelSelector>>(json);
        let selector = read.map_err(|error| error.to_string())?.unwrap_or_default();
        for it in selector.match_expressions.iter().flatten() {
            let has_values = it.values.as_ref().is_some_and(|values| !values.is_empty());
            let operators = if has_values { ["In", "NotIn"] } else { ["Exists", "DoesNotExist"] };
            if it.key.is_empty() || !operators.contains(&it.operator.as_str()) {
                return Err(format!(
                    "{}: write a key, and In or NotIn with values, or Exists or DoesNotExist with none",
                    it.key
                ));
            }
        }
        Ok(Self(selector))
    }

    /// `None` where the answer depends on a key that is not known.
    pub fn selects(&self, labels: &Value, is_known: &dyn Fn(&str) -> bool) -> Option<bool> {
        let wanted = self.0.match_labels.iter().flatten();
        let labels_hold = wanted.map(|(key, value)| is_known(key).then(|| labels[key] == **value));
        let expressions_hold = self.0.match_expressions.iter().flatten().map(|expression| {
            let label = &labels[&expression.key];
            let is_listed = expression.values.iter().flatten().any(|value| label == value);
            is_known(&expression.key).then_some(match expression.operator.as_str() {
                "In" => is_listed,
                "NotIn" => !is_listed,
                "Exists" => !label.is_null(),
                _ => label.is_null(),
            })
        });
        let answers: Vec<_> = labels_hold.chain(expressions_hold).collect();
        let is_refuted = answers.contains(&Some(false));
        (is_refuted || !answers.contains(&None)).then_some(!is_refuted)
    }
}

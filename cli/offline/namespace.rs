//! What the command is told about namespaces, in place of a cluster.

use std::collections::BTreeMap;

use clap::Args;
use serde_json::{Value, json};

/// The API server puts it on every Namespace.
pub const NAME_LABEL: &str = "kubernetes.io/metadata.name";

type Labels = BTreeMap<String, String>;

#[derive(Args)]
pub struct Namespaces {
    /// The namespace of objects and confs that name none
    #[arg(long = "namespace", value_name = "NS", default_value = "default", value_parser = name)]
    pub assumed: String,
    /// The labels of each namespace that has no Namespace in the input, for selectors and profiles
    #[arg(long = "namespace-labels", value_name = "K=V,...", value_parser = labels)]
    labels: Option<Labels>,
}

impl Namespaces {
    /// The Namespace as a cluster would give it, from its manifest or else from the flag.
    pub fn object(&self, name: &str, manifest: Option<&Value>) -> Option<Value> {
        let mut labels = match manifest {
            Some(manifest) => {
                manifest["metadata"]["labels"].as_object().cloned().unwrap_or_default()
            }
            None => self.labels.clone()?.into_iter().map(|(key, it)| (key, it.into())).collect(),
        };
        labels.insert(NAME_LABEL.to_owned(), name.into());
        let annotations = manifest.map(|manifest| &manifest["metadata"]["annotations"]);
        Some(json!({"metadata": {"name": name, "labels": labels, "annotations": annotations}}))
    }
}

pub fn name(text: &str) -> Result<String, String> {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    let is_name = (1..=63).contains(&text.len())
        && text.bytes().all(is_allowed)
        && text.trim_matches('-') == text;
    is_name.then(|| text.to_owned()).ok_or_else(|| {
        "a namespace's name is up to 63 lower-case letters and digits, with dashes between".into()
    })
}

fn labels(text: &str) -> Result<Labels, String> {
    let is_plain =
        |part: &str| part.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    let label = |pair: &str| match pair.trim().split_once('=') {
        Some((key, value)) if !key.is_empty() && is_plain(key) && is_plain(value) => {
            Ok((key.to_owned(), value.to_owned()))
        }
        _ => Err("write each label as KEY=VALUE, with commas between them".to_owned()),
    };
    text.split_terminator(',').map(label).collect()
}

//! What tells one object from another.

use serde::Deserialize;
use serde::de::IgnoredAny;
use spark_sizing_policy::catalogue;
use ustr::Ustr;

#[derive(Clone, Copy, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Identity {
    pub group: Ustr,
    pub kind: Ustr,
    pub namespace: Ustr,
    pub name: Ustr,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Plain<'a> {
    api_version: &'a str,
    kind: &'a str,
    metadata: Metadata<'a>,
    items: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Metadata<'a> {
    name: &'a str,
    #[serde(default)]
    namespace: &'a str,
}

impl Identity {
    /// `None` for anything that needs a closer look, such as a list, a request or a slip.
    pub fn of_plain(json: &str) -> Option<Self> {
        let Plain { api_version, kind, metadata, items } = serde_json::from_str(json).ok()?;
        let (group, Metadata { name, namespace }) = (api_group(api_version), metadata);
        let is_plain = items.is_none()
            && !(kind.is_empty() || name.is_empty() || kind.ends_with("List"))
            && kind != "AdmissionReview"
            && !is_misspelled(group, kind);
        let [group, kind, namespace, name] = [group, kind, namespace, name].map(Ustr::from);
        is_plain.then_some(Self { group, kind, namespace, name })
    }
}

pub fn api_group(api_version: &str) -> &str {
    api_version.rsplit_once('/').map_or("", |(group, _)| group)
}

/// Such an object would otherwise pass, as one that is not Spark's.
pub fn is_misspelled(group: &str, kind: &str) -> bool {
    // Every custom resource's group has a dot.
    let is_near_miss = |(_, known): (_, &catalogue::Admitted)| {
        known.kind.eq_ignore_ascii_case(kind)
            && (known.kind != kind || !(group.contains('.') || known.group() == group))
    };
    !kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        || catalogue::kinds().any(is_near_miss)
}

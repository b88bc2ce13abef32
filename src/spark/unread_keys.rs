//! Keys that ask for a size, and are no slip for any key of Spark's.

use super::reader::Version;

const TEMPLATE: &str = "Put it in a pod template: Spark has no setting for it.";

/// What to do instead of `spark.<key>`, if Spark on Kubernetes reads no such key.
pub(super) fn advice(key: &str, version: Version) -> Option<String> {
    match key {
        "yarn.am.cores" | "yarn.am.memory" | "yarn.am.memoryOverhead" => {
            return Some(format!("Write spark.driver.{}.", key.rsplit('.').next()?));
        }
        "storage.memoryFraction" | "shuffle.memoryFraction" if version.is_at_least(3, 0) => {
            return Some("Set spark.memory.fraction in its place.".to_owned());
        }
        _ => {}
    }
    let in_pod = key.strip_prefix("kubernetes.");
    let (role, rest) = in_pod.unwrap_or(key).split_once('.')?;
    let (first, rest) = rest.split_once('.').unwrap_or((rest, ""));
    let asks_for_a_resource = match first {
        "request" | "requests" | "limit" | "limits" | "resources" | "gpu" | "gpus" => true,
        "resource" => in_pod.is_some(),
        _ => first.starts_with("ephemeral"),
    };
    if !asks_for_a_resource || !matches!(role, "driver" | "executor") {
        return None;
    }
    let has = |word: &str| first.contains(word) || rest.contains(word);
    Some(if has("gpu") {
        format!("Write spark.{role}.resource.gpu.amount, with its vendor and discoveryScript.")
    } else if has("memory") {
        format!("Write spark.{role}.memory.")
    } else if has("cpu") || has("cores") {
        let side = if has("limit") { "limit" } else { "request" };
        format!("Write spark.kubernetes.{role}.{side}.cores.")
    } else {
        TEMPLATE.to_owned()
    })
}

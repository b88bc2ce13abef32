//! The bounds that keep every answer quick and small. docs/performance.md lists them for users.

/// A properties file or spark-env.sh. No ConfigMap holds more.
pub(crate) const CONF_BYTES: usize = 1 << 20;
/// More than all the repairs of one `spark.properties`, and a cap's notices, add to it.
pub(crate) const REPAIR_BYTES: usize = 1024;
/// Script text, arguments and the results of `$(VAR)` and `$VAR`, in one reading of a pod.
pub(crate) const EXPANSION_BYTES: usize = 1 << 20;
/// References within references, and shells within shells.
pub(crate) const NESTING: usize = 16;
/// Distinct objects fetched for one request.
pub(crate) const LOOKUPS: usize = 16;
/// Items in one list, such as a container's `env`.
pub(crate) const LIST_ITEMS: usize = 1 << 17;
/// Kinds of resource in one pod or application.
pub(crate) const RESOURCE_KINDS: usize = 32;
/// Findings worded in one response; the rest are left out.
pub(crate) const FINDINGS: usize = 20;
/// The API server may cut a longer warning.
pub(crate) const WARNING_BYTES: usize = 256;
/// One finding in a denial or an annotation.
pub(crate) const FINDING_BYTES: usize = 512;
/// One name from the user's object, in a message.
pub(crate) const NAME_BYTES: usize = 80;
/// Mounts, projected sources, init containers or scripts searched for one file.
pub(crate) const PLACES_SEARCHED: usize = 16;
/// Uses of ConfigMaps compared between two versions of a template.
pub(crate) const COMPARED_USES: usize = 256;
/// The source of one term in a sum.
pub(crate) const TERM_BYTES: usize = 1024;
/// Commands, words and expansions scanned in one reading of a pod. Each costs far more than its bytes.
pub(crate) const SCRIPT_STEPS: usize = 1 << 15;
/// Mounted files read in one reading of a pod: a spark-env.sh and a properties file always fit.
pub(crate) const FILE_BYTES: usize = 2 * CONF_BYTES;
/// Profiles in the settings.
pub(crate) const PROFILES: usize = 256;
/// Patterns, or labels, that select one profile.
pub(crate) const SELECTOR_ITEMS: usize = 256;
/// Shapes in `capacity.nodes`.
pub(crate) const NODE_SHAPES: usize = 64;
/// ResourceQuotas, LimitRanges or task groups read for one request.
pub(crate) const BOUNDS: usize = 64;
/// Commands that start Spark, in one container.
pub(crate) const LAUNCHES: usize = 32;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documented_limits_are_the_limits() {
        let page = include_str!("../docs/performance.md");
        let table = page.lines().skip_while(|line| !line.starts_with("| Limit on")).skip(2);
        let figure = |row: &str| row.split('|').nth(2)?.trim().replace(',', "").parse().ok();
        let stated: Vec<usize> = table.map_while(figure).collect();
        let limits = [
            CONF_BYTES,
            EXPANSION_BYTES,
            SCRIPT_STEPS,
            LAUNCHES,
            FILE_BYTES,
            NESTING,
            LOOKUPS,
            BOUNDS,
            BOUNDS,
            LIST_ITEMS,
            RESOURCE_KINDS,
            FINDINGS,
            WARNING_BYTES,
            FINDING_BYTES,
        ];
        assert_eq!(stated, limits);
    }
}

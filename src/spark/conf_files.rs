//! Which files of a conf directory Spark reads, and which others hold settings all the same.

use std::cell::Cell;

use crate::kubernetes::{ConfigKeys, Search};
use crate::limits;

pub(super) const SPARK_ENV: &str = "spark-env.sh";
pub(super) const SPARK_DEFAULTS: &str = "spark-defaults.conf";
/// What it costs from the budget to look at one key of a ConfigMap, beyond its text.
pub(super) const KEY_BYTES: usize = 64;
/// Keys named in one finding.
pub(super) const NAMED_KEYS: usize = 3;

pub(super) fn has_known_use(name: &str) -> bool {
    [SPARK_ENV, SPARK_DEFAULTS].contains(&name)
        || [".xml", ".template", ".json", ".yaml", ".yml"].iter().any(|end| name.ends_with(end))
        || ["log4j", "metrics"].iter().any(|start| name.starts_with(start))
}

pub(super) fn holds_settings(key: &str, text: &str, afford: &dyn Fn(usize) -> bool) -> bool {
    let mut lines = text.split_inclusive('\n').take_while(|line| afford(line.len()));
    is_setting(key) || lines.any(|line| is_setting(line.trim_ascii_start()))
}

fn is_setting(text: &str) -> bool {
    text.starts_with("spark.") || text.trim_start_matches("export ").starts_with("SPARK_")
}

/// It depends on no pod, so every pod that mounts the ConfigMap can share it.
pub(super) fn search_all(data: &ConfigKeys) -> Search {
    let spent = Cell::new(0_usize);
    let afford = |bytes| {
        spent.update(|spent| spent.saturating_add(bytes));
        spent.get() < limits::EXPANSION_BYTES
    };
    let keys = data
        .texts()
        .take_while(|_| afford(KEY_BYTES))
        .filter(|(key, text)| !has_known_use(key) && holds_settings(key, text, &afford))
        // One of them may be the pod's --properties-file.
        .take(NAMED_KEYS + 1)
        .map(|(key, _)| key.to_owned())
        .collect();
    Search { keys, bytes: spent.get() }
}

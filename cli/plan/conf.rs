//! A job's Spark settings.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use spark_sizing_policy::conf_entries;

pub const MASTER: &str = "spark.master";
pub const DEPLOY_MODE: &str = "spark.submit.deployMode";
pub const NAME: &str = "spark.app.name";
pub const NAMESPACE: &str = "spark.kubernetes.namespace";

/// It displays in spark-defaults.conf format.
#[derive(Clone, Default)]
pub struct Conf(pub BTreeMap<String, String>);

impl Conf {
    pub fn parse(text: &str) -> Result<Self, String> {
        let entries = conf_entries(text).map_err(|key| {
            format!("{key} has a malformed \\u escape, for which Spark refuses the whole file")
        })?;
        let mut conf = Self::default();
        entries.iter().for_each(|(key, value)| conf.set(key, value));
        Ok(conf)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// Spark drops the keys that are not its own.
    pub fn set(&mut self, key: &str, value: &str) {
        if key.starts_with("spark.") {
            self.0.insert(key.to_owned(), value.to_owned());
        }
    }

    /// The settings that start with `prefix`, without it.
    pub fn under<'c>(&'c self, prefix: &'c str) -> impl Iterator<Item = (&'c str, &'c str)> {
        self.0.iter().filter_map(move |(key, value)| Some((key.strip_prefix(prefix)?, &**value)))
    }

    pub fn is_client_mode(&self) -> bool {
        self.get(DEPLOY_MODE) == Some("client")
    }
}

// The `java-properties` crate writes control characters as escapes that Java refuses.
impl fmt::Display for Conf {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut line = |text: &str, special: &str, end| {
            for c in text.chars() {
                match c {
                    _ if c.is_control() => write!(formatter, "\\u{:04x}", u32::from(c))?,
                    _ if special.contains(c) => write!(formatter, "\\{c}")?,
                    _ => formatter.write_char(c)?,
                }
            }
            formatter.write_char(end)
        };
        self.0.iter().try_for_each(|(key, value)| {
            line(key, "\\ :=", '=').and_then(|()| line(value, "\\", '\n'))
        })
    }
}

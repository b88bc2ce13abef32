//! Adds up the lines, in any order, in memory that does not grow with their length.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use serde::Serialize;

use super::line::{Action, Details, Record};

/// Past it, a new job is counted with its namespace's other ones.
pub const MOST_ROWS: usize = 50_000;
pub const OTHER_JOBS: &str = "(other jobs)";

const DAY_SECONDS: i64 = 24 * 60 * 60;

#[derive(Default)]
pub struct Tally {
    pub rows: BTreeMap<Key, Row>,
    pub lines: Lines,
    /// A hash of each row with each run that it has counted.
    counted: HashSet<u64>,
    hasher: RandomState,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lines {
    pub counted: u64,
    /// By `--since` or `--namespace`.
    pub left_out: u64,
    pub cut: u64,
    pub other: u64,
}

#[derive(Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    pub namespace: String,
    pub job: Option<String>,
    pub action: Action,
    pub rule: String,
    pub if_enforced: Option<Action>,
}

pub struct Row {
    pub times: u64,
    pub requests: u64,
    pub last: i64,
    /// Of the last line.
    pub details: Details,
}

impl Tally {
    pub fn add(&mut self, time: i64, record: Record) {
        let Record { namespace, job, run, rule, action, if_enforced, details } = record;
        let mut key = Key { namespace, job, action, rule, if_enforced };
        // Where nothing tells a retry from a new run, a day's requests are taken for one.
        let is_new =
            self.counted.insert(self.hasher.hash_one((&key, run.ok_or(time / DAY_SECONDS))));
        if self.rows.len() >= MOST_ROWS && !self.rows.contains_key(&key) {
            key.job = Some(OTHER_JOBS.to_owned());
        }
        self.lines.counted += 1;
        match self.rows.get_mut(&key) {
            None => _ = self.rows.insert(key, Row { times: 1, requests: 1, last: time, details }),
            Some(row) => {
                row.times += u64::from(is_new);
                row.requests += 1;
                if time >= row.last {
                    (row.last, row.details) = (time, details);
                }
            }
        }
    }
}

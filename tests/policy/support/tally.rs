//! Counts what a sample held, so that a property cannot pass for want of cases.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::Outcome;

#[derive(Default)]
pub struct Tally(RefCell<BTreeMap<String, usize>>);

impl Tally {
    pub fn count(&self, case: &str) {
        *self.0.borrow_mut().entry(case.to_owned()).or_default() += 1;
    }

    pub fn count_if(&self, holds: bool, case: &str) {
        if holds {
            self.count(case);
        }
    }

    /// As "denied", "patched" or "unchanged".
    pub fn count_verdict(&self, outcome: &Outcome) {
        self.count(match (outcome.response.accepted, outcome.is_patched()) {
            (false, _) => "denied",
            (true, true) => "patched",
            (true, false) => "unchanged",
        });
    }

    #[track_caller]
    pub fn assert_at_least(&self, least: &[(&str, usize)]) {
        let seen = self.0.borrow();
        println!("{seen:?}");
        for (case, least) in least {
            let count = seen.get(*case).copied().unwrap_or_default();
            assert!(count >= *least, "only {count} of the cases were \"{case}\", not {least}");
        }
    }
}

//! `size-hidden`: a size may come from somewhere that the policy cannot read.

use crate::finding::Finding;
use crate::settings::Settings;
use crate::spark::subject::Subject;
use crate::{limits, text};

pub fn check(subject: &Subject, _: &Settings) -> Option<Vec<Finding>> {
    let findings = subject.notes.hidden.iter().take(limits::FINDINGS).map(|hidden| {
        Finding::advising(
            format!("{} may come from {}", text::listed(&hidden.names), hidden.cause),
            "Check that size yourself.",
        )
    });
    Some(findings.collect())
}

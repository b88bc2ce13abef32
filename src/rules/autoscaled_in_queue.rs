//! `autoscaled-in-queue`: Kueue must count a SparkCluster's workers once, but their number varies.

use crate::finding::Finding;
use crate::settings::Settings;
use crate::spark::subject::Subject;

pub fn check(subject: &Subject, _: &Settings) -> Option<Vec<Finding>> {
    let (fewest, most) = subject.queued_workers.filter(|(fewest, most)| fewest < most)?;
    let problem = format!(
        "minWorkers={fewest} is under maxWorkers={most}, so its Kueue queue cannot know how many workers to count"
    );
    Some(vec![Finding::advising(problem, "Make them equal.").comparing(&fewest, &most)])
}

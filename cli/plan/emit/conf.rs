//! The job's settings as one file, with every repair made.

use super::support::{Made, Wishes, without_groups};
use super::task_groups;
use crate::plan::conf::Conf;
use crate::plan::job::Job;
use crate::plan::line::{Line, name_in};
use crate::plan::review::{Reviewer, repaired};
use crate::problem::Problem;

pub fn make(unrepaired: &Job, line: &Line, wishes: &Wishes, reviewer: &mut Reviewer) -> Made {
    let verdict = reviewer.verdict(&without_groups(unrepaired), true)?;
    let mut job = repaired(unrepaired, &verdict);
    if reviewer.verdict(&job, false)?.findings().any(|it| it.rule() == "task-group-mismatch") {
        task_groups::define(&mut job, wishes, &verdict);
    }
    let mut file = writable(&unrepaired.given, line, &mut job.notes)?;
    for (key, value) in job.conf.0.iter().filter(|(key, it)| unrepaired.conf.get(key) != Some(it)) {
        job.notes.push(format!("Repaired: {key}={value}"));
        file.set(key, value);
    }
    job.notes
        .push("Pass it as --properties-file, in place of --conf and the sizing options.".into());
    let group = job.volcano_group()?;
    Ok((reviewer.review(job, group)?, Some(file.to_string())))
}

/// The settings that Spark will read back from a file as they are. The others stay on the line.
fn writable(given: &Conf, line: &Line, notes: &mut Vec<String>) -> Result<Conf, Problem> {
    let mut file = Conf::default();
    for (key, value) in &given.0 {
        let unknown = line.unknowns.name_in(key).or(line.unknowns.name_in(value));
        let is_trimmed = |c| c <= ' ' && c != '\r' && c != '\n';
        let cause = match unknown.filter(|_| line.is_pasted) {
            Some(name) => format!("{name} is not expanded"),
            None if value.trim_matches(is_trimmed) != value => "Spark trims a file's values".into(),
            None if value.contains(char::REPLACEMENT_CHARACTER) => {
                let cause = "its value is not UTF-8, or has half of a surrogate pair, and cannot be copied exactly";
                return Err(Problem::new(name_in(key), cause));
            }
            None => {
                file.set(&line.unknowns.as_written(key), &line.unknowns.as_written(value));
                continue;
            }
        };
        notes.push(format!(
            "Keep {} on the line: {cause}, so the file leaves it out.",
            name_in(key)
        ));
    }
    Ok(file)
}

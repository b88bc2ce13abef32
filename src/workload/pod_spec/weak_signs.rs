//! Finds a container that looks like a worker, in a pod where nothing proves a role.

use super::commands::{image_name, names_spark};
use crate::kubernetes::{Container, PodObject};
use crate::model::LikelyWorker;
use crate::shell::file_name;
use crate::spark::worker::{CORES_VARIABLE, POOL_VARIABLE};
use crate::text;
use crate::units::Quantity;
use crate::workload::signs;

const SIGNS_NEEDED: usize = 2;
/// A shell or an init may come before the program.
const COMMAND_WORDS: usize = 3;
/// Charts often give these the workers' variables too.
const OTHER_ROLES: [&str; 6] = ["master", "history", "driver", "executor", "submit", "exporter"];
/// Their workers often have Spark in the image, to be its clients.
const TASK_QUEUES: [&str; 4] = ["airflow", "celery", "dagster", "prefect"];

pub(super) fn likely_worker(pod: &PodObject) -> Option<LikelyWorker> {
    let containers = &pod.spec.containers;
    let (container, signs) = containers.iter().find_map(|it| Some((it, signs(it)?)))?;
    let resources = &container.resources;
    let amounts = [&resources.requests, &resources.limits]
        .map(|side| ["cpu", "memory"].map(|key| Quantity::parse(side.get(key)?).ok()));
    Some(LikelyWorker {
        container: text::name(&container.name),
        has_sidecars: containers.len() > 1,
        signs,
        variables: [CORES_VARIABLE, POOL_VARIABLE]
            .map(|name| container.literal_env(name).map(text::name)),
        amounts,
    })
}

/// The first signs, in words, if there are enough.
fn signs(container: &Container) -> Option<Vec<String>> {
    let names = container.env.iter().map(|variable| &*variable.name);
    let mut variables = names.filter(|name| name.starts_with("SPARK_WORKER_"));
    let first = variables.next();
    let (name, image) = (&*container.name, image_name(&container.image));
    let is_path =
        |word: &&str| word.len() < 256 && !word.starts_with('-') && !word.contains([' ', ':']);
    let words = container.command_line().take(COMMAND_WORDS).filter(is_path);
    let command = words.map(file_name).find(|word| names_worker(word));
    // Every pod in the cluster gets this far, and an address alone is not enough.
    let is_named = names_worker(name) || names_worker(image);
    if first.is_none() && !is_named && command.is_none() {
        return None;
    }
    let is_another =
        has_word(name, &OTHER_ROLES) || (!names_worker(name) && has_word(image, &OTHER_ROLES));
    let is_client = first.is_none() && [name, image].iter().any(|it| has_word(it, &TASK_QUEUES));
    if is_another || is_client || signs::mode_of(container).is_some() {
        return None;
    }

    let second = variables.find(|name| Some(*name) != first);
    let mut signs: Vec<String> = first.into_iter().chain(second).map(text::name).collect();
    // Airflow's and Celery's workers may be clients of Spark, so `worker` alone is no sign.
    let is_sparks = names_spark(name) || names_spark(image);
    let says_both = |text: &str| names_spark(text) && names_worker(text);
    if names_worker(name) && (is_sparks || first.is_some()) {
        signs.push("its name".to_owned());
    }
    if says_both(image)
        || (names_worker(image) && !names_worker(name) && is_sparks)
        || (first.is_some() && names_spark(image))
    {
        signs.push("its image".to_owned());
    }
    if command.is_some_and(|command| says_both(command) || (is_sparks && is_named)) {
        signs.push("its command".to_owned());
    }
    // An executor has such an address for its driver.
    let has_master =
        |text: &str| text.contains("spark://") && !text.contains("spark://CoarseGrained");
    if container
        .env
        .iter()
        .map(|variable| &*variable.value)
        .chain(container.command_line())
        .any(has_master)
    {
        signs.push("a spark:// address".to_owned());
    }
    signs.truncate(SIGNS_NEEDED);
    (signs.len() == SIGNS_NEEDED).then_some(signs)
}

fn names_worker(text: &str) -> bool {
    (text.contains("worker") || text.contains("slave"))
        && has_word(text, &["worker", "workers", "slave"])
}

fn has_word(text: &str, words: &[&str]) -> bool {
    text.split(|c: char| !c.is_ascii_alphabetic()).any(|word| words.contains(&word))
}

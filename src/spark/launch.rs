//! The commands that start a pod's Spark process, and what can hide them.

use super::program::Program;
use super::worker::{CORES_VARIABLE, DAEMON_VARIABLE, POOL_VARIABLE};
use crate::cause::Cause;
use crate::kubernetes::{Env, mounts};
use crate::shell::{self, Start, Variables};
use crate::{limits, text};

pub(crate) type Launch<'a> = Start<'a, Program>;

/// Makes both a launch's options and its environment unknown.
pub(crate) fn obscure(arguments: &mut Vec<String>, variables: &mut Variables, cause: Cause) {
    // Two words, since a lone one is taken for a worker's master.
    *arguments = vec![variables.env.unknowns.mark(cause.clone()); 2];
    variables.cast_doubt(cause);
}

pub(crate) fn all<'a>(env: &'a Env<'a>) -> Vec<Launch<'a>> {
    let mut launches = shell::starts::<Program>(env);
    if launches.len() > 1 {
        let cost = cost_of_reading(env);
        let affordable = launches.iter().skip(1).take_while(|_| env.unknowns.afford(cost)).count();
        launches.truncate(affordable.saturating_add(1));
    }
    launches
}

/// Each launch is read against the whole container, so a further one pays for these scans.
fn cost_of_reading(env: &Env) -> usize {
    let (container, metadata) = (env.container, &env.pod.metadata);
    let lists = [
        container.env.len().saturating_mul(8),
        container.volume_mounts.len().saturating_mul(8),
        env.pod.spec.volumes.len(),
        metadata.labels.0.len(),
        metadata.annotations.0.len(),
    ];
    let words = container.command_line().chain([&*container.name, &*container.image]);
    // The declared conf is copied for each.
    let annotations = metadata.annotations.iter().map(|(_, value)| value);
    words
        .chain(annotations)
        .map(|word| word.len().div_ceil(8))
        .chain(lists)
        .fold(0, usize::saturating_add)
}

/// Applies a spark-env.sh, which Spark sources with every assignment exported.
pub(crate) fn source_spark_env<'a>(
    variables: Variables<'a>,
    script: &str,
    place: String,
) -> Variables<'a> {
    shell::source::<Program>(variables, script, place)
}

/// Why a command line that shows no launch may set a size all the same.
pub(crate) fn doubt_without_one(env: &Env) -> Option<Cause> {
    let words = env.container.command_line().flat_map(str::split_ascii_whitespace);
    let mut scripts = words.filter(|word| word.ends_with(".sh")).take(limits::PLACES_SEARCHED);
    scripts.find_map(|path| mounted_script(env, path)).or_else(|| {
        (mentions(env, &[CORES_VARIABLE, POOL_VARIABLE, DAEMON_VARIABLE])
            || mentions_size_option(env))
        .then(|| {
            Cause::new(
                "a command line that the policy cannot follow",
                "Start Spark there by its own script or by spark-class.",
            )
        })
    })
}

/// Whether a script has one of a worker's size options anywhere. `-c` is too common to count.
pub(crate) fn mentions_size_option(env: &Env) -> bool {
    mentions(env, &["--cores ", "--memory ", " -m "])
}

fn mentions(env: &Env, signs: &[&str]) -> bool {
    env.container.command_line().any(|word| signs.iter().any(|sign| word.contains(sign)))
}

pub(super) fn mounted_script(env: &Env, path: &str) -> Option<Cause> {
    mounts::is_configured(env, path).then(|| {
        let origin = format!("the mounted script {}", text::name(path));
        Cause::new(&origin, "Move the script into the container's command.")
    })
}

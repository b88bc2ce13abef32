//! The one command that starts a pod's Spark process, and what can hide it.

use super::mounts;
use crate::limits;
use crate::spark::role::Role;
use crate::spark::worker::{CORES_VARIABLE, DAEMON_VARIABLE, POOL_VARIABLE};
use crate::text;
use crate::workload::env::Env;
use crate::workload::shell::{self, Launch};

/// `None` where the command line shows none, as when the image's entrypoint starts Spark.
pub fn of<'a>(role: Role, env: &'a Env<'a>) -> Option<Launch<'a>> {
    let mut launches =
        shell::launches(env).into_iter().filter(|launch| launch.program.role() == role);
    let mut launch = launches.next()?;
    let doubt = match launches.next() {
        Some(_) => Some("any of several commands that start it".to_owned()),
        None => launch.script.as_deref().and_then(|path| mounted_script(env, path)),
    };
    doubt.into_iter().for_each(|cause| launch.obscure(cause));
    Some(launch)
}

/// Why a command line that shows no launch may set a size all the same.
pub fn doubt_without_one(env: &Env) -> Option<String> {
    let words = env.container.command_line().flat_map(str::split_ascii_whitespace);
    let mut scripts = words.filter(|word| word.ends_with(".sh")).take(limits::LOOKUPS);
    scripts.find_map(|path| mounted_script(env, path)).or_else(|| {
        (mentions(env, &[CORES_VARIABLE, POOL_VARIABLE, DAEMON_VARIABLE])
            || mentions_size_option(env))
        .then(|| "a command line that the policy cannot follow".to_owned())
    })
}

/// Whether a script has one of a worker's size options anywhere. `-c` is too common to count.
pub fn mentions_size_option(env: &Env) -> bool {
    mentions(env, &["--cores ", "--memory ", " -m "])
}

fn mentions(env: &Env, signs: &[&str]) -> bool {
    env.container.command_line().any(|word| signs.iter().any(|sign| word.contains(sign)))
}

fn mounted_script(env: &Env, path: &str) -> Option<String> {
    mounts::is_configured(env, path).then(|| format!("the mounted script {}", text::name(path)))
}

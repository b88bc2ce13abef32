//! The one command that starts a pod's Spark process, and what can hide it.

use super::program::Program;
use super::role::Role;
use super::worker::{CORES_VARIABLE, DAEMON_VARIABLE, POOL_VARIABLE};
use crate::sizing::kubernetes::env::Env;
use crate::sizing::kubernetes::mounts;
use crate::sizing::limits;
use crate::sizing::shell::{self, Start, Variables};
use crate::sizing::text;

#[derive(Clone)]
pub struct Launch<'a> {
    pub program: Program,
    pub arguments: Vec<String>,
    /// The environment that the program starts with.
    pub variables: Variables<'a>,
    /// The path of the script that starts it, unless its class is named.
    pub script: Option<String>,
    /// Inside an `if`, a `case` or the like.
    pub is_conditional: bool,
}

impl Launch<'_> {
    /// Makes both its options and its environment unknown.
    pub fn obscure(&mut self, cause: String) {
        // Two words, since a lone one is taken for a worker's master.
        self.arguments = vec![self.variables.env.unknowns.mark(cause.clone()); 2];
        self.variables.cast_doubt(cause);
    }
}

pub fn launches<'a>(env: &'a Env<'a>) -> Vec<Launch<'a>> {
    let launch = |Start { program, arguments, variables, script, is_conditional }| Launch {
        program,
        arguments,
        variables,
        script,
        is_conditional,
    };
    shell::starts::<Program>(env).into_iter().map(launch).collect()
}

/// Applies a spark-env.sh, which Spark sources with every assignment exported.
pub fn source_spark_env<'a>(
    variables: Variables<'a>,
    script: &str,
    place: String,
) -> Variables<'a> {
    shell::source::<Program>(variables, script, place)
}

/// `None` where the command line shows none, as when the image's entrypoint starts Spark.
pub(crate) fn of<'a>(role: Role, env: &'a Env<'a>) -> Option<Launch<'a>> {
    let mut launches = launches(env).into_iter().filter(|launch| launch.program.role() == role);
    let mut launch = launches.next()?;
    let doubt = match launches.next() {
        Some(_) => Some("any of several commands that start it".to_owned()),
        None => launch.script.as_deref().and_then(|path| mounted_script(env, path)),
    };
    doubt.into_iter().for_each(|cause| launch.obscure(cause));
    Some(launch)
}

/// Why a command line that shows no launch may set a size all the same.
pub(crate) fn doubt_without_one(env: &Env) -> Option<String> {
    let words = env.container.command_line().flat_map(str::split_ascii_whitespace);
    let mut scripts = words.filter(|word| word.ends_with(".sh")).take(limits::PLACES_SEARCHED);
    scripts.find_map(|path| mounted_script(env, path)).or_else(|| {
        (mentions(env, &[CORES_VARIABLE, POOL_VARIABLE, DAEMON_VARIABLE])
            || mentions_size_option(env))
        .then(|| "a command line that the policy cannot follow".to_owned())
    })
}

/// Whether a script has one of a worker's size options anywhere. `-c` is too common to count.
pub(crate) fn mentions_size_option(env: &Env) -> bool {
    mentions(env, &["--cores ", "--memory ", " -m "])
}

fn mentions(env: &Env, signs: &[&str]) -> bool {
    env.container.command_line().any(|word| signs.iter().any(|sign| word.contains(sign)))
}

fn mounted_script(env: &Env, path: &str) -> Option<String> {
    mounts::is_configured(env, path).then(|| format!("the mounted script {}", text::name(path)))
}

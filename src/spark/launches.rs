//! The commands in a container that start one role.

use super::launch::{self, Launch, mounted_script, obscure};
use super::role::Role;
use super::{submit, submit_variables};
use crate::cause::Cause;
use crate::kubernetes::Env;
use crate::limits;

/// The commands that start one role.
pub(crate) struct Launches<'a> {
    /// Empty where the command line shows none, as when the image's entrypoint starts Spark.
    pub seen: Vec<Launch<'a>>,
    /// The limit past which there may be more.
    pub cut_short: Option<Cause>,
}

pub(crate) fn of<'a>(role: Role, env: &'a Env<'a>) -> Launches<'a> {
    let mut seen = launch::all(env);
    let too_many = (seen.len() > limits::LAUNCHES).then(|| {
        let origin = format!("commands past the limit of {} that start Spark", limits::LAUNCHES);
        Cause::new(&origin, "Spread them over more pods.")
    });
    seen.retain(|launch| launch.program.role() == role && !submit::is_errand(launch));
    for Launch { script, arguments, variables, is_obscured, .. } in &mut seen {
        if let Some(cause) = script.as_deref().and_then(|path| mounted_script(env, path)) {
            obscure(arguments, variables, cause);
            *is_obscured = true;
        }
    }
    if role == Role::Driver && seen.is_empty() {
        seen.extend(submit_variables::launch(env));
    }
    Launches { seen, cut_short: too_many.or_else(|| env.unknowns.exceeded()) }
}

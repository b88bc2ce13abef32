//! Which of a container's launches gives its size, where it has several.

use super::launch::{self, Launch};
use super::launches::{self, Launches};
use super::process::Process;
use super::reader::ConfParser;
use super::role::Role;
use super::submit::{self, DRIVER_MEMORY};
use super::worker::{DAEMON_VARIABLE, POOL_VARIABLE};
use crate::cause::Cause;
use crate::kubernetes::{Dimension, Env};
use crate::reading::{Fault, Notes};

struct Candidate<'l, 'a, T> {
    launch: &'l Launch<'a>,
    process: Process,
    rest: T,
    notes: Notes,
}

/// Has `read` size each launch of the role, and gives what it says of the one that counts: any, where
/// all agree, else the largest that is sure to run.
///
/// Where a larger one may run, or several at once, that size is only a floor. A floor can show that
/// a limit is too low, but no request or limit may be made from it.
pub(crate) fn read<'a, T>(
    role: Role,
    env: &'a Env<'a>,
    reader: &mut ConfParser,
    read: impl Fn(Option<&Launch<'a>>, &mut ConfParser) -> (Process, T),
) -> (Process, T) {
    let Launches { seen, cut_short } = launches::of(role, env);
    let [first, _, ..] = seen.as_slice() else { return read(seen.first(), reader) };
    let version = reader.version;
    let mut candidates: Vec<_> = seen
        .iter()
        .map(|launch| {
            let mut notes = Notes::default();
            let (process, rest) =
                read(Some(launch), &mut ConfParser { version, notes: &mut notes });
            Candidate { launch, process, rest, notes }
        })
        .collect();

    let do_agree = candidates.is_sorted_by(|one, next| one.process == next.process);
    let counts = |candidate: &Candidate<T>| {
        do_agree || (!candidate.launch.is_conditional && candidate.process.memory.value().is_some())
    };
    let largest = candidates.iter().enumerate().rev().filter(|(_, candidate)| counts(candidate));
    let largest = largest.max_by_key(|(_, candidate)| size(&candidate.process));
    let is_exact = largest.is_some_and(|(_, largest)| {
        do_agree || candidates.iter().all(|other| covers(&largest.process, &other.process))
    }) && cut_short.is_none()
        && !overlap(role, &seen);
    let has_limit = env.container.resources.limits.get("memory").is_some();
    let chosen = largest.map(|(position, _)| position).filter(|_| is_exact || has_limit);

    for candidate in &mut candidates {
        for fault in candidate.notes.faults.drain(..) {
            let is_certain = fault.is_certain && !candidate.launch.is_conditional;
            reader.notes.add(Fault { is_certain, ..fault });
        }
    }
    let cause = cut_short.unwrap_or_else(|| {
        Cause::new(
            "any of several commands that start it",
            "Give each its own pod, or give all one size and run one at a time.",
        )
    });
    let Some(chosen) = chosen.and_then(|position| candidates.into_iter().nth(position)) else {
        let mut unknown = first.clone();
        launch::obscure(&mut unknown.arguments, &mut unknown.variables, cause);
        (unknown.runtime_options, unknown.is_obscured) = (None, true);
        return read(Some(&unknown), reader);
    };
    for hidden in &chosen.notes.hidden {
        hidden.names.iter().for_each(|name| reader.notes.hide(name, &hidden.cause));
    }
    if !is_exact {
        let name = match role {
            Role::Driver => DRIVER_MEMORY,
            Role::Worker => POOL_VARIABLE,
            _ => DAEMON_VARIABLE,
        };
        reader.notes.hide(name, &cause);
    }
    (chosen.process, chosen.rest)
}

/// MiB, then cores.
fn size(process: &Process) -> (u64, u64) {
    let parts = [&process.memory, &process.daemon, &process.overhead];
    let memory = parts.iter().filter_map(|part| part.value()).map(|size| size.0);
    (memory.fold(0, u64::saturating_add), process.cores.value().unwrap_or(0))
}

fn covers(process: &Process, other: &Process) -> bool {
    // A worker with no size of its own takes all that it sees.
    let is_worker = !other.daemon.is_unset();
    let is_bounded = |dimension| {
        !other.is_unknown(dimension)
            && (!is_worker || !other.is_unset(dimension) || process.is_unset(dimension))
    };
    let ((memory, cores), (other_memory, other_cores)) = (size(process), size(other));
    Dimension::BOTH.into_iter().all(is_bounded)
        && memory >= other_memory
        && (!is_worker || cores >= other_cores)
}

/// Whether one launch may still be running when the next starts. A daemon in a branch is taken for
/// a second try at one that ran in the foreground.
fn overlap(role: Role, launches: &[Launch]) -> bool {
    let stays = |launch: &Launch| {
        role.is_standalone_daemon() || launch.is_in_background || submit::is_server(launch)
    };
    let mut sure = launches.iter().skip_while(|launch| launch.is_conditional || !stays(launch));
    sure.next().is_some_and(|running| {
        sure.any(|next| !next.is_conditional || running.is_in_background || role == Role::Driver)
    })
}

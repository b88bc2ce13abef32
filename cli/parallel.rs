//! Work on every core, with the results in the order of the work.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::Mutex;
use std::thread;

/// That of the main thread, since the work may be as deeply nested.
const STACK_BYTES: usize = 8 << 20;

/// Each thread takes the next item when it is free, so a stream is never read far ahead. It also has
/// a `state` of its own.
pub fn map<T, S, R: Send>(
    items: impl Iterator<Item = T> + Send,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) -> R + Sync,
) -> Vec<R> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let helpers = items.size_hint().1.map_or(cores, |most| most.min(cores)).saturating_sub(1);
    let items = Mutex::new(items.fuse().enumerate());
    let take_turns = || {
        let (mut state, next) = (state(), || items.lock().ok()?.next());
        Vec::from_iter(std::iter::from_fn(next).map(|(place, it)| (place, work(&mut state, it))))
    };
    let mut results = thread::scope(|scope| {
        let start =
            |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_turns);
        let helpers: Vec<_> = (0..helpers).flat_map(start).collect();
        let mut results = take_turns();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

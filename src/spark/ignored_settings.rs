//! Sizing settings that have no effect.

use super::application::MASTER;
use super::conf::Conf;
use super::reader::Version;
use super::role::Role;
use super::unread_keys;
use crate::reading::{Fault, Notes, Source};
use crate::{limits, text};

/// What follows `spark.` in each sizing key. No other key of Spark's is within two edits of one.
const KEYS: [&str; 29] = [
    "driver.cores",
    "driver.memory",
    "driver.memoryOverhead",
    "driver.memoryOverheadFactor",
    "driver.minMemoryOverhead",
    "executor.cores",
    "executor.instances",
    "executor.memory",
    "executor.memoryOverhead",
    "executor.memoryOverheadFactor",
    "executor.minMemoryOverhead",
    "executor.pyspark.memory",
    "kubernetes.driver.limit.cores",
    "kubernetes.driver.request.cores",
    "kubernetes.executor.limit.cores",
    "kubernetes.executor.request.cores",
    "kubernetes.local.dirs.tmpfs",
    "kubernetes.memoryOverheadFactor",
    "memory.offHeap.enabled",
    "memory.offHeap.size",
    "task.cpus",
    "dynamicAllocation.enabled",
    "dynamicAllocation.initialExecutors",
    "dynamicAllocation.maxExecutors",
    "dynamicAllocation.minExecutors",
    "streaming.dynamicAllocation.enabled",
    "streaming.dynamicAllocation.maxExecutors",
    "streaming.dynamicAllocation.minExecutors",
    "testing.reservedMemory",
];

/// The bytes in `kubernetes.executor.memoryOverheadFactor`, and one more.
const LONGEST_SLIP: usize = 41;

/// What people write after `spark.<role>.` or `spark.kubernetes.<role>.`, and the key that they
/// mean, with `*` for the role.
const ROLE_GUESSES: [(&str, &str); 17] = [
    ("cores", "*.cores"),
    ("cpu", "*.cores"),
    ("instances", "executor.instances"),
    ("memory", "*.memory"),
    ("request.memory", "*.memory"),
    ("limit.memory", "*.memory"),
    ("memoryLimit", "*.memoryOverhead"),
    ("memoryOverhead", "*.memoryOverhead"),
    ("overheadMemory", "*.memoryOverhead"),
    ("memoryOverheadFactor", "*.memoryOverheadFactor"),
    ("request.cores", "kubernetes.*.request.cores"),
    ("request.cpu", "kubernetes.*.request.cores"),
    ("coreRequest", "kubernetes.*.request.cores"),
    ("limit.cores", "kubernetes.*.limit.cores"),
    ("limit.cpu", "kubernetes.*.limit.cores"),
    ("coreLimit", "kubernetes.*.limit.cores"),
    ("offHeap.size", "memory.offHeap.size"),
];

const OTHER_GUESSES: [(&str, &str); 4] = [
    ("num.executors", "executor.instances"),
    ("executor.num", "executor.instances"),
    ("task.cores", "task.cpus"),
    ("memoryOverheadFactor", "kubernetes.memoryOverheadFactor"),
];

/// Each with the first Spark that reads it, and what to set before that.
const NEWER_KEYS: [(&str, (u32, u32), &str); 3] = [
    ("*.minMemoryOverhead", (4, 0), "*.memoryOverhead"),
    ("*.memoryOverheadFactor", (3, 3), "kubernetes.memoryOverheadFactor"),
    ("kubernetes.driver.request.cores", (3, 0), "driver.cores"),
];

/// `newest` gives the newest Spark that may build each role's pod.
pub(crate) fn settings(conf: &Conf, newest: impl Fn(Role) -> Version) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut add = |problem, advice| {
        let fault = Fault { problem, advice, is_certain: true };
        if faults.len() <= limits::FINDINGS && !faults.contains(&fault) {
            faults.push(fault);
        }
    };
    let is_on_kubernetes = conf.text(MASTER).is_none_or(|master| master.starts_with("k8s"));
    for (key, _) in conf.under("spark.").filter(|(key, _)| !is_known(key)) {
        let advice = meant(key).map(|meant| format!("Write spark.{meant}."));
        let unread =
            || unread_keys::advice(key, newest(Role::Executor)).filter(|_| is_on_kubernetes);
        if let Some(advice) = advice.or_else(unread) {
            add(format!("Spark does not read spark.{}", text::name(key)), advice);
        }
    }
    if let Some(setting) = conf.get("spark.cores.max").filter(|_| is_on_kubernetes) {
        let advice = "Set spark.executor.instances, or a maximum for dynamic allocation.";
        add(format!("{setting} bounds nothing on Kubernetes"), advice.to_owned());
    }
    for role in [Role::Driver, Role::Executor] {
        let named = |key: &str| format!("spark.{}", key.replace('*', role.name()));
        for (key, (major, minor), instead) in NEWER_KEYS {
            if !newest(role).is_at_least(major, minor)
                && (role == Role::Driver || key.starts_with('*'))
                && let Some(setting) = conf.get(&named(key))
            {
                let problem = format!("Spark reads {setting} only from {major}.{minor}");
                add(problem, format!("Set {} in its place.", named(instead)));
            }
        }
    }
    let is_switched = conf.has("spark.memory.offHeap.enabled") || conf.has("spark.unsafe.offHeap");
    let size = conf.get("spark.memory.offHeap.size").filter(|size| size.text.as_deref() != Ok("0"));
    if let Some(size) = size.filter(|_| !is_switched) {
        let advice = "Set spark.memory.offHeap.enabled=true, or remove it.".to_owned();
        add(format!("{size} does nothing while off-heap memory is off"), advice);
    }
    faults
}

/// The sizing lines of a conf file that a later line replaces with another value.
pub(crate) fn overridden_lines(file: &str) -> Vec<Fault> {
    let conf = Conf::parse(file, "", &Source::Object, &mut Notes::default()).unwrap_or_default();
    let overridden = |key: &&str| {
        let key = format!("spark.{key}");
        let last = conf.get(&key)?;
        let earlier = conf.all(&key).find(|earlier| earlier.text != last.text)?;
        let problem = format!("{earlier} is overridden by a later line, {last}");
        Some(Fault { problem, advice: "Remove one of them.".to_owned(), is_certain: true })
    };
    KEYS.iter().filter_map(overridden).collect()
}

/// They start alike, so the last letter is tried first.
fn is_known(key: &str) -> bool {
    KEYS.iter().any(|known| known.as_bytes().last() == key.as_bytes().last() && *known == key)
}

fn meant(key: &str) -> Option<String> {
    // Most of a submitted conf is labels, annotations and volumes, with keys far longer than any here.
    if key.len() > LONGEST_SLIP {
        return None;
    }
    let letters = letters(key.as_bytes());
    let nearest = |edits: usize| {
        let is_alike = |known: u32| {
            (known & !letters).count_ones().max((letters & !known).count_ones()) as usize <= edits
        };
        let mut alike = KEYS.iter().zip(&LETTERS).filter(|(_, known)| is_alike(**known));
        alike.find_map(|(known, _)| is_within(edits, key, known).then_some(known))
    };
    let guess = |key: &str, guesses: &[(&str, &'static str)]| {
        guesses.iter().find(|(written, _)| is_within(1, key, written)).map(|(_, meant)| *meant)
    };
    let of_role = || {
        let (role, rest) = key.strip_prefix("kubernetes.").unwrap_or(key).split_once('.')?;
        let meant = guess(rest, &ROLE_GUESSES).filter(|_| matches!(role, "driver" | "executor"))?;
        Some(meant.replace('*', role))
    };
    // `minExecutors` and `maxExecutors` are two edits apart, so the fewest edits must win.
    let near = nearest(2).and_then(|_| (0..=2).find_map(nearest)).copied();
    near.or_else(|| guess(key, &OTHER_GUESSES)).map(str::to_owned).or_else(of_role)
}

/// The letters in a key, a bit for each. An edit adds at most one and takes at most one away, so
/// this rules most pairs of keys out at once.
const fn letters(mut key: &[u8]) -> u32 {
    let mut letters = 0;
    while let [byte, rest @ ..] = key {
        (letters, key) = (letters | 1 << (*byte & 31), rest);
    }
    letters
}

const LETTERS: [u32; KEYS.len()] = {
    let mut all = [0; KEYS.len()];
    let (mut keys, mut rest): (&[&str], &mut [u32]) = (&KEYS, &mut all);
    while let ([key, later_keys @ ..], [own, later @ ..]) = (keys, rest) {
        *own = letters(key.as_bytes());
        (keys, rest) = (later_keys, later);
    }
    all
};

/// Whether so many edits, in any letter case, turn one key into the other. It gives up at the first
/// difference too many: a full edit distance for each pair would triple the cost of a conf.
fn is_within(edits: usize, one: &str, other: &str) -> bool {
    fn search(edits: usize, mut one: &[u8], mut other: &[u8]) -> bool {
        if one.len().abs_diff(other.len()) > edits {
            return false;
        }
        while let ([a, one_rest @ ..], [b, other_rest @ ..]) = (one, other) {
            if !a.eq_ignore_ascii_case(b) {
                let rests = [(one_rest, other_rest), (one, other_rest), (one_rest, other)];
                let fewer = edits.checked_sub(1);
                return fewer.is_some_and(|fewer| rests.iter().any(|(a, b)| search(fewer, a, b)));
            }
            (one, other) = (one_rest, other_rest);
        }
        true
    }
    one.len().abs_diff(other.len()) <= edits && search(edits, one.as_bytes(), other.as_bytes())
}

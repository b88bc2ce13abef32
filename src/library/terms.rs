//! The sum behind each size, term by term.

use serde::Serialize;

use crate::kubernetes::{Dimension, Resources};
use crate::model::{Charge, Pod, Workload};
use crate::reading::{Reading, Source};
use crate::rules::support::reservation;
use crate::settings::Settings;
use crate::spark::overhead::FORMULA;
use crate::spark::{Role, RolePod};
use crate::units::Mebibytes;
use crate::workload::planned;
use crate::{limits, text};

/// One line of the sum behind a size.
#[derive(Clone, Debug, Eq, Hash, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Term {
    /// A role such as `executor`, or `application`.
    pub of: &'static str,
    /// What the line is, such as `heap`.
    pub term: String,
    /// An amount, or for a total each resource with its amount.
    pub value: String,
    /// The setting or the formula that gives the value.
    pub from: String,
}

/// The terms of one role.
struct Terms<'a>(&'a mut Vec<Term>, &'static str);

impl Terms<'_> {
    fn add(&mut self, term: &str, value: impl ToString, from: impl ToString) {
        self.0.push(Term {
            of: self.1,
            term: term.to_owned(),
            value: value.to_string(),
            from: text::printable(&from.to_string(), limits::TERM_BYTES),
        });
    }

    fn total(&mut self, term: &str, total: &Resources, of_what: &str) {
        self.add(term, text::printable(&total.to_string(), limits::TERM_BYTES), of_what);
    }

    fn read<T: ToString>(&mut self, term: &str, reading: &Reading<T>) {
        self.spelled(term, reading, T::to_string);
    }

    fn spelled<T>(&mut self, term: &str, reading: &Reading<T>, spell: impl Fn(&T) -> String) {
        match reading {
            Reading::Known(stated) => {
                let from = match &stated.setting.source {
                    _ if stated.setting.name == FORMULA => {
                        stated.setting.text.clone().unwrap_or_default()
                    }
                    source @ (Source::Env | Source::CommandLine | Source::Annotation) => {
                        format!("{stated} ({source})")
                    }
                    _ => stated.to_string(),
                };
                self.add(term, spell(&stated.value), from);
            }
            Reading::Unknown => self.add(term, "unknown", ""),
            Reading::Unset => {}
        }
    }
}

/// `unfixed` has the object's workloads before its fixes, if it got any.
pub(crate) fn terms(workload: &Workload, unfixed: &[Workload], settings: &Settings) -> Vec<Term> {
    let mut all = Vec::new();
    for pod in workload.pods() {
        let terms = &mut Terms(&mut all, pod.role.name());
        match pod.built() {
            Some(built) => planned_terms(pod, built, terms),
            None => pod_terms(pod, settings, terms),
        }
        let added = added_to(pod, unfixed).filter(|added| added.iter().next().is_some());
        if let Some(added) = added {
            terms.add("added", added, "to the pod's requests, by this policy");
        }
    }
    if let Some(total) = reservation::needed(workload, settings) {
        let terms = &mut Terms(&mut all, "application");
        if let Some(allocation) = workload.allocation() {
            let most = allocation.most().filter(|most| most.value == total.executors);
            let count = most.unwrap_or(allocation.starting_setting());
            let floor = if count.value < total.executors { ", but at least 1" } else { "" };
            terms.add("executors", total.executors, format!("{count}{floor}"));
        }
        terms.total("total", &total.resources, &format!("for {total}"));
        peak_term(workload, total.executors, terms);
    }
    for Charge { counter, demand, .. } in workload.charges() {
        let count = demand.peak.unwrap_or(demand.at_once);
        let (term, who) = (format!("{counter} counts"), demand.who(count));
        Terms(&mut all, "queue").total(&term, &demand.total(count), &format!("for {who}"));
    }
    if let Some((replicas, total)) = workload.replicas_total().filter(|_| workload.queue.is_some())
    {
        Terms(&mut all, "queue").total("the pods take", &total, &format!("for {replicas} of them"));
    }
    all
}

/// For a dynamic job that can grow past the `counted` executors.
fn peak_term(workload: &Workload, counted: u64, terms: &mut Terms) {
    let Some(allocation) = workload.allocation().filter(|it| it.is_dynamic()) else { return };
    let Some(most) = allocation.most() else {
        return terms.add("peak", "unbounded", "dynamic allocation has no maximum");
    };
    if let Some(peak) = workload.total(&|_| true, &|_| most.value).filter(|_| most.value > counted)
    {
        terms.total("peak", &peak.resources, &format!("for {peak}, by {most}"));
    }
}

fn added_to(pod: &Pod, unfixed: &[Workload]) -> Option<Resources> {
    let is_it = |other: &&Pod| (other.role, other.is_planned()) == (pod.role, pod.is_planned());
    let as_built = || planned::pod_of(pod.built()?.clone(), pod.context.launcher).known_total();
    let before = unfixed.iter().flat_map(Workload::pods).find(is_it);
    Some(growth(&before.map_or_else(as_built, Pod::known_total)?, &pod.known_total()?))
}

pub(crate) fn growth(before: &Resources, after: &Resources) -> Resources {
    let mut added = Resources::default();
    after.iter().for_each(|(name, amount)| added.set(name, amount.minus(before.get(name))));
    added
}

fn pod_terms(pod: &Pod, settings: &Settings, terms: &mut Terms) {
    let process = &pod.process;
    let headroom = settings.headroom_for(pod.context.is_non_jvm);
    let formula = |heap: &str, jvms: &str| {
        format!("max({} x {heap}, {jvms}{})", headroom.factor, headroom.minimum)
    };
    terms.read("cores", &process.cores);
    if pod.role == Role::Worker {
        terms.read("daemon heap", &process.daemon);
        let worker = process.worker(&pod.scratch, headroom, settings.executor_memory());
        if let Some(worker) = worker {
            terms.add("daemon overhead", headroom.overhead(worker.daemon), formula("heap", ""));
        }
        terms.read("pool", &process.memory);
        if let Some((worker, pool)) = worker.zip(process.memory.value()) {
            let declared = process.executor_memory.stated().map(ToString::to_string);
            let size = declared
                .unwrap_or_else(|| format!("standalone.executorMemory={}", worker.executor_memory));
            terms.add(
                "executors",
                worker.executors(pool),
                format!("the cores and pool, with {size}"),
            );
            terms.add("pool overhead", worker.pool_overhead(pool), formula("pool", "executors x "));
        }
    } else {
        terms.read("heap", &process.memory);
        if let Some(heap) = process.memory.value() {
            terms.add("overhead", headroom.overhead(heap), formula("heap", ""));
        }
    }
    if pod.scratch.sized > Mebibytes(0) {
        terms.add("tmpfs scratch", pod.scratch.sized, "emptyDir sizeLimit");
    }
    if let Some(need) = pod.need(headroom, settings.executor_memory()) {
        terms.add("memory need", need, "the sum");
    }
    for dimension in Dimension::BOTH {
        let amounts = pod.amounts(dimension);
        for (side, amount) in [("request", &amounts.request), ("limit", &amounts.limit)] {
            let Some(amount) = amount else { continue };
            let from = match (amount.is_filled, amount.is_defaulted) {
                (true, _) => "this policy",
                (_, true) => "a LimitRange",
                _ => "the manifest",
            };
            terms.add(&format!("{} {side}", dimension.noun()), &amount.text, from);
        }
    }
}

fn planned_terms(pod: &Pod, built: &RolePod, terms: &mut Terms) {
    terms.spelled("CPU request", &built.cpu_request, |cpu| Dimension::Cpu.spell(*cpu));
    terms.read("heap", &built.heap);
    terms.read("overhead", &built.overhead);
    terms.read("off-heap", &built.off_heap);
    terms.read("PySpark", &built.pyspark);
    let Some(total) = pod.known_total() else { return };
    let mut own = pod.rest.extended.clone();
    for dimension in Dimension::BOTH {
        own.set(dimension.key(), pod.amounts(dimension).requested_value());
    }
    let rest = growth(&own, &total);
    if rest.iter().next().is_some() {
        terms.add("rest of the pod", rest, "its template's other containers and overhead");
    }
    terms.total("pod", &total, "");
}

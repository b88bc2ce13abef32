//! The sum behind each size, term by term.

use serde::Serialize;

use crate::sizing::kubernetes::resources::Dimension;
use crate::sizing::model::case::Case;
use crate::sizing::model::charge::Charge;
use crate::sizing::model::pod::Pod;
use crate::sizing::reading::{Reading, Source};
use crate::sizing::rules::reservation;
use crate::sizing::settings::Settings;
use crate::sizing::spark::role::Role;
use crate::sizing::spark::role_pod::{FORMULA, RolePod};
use crate::sizing::units::Mebibytes;
use crate::sizing::{limits, text};

/// One line of the sum behind a size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Term {
    /// A role such as `executor`, or `application`.
    pub of: &'static str,
    /// What the line is, such as `heap`.
    pub term: String,
    /// Empty where the line is a total of several resources.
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

pub(crate) fn terms(case: &Case, settings: &Settings) -> Vec<Term> {
    let mut all = Vec::new();
    for pod in case.pods() {
        let terms = &mut Terms(&mut all, pod.role.name());
        let Some(built) = pod.built() else {
            pod_terms(pod, settings, terms);
            continue;
        };
        conf_terms(built, terms);
        if let Some(total) = pod.known_total() {
            terms.add("pod", "", total);
        }
    }
    if let Some(total) = reservation::needed(case, settings) {
        let terms = &mut Terms(&mut all, "application");
        if let Some(allocation) = case.allocation() {
            let most = allocation.most().filter(|most| most.value == total.executors);
            let count = most.unwrap_or(allocation.starting_setting());
            let floor = if count.value < total.executors { ", but at least 1" } else { "" };
            terms.add("executors", total.executors, format!("{count}{floor}"));
        }
        terms.add("total", "", format!("{} for {total}", total.resources));
    }
    if let Some(Charge { queue, demand, .. }) = case.charge() {
        let count = demand.peak.unwrap_or(demand.at_once);
        let from = format!("{} for {}", demand.total(count), demand.who(count));
        Terms(&mut all, "queue").add(&format!("{} counts", queue.scheduler.name), "", from);
    }
    if let Some((replicas, total)) = case.replicas_total().filter(|_| case.queue.is_some()) {
        Terms(&mut all, "queue").add(
            "the pods take",
            "",
            format!("{total} for {replicas} of them"),
        );
    }
    all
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
        let worker = process.worker(&pod.scratch, headroom, settings.executor_memory);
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
    if let Some(need) = pod.need(headroom, settings.executor_memory) {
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

fn conf_terms(pod: &RolePod, terms: &mut Terms) {
    terms.spelled("CPU request", &pod.cpu_request, |cpu| Dimension::Cpu.spell(*cpu));
    terms.read("heap", &pod.heap);
    terms.read("overhead", &pod.overhead);
    terms.read("off-heap", &pod.off_heap);
    terms.read("PySpark", &pod.pyspark);
}

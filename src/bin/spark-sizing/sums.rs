//! The sum behind each size, term by term.

use serde::Serialize;
use spark_sizing_policy::rules::plan::{self, Total};
use spark_sizing_policy::settings::Settings;
use spark_sizing_policy::spark::group::{Queueing, Scheduler, Stage};
use spark_sizing_policy::spark::pod::SparkPod;
use spark_sizing_policy::spark::properties;
use spark_sizing_policy::spark::resources::Dimension;
use spark_sizing_policy::spark::role::Role;
use spark_sizing_policy::spark::role_pod::{FORMULA, RolePod};
use spark_sizing_policy::spark::setting::{Reading, Source};
use spark_sizing_policy::spark::subject::Subject;
use spark_sizing_policy::units::Mebibytes;

use crate::input::shown;

#[derive(Serialize)]
pub struct Term {
    pub of: &'static str,
    pub term: String,
    pub value: String,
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
            from: shown(from.to_string()),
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

pub fn terms(subject: &Subject, settings: &Settings) -> Vec<Term> {
    let mut all = Vec::new();
    if let Some(pod) = &subject.pod {
        pod_terms(pod, settings, &mut Terms(&mut all, pod.role.name()));
    }
    let Some(application) = &subject.application else { return all };
    for pod in application.pods() {
        let terms = &mut Terms(&mut all, pod.role.name());
        conf_terms(pod, terms);
        if let Some(total) = plan::pod_total(pod, subject, settings) {
            terms.add("pod", "", total);
        }
    }
    if let Some(total) = plan::reservation(subject, settings) {
        let terms = &mut Terms(&mut all, "application");
        if let Some(allocation) = &application.allocation {
            let most = allocation.most().filter(|most| most.value == total.executors);
            let count = most.unwrap_or(allocation.starting_setting());
            let floor = if count.value < total.executors { ", but at least 1" } else { "" };
            terms.add("executors", total.executors, format!("{count}{floor}"));
        }
        terms.add("total", "", format!("{} for {total}", total.resources));
    }
    all
}

fn pod_terms(pod: &SparkPod, settings: &Settings, terms: &mut Terms) {
    let process = &pod.process;
    let headroom = settings.headroom;
    let formula = |heap: &str, jvms: &str| {
        format!("max({} x {heap}, {jvms}{})", headroom.factor, headroom.minimum)
    };
    terms.read("cores", &process.cores);
    if pod.role == Role::Worker {
        terms.read("daemon heap", &process.daemon);
        let worker = pod.worker(headroom, settings.executor_memory);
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
        let books = pod.books(dimension);
        for (side, amount) in [("request", &books.request), ("limit", &books.limit)] {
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

/// The `minResources` that a conf's Volcano PodGroup needs.
pub struct Reservation {
    pub plain: Total,
    /// With the annotation that reserves the maximum, where that differs.
    pub annotated: Option<Total>,
    /// The conf names a pod template, whose sidecars are not counted.
    pub has_template_file: bool,
}

impl Reservation {
    pub fn of(subject: &Subject, conf: &str, settings: &Settings) -> Option<Self> {
        let total = |is_annotated| {
            let queueing = Queueing {
                scheduler: Scheduler::Volcano,
                is_annotated: Some(is_annotated),
                only: None,
                stage: Stage::Declared,
            };
            plan::reservation(&Subject { queueing: Some(queueing), ..subject.clone() }, settings)
                .filter(|total| !total.resources.is_too_large())
        };
        let plain = total(false)?;
        Some(Self {
            annotated: total(true).filter(|annotated| annotated.executors != plain.executors),
            plain,
            has_template_file: properties::entries(conf)
                .flatten()
                .any(|(key, _)| key.ends_with(".podTemplateFile")),
        })
    }
}

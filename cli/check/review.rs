//! Gives each object of the input its verdict.

use std::collections::HashSet;
use std::rc::Rc;

use spark_sizing_policy::{Term, Verdict};

use super::{applications, restarts, totals};
use crate::admission::{Admission, admit, missing_labels};
use crate::input::entry::Entry;
use crate::input::item::Item;
use crate::input::spanned::pack;
use crate::input::{Input, field_types};
use crate::offline::Offline;
use crate::offline::namespace::Namespaces;
use crate::policy::Policies;
use crate::problem::{Problem, shown};
use crate::progress::Progress;
use crate::report::amounts::{Growth, JobSize, Replicas};
use crate::report::job_keys::JobKeys;
use crate::report::{Checked, Report};

pub struct Review<'r> {
    pub policies: Option<&'r Policies>,
    pub namespaces: &'r Namespaces,
    /// Whether every patched object is kept, and not only those that may be looked up.
    pub keeps_patches: bool,
    pub progress: &'r Progress,
}

impl Review<'_> {
    /// One of Spark's objects gets an error and no verdict if Kubernetes would refuse it, or if its
    /// verdict depends on labels that were not given.
    pub fn of(&self, input: &mut Input) -> Report {
        let defaults = self.policies.is_none().then(|| Policies::defaults(&input.entries));
        let policies = self.policies.or(defaults.as_ref()).expect("one of the two is there");
        let mut report = Report { settings: policies.description.clone(), ..Report::default() };
        let (mut looked_up, mut unlabelled, mut sums) = <(HashSet<_>, HashSet<_>, _)>::default();
        let mut done = 0;
        self.progress.start("checking".to_owned(), input.entries.len());

        // A driver's conf is held against its PodGroup as that will be stored, so ConfigMaps go last.
        for config_maps in [false, true] {
            let offline = Offline::new(&input.entries, self.namespaces);
            let mut patches = Vec::new();
            let entries = input.entries.iter().enumerate();
            for (index, entry) in entries.filter(|(_, it)| it.is("", "ConfigMap") == config_maps) {
                done += 1;
                self.progress.reach(done);
                let item = entry.open();
                let admission = admit(&item, policies, &offline);
                let matters =
                    matches!(admission, Admission::Judged(..) | Admission::NeedsLabels(_))
                        || (config_maps && looked_up.contains(&entry.identity));
                let refusals = if matters { type_errors(entry, &item) } else { Vec::new() };
                match admission {
                    _ if !refusals.is_empty() => input.problems.extend(refusals),
                    Admission::NotSparks => report.others += 1,
                    Admission::Unselected => report.unselected += 1,
                    Admission::NeedsLabels(what) if unlabelled.insert(item.namespace()) => {
                        let cause = missing_labels(what, &item.namespace());
                        input.problems.push(entry.source.problem(cause));
                    }
                    Admission::NeedsLabels(_) => {}
                    Admission::Judged(verdict, patched) => {
                        let is_kept = self.keeps_patches || may_be_looked_up(&item);
                        let patched = patched.filter(|_| is_kept);
                        patches.extend(patched.map(|object| (index, pack(&object))));
                        let mut object = checked(index, entry, &item, &verdict, &mut sums);
                        object.restart = restarts::of(&item, &verdict, policies, &offline);
                        object.with_room = totals::with_room(&item, &verdict, policies, &offline);
                        report.objects.push(object);
                    }
                }
            }
            looked_up.extend(offline.answers.into_inner());
            for (index, object) in patches {
                input.entries[index].patched = Some(object);
            }
        }
        let is_read = |it: &&Entry| it.is("", "Namespace") && looked_up.contains(&it.identity);
        let namespaces = input.entries.iter().filter(is_read);
        input.problems.extend(namespaces.flat_map(|entry| type_errors(entry, &entry.open())));

        report.objects.sort_by_key(|object| object.index);
        report.namespaces = totals::by_namespace(&report.objects);
        report.applications = applications::gather(&mut report.objects);
        report.restarts = restarts::gather(&report);
        report
    }
}

/// Of all the pods in a cluster, only drivers are.
fn may_be_looked_up(item: &Item) -> bool {
    item.kind() != "Pod" || item.label("spark-role") == Some("driver")
}

fn type_errors(entry: &Entry, item: &Item) -> Vec<Problem> {
    let problem =
        |refusal| entry.source.problem(format!("{} {}: {refusal}", item.kind(), item.name()));
    field_types::refusals(&item.object).into_iter().map(problem).collect()
}

/// Pods that are alike share one of `sums`.
fn checked(
    index: usize,
    entry: &Entry,
    item: &Item,
    verdict: &Verdict,
    sums: &mut HashSet<Rc<[Term]>>,
) -> Checked {
    let kind = match item.future_pod() {
        Some(_) if !verdict.is_submission() => format!("Pod of {}", item.kind()),
        None if item.is_conf => "Spark conf".to_owned(),
        _ => shown(item.kind()),
    };
    let sum = verdict.sum();
    let terms = sums.get(&*sum).cloned().unwrap_or_else(|| sum.into());
    sums.insert(terms.clone());
    Checked {
        index,
        file: entry.source.name.clone(),
        line: entry.line,
        kind,
        namespace: (!item.is_conf).then(|| shown(item.namespace())),
        name: if item.is_conf { String::new() } else { shown(item.name()) },
        profile: verdict.profile().map(str::to_owned),
        status: verdict.status(),
        findings: verdict.findings().collect(),
        terms,
        reservation: verdict.reservation().filter(|_| item.is_conf).map(Box::new),
        added: Growth::of(verdict),
        with_room: None,
        filled: verdict.filled().collect(),
        size: JobSize::of(&verdict.size()),
        keys: JobKeys::of(item, entry),
        replicas: Replicas::of(item),
        application: 0,
        restart: None,
    }
}

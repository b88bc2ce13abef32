//! Gives each object of the input its verdict.

use std::collections::HashSet;

use super::judge::{Judge, Judgement, type_errors};
use super::{applications, restarts, totals};
use crate::admission::missing_labels;
use crate::input::Input;
use crate::input::entry::Entry;
use crate::offline::Index;
use crate::offline::namespace::Namespaces;
use crate::parallel;
use crate::policy::Policies;
use crate::progress::Progress;
use crate::report::Report;

const BATCH: usize = 128;

pub struct Review<'r> {
    pub policies: Option<&'r Policies>,
    pub namespaces: &'r Namespaces,
    /// Whether every patched object is kept, and not only those that may be looked up.
    pub keeps_patches: bool,
    pub progress: &'r Progress,
}

impl Review<'_> {
    pub fn of(&self, input: &mut Input) -> Report {
        let defaults = self.policies.is_none().then(|| Policies::defaults(&input.entries));
        let policies = self.policies.or(defaults.as_ref()).expect("one of the two is there");
        let mut report = Report { settings: policies.description.clone(), ..Report::default() };
        let (mut looked_up, mut unlabelled) = (HashSet::new(), HashSet::new());
        self.progress.start("checking".to_owned(), input.entries.len());

        // A driver's conf is held against its PodGroup as that will be stored, so ConfigMaps go last.
        for config_maps in [false, true] {
            let is_due = |(_, entry): &(usize, &Entry)| entry.is("", "ConfigMap") == config_maps;
            let due: Vec<_> = input.entries.iter().enumerate().filter(is_due).collect();
            if due.is_empty() {
                continue;
            }
            let index = Index::new(&input.entries, self.namespaces);
            let judge = || Judge::new(policies, &index, &looked_up, self.keeps_patches);
            let batches = parallel::map(due.chunks(BATCH), judge, |judge, batch| {
                self.progress.advance(batch.len());
                judge.batch(batch)
            });
            report.objects.reserve(batches.iter().map(|it| it.objects.len()).sum());
            for batch in batches {
                let Judgement { objects, patches, problems, unjudged, answers, .. } = batch;
                report.objects.extend(objects);
                report.unjudged.extend(unjudged);
                report.others += batch.others;
                report.unselected += batch.unselected;
                input.problems.extend(problems);
                for (index, what) in batch.unlabelled {
                    let Entry { source, identity, .. } = &input.entries[index];
                    let problem = || source.problem(missing_labels(what, &identity.namespace));
                    input.problems.extend(unlabelled.insert(identity.namespace).then(problem));
                }
                patches.into_iter().for_each(|(index, it)| input.entries[index].patched = Some(it));
                looked_up.extend(answers);
            }
        }
        let is_read = |it: &&Entry| it.is("", "Namespace") && looked_up.contains(&it.identity);
        let namespaces = input.entries.iter().filter(is_read);
        input.problems.extend(namespaces.flat_map(|entry| type_errors(entry, &entry.open())));

        report.objects.sort_by_cached_key(|object| object.index);
        report.namespaces = totals::by_namespace(&report.objects);
        report.applications = applications::gather(&mut report.objects);
        report.restarts = restarts::gather(&report);
        report
    }
}

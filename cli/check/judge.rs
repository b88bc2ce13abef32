//! Judges some of the input's objects, on one thread.

use std::collections::HashSet;
use std::sync::Arc;

use spark_sizing_policy::{Term, Verdict};
use ustr::Ustr;

use super::embedded::{self, Part};
use super::{restarts, totals};
use crate::admission::{Admission, admit};
use crate::input::entry::Entry;
use crate::input::field_types;
use crate::input::identity::Identity;
use crate::input::item::Item;
use crate::input::packed::{Packed, Packer};
use crate::offline::{Index, Offline};
use crate::policy::Policies;
use crate::problem::{Problem, shown};
use crate::report::amounts::{Growth, JobSize, Replicas};
use crate::report::job_keys::JobKeys;
use crate::report::{Checked, Unjudged};

pub struct Judge<'j> {
    policies: &'j Policies,
    offline: Offline<'j>,
    /// By the objects that were judged earlier.
    looked_up: &'j HashSet<Identity>,
    keeps_patches: bool,
    /// Pods that are alike share these.
    sums: HashSet<Arc<[Term]>>,
    last_size: Option<Arc<JobSize>>,
    packer: Packer,
    found: Judgement,
}

/// Each number is a place in the input.
#[derive(Default)]
pub struct Judgement {
    pub objects: Vec<Checked>,
    pub patches: Vec<(usize, Packed)>,
    pub problems: Vec<Problem>,
    pub unjudged: Vec<Unjudged>,
    /// With what depends on the labels of the object's namespace.
    pub unlabelled: Vec<(usize, &'static str)>,
    pub others: usize,
    pub unselected: usize,
    pub answers: HashSet<Identity>,
}

impl<'j> Judge<'j> {
    pub fn new(
        policies: &'j Policies,
        index: &'j Index,
        looked_up: &'j HashSet<Identity>,
        keeps_patches: bool,
    ) -> Self {
        let (offline, (sums, last_size, packer, found)) = (Offline::new(index), Default::default());
        Self { policies, offline, looked_up, keeps_patches, sums, last_size, packer, found }
    }

    pub fn batch(&mut self, entries: &[(usize, &Entry)]) -> Judgement {
        entries.iter().for_each(|(index, entry)| self.judge(*index, entry));
        Judgement { answers: self.offline.answers.take(), ..std::mem::take(&mut self.found) }
    }

    /// One of Spark's objects gets an error and no verdict if Kubernetes would refuse it, or if its
    /// verdict depends on labels that were not given.
    fn judge(&mut self, index: usize, entry: &Entry) {
        let item = entry.open();
        let admission = admit(&item, self.policies, &self.offline);
        let matters = matches!(admission, Admission::Judged(..) | Admission::NeedsLabels(_))
            || (entry.is("", "ConfigMap") && self.looked_up.contains(&entry.identity));
        let refusals = if matters { type_errors(entry, &item) } else { Vec::new() };
        match admission {
            _ if !refusals.is_empty() => self.found.problems.extend(refusals),
            Admission::NotSparks => self.look_within(index, entry, &item),
            Admission::Unselected => self.found.unselected += 1,
            Admission::NeedsLabels(what) => self.found.unlabelled.push((index, what)),
            Admission::Judged(verdict, patched) => {
                let patched = patched.filter(|_| self.keeps_patches || may_be_looked_up(&item));
                self.found.patches.extend(patched.map(|json| (index, self.packer.add(&json))));
                let object = self.checked(index, entry, &item, &verdict);
                self.found.objects.push(object);
            }
        }
    }

    /// For an object of which the policy makes nothing, though what it leads to may be Spark's.
    fn look_within(&mut self, index: usize, entry: &Entry, holder: &Item) {
        let (parts, mut is_sparks) = (embedded::parts(holder), false);
        for part in &parts {
            is_sparks |= self.judge_part(index, entry, holder, part);
        }
        match embedded::why_unread(holder).filter(|_| !is_sparks) {
            Some(cause) => self.found.unjudged.push(Unjudged::new(entry, holder.name(), cause)),
            None => self.found.others += usize::from(!is_sparks),
        }
    }

    /// False where it is not Spark's.
    fn judge_part(&mut self, index: usize, entry: &Entry, holder: &Item, part: &Part) -> bool {
        let name = part.name_within(holder);
        let judged = match admit(&part.item, self.policies, &self.offline) {
            Admission::NotSparks => match embedded::why_unread(&part.item).or(part.unread_line()) {
                Some(cause) => Err(cause),
                None => return false,
            },
            Admission::Unselected => {
                self.found.unselected += 1;
                return true;
            }
            Admission::NeedsLabels(what) => {
                self.found.unlabelled.push((index, what));
                return true;
            }
            Admission::Judged(verdict, _) => part.doubt_of(&verdict).map_or(Ok(verdict), Err),
        };
        match judged {
            Ok(verdict) => {
                let verdict = verdict.of_its_maker();
                let mut object = self.checked(index, entry, &part.item, &verdict);
                let is_pod = object.kind.starts_with("Pod of ");
                object.kind =
                    shown(format_args!("{}{}", if is_pod { "Pod of " } else { "" }, holder.kind()))
                        .into();
                (object.name, object.keys) = (shown(name).into(), JobKeys::of_part(holder, entry));
                self.found.objects.push(object);
            }
            Err(cause) => self.found.unjudged.push(Unjudged::new(entry, name, cause)),
        }
        true
    }

    fn checked(&mut self, index: usize, entry: &Entry, item: &Item, verdict: &Verdict) -> Checked {
        let kind = match item.future_pod() {
            Some(_) if !verdict.is_submission() => format!("Pod of {}", item.kind()),
            None if item.is_conf => "Spark conf".to_owned(),
            _ => shown(item.kind()),
        };
        let sum = verdict.sum();
        let terms = self.sums.get(&*sum).cloned().unwrap_or_else(|| {
            let terms = Arc::<[_]>::from(sum);
            self.sums.insert(terms.clone());
            terms
        });
        let size = JobSize::of(&verdict.size());
        if size.as_ref() != self.last_size.as_deref() {
            self.last_size = size.map(Arc::new);
        }
        Checked {
            index,
            file: entry.source.name.as_str().into(),
            line: entry.span.line,
            kind: kind.into(),
            namespace: (!item.is_conf).then(|| shown(item.namespace()).into()),
            name: if item.is_conf { Ustr::default() } else { shown(item.name()).into() },
            profile: verdict.profile().map(Ustr::from),
            status: verdict.status(),
            findings: verdict.findings().collect::<Box<_>>().into(),
            terms,
            reservation: item.is_conf.then(|| verdict.reservation().map(Box::new)).flatten(),
            added: Growth::of(verdict),
            with_room: totals::with_room(item, verdict, self.policies, &self.offline),
            filled: verdict.filled().collect(),
            size: self.last_size.clone(),
            keys: JobKeys::of(item, entry),
            replicas: Replicas::of(item),
            application: 0,
            restart: restarts::of(item, verdict, self.policies, &self.offline),
        }
    }
}

/// Of all the pods in a cluster, only drivers are.
fn may_be_looked_up(item: &Item) -> bool {
    item.kind() != "Pod" || item.label("spark-role") == Some("driver")
}

pub fn type_errors(entry: &Entry, item: &Item) -> Vec<Problem> {
    let problem =
        |refusal| entry.source.problem(format!("{} {}: {refusal}", item.kind(), item.name()));
    field_types::refusals(item).into_iter().map(problem).collect()
}

//! The advice for one job, with what it would cost, and what the policy would say of it.

use spark_sizing_policy::{Finding, Status};

use super::advice::Advice;
use super::cost::{self, Cost};
use super::job::Job;
use super::target;
use crate::admission::{Admission, admit, missing_labels};
use crate::input::item::Item;
use crate::offline::Offline;
use crate::policy::Policies;

pub struct Proposal<'j> {
    pub job: &'j Job,
    pub advice: Advice,
    pub costs: [Cost; 2],
    /// In GiB-hours, over all its runs.
    pub waste: f64,
    /// Of the job with the changes made.
    pub denials: Vec<Finding>,
    /// One of those comes from the changes.
    pub is_blocked: bool,
    changed: Item,
}

impl<'j> Proposal<'j> {
    /// Without its `own` manifest or conf, the job is judged by the settings in its log.
    pub fn new(
        job: &'j Job,
        mut advice: Advice,
        own: Option<Item>,
        assumed_namespace: &str,
        policies: &Policies,
        offline: &Offline,
    ) -> Self {
        let present = own.unwrap_or_else(|| {
            let name = job.name.replace('\\', "\\\\");
            let master = if job.present.declared.is_local {
                "spark.kubernetes.driver.master=local\n"
            } else {
                ""
            };
            let conf = format!("{}{master}spark.app.name={name}\n", job.present.declared.conf());
            Item::of_conf(&conf, job.namespace.as_deref().unwrap_or(assumed_namespace))
        });
        let changed = target::changed(&present, advice.changes());
        let [before, after] =
            [&present, &changed].map(|item| match admit(item, policies, offline) {
                Admission::Judged(verdict, _) => Ok(Vec::from_iter(
                    verdict.findings().filter(|it| it.status() == Status::Denied),
                )),
                Admission::NeedsLabels(what) => Err(missing_labels(what, &item.namespace())),
                Admission::NotSparks | Admission::Unselected => Ok(Vec::new()),
            });
        advice
            .notes
            .extend(after.as_ref().err().map(|cause| format!("It is not checked: {cause}.")));
        let (before, denials) = (before.unwrap_or_default(), after.unwrap_or_default());
        let is_new = |denial: &Finding| before.iter().all(|old| old.rule() != denial.rule());
        let costs = Cost::before_and_after(job, &advice);
        Self {
            job,
            costs,
            waste: cost::waste(job),
            is_blocked: denials.iter().any(is_new),
            denials,
            changed,
            advice,
        }
    }

    /// `None` where nothing changes, or the policy is in the way.
    pub fn to_write(&self) -> Option<&Item> {
        (!self.is_blocked && self.advice.changes().next().is_some()).then_some(&self.changed)
    }
}

//! Which job an object belongs to: its application's name, else `spark.app.name`, else its workload's.

use super::group_source::GroupOwner;
use super::peers::Peers;
use super::siblings::{self, APPLICATION_LABEL};
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{Container, Env, Kind, Lookups, Metadata, PodObject, Unknowns, json};
use crate::model::JobName;
use crate::reading::Notes;
use crate::spark::submit::NAME;
use crate::spark::{Conf, submitter};

const NAME_LABEL: &str = "spark-app-name";

/// A CronJob names a Job for its minute since 1970. A date such as 20270115 is a smaller number.
const FIRST_MINUTE: u64 = 28_000_000;
/// A schedule of Kubeflow's names a run for its nanosecond.
const FIRST_NANOSECOND: u64 = 1_600_000_000_000_000_000;

/// What naming may consult beside the object.
pub(crate) struct Namer<'n> {
    pub peers: &'n Peers,
    pub cluster: &'n Lookups<'n>,
}

fn named(name: Option<&str>, run: Option<&str>) -> JobName {
    JobName { name: name.map(str::to_owned), run: run.map(str::to_owned) }
}

fn metadata_of(json: &str) -> Metadata<'_> {
    json::raw_at(json, &["metadata"]).and_then(json::read).unwrap_or_default()
}

/// The name that a schedule has made `name` from, if it did.
fn schedule_of(name: &str, first: u64) -> Option<&str> {
    let (schedule, time) = name.rsplit_once('-')?;
    (time.parse::<u64>().ok()?.checked_div(first)? == 1).then_some(schedule)
}

fn of_run(name: &str, first: u64) -> JobName {
    match schedule_of(name, first) {
        Some(schedule) => named(Some(schedule), name.rsplit('-').next()),
        None => named(Some(name), None),
    }
}

impl Namer<'_> {
    /// From the labels that an operator gives all that it makes for a job.
    fn by_operator<'l>(&self, label: impl Fn(&str) -> Option<&'l str>) -> Option<JobName> {
        let mut keys = self.peers.operators.iter().flat_map(|operator| operator.job_labels);
        Some(of_run(keys.find_map(|key| label(key))?, FIRST_NANOSECOND))
    }

    fn by_labels(&self, metadata: &Metadata) -> Option<JobName> {
        self.by_operator(|key| metadata.labels.get(key))
    }

    /// An object of an operator's own kind.
    pub(crate) fn of_application(&self, json: &str) -> JobName {
        let name = Some(metadata_of(json).name).filter(|name| !name.is_empty());
        name.map(|name| of_run(&name, FIRST_NANOSECOND)).unwrap_or_default()
    }

    pub(crate) fn of_conf(&self, conf: &Conf) -> JobName {
        self.by_operator(|key| conf.text(&format!("spark.kubernetes.driver.label.{key}")))
            .unwrap_or_else(|| named(conf.text(NAME), conf.text("spark.app.id")))
    }

    pub(crate) fn of_group(&self, json: &str) -> JobName {
        let metadata = metadata_of(json);
        match GroupOwner::of(&metadata, self.peers) {
            Some(GroupOwner::OwnedBy(_, name) | GroupOwner::Suggested(name)) => {
                of_run(&name, FIRST_NANOSECOND)
            }
            _ => {
                let declared = metadata.declared_conf(&mut Notes::default()).unwrap_or_default();
                let name = metadata.labels.get(NAME_LABEL).or(declared.text(NAME));
                named(name, metadata.name.strip_suffix("-podgroup"))
            }
        }
    }

    pub(crate) fn of_pod(&self, pod: &PodObject) -> JobName {
        let (metadata, labels) = (&pod.metadata, &pod.metadata.labels);
        if let Some(job) = self.by_labels(metadata) {
            return job;
        }
        if let Some(own) = labels.get(NAME_LABEL) {
            // Code that names its application does so after the earlier stages have been judged.
            let driver = siblings::driver_of(metadata).map(|it| self.cluster.object(Kind::POD, it));
            let driver = driver.as_ref().and_then(|fetched| parsed::<PodObject>(fetched).ok());
            let submitted = driver.as_ref().and_then(|it| it.metadata.labels.get(NAME_LABEL));
            return named(submitted.or(Some(own)), labels.get(APPLICATION_LABEL));
        }
        let workload = match metadata.owner_references.first() {
            Some(owner) if owner.kind == "ReplicaSet" => {
                let hash = labels.get("pod-template-hash").unwrap_or_default();
                named(Some(owner.name.strip_suffix(hash).unwrap_or(&owner.name)), None)
            }
            Some(owner) => of_run(&owner.name, FIRST_MINUTE),
            None => named(Some(&*metadata.name).filter(|name| !name.is_empty()), None),
        };
        self.as_submitted(pod, workload)
    }

    /// An object that holds a pod's template.
    pub(crate) fn of_holder(&self, metadata: &Metadata, template: &PodObject) -> JobName {
        let labelled = template.metadata.labels.get(NAME_LABEL).map(|it| named(Some(it), None));
        (self.by_labels(&template.metadata).or(labelled))
            .unwrap_or_else(|| self.as_submitted(template, of_run(&metadata.name, FIRST_MINUTE)))
    }

    /// `workload`, unless the pod's command line or its declared conf names the job.
    fn as_submitted(&self, pod: &PodObject, workload: JobName) -> JobName {
        let (off, unknowns) = (Lookups::off(), Unknowns::default());
        let first_line = |container: &Container| {
            submitter::lines(&Env::new(pod, container, &off, &unknowns)).into_iter().next()
        };
        let line = pod.spec.containers.iter().find_map(first_line);
        let declared = pod.metadata.declared_conf(&mut Notes::default()).unwrap_or_default();
        let stated = line.as_ref().and_then(|line| line.conf.text(NAME)).or(declared.text(NAME));
        // Its driver will have a name that is not to be seen here.
        let is_elsewhere = line.as_ref().is_some_and(submitter::Line::is_in_cluster_mode);
        match stated.is_some() || is_elsewhere {
            true => JobName { run: workload.run, ..named(stated, None) },
            false => workload,
        }
    }
}

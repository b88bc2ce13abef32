//! One request's settings and its view of the cluster, which cost nothing until an object is Spark's.

use std::borrow::Cow;
use std::cell::OnceCell;

use json_slots::Target;

use super::capacity;
use super::catalogue::ObjectKind;
use super::naming::Namer;
use super::peers::Peers;
use super::read_error::ReadError;
use crate::kubernetes::json::{Unread, records};
use crate::kubernetes::{Cluster, Entries, Kind, LookupError, Lookups, PodObject, Sender, lookup};
use crate::model::{Capacity, JobName, QueueBound, Workload};
use crate::reading::Fault;
use crate::settings::{Choice, Labels, Origin, RuleOption, Settings, Subject};
use crate::spark::Version;

records! {
    struct NamespaceView<'a> {
        metadata: Labelled<'a>,
    }

    struct Labelled<'a> {
        labels: Entries<'a>,
    }

    struct InRequest<'a> {
        object: Unread<'a>,
    }
}

/// The object under review, which is read for its job only where that is asked for.
pub(crate) struct Judged<'e> {
    pub kind: &'static ObjectKind,
    pub text: Cow<'e, str>,
    /// `text` starts with the whole request.
    pub is_in_request: bool,
}

impl Judged<'_> {
    fn json(&self) -> &str {
        let mut request = InRequest::default();
        match self.is_in_request && json_slots::fill(&self.text, request.slot()).is_ok() {
            true => request.object.0.unwrap_or_default(),
            false => &self.text,
        }
    }
}

/// What the rules need read for them.
pub(crate) struct RuleNeeds {
    pub options: fn() -> Vec<RuleOption>,
    pub capacity: fn(&Settings) -> bool,
    pub joined_group: fn(&Settings) -> bool,
    /// `None` where executors are not counted, and else whether they may be held.
    pub siblings: fn(&Settings) -> Option<bool>,
}

/// What only the machine that runs `spark-submit` knows of a job.
#[derive(Default)]
pub(crate) struct Local<'a> {
    pub driver_template: Option<PodObject<'a>>,
    pub executor_template: Option<PodObject<'a>>,
    pub version: Version,
    /// The conf's own author is rewriting it, so every repair is on.
    pub is_rewritten: bool,
}

pub(crate) struct RequestContext<'e> {
    json: &'e str,
    cluster: &'e dyn Cluster,
    pub namespace: &'e str,
    pub peers: Peers,
    rules: &'static RuleNeeds,
    pub local: Option<&'e Local<'e>>,
    /// Found in a conf file as its author left it, since a repair overrides lines too.
    pub overridden_lines: Vec<Fault>,
    /// Made only once an object has turned out to be Spark's.
    choice: OnceCell<Result<Choice, String>>,
    pub judged: Option<Judged<'e>>,
    noted_job: OnceCell<JobName>,
    assumed: Option<usize>,
    live: Lookups<'e>,
    off: Lookups<'e>,
    /// In the namespace, and in none. Capacity's few look-ups are not counted with the others.
    for_capacity: [Lookups<'e>; 2],
    /// Who called the webhook. A program's own reviews have nobody.
    pub caller: Option<Sender<'e>>,
}

impl<'e> RequestContext<'e> {
    /// `json` starts with the settings.
    pub(crate) fn new(
        json: &'e str,
        cluster: &'e dyn Cluster,
        namespace: &'e str,
        peers: Peers,
        rules: &'static RuleNeeds,
    ) -> Self {
        let (live, off) = (Lookups::live(cluster, namespace), Lookups::off());
        Self {
            json,
            cluster,
            namespace,
            peers,
            rules,
            local: None,
            overridden_lines: Vec::new(),
            choice: OnceCell::new(),
            judged: None,
            noted_job: OnceCell::new(),
            assumed: None,
            live,
            off,
            for_capacity: [Lookups::live(cluster, namespace), Lookups::live(cluster, "")],
            caller: None,
        }
    }

    /// A scan writes nothing, and would start a watch in each namespace to learn that a fix fits.
    fn is_scan(&self) -> bool {
        self.caller.is_some_and(|caller| caller.is_audit())
    }

    /// In the namespace, and in none.
    fn capacity_clusters(&self, settings: &Settings) -> [&Lookups<'e>; 2] {
        if settings.lookups { self.for_capacity.each_ref() } else { [&self.off; 2] }
    }

    /// `None` unless the review has needed the settings.
    pub(crate) fn chosen(&self) -> Option<&Choice> {
        self.choice.get()?.as_ref().ok()
    }

    pub(crate) fn parsed(&self) -> Result<&Settings, String> {
        Ok(&self.choice()?.settings)
    }

    pub(crate) fn choice(&self) -> Result<&Choice, String> {
        let choose = || {
            let subject = Subject {
                namespace: self.namespace,
                labels: &|| self.labels(),
                job: &|settings| self.job(self.seen_under(settings)).name,
                now: &|| self.cluster.now(),
                began: &|settings| {
                    let (judged, account) =
                        (self.judged.as_ref()?, &settings.capacity.service_account);
                    let (now, cluster) = (self.cluster.now(), self.seen_under(settings));
                    (judged.kind.began)(judged.json(), now, cluster, &account.0)
                },
                assumed: self.assumed,
            };
            let mut choice = Choice::of(self.json, &subject, &(self.rules.options)())?;
            if self.local.is_some_and(|local| local.is_rewritten) {
                let settings = &mut choice.settings;
                (settings.mutate, settings.repair_conf, settings.enforce) = (true, true, true);
            }
            Ok(choice)
        };
        self.choice.get_or_init(choose).as_ref().map_err(Clone::clone)
    }

    /// Has the settings chosen again, with one of the [`Choice::possible`] profiles taken to apply.
    pub(crate) fn assume(&mut self, profile: Option<usize>) {
        (self.choice, self.assumed) = (OnceCell::new(), profile);
    }

    fn job(&self, cluster: &Lookups) -> JobName {
        let namer = Namer { peers: &self.peers, cluster };
        let job = self.judged.as_ref().map(|it| (it.kind.job)(it.json(), &namer));
        job.unwrap_or_default().spelled()
    }

    /// The job as the object alone shows it.
    pub(crate) fn shown_job(&self) -> JobName {
        self.noted_job.get().map_or_else(|| self.job(&self.off), JobName::spelled)
    }

    /// Spares [`Self::shown_job`] a second reading of an object that comes in bursts.
    pub(crate) fn note_job(&self, name: impl FnOnce(&Namer) -> JobName) {
        self.noted_job.get_or_init(|| name(&Namer { peers: &self.peers, cluster: &self.off }));
    }

    fn seen_under(&self, settings: &Settings) -> &Lookups<'e> {
        if settings.lookups { &self.live } else { &self.off }
    }

    /// It is not counted with the other look-ups, so that a profile is judged as its settings are.
    fn labels(&self) -> Result<Labels, LookupError> {
        let fetched = Lookups::live(self.cluster, "").object(Kind::NAMESPACE, self.namespace);
        let view: NamespaceView = lookup::parsed(&fetched)?;
        Ok(view.metadata.labels.iter().map(|(key, value)| (key.into(), value.into())).collect())
    }

    pub(crate) fn settings(&self) -> Result<&Settings, ReadError> {
        self.parsed().map_err(ReadError::InvalidSettings)
    }

    pub(crate) fn cluster(&self) -> Result<&Lookups<'_>, ReadError> {
        Ok(self.seen_under(self.settings()?))
    }

    pub(crate) fn capacity(&self, workload: &Workload) -> Result<Capacity, ReadError> {
        let settings = self.settings()?;
        if !(self.rules.capacity)(settings) {
            return Ok(Capacity::default());
        }
        let [local, global] = self.capacity_clusters(settings);
        Ok(capacity::read(workload, settings, local, global))
    }

    /// The namespace's LimitRanges and ResourceQuotas, for a fix that is about to be written.
    pub(crate) fn namespace_bounds(&self) -> Result<Capacity, ReadError> {
        let settings = self.settings()?;
        let [local, _] = self.capacity_clusters(settings);
        Ok(if self.is_scan() {
            Capacity::default()
        } else {
            capacity::of_namespace(settings, local)
        })
    }

    /// The same for the workload's queue. `None` where it has no bound, or that cannot be read.
    pub(crate) fn queue_bound(&self, workload: &Workload) -> Result<Option<QueueBound>, ReadError> {
        let [local, global] = self.capacity_clusters(self.settings()?);
        let bound = (!self.is_scan()).then(|| capacity::of_queue(workload, local, global));
        Ok(bound.flatten().and_then(Result::ok))
    }

    /// False where the Namespace could not be read, so that the settings may not be its own.
    pub(crate) fn are_settings_sure(&self) -> bool {
        self.choice().is_ok_and(|choice| !matches!(choice.origin, Origin::Fallback(_)))
    }

    pub(crate) fn needs_siblings(&self) -> Option<bool> {
        (self.rules.siblings)(self.parsed().ok()?)
    }

    /// Whether any rule that is on would look at the group that a driver has joined.
    pub(crate) fn needs_joined_group(&self) -> bool {
        self.parsed().is_ok_and(self.rules.joined_group)
    }
}

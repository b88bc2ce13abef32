//! One request's settings and its view of the cluster, which cost nothing until an object is Spark's.

use std::cell::OnceCell;

use super::capacity;
use super::peers::Peers;
use super::read_error::ReadError;
use crate::kubernetes::json::records;
use crate::kubernetes::{Cluster, Entries, Kind, LookupError, Lookups, PodObject, Sender, lookup};
use crate::model::{Capacity, QueueBound, Workload};
use crate::settings::{Choice, Labels, Namespace, Origin, RuleOption, Settings};
use crate::spark::Version;

records! {
    struct NamespaceView<'a> {
        metadata: Labelled<'a>,
    }

    struct Labelled<'a> {
        labels: Entries<'a>,
    }
}

/// What the rules need read for them.
pub(crate) struct RuleNeeds {
    pub options: fn() -> Vec<RuleOption>,
    pub capacity: fn(&Settings) -> bool,
    pub joined_group: fn(&Settings) -> bool,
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
    /// Made only once an object has turned out to be Spark's.
    choice: OnceCell<Result<Choice, String>>,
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
            choice: OnceCell::new(),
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
            let namespace = Namespace { name: self.namespace, labels: &|| self.labels() };
            let mut choice = Choice::of(self.json, &namespace, &(self.rules.options)())?;
            if self.local.is_some_and(|local| local.is_rewritten) {
                let settings = &mut choice.settings;
                (settings.mutate, settings.repair_conf, settings.enforce) = (true, true, true);
            }
            Ok(choice)
        };
        self.choice.get_or_init(choose).as_ref().map_err(Clone::clone)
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
        Ok(if self.settings()?.lookups { &self.live } else { &self.off })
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

    /// Whether any rule that is on would look at the group that a driver has joined.
    pub(crate) fn needs_joined_group(&self) -> bool {
        self.parsed().is_ok_and(self.rules.joined_group)
    }
}

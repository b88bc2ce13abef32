//! One request's settings and its view of the cluster.

use std::cell::OnceCell;

use super::Outcome;
use super::judge::{Disposition, Judged};
use crate::sizing::kinds::capacity;
use crate::sizing::kinds::context::{Surroundings, Unread};
use crate::sizing::kubernetes::authorship::Sender;
use crate::sizing::kubernetes::json::{Entries, records};
use crate::sizing::kubernetes::lookup::{self, Cluster, Kind, Lookup, LookupError};
use crate::sizing::model::capacity::{Capacity, QueueBound};
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::Finding;
use crate::sizing::settings::{Choice, Labels, Namespace, Origin, Settings};
use crate::sizing::{rules, text};

const NAMESPACE: Kind = Kind { api_version: "v1", kind: "Namespace" };

records! {
    struct NamespaceView<'a> {
        metadata: Labelled<'a>,
    }

    struct Labelled<'a> {
        labels: Entries<'a>,
    }
}

pub(crate) struct Environment<'e> {
    json: &'e str,
    lookup: &'e dyn Lookup,
    namespace: &'e str,
    /// Made only once an object has turned out to be Spark's.
    choice: OnceCell<Result<Choice, String>>,
    live: Cluster<'e>,
    off: Cluster<'e>,
    /// In the namespace, and in none. Capacity's few look-ups are not counted with the others.
    for_capacity: OnceCell<[Cluster<'e>; 2]>,
    /// Who called the webhook. A program's own reviews have nobody.
    caller: Option<Sender<'e>>,
}

impl<'e> Environment<'e> {
    /// `json` starts with the settings.
    pub(crate) fn new(json: &'e str, lookup: &'e dyn Lookup, namespace: &'e str) -> Self {
        let (live, off) = (Cluster::live(lookup, namespace), Cluster::off());
        Self {
            json,
            lookup,
            namespace,
            choice: OnceCell::new(),
            live,
            off,
            for_capacity: OnceCell::new(),
            caller: None,
        }
    }

    pub(super) fn called_by(self, caller: Sender<'e>) -> Self {
        Self { caller: Some(caller), ..self }
    }

    /// A scan writes nothing, and would start a watch in each namespace to learn that a fix fits.
    fn is_scan(&self) -> bool {
        self.caller.is_some_and(|caller| caller.is_audit())
    }

    /// In the namespace, and in none.
    fn capacity_clusters(&self, settings: &Settings) -> [&Cluster<'e>; 2] {
        let live = || [self.namespace, ""].map(|namespace| Cluster::live(self.lookup, namespace));
        if settings.lookups {
            self.for_capacity.get_or_init(live).each_ref()
        } else {
            [&self.off; 2]
        }
    }

    /// It reads no settings that the review has not read.
    pub(super) fn is_monitoring(&self) -> bool {
        matches!(self.choice.get(), Some(Ok(choice)) if choice.settings.monitor)
    }

    /// With every repair on, for a conf that its own author is rewriting.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn repairing(mut self) -> Self {
        if self.choice().is_ok()
            && let Some(Ok(Choice { settings, .. })) = self.choice.get_mut()
        {
            (settings.mutate, settings.repair_conf, settings.enforce) = (true, true, true);
        }
        self
    }

    pub(crate) fn parsed(&self) -> Result<&Settings, String> {
        Ok(&self.choice()?.settings)
    }

    pub(crate) fn choice(&self) -> Result<&Choice, String> {
        let choose = || {
            let namespace = Namespace { name: self.namespace, labels: &|| self.labels() };
            Choice::of(self.json, &namespace, &rules::options())
        };
        self.choice.get_or_init(choose).as_ref().map_err(Clone::clone)
    }

    /// It is not counted with the other look-ups, so that a profile is judged as its settings are.
    fn labels(&self) -> Result<Labels, LookupError> {
        let fetched = Cluster::live(self.lookup, "").object(NAMESPACE, self.namespace);
        let view: NamespaceView = lookup::parsed(&fetched)?;
        Ok(view.metadata.labels.iter().map(|(key, value)| (key.into(), value.into())).collect())
    }

    /// Names the profile in each denial, or says why no profile could be chosen.
    pub(super) fn tell_of_profile(&self, outcome: &mut Outcome) {
        let Some(Ok(choice)) = self.choice.get() else { return };
        match &choice.origin {
            Origin::Profile(name) => {
                let is_denied = |judged: &&mut Judged| judged.disposition == Disposition::Denied;
                for Judged { finding, .. } in outcome.findings.iter_mut().filter(is_denied) {
                    finding.problem.insert_str(0, &format!("profile {}: ", text::quoted(name)));
                }
            }
            Origin::Fallback(cause)
                if !outcome.cases.is_empty() || !outcome.findings.is_empty() =>
            {
                outcome.findings.insert(0, self.fallback_warning(*cause));
            }
            _ => {}
        }
    }

    fn fallback_warning(&self, cause: LookupError) -> Judged {
        let problem = format!(
            "{} cannot be read, so the top-level settings apply with enforce: false",
            NAMESPACE.unread(self.namespace, cause)
        );
        let advice = match cause {
            LookupError::NotGranted => "Let the policy get Namespaces, as policy.yaml does.",
            _ => "If this lasts, check the PolicyServer's log.",
        };
        let finding = Finding::advising(problem, advice);
        let (rule, disposition) = (&rules::PROFILE_UNKNOWN, Disposition::Warned);
        Judged { rule, disposition, finding, if_enforced: None }
    }
}

impl Surroundings for Environment<'_> {
    fn settings(&self) -> Result<&Settings, Unread> {
        self.parsed().map_err(Unread::InvalidSettings)
    }

    fn cluster(&self) -> Result<&Cluster<'_>, Unread> {
        Ok(if self.settings()?.lookups { &self.live } else { &self.off })
    }

    fn capacity(&self, case: &Case) -> Result<Capacity, Unread> {
        let settings = self.settings()?;
        if !rules::need_capacity(settings) {
            return Ok(Capacity::default());
        }
        let [local, global] = self.capacity_clusters(settings);
        Ok(capacity::read(case, settings, local, global))
    }

    fn namespace_bounds(&self) -> Result<Capacity, Unread> {
        let settings = self.settings()?;
        let [local, _] = self.capacity_clusters(settings);
        Ok(if self.is_scan() {
            Capacity::default()
        } else {
            capacity::of_namespace(settings, local)
        })
    }

    fn queue_bound(&self, case: &Case) -> Result<Option<QueueBound>, Unread> {
        let [local, global] = self.capacity_clusters(self.settings()?);
        let bound = (!self.is_scan()).then(|| capacity::of_queue(case, local, global));
        Ok(bound.flatten().and_then(Result::ok))
    }

    fn are_settings_sure(&self) -> bool {
        self.choice().is_ok_and(|choice| !matches!(choice.origin, Origin::Fallback(_)))
    }

    fn needs_joined_group(&self) -> bool {
        self.parsed().is_ok_and(rules::need_joined_group)
    }
}

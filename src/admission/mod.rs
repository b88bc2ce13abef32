//! One admission request in, one verdict out.

mod draft;
mod judge;
mod malformed;
mod patch;
mod pod_groups;
mod refill;
mod request;
mod response;
mod unpatched;
mod workloads;

pub use judge::{Disposition, Judged};
pub use response::Response;

use request::{Kind, Request, Review};

use crate::json::{self, Node};
use crate::settings::Settings;
use crate::spark::subject::Subject;
use crate::workload::lookup::{Cluster, Lookup};
use crate::workload::view::Workload;

/// The default is the verdict on anything that is not Spark's: accepted, untouched, in silence.
#[derive(Debug, Default)]
pub struct Verdict<'a> {
    /// What was judged, after fixes. A SparkCluster has one for each of its templates.
    pub subjects: Vec<Subject>,
    pub findings: Vec<Judged>,
    pub patched: Option<Node<'a>>,
}

impl Verdict<'_> {
    /// On a subject that is never patched.
    fn on(subject: Subject, settings: &Settings) -> Self {
        Self { findings: judge::judge(&subject, settings), subjects: vec![subject], patched: None }
    }

    /// The findings to tell of. A denied object is not patched, so its fixes never happen.
    pub fn reported(&self) -> impl Iterator<Item = &Judged> {
        let is_denied = self.is_denied();
        self.findings.iter().filter(move |judged| !(is_denied && judged.disposition.is_fix()))
    }

    pub fn is_denied(&self) -> bool {
        self.findings.iter().any(|judged| judged.disposition == Disposition::Denied)
    }
}

/// What every kind of object is judged with.
struct Context<'a, 'c> {
    payload: &'a str,
    settings: Settings,
    cluster: Cluster<'c>,
}

/// Judges the payload of Kubewarden's `validate`: `{"request": ..., "settings": ...}`.
///
/// The error is a fault in the settings, which a host rules out before it sends any request.
pub fn review<'a>(payload: &'a str, lookup: &dyn Lookup) -> Result<Verdict<'a>, String> {
    // Nearly every request is a pod, so read it as one in a single pass.
    if let Ok(Review { request, settings }) = serde_json::from_str::<Review<Workload>>(payload) {
        match request.kind() {
            Some(Kind::Workload(kind)) => {
                let Request { object, old_object, namespace, .. } = request;
                let context = || Context::new(payload, settings, &namespace, lookup);
                return workloads::review(kind, object.unwrap_or_default(), old_object, &context);
            }
            None => return Ok(Verdict::default()),
            Some(_) => {}
        }
    }
    let Ok(Review { request, settings }) = serde_json::from_str::<Review<Node>>(payload) else {
        return Ok(Verdict::default());
    };
    let (Some(kind), Some(object)) = (request.kind(), request.object.as_ref().and_then(Node::raw))
    else {
        return Ok(Verdict::default());
    };
    let old = request.old_object.as_ref().and_then(Node::raw);
    let context = || Context::new(payload, settings, &request.namespace, lookup);
    let reviewed = match kind {
        Kind::Workload(kind) => json::parse(object).map(|new| {
            workloads::review(kind, new, old.and_then(|old| json::parse(old).ok()), &context)
        }),
        Kind::PodGroup(scheduler) => json::parse(object).map(|new| {
            pod_groups::review(scheduler, new, old.and_then(|old| json::parse(old).ok()), &context)
        }),
        Kind::ConfigMap => json::parse(object).map(|new| unpatched::config_map(&new, &context)),
        Kind::SparkApplication(read) => {
            unpatched::application(read, object, old, &context()?).map(Ok)
        }
        Kind::SparkCluster => unpatched::cluster(object, old, &context()?).map(Ok),
    };
    reviewed.unwrap_or_else(|cause| malformed::review(kind, &request, &cause, &context))
}

/// Settings are parsed only once an object has turned out to be Spark's.
type LazyContext<'l, 'a, 'c> = &'l dyn Fn() -> Result<Context<'a, 'c>, String>;

impl<'a, 'c> Context<'a, 'c> {
    fn new(
        payload: &'a str,
        settings: Option<&serde_json::value::RawValue>,
        namespace: &'c str,
        lookup: &'c dyn Lookup,
    ) -> Result<Self, String> {
        let settings = Settings::parse(settings.map_or("{}", |settings| settings.get()))?;
        let cluster =
            if settings.lookups { Cluster::live(lookup, namespace) } else { Cluster::off() };
        Ok(Self { payload, settings, cluster })
    }
}

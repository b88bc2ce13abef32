//! The live executors of one application, from lists that a whole namespace shares.

use crate::kubernetes::cluster::Narrowing;
use crate::kubernetes::json::{self, Unread, records};
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{Kind, List, Lookups, Metadata, PodSpec, Resources, Text, requests};
use crate::reading::Notes;
use crate::units::Quantity;

pub(crate) const APPLICATION_LABEL: &str = "spark-app-selector";

pub(crate) const PROFILE_LABEL: &str = "spark-exec-resourceprofile-id";
pub(crate) const DEFAULT_PROFILE: &str = "0";

/// Few jobs have any, so this list is short.
pub(crate) const OF_OTHER_PROFILES: Narrowing = Narrowing {
    label_selector: "spark-role=executor,!spark-sizing/held,spark-exec-resourceprofile-id!=0",
    ..ALL
};

pub(crate) const ALL: Narrowing = Narrowing {
    label_selector: "spark-role=executor,!spark-sizing/held",
    field_selector: "status.phase!=Succeeded,status.phase!=Failed,status.phase!=Unknown",
    field_masks: &[
        "spec.containers.resources.requests",
        "spec.initContainers.resources.requests",
        "spec.initContainers.restartPolicy",
        "spec.overhead",
        "spec.resources.requests",
        "status.containerStatuses.name",
        "status.containerStatuses.state.terminated.exitCode",
    ],
    own_label: [APPLICATION_LABEL, ""],
};

records! {
    struct Listed<'a> {
        items: List<Item<'a>>,
    }

    pub(crate) struct Item<'a> {
        metadata: ItemMetadata<'a>,
        spec: Unread<'a>,
        status: Status<'a>,
    }

    pub(crate) struct ItemMetadata<'a> {
        name: Text<'a>,
        uid: Text<'a>,
        labels: Labels<'a>,
        created as "creationTimestamp": Text<'a>,
        deleted as "deletionTimestamp": Text<'a>,
    }

    pub(crate) struct Labels<'a> {
        application as "spark-app-selector": Text<'a>,
        role as "spark-role": Text<'a>,
        id as "spark-exec-id": Text<'a>,
        profile as "spark-exec-resourceprofile-id": Text<'a>,
        held as "spark-sizing/held": Unread<'a>,
    }

    pub(crate) struct Status<'a> {
        phase: Text<'a>,
        containers as "containerStatuses": List<ContainerStatus<'a>>,
    }

    pub(crate) struct ContainerStatus<'a> {
        name: Text<'a>,
        state: State<'a>,
    }

    pub(crate) struct State<'a> {
        terminated: Unread<'a>,
    }
}

impl Item<'_> {
    /// Spark replaces an executor once its own `container` has ended, though a sidecar runs on.
    fn is_live(&self, container: &str) -> bool {
        let has_ended =
            |it: &ContainerStatus| it.name == container && it.state.terminated.0.is_some();
        self.metadata.labels.held.0.is_none()
            && self.metadata.deleted.is_empty()
            && ["", "Pending", "Running"].contains(&&*self.status.phase)
            && !self.status.containers.iter().any(has_ended)
    }

    /// Spark numbers executors in the order that it asks for them.
    fn order(&self) -> (u64, &str) {
        (self.metadata.labels.id.parse().unwrap_or(0), &self.metadata.name)
    }
}

/// What an executor sees of the others.
#[derive(Default)]
pub(crate) struct Siblings<'l> {
    /// The live ones that came before it.
    pub earlier: Vec<&'l Item<'l>>,
    /// The live ones that came after it, where it is in the list itself, as in a scan.
    pub later: Option<Vec<&'l Item<'l>>>,
}

/// The name of the pod that owns an executor, which is its driver's.
pub(crate) fn driver_of<'m>(executor: &'m Metadata) -> Option<&'m str> {
    executor.owner_references.iter().find(|owner| owner.kind == "Pod").map(|owner| &*owner.name)
}

/// `None` where they cannot be listed, or it has itself ended. `container` is the name of Spark's own.
pub(crate) fn with<T>(
    executor: &Metadata,
    container: &str,
    among: Narrowing,
    cluster: &Lookups,
    account: &str,
    read: impl FnOnce(Siblings) -> T,
) -> Option<T> {
    let application = executor.labels.get(APPLICATION_LABEL)?;
    let narrowing = Narrowing { own_label: [APPLICATION_LABEL, application], ..among };
    let fetched = cluster.list(Kind::POD, "pods", account, Some(&narrowing));
    let Listed { items } = parsed(&fetched).ok()?;
    let is_its = |item: &&Item| {
        item.metadata.labels.application == application && item.metadata.labels.role == "executor"
    };
    let itself = items.iter().filter(is_its).find(|item| item.metadata.name == executor.name);
    if itself.is_some_and(|own| !own.is_live(container)) {
        return None;
    }
    let live = items.iter().filter(is_its).filter(|item| item.is_live(container));
    let (earlier, later) = live
        .filter(|item| item.metadata.name != executor.name)
        .partition(|item| itself.is_none_or(|own| item.order() < own.order()));
    Some(read(Siblings { earlier, later: itself.map(|_| later) }))
}

pub(crate) fn add_requests(executors: &[&Item], sum: &mut Resources) {
    // Once masked, the specs of one resource profile are the same text.
    for alike in executors.chunk_by(|one, next| one.spec == next.spec) {
        let spec = alike.first().and_then(|item| json::read(item.spec.0?));
        sum.add(&requests_of(&spec.unwrap_or_default()), alike.len() as u64);
    }
}

pub(crate) fn requests_of(spec: &PodSpec) -> Resources {
    let all = requests::rest_of_pod(spec, usize::MAX, &mut Notes::default());
    all.total(Quantity::ZERO, Quantity::ZERO)
}

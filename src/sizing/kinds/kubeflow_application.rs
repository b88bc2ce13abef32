//! Kubeflow's SparkApplication.

use super::context::{Context, Unread};
use super::kubeflow::{self, Origin, Spec};
use super::operator::{self, Operator, OperatorApplication};
use super::pod_group::PodGroup;
use super::{ObjectKind, Read};
use crate::sizing::kubernetes::json::{self, Entries, records};
use crate::sizing::kubernetes::lookup::{Cluster, Kind, LookupError, parsed};
use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::model::case::Case;
use crate::sizing::model::pod::Pod;
use crate::sizing::model::queueing::{Group, Queueing, Sizing, Stage};
use crate::sizing::settings::Settings;

pub(crate) const OPERATOR: Operator = Operator {
    kind: Kind { api_version: "sparkoperator.k8s.io/v1beta2", kind: "SparkApplication" },
    read: |json, settings| Ok(json::parse::<SparkApplication>(json)?.read(settings)),
    pod_label: "sparkoperator.k8s.io/app-name",
    labels_driver_with_own_version: true,
    keeps_its_group: true,
};

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| OPERATOR.is_named(group, kind),
    read,
    restarts: Some(|new, old, _| operator::is_spec_edited(new, old)),
    ..ObjectKind::SPARKS_OWN
};

records! {
    struct SparkApplication<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
        status: Status<'a>,
    }

    struct Status<'a> {
        application_state as "applicationState": Entries<'a>,
    }
}

impl SparkApplication<'_> {
    fn read(&self, settings: &Settings) -> OperatorApplication {
        // The webhook passes over an application that has been submitted.
        let state = self.status.application_state.get("state").unwrap_or_default();
        let origin = Origin { root: "spec", gets_defaults: ["", "INVALIDATING"].contains(&state) };
        kubeflow::read(&self.spec, origin, &self.metadata, settings)
    }
}

fn read(json: &str, context: &Context) -> Read {
    let application: SparkApplication = json::parse(json).map_err(Unread::Malformed)?;
    let mut case = application.read(context.settings()?).case;
    case.site = Some(kubeflow::site(&application.spec, &["spec"], &application.metadata));
    // An edit is the one request whose warning about the old group reaches a person.
    if let Some(queueing) = case.queueing.as_mut().filter(|_| context.stored().is_some())
        && let Some(group) = group_of_earlier_run(&application.metadata, queueing, context)
    {
        queueing.stage = Stage::Submitted(Some(group));
    }
    Ok(Some(case))
}

/// Where a limit looks too low, asks the application what the operator's webhook will make of it.
pub(super) fn add_memory_limits(
    case: &mut Case,
    name: &str,
    settings: &Settings,
    cluster: &Cluster,
) {
    let is_short = |pod: &Pod| {
        let need =
            pod.need(settings.headroom_for(pod.context.is_non_jvm), settings.executor_memory);
        need.zip(pod.memory.enforced_limit()).is_some_and(|(need, limit)| limit.value < need.into())
    };
    if !case.pods().any(is_short) {
        return;
    }
    let read = |json: &str| (OPERATOR.read)(json, settings).map_err(|_| LookupError::Failed);
    let application = cluster.object(OPERATOR.kind, name).and_then(|json| read(&json));
    for pod in case.sets.iter_mut().map(|set| &mut set.pod) {
        match &application {
            Ok(application) => {
                let planned = application.case.planned().find(|it| it.role == pod.role);
                pod.memory.later_limit = planned.and_then(|it| it.memory.later_limit.clone());
            }
            Err(error) => pod.memory.may_change_later = *error != LookupError::NotFound,
        }
    }
}

fn group_of_earlier_run(
    metadata: &Metadata,
    queueing: &Queueing,
    context: &Context,
) -> Option<Group> {
    let api = queueing.scheduler?.group().filter(|api| api.is_made_once)?;
    let cluster = context.cluster().ok().filter(|_| context.surroundings.needs_joined_group())?;
    let fetched = cluster.object(api.kind, &format!("spark-{}-pg", &*metadata.name));
    Some(
        parsed::<PodGroup>(&fetched)
            .ok()?
            .read_group(Sizing::Application { outlives_a_run: true })
            .0,
    )
}

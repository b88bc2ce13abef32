//! Kubeflow's SparkApplication.

use super::job;
use super::spec::{Origin, Spec};
use crate::kubernetes::json::{self, records};
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{Entries, Kind, Metadata};
use crate::model::{Group, GroupSizeSource, Queueing, Stage};
use crate::spark::Launcher;
use crate::workload::application::is_spec_edited;
use crate::workload::catalogue::CREATE_AND_UPDATE;
use crate::workload::{
    Admitted, ObjectKind, Operator, OperatorApplication, Patched, PodGroup, Read, ReadContext,
    ReadError, Sources,
};

const POD_LABEL: &str = "sparkoperator.k8s.io/app-name";

pub(crate) const OPERATOR: Operator = Operator {
    kind: Kind { api_version: "sparkoperator.k8s.io/v1beta2", kind: "SparkApplication" },
    read: |json, sources| Ok(json::parse::<SparkApplication>(json)?.read(sources)),
    pod_label: POD_LABEL,
    job_labels: &[POD_LABEL, "sparkoperator.k8s.io/connect-name"],
    labels_driver_with_own_version: true,
    launcher: Launcher::Kubeflow,
    keeps_its_group: true,
    labels_its_group: false,
    sets_memory_limit: true,
};

const ADMITTED: Admitted = Admitted {
    policy: "kubeflow-application",
    api_version: OPERATOR.kind.api_version,
    kind: OPERATOR.kind.kind,
    resource: "sparkapplications",
    operations: CREATE_AND_UPDATE,
    patched: Patched::Repairs,
    conditions: &[],
};

pub(crate) static KIND: ObjectKind = ObjectKind {
    restarts: Some(|new, old, _| is_spec_edited(new, old)),
    ..ObjectKind::new(ADMITTED, read)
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
    fn read(&self, sources: &Sources) -> OperatorApplication {
        // The webhook passes over an application that has been submitted.
        let state = self.status.application_state.get("state").unwrap_or_default();
        let origin = Origin { root: "spec", gets_defaults: ["", "INVALIDATING"].contains(&state) };
        job::read(&self.spec, origin, &self.metadata, sources)
    }
}

fn read(json: &str, context: &ReadContext) -> Read {
    let application: SparkApplication = json::parse(json).map_err(ReadError::Malformed)?;
    let mut workload = application.read(&context.sources()?).workload;
    workload.target = Some(job::target(&application.spec, &["spec"], &application.metadata));
    // An edit is the one request whose warning about the old group reaches a person.
    if let Some(queueing) = workload.queueing.as_mut().filter(|_| context.stored().is_some())
        && let Some(group) = group_of_earlier_run(&application.metadata, queueing, context)
    {
        queueing.stage = Stage::Submitted(Some(group));
    }
    Ok(Some(workload))
}

fn group_of_earlier_run(
    metadata: &Metadata,
    queueing: &Queueing,
    context: &ReadContext,
) -> Option<Group> {
    let api = queueing.scheduler?.group().filter(|api| api.is_made_once)?;
    let cluster = context.cluster().ok().filter(|_| context.request.needs_joined_group())?;
    let fetched = cluster.object(api.kind, &format!("spark-{}-pg", &*metadata.name));
    Some(
        parsed::<PodGroup>(&fetched)
            .ok()?
            .read_group(GroupSizeSource::Application { outlives_a_run: true }, context.peers())
            .0,
    )
}

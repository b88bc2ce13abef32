//! Kubeflow's ScheduledSparkApplication, judged as the application of each run.

use super::job;
use super::spec::{Origin, Spec};
use crate::kubernetes::json::records;
use crate::kubernetes::{Entries, Metadata};
use crate::model::{PatchTarget, Workload};
use crate::workload::catalogue::CREATE_AND_UPDATE;
use crate::workload::read_error::parse;
use crate::workload::{Admitted, ObjectKind, Patched, Read, ReadContext};

const ADMITTED: Admitted = Admitted {
    policy: "kubeflow-schedule",
    api_version: "sparkoperator.k8s.io/v1beta2",
    kind: "ScheduledSparkApplication",
    resource: "scheduledsparkapplications",
    operations: CREATE_AND_UPDATE,
    patched: Patched::Repairs,
    conditions: &[],
};

pub(crate) static KIND: ObjectKind =
    ObjectKind { sized_by: &["spec", "template"], ..ObjectKind::new(ADMITTED, read) };

records! {
    struct Scheduled<'a> {
        metadata: Metadata<'a>,
        spec: Schedule<'a>,
    }

    struct Schedule<'a> {
        template: Spec<'a>,
    }
}

fn read(json: &str, context: &ReadContext) -> Read {
    let Scheduled { metadata, spec } = parse(json)?;
    let target = job::target(&spec.template, &["spec", "template"], &metadata);
    // A repair kept here would outlive the settings that made it.
    let target =
        Some(PatchTarget { leaves_repairs_to_runs: context.settings()?.repairs(), ..target });
    // A run gets the schedule's labels, and none of its annotations.
    let metadata = Metadata { annotations: Entries::default(), ..metadata };
    let origin = Origin { root: "spec.template", gets_defaults: true };
    let workload = job::read(&spec.template, origin, &metadata, &context.sources()?).workload;
    Ok(Some(Workload { target, ..workload }))
}

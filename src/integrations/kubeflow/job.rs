//! An application's spec, as Kubeflow's operator reads it.

use super::spec::{Origin, Spec, template};
use super::{conf, kueue, webhook, yunikorn};
use crate::integrations::volcano;
use crate::integrations::yunikorn::{SCHEDULER as YUNIKORN, task_groups};
use crate::kubernetes::{Metadata, Resources, requests};
use crate::model::task_groups::DEFINED_BY;
use crate::model::{ConfKey, ConfPlace, PatchTarget, QueueName, Workload};
use crate::reading::Notes;
use crate::spark::{Conf, Declaration, Launcher, Role, Version};
use crate::workload::application::workload_of;
use crate::workload::pod_group::queue_or_default;
use crate::workload::{DriverBuilder, JobSpec, OperatorApplication, Sources};

pub(crate) fn read(
    spec: &Spec,
    origin: Origin,
    metadata: &Metadata,
    sources: &Sources,
) -> OperatorApplication {
    let Sources { settings, peers, .. } = *sources;
    let (mut notes, mut ignored) = (Notes::default(), Vec::new());
    let conf = conf::submitted(spec, origin, &mut ignored);
    let mut additions = |role| webhook::additions(&conf, spec, role, origin, &mut notes);
    let (driver, executor) = (additions(Role::Driver), additions(Role::Executor));
    let job_spec = JobSpec {
        declaration: Declaration { conf: &conf, launcher: Launcher::Kubeflow, driver, executor },
        driver_template: template(Role::Driver, spec.driver.template.as_ref()),
        executor_template: template(Role::Executor, spec.executor.template.as_ref()),
        driver_builder: DriverBuilder::MaybeNewer,
        root: origin.root,
        counted_by: None,
        peers,
    };
    let version = Version::parse(Some(&spec.spark_version));
    let mut workload =
        workload_of(job_spec, version, metadata, &spec.batch_scheduler, notes, settings);
    workload.remarks.ignored.append(&mut ignored);
    webhook::complete(&mut workload, spec, origin);
    add_queues(&mut workload, spec, metadata, &conf, origin);
    // A schedule passes none of its own annotations on to its runs, but its spec reaches them.
    if let Some(queueing) = workload
        .queueing
        .as_mut()
        .filter(|_| settings.is_asked_to_reserve(&spec.driver.annotations))
    {
        queueing.is_annotated = Some(true);
    }
    let options = spec.batch_scheduler_options.as_ref();
    let has_chosen_resources = options.is_some_and(|options| !options.resources.0.is_empty());
    OperatorApplication { workload, has_chosen_resources, version }
}

/// What each scheduler is told of the job.
fn add_queues(
    workload: &mut Workload,
    spec: &Spec,
    metadata: &Metadata,
    conf: &Conf,
    origin: Origin,
) {
    if workload.queue.is_some() {
        let stored = kueue::Stored { spec, conf, gets_defaults: origin.gets_defaults };
        workload.told.typed_counts = stored.counts(metadata, workload);
    } else if (volcano::SCHEDULER.answers_to)(&spec.batch_scheduler) {
        let options = spec.batch_scheduler_options.as_ref();
        let name = queue_or_default(options.map_or("", |it| &it.queue));
        workload.queue = Some(QueueName { scheduler: &volcano::SCHEDULER, name, may_move: true });
        workload.told.chosen_reservation =
            options.filter(|it| !it.resources.0.is_empty()).map(|options| {
                let mut chosen = Resources::default();
                requests::resources(&options.resources, "", &mut chosen, &mut Notes::default());
                chosen
            });
    }
    if computes_task_groups(spec) {
        yunikorn::add_task_groups(workload, spec, conf, origin.gets_defaults);
    }
}

fn computes_task_groups(spec: &Spec) -> bool {
    (YUNIKORN.answers_to)(&spec.batch_scheduler)
}

/// `root` is the path to the spec, in the object that has this metadata.
pub(crate) fn target(
    spec: &Spec,
    root: &'static [&'static str],
    metadata: &Metadata,
) -> PatchTarget {
    let typed =
        ConfKey::ALL.into_iter().filter(|conf_key| conf::is_typed(spec, *conf_key)).collect();
    let task_groups = match spec.driver.annotations.get(DEFINED_BY) {
        _ if computes_task_groups(spec) => None,
        Some(_) => Some((&["driver", "annotations"][..], DEFINED_BY)),
        None => Some(task_groups::place_in_spec(
            &spec.spark_conf,
            template(Role::Driver, spec.driver.template.as_ref()),
            &["driver", "template", "metadata", "annotations"],
        )),
    };
    PatchTarget::of_conf(ConfPlace::Spec { root, typed, task_groups }, metadata)
}

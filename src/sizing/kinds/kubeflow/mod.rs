//! An application's spec, as Kubeflow's operator reads it.

mod conf;
mod kueue;
mod spec;
mod webhook;
mod yunikorn;

pub(crate) use conf::{is_maximum_typed, set_dynamic_allocation, typed};
pub(crate) use spec::Spec;

use super::operator::{self, OperatorApplication};
use super::planned::{DriverBuilder, InlineTemplate, Outline};
use super::task_groups;
use crate::sizing::kubernetes::requests;
use crate::sizing::kubernetes::resources::Resources;
use crate::sizing::kubernetes::view::{Metadata, Workload};
use crate::sizing::model::case::Case;
use crate::sizing::model::charge::QueueName;
use crate::sizing::model::repair::{ConfPlace, Knob};
use crate::sizing::model::site::Site;
use crate::sizing::model::task_groups::DEFINED_BY;
use crate::sizing::reading::Notes;
use crate::sizing::schedulers;
use crate::sizing::settings::Settings;
use crate::sizing::spark::application::Declaration;
use crate::sizing::spark::conf::Conf;
use crate::sizing::spark::reader::Version;
use crate::sizing::spark::role::{Launcher, Role};

pub(crate) const GROUP: &str = "sparkoperator.k8s.io";

/// Where a spec stands.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// The path to it, such as `spec`.
    pub root: &'static str,
    /// Whether the operator's webhook has yet to give it its defaults.
    pub gets_defaults: bool,
}

pub(crate) fn read(
    spec: &Spec,
    origin: Origin,
    metadata: &Metadata,
    settings: &Settings,
) -> OperatorApplication {
    let (mut notes, mut ignored) = (Notes::default(), Vec::new());
    let conf = conf::submitted(spec, origin, &mut ignored);
    let mut additions = |role| webhook::additions(&conf, spec, role, origin, &mut notes);
    let (driver, executor) = (additions(Role::Driver), additions(Role::Executor));
    let outline = Outline {
        declaration: Declaration { conf: &conf, launcher: Launcher::Kubeflow, driver, executor },
        driver_template: template(Role::Driver, spec.driver.template.as_ref()),
        executor_template: template(Role::Executor, spec.executor.template.as_ref()),
        driver_builder: DriverBuilder::MaybeNewer,
        root: origin.root,
        counted_by: None,
    };
    let version = Version::parse(Some(&spec.spark_version));
    let mut case =
        operator::case_of(outline, version, metadata, &spec.batch_scheduler, notes, settings);
    case.ignored.append(&mut ignored);
    webhook::complete(&mut case, spec, origin);
    add_queues(&mut case, spec, &conf, origin);
    // A schedule passes none of its own annotations on to its runs, but its spec reaches them.
    if let Some(queueing) =
        case.queueing.as_mut().filter(|_| settings.is_asked_to_reserve(&spec.driver.annotations))
    {
        queueing.is_annotated = Some(true);
    }
    let options = spec.batch_scheduler_options.as_ref();
    let has_chosen_resources = options.is_some_and(|options| !options.resources.0.is_empty());
    OperatorApplication { case, has_chosen_resources, version }
}

/// What each scheduler is told of the job.
fn add_queues(case: &mut Case, spec: &Spec, conf: &Conf, origin: Origin) {
    if case.queue.is_some() {
        case.typed_count = Some(Box::new(kueue::count(spec, conf, origin.gets_defaults)));
    } else if (schedulers::volcano::SCHEDULER.answers_to)(&spec.batch_scheduler) {
        let options = spec.batch_scheduler_options.as_ref();
        let name = schedulers::volcano::queue_or_default(options.map_or("", |it| &it.queue));
        case.queue = Some(QueueName { scheduler: &schedulers::volcano::SCHEDULER, name });
        case.chosen_reservation = options.filter(|it| !it.resources.0.is_empty()).map(|options| {
            let mut chosen = Resources::default();
            requests::resources(&options.resources, "", &mut chosen, &mut Notes::default());
            chosen
        });
    }
    if computes_task_groups(spec) {
        yunikorn::add_task_groups(case, spec, conf, origin.gets_defaults);
    }
}

fn computes_task_groups(spec: &Spec) -> bool {
    (schedulers::yunikorn::SCHEDULER.answers_to)(&spec.batch_scheduler)
}

/// `root` is the path to the spec, in the object that has this metadata.
pub(crate) fn site(spec: &Spec, root: &'static [&'static str], metadata: &Metadata) -> Site {
    let typed = Knob::ALL.into_iter().filter(|knob| conf::is_typed(spec, *knob)).collect();
    let task_groups = match spec.driver.annotations.get(DEFINED_BY) {
        _ if computes_task_groups(spec) => None,
        Some(_) => Some((&["driver", "annotations"][..], DEFINED_BY)),
        None => Some(task_groups::place_in_spec(
            &spec.spark_conf,
            template(Role::Driver, spec.driver.template.as_ref()),
            &["driver", "template", "metadata", "annotations"],
        )),
    };
    Site::of_conf(ConfPlace::Spec { root, typed, task_groups }, metadata)
}

pub(crate) fn container_name(role: Role) -> &'static str {
    if role == Role::Driver { "spark-kubernetes-driver" } else { "spark-kubernetes-executor" }
}

pub(crate) fn template<'a>(role: Role, pod: Option<&'a Workload>) -> Option<InlineTemplate<'a>> {
    Some(InlineTemplate::new(pod?, Some(container_name(role))))
}

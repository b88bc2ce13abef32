//! The driver's ConfigMap: the one request in which plain `spark-submit` shows its whole conf.

use super::context::{Context, parse};
use super::group_source::{GroupOwner, GroupSource, OPERATORS};
use super::operator::{self, Operator};
use super::planned::{self, DriverBuilder, InlineTemplate, Outline};
use super::pod_group::{PodGroup, queue_of};
use super::{ObjectKind, Read, kubeflow_application, task_groups};
use crate::sizing::cause;
use crate::sizing::kubernetes::lookup::{Cluster, Kind, LookupError, parsed};
use crate::sizing::kubernetes::view::{ConfigMap, Workload};
use crate::sizing::model::case::Case;
use crate::sizing::model::queueing::{Queueing, Sizing, Stage};
use crate::sizing::model::repair::ConfPlace;
pub(crate) use crate::sizing::model::repair::PROPERTIES;
use crate::sizing::model::scheduler::Scheduler;
use crate::sizing::model::site::Site;
use crate::sizing::reading::{Notes, Source};
use crate::sizing::settings::Settings;
use crate::sizing::spark::application::DEPLOY_MODE;
use crate::sizing::spark::conf::Conf;
use crate::sizing::spark::reader::{Reader, Version};
use crate::sizing::spark::role::Role;
use crate::sizing::{limits, schedulers};

const GROUP_SIZE: &str = "the PodGroup's size";

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| group.is_empty() && kind == "ConfigMap",
    read,
    is_judged_on_update: false,
    is_sparks: |object| object.text_at(&["metadata", "name"]).is_some_and(|name| is_drivers(&name)),
    ..ObjectKind::SPARKS_OWN
};

/// The Apache operator puts the application's id before the name.
pub fn is_drivers(name: &str) -> bool {
    name.contains("spark-drv-") && name.ends_with("-conf-map")
}

fn read(json: &str, context: &Context) -> Read {
    let config_map: ConfigMap = parse(json)?;
    if !is_drivers(&config_map.metadata.name) {
        return Ok(None);
    }
    let (settings, cluster) = (context.settings()?, context.cluster()?);
    Ok(case_of(&config_map, settings, cluster, context.surroundings.needs_joined_group()))
}

/// What only the machine that runs `spark-submit` knows of a job.
#[derive(Default)]
pub(crate) struct Local<'a> {
    pub driver_template: Option<&'a Workload<'a>>,
    pub executor_template: Option<&'a Workload<'a>>,
    pub version: Version,
}

impl<'a> Local<'a> {
    fn template(&self, role: Role, conf: &Conf) -> Option<InlineTemplate<'a>> {
        let pod = if role == Role::Driver { self.driver_template } else { self.executor_template }?;
        let key = format!("spark.kubernetes.{}.podTemplateContainerName", role.name());
        Some(InlineTemplate::new(pod, conf.text(&key)))
    }

    fn outline(&self, conf: &'a Conf, notes: &mut Notes) -> Outline<'a> {
        let mut outline = Outline::from(conf);
        let Outline { declaration, driver_template, executor_template, .. } = &mut outline;
        for (role, template, additions) in [
            (Role::Driver, driver_template, &mut declaration.driver),
            (Role::Executor, executor_template, &mut declaration.executor),
        ] {
            *template = self.template(role, conf);
            if template.is_some() {
                *additions = operator::additions(conf, role, *template, notes);
            }
        }
        outline
    }
}

pub(crate) fn case_of(
    config_map: &ConfigMap,
    settings: &Settings,
    cluster: &Cluster,
    needs_group: bool,
) -> Option<Case> {
    case_with(config_map, &Local::default(), settings, cluster, needs_group)
}

pub(crate) fn case_with(
    config_map: &ConfigMap,
    local: &Local,
    settings: &Settings,
    cluster: &Cluster,
    needs_group: bool,
) -> Option<Case> {
    let mut notes = Notes::default();
    let Some(mut conf) =
        Conf::parse(config_map.data.get(PROPERTIES)?, PROPERTIES, &Source::Object, &mut notes)
    else {
        return Some(Case::of_notes(notes));
    };
    let made_by = made_by(&conf);
    // An operator's driver has a pod whatever its conf says.
    if made_by.is_some() {
        conf.remove(DEPLOY_MODE);
    }
    let built_by = |driver_builder, version| {
        let mut notes = Notes::default();
        let outline = Outline { driver_builder, ..local.outline(&conf, &mut notes) };
        let planned = outline.plan(&mut Reader { version, notes: &mut notes });
        Case { notes, ..planned }
    };
    let as_version = |version| built_by(DriverBuilder::SameVersion, version);
    let mut case = as_version(local.version);
    let metadata = |role| planned::metadata(role, &conf, local.template(role, &conf));

    let needs_group = needs_group && !cluster.is_off();
    let sparks_own = schedulers::find(|scheduler| {
        scheduler.group().is_some_and(|group| (group.is_made_by_spark)(&conf))
    });
    let mut joined = match sparks_own {
        Some(scheduler) => {
            conf.text("spark.app.id").map(|id| (scheduler, format!("{id}-podgroup")))
        }
        None => schedulers::group_joined_by(&metadata(Role::Driver)),
    };
    let version_matters =
        !cluster.is_off() && !case.is_sized_like(&as_version(Version::parse(Some("3.0"))));
    let driver = config_map.metadata.owner_references.iter().find(|owner| owner.kind == "Pod");
    if let Some(driver) = driver.filter(|_| (needs_group && joined.is_none()) || version_matters) {
        match parsed::<Workload>(&cluster.object(Kind::POD, &driver.name)) {
            Ok(pod) => {
                let label = pod.metadata.spark_version();
                case = match &made_by {
                    Some((operator, name)) if operator.labels_driver_with_own_version => {
                        let image = version_matters
                            .then(|| image_version(operator, name, settings, cluster));
                        built_by(DriverBuilder::Known(label), image.flatten().unwrap_or_default())
                    }
                    Some(_) => built_by(DriverBuilder::Newest, label),
                    None => as_version(label),
                };
                joined = schedulers::group_joined_by(&pod.metadata).or(joined);
            }
            Err(error) if joined.is_none() && conf.has("spark.kubernetes.scheduler.name") => {
                case.notes.hide(GROUP_SIZE, &Kind::POD.cause(&driver.name, error));
            }
            Err(_) => {}
        }
    }

    if let Some((_, name)) = made_by.filter(|it| it.0.kind == kubeflow_application::OPERATOR.kind) {
        kubeflow_application::add_memory_limits(&mut case, &name, settings, cluster);
    }
    if case.task_groups.is_some() {
        // The policy may have corrected them, and a template file may hold them.
        let fetched =
            driver.map_or(Err(LookupError::NotFound), |it| cluster.object(Kind::POD, &it.name));
        let pod = parsed::<Workload>(&fetched).ok();
        let was_read = pod.is_some();
        let driver = pod.map_or_else(|| metadata(Role::Driver), |pod| pod.metadata);
        case.task_groups = task_groups::of_conf(&driver, was_read, &case, settings);
    }

    let unseen = |scheduler| Queueing {
        scheduler: Some(scheduler),
        is_annotated: None,
        can_reserve: true,
        only: None,
        stage: Stage::Submitted(None),
    };
    case.queueing = match joined {
        Some((scheduler, name)) if needs_group => {
            let fetched = fetch_group(scheduler, &name, settings, cluster).unwrap_or_else(
                |(cause, is_gone)| {
                    let notes = if is_gone { &mut case.missing } else { &mut case.notes };
                    notes.hide(GROUP_SIZE, &cause);
                    None
                },
            );
            let group = scheduler.group().and_then(|api| cluster.object(api.kind, &name).ok());
            case.queue = group
                .filter(|_| settings.capacity.queues)
                .and_then(|json| queue_of(&json, scheduler));
            fetched.or(Some(unseen(scheduler)))
        }
        Some((scheduler, _)) => Some(unseen(scheduler)),
        None => sparks_own.map(unseen),
    };
    let bytes = config_map.data.iter().map(|(key, value)| key.len().saturating_add(value.len()));
    let place = ConfPlace::Properties {
        is_submitted: true,
        has_space: bytes.fold(limits::REPAIR_BYTES, usize::saturating_add) <= limits::CONF_BYTES,
        has_unseen_group: settings.repairs()
            && case.queueing.is_none()
            && schedulers::group_joined_by(&metadata(Role::Executor)).is_some(),
    };
    Some(Case { site: Some(Site::of_conf(place, &config_map.metadata)), ..case })
}

/// The operator that submitted this conf, and the application's name.
fn made_by(conf: &Conf) -> Option<(&'static Operator, String)> {
    let name = |operator: &Operator| {
        conf.text(&format!("spark.kubernetes.driver.label.{}", operator.pod_label))
    };
    OPERATORS.into_iter().find_map(|operator| Some((operator, name(operator)?.to_owned())))
}

fn image_version(
    operator: &Operator,
    name: &str,
    settings: &Settings,
    cluster: &Cluster,
) -> Option<Version> {
    Some((operator.read)(&cluster.object(operator.kind, name).ok()?, settings).ok()?.version)
}

/// The error says why the group's size is unknown, and whether that is because there is no group.
/// An operator deletes the group of a finished job, and leaves its ConfigMap to be audited.
fn fetch_group(
    scheduler: &'static Scheduler,
    name: &str,
    settings: &Settings,
    cluster: &Cluster,
) -> Result<Option<Queueing>, (String, bool)> {
    let Some(kind) = scheduler.group().map(|group| group.kind) else { return Ok(None) };
    let fetched = cluster.object(kind, name);
    let view: PodGroup = parsed(&fetched).map_err(|error| match error {
        LookupError::NotFound => {
            let advice = "Unless the job has ended, create that group.";
            (cause::new(&kind.unread(name, error), advice), true)
        }
        _ => (kind.cause(name, error), false),
    })?;
    let source = GroupOwner::of(&view.metadata)
        .and_then(|owner| GroupSource::read(&view.metadata, &owner, settings, cluster));
    let mut source = source.unwrap_or_else(|| GroupSource::declared(&view.metadata, settings));
    if let Sizing::Unreachable(cause) = source.sizing {
        return Err((cause, false));
    }
    let (mut group, _) = view.read_group(source.sizing_under(Some(scheduler)));
    group.declared =
        (source.sizing == Sizing::Annotation).then(|| std::mem::take(&mut source.planned).into());
    Ok(Some(source.queueing(Some(scheduler), Stage::Submitted(Some(group)))))
}

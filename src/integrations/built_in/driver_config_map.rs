//! The driver's ConfigMap: the one request in which plain `spark-submit` shows its whole conf.

use super::joined_group::{self, GROUP_SIZE};
use crate::integrations::yunikorn::task_groups;
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{ConfigMap, Kind, LookupError, PodObject};
use crate::limits;
use crate::model::conf_place::PROPERTIES;
use crate::model::{ConfPlace, JobName, PatchTarget, Queueing, Stage, Workload};
use crate::reading::{Notes, Source};
use crate::spark::application::DEPLOY_MODE;
use crate::spark::{Conf, ConfParser, Role, Version};
use crate::workload::application::{add_memory_limits, additions};
use crate::workload::catalogue::CREATE;
use crate::workload::naming::Namer;
use crate::workload::pod_group::queue_of;
use crate::workload::read_error::parse;
use crate::workload::{
    Admitted, Condition, DriverBuilder, InlineTemplate, JobSpec, Local, ObjectKind, Operator,
    Patched, Peers, Read, ReadContext, Sources, planned,
};

pub(super) const ADMITTED: Admitted = Admitted {
    policy: "built-in",
    api_version: "v1",
    kind: "ConfigMap",
    resource: "configmaps",
    operations: CREATE,
    patched: Patched::Repairs,
    conditions: &[&CONDITION],
};

static CONDITION: Condition = Condition {
    name: "no-configmap-but-a-drivers",
    expression: || {
        "request.resource.resource != 'configmaps' \
         || (object.metadata.?name.orValue('').matches('spark-drv.*-conf-map$') \
         && 'spark.properties' in object.?data.orValue({}))"
            .into()
    },
};

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_sparks: |object, _| object.text_at(&["metadata", "name"]).is_some_and(|it| is_drivers(&it)),
    job,
    ..ObjectKind::new(ADMITTED, read)
};

/// The Apache operator puts the application's id before the name.
pub(crate) fn is_drivers(name: &str) -> bool {
    name.contains("spark-drv-") && name.ends_with("-conf-map")
}

fn read(json: &str, context: &ReadContext) -> Read {
    let config_map: ConfigMap = parse(json)?;
    if !is_drivers(&config_map.metadata.name) {
        return Ok(None);
    }
    let mut read = read_conf(&config_map, &Local::default(), context)?;
    if let Some(workload) = &mut read {
        workload.remarks.ignored.extend_from_slice(&context.request.overridden_lines);
    }
    Ok(read)
}

pub(super) fn job(json: &str, namer: &Namer) -> JobName {
    let config_map: ConfigMap = parse(json).unwrap_or_default();
    let text = config_map.data.get(PROPERTIES).unwrap_or_default();
    let conf = Conf::parse(text, PROPERTIES, &Source::Object, &mut Notes::default());
    namer.of_conf(&conf.unwrap_or_default())
}

fn template<'a>(local: &'a Local, role: Role, conf: &Conf) -> Option<InlineTemplate<'a>> {
    let pod = if role == Role::Driver { &local.driver_template } else { &local.executor_template };
    let key = format!("spark.kubernetes.{}.podTemplateContainerName", role.name());
    Some(InlineTemplate::new(pod.as_ref()?, conf.text(&key)))
}

fn job_spec<'a>(
    local: &'a Local,
    conf: &'a Conf,
    peers: &'a Peers,
    notes: &mut Notes,
) -> JobSpec<'a> {
    let mut job_spec = JobSpec::new(conf, peers);
    let JobSpec { declaration, driver_template, executor_template, .. } = &mut job_spec;
    for (role, inline, added) in [
        (Role::Driver, driver_template, &mut declaration.driver),
        (Role::Executor, executor_template, &mut declaration.executor),
    ] {
        *inline = template(local, role, conf);
        if inline.is_some() {
            *added = additions(conf, role, *inline, notes);
        }
    }
    job_spec
}

pub(super) fn read_conf(config_map: &ConfigMap, local: &Local, context: &ReadContext) -> Read {
    Ok(workload_of(config_map, local, &context.sources()?, context.request.needs_joined_group()))
}

fn workload_of(
    config_map: &ConfigMap,
    local: &Local,
    sources: &Sources,
    needs_group: bool,
) -> Option<Workload> {
    let Sources { settings, cluster, peers } = *sources;
    let mut notes = Notes::default();
    let Some(mut conf) =
        Conf::parse(config_map.data.get(PROPERTIES)?, PROPERTIES, &Source::Object, &mut notes)
    else {
        return Some(Workload::of_notes(notes));
    };
    let made_by = made_by(&conf, peers);
    // An operator's driver has a pod whatever its conf says.
    if made_by.is_some() {
        conf.remove(DEPLOY_MODE);
    }
    let built_by = |driver_builder, version| {
        let mut notes = Notes::default();
        let job_spec = JobSpec { driver_builder, ..job_spec(local, &conf, peers, &mut notes) };
        let planned = job_spec.plan(&mut ConfParser { version, notes: &mut notes });
        Workload { notes, ..planned }
    };
    let as_version = |version| built_by(DriverBuilder::SameVersion, version);
    let mut workload = as_version(local.version);
    let metadata = |role| planned::metadata(role, &conf, template(local, role, &conf));

    let needs_group = needs_group && !cluster.is_off();
    let sparks_own = peers.scheduler(|scheduler| {
        scheduler.group().is_some_and(|group| (group.is_made_by_spark)(&conf))
    });
    let mut joined = match sparks_own {
        Some(scheduler) => {
            conf.text("spark.app.id").map(|id| (scheduler, format!("{id}-podgroup")))
        }
        None => peers.group_joined_by(&metadata(Role::Driver)),
    };
    let version_matters =
        !cluster.is_off() && !workload.is_sized_like(&as_version(Version::parse(Some("3.0"))));
    let driver = config_map.metadata.owner_references.iter().find(|owner| owner.kind == "Pod");
    if let Some(driver) = driver.filter(|_| (needs_group && joined.is_none()) || version_matters) {
        match parsed::<PodObject>(&cluster.object(Kind::POD, &driver.name)) {
            Ok(pod) => {
                let label = pod.metadata.spark_version();
                workload = match &made_by {
                    Some((operator, name)) if operator.labels_driver_with_own_version => {
                        let image = version_matters
                            .then(|| Some(sources.application(operator, name).ok()?.version));
                        built_by(DriverBuilder::Known(label), image.flatten().unwrap_or_default())
                    }
                    Some(_) => built_by(DriverBuilder::Newest, label),
                    None => as_version(label),
                };
                joined = peers.group_joined_by(&pod.metadata).or(joined);
            }
            Err(error) if joined.is_none() && conf.has("spark.kubernetes.scheduler.name") => {
                workload.notes.hide(GROUP_SIZE, &Kind::POD.cause(&driver.name, error));
            }
            Err(_) => {}
        }
    }

    if let Some((operator, name)) = made_by {
        add_memory_limits(&mut workload, operator, &name, sources);
    }
    if workload.told.task_groups.is_some() {
        // The policy may have corrected them, and a template file may hold them.
        let fetched =
            driver.map_or(Err(LookupError::NotFound), |it| cluster.object(Kind::POD, &it.name));
        let pod = parsed::<PodObject>(&fetched).ok();
        let was_read = pod.is_some();
        let driver = pod.map_or_else(|| metadata(Role::Driver), |pod| pod.metadata);
        task_groups::add_to_conf(&driver, was_read, &mut workload, sources);
    }

    let unseen = |scheduler| Queueing {
        scheduler: Some(scheduler),
        is_annotated: None,
        can_reserve: true,
        only: None,
        stage: Stage::Submitted(None),
    };
    workload.queueing = match joined {
        Some((scheduler, name)) if needs_group => {
            let joined = joined_group::read(scheduler, &name, &mut workload, sources);
            let group = scheduler.group().and_then(|api| cluster.object(api.kind, &name).ok());
            workload.queue = group
                .filter(|_| settings.capacity.queues)
                .and_then(|json| queue_of(&json, scheduler));
            joined.or(Some(unseen(scheduler)))
        }
        Some((scheduler, _)) => Some(unseen(scheduler)),
        None => sparks_own.map(unseen),
    };
    let texts = config_map.data.iter().map(|(key, value)| key.len().saturating_add(value.len()));
    // The API server counts these too, once it has decoded their base64.
    let binaries =
        config_map.binary_data.iter().map(|(_, it)| it.len().div_ceil(4).saturating_mul(3));
    let bytes = texts.chain(binaries);
    let place = ConfPlace::Properties {
        is_submitted: true,
        has_space: bytes.fold(limits::REPAIR_BYTES, usize::saturating_add) <= limits::CONF_BYTES,
        has_unseen_group: settings.repairs()
            && workload.queueing.is_none()
            && peers.group_joined_by(&metadata(Role::Executor)).is_some(),
    };
    Some(Workload { target: Some(PatchTarget::of_conf(place, &config_map.metadata)), ..workload })
}

/// The operator that submitted this conf, and the application's name.
fn made_by(conf: &Conf, peers: &Peers) -> Option<(&'static Operator, String)> {
    let name = |operator: &Operator| {
        conf.text(&format!("spark.kubernetes.driver.label.{}", operator.pod_label))
    };
    peers.operators.iter().find_map(|operator| Some((*operator, name(operator)?.to_owned())))
}

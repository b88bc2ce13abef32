//! The driver's ConfigMap: the one request in which plain `spark-submit` shows its whole conf.

use super::pod_group::{Backing, Claim, PodGroup};
use super::{COSCHEDULING_GROUP_LABEL, VOLCANO_GROUP_ANNOTATION, has_volcano_step};
use crate::finding::{Action, Rule};
use crate::json;
use crate::settings::Settings;
use crate::spark::application::Application;
use crate::spark::conf::Conf;
use crate::spark::group::{Queueing, Scheduler, Sizing, Stage};
use crate::spark::reader::{Reader, Version};
use crate::spark::setting::{Notes, Source};
use crate::spark::subject::Subject;
use crate::workload::lookup::{Cluster, Kind, LookupError};
use crate::workload::view::{ConfigMap, Metadata, Workload};

const PROPERTIES: &str = "spark.properties";
const GROUP_SIZE: &str = "the PodGroup's size";

/// The Apache operator puts the application's id before the name.
pub fn is_drivers(name: &str) -> bool {
    name.contains("spark-drv-") && name.ends_with("-conf-map")
}

pub fn read(config_map: &ConfigMap, settings: &Settings, cluster: &Cluster) -> Option<Subject> {
    let mut notes = Notes::default();
    let Some(conf) =
        Conf::parse(config_map.data.get(PROPERTIES)?, PROPERTIES, &Source::Object, &mut notes)
    else {
        return Some(Subject { notes, ..Subject::default() });
    };
    let as_version = |version| {
        let mut notes = Notes::default();
        let application =
            Application::read((&conf).into(), &mut Reader { version, notes: &mut notes });
        Subject { application: Some(application), notes, ..Subject::default() }
    };
    let mut subject = as_version(Version::default());

    let group_rules =
        [Rule::ReservationMismatch, Rule::ReservationUnbounded, Rule::DynamicAllocationUnreserved];
    let group_matters = !cluster.is_off()
        && group_rules.iter().any(|rule| settings.action(*rule) != Action::Ignore);
    let mut joined = group_in_conf(&conf);
    let version_matters =
        || !cluster.is_off() && subject != as_version(Version::parse(Some("3.0")));
    let driver = config_map.metadata.owner_references.iter().find(|owner| owner.kind == "Pod");
    if let Some(driver) =
        driver.filter(|_| (group_matters && joined.is_none()) || version_matters())
    {
        let json = cluster.fetch(Kind::POD, &driver.name);
        match parsed::<Workload>(&json) {
            Ok(pod) => {
                subject = as_version(pod.metadata.spark_version());
                joined = group_of(&pod.metadata).or(joined);
            }
            Err(error) if joined.is_none() && conf.has("spark.kubernetes.scheduler.name") => {
                subject.notes.hide(GROUP_SIZE, &Kind::POD.unread(&driver.name, error));
            }
            Err(_) => {}
        }
    }

    let unseen = |scheduler| Queueing {
        scheduler,
        is_annotated: None,
        only: None,
        stage: Stage::Submitted(None),
    };
    subject.queueing = match joined {
        Some((scheduler, name)) if group_matters => {
            let fetched = fetch_group(scheduler, &name, settings, cluster);
            Some(
                fetched
                    .inspect_err(|cause| subject.notes.hide(GROUP_SIZE, cause))
                    .unwrap_or_else(|_| unseen(scheduler)),
            )
        }
        Some((scheduler, _)) => Some(unseen(scheduler)),
        None => has_volcano_step(&conf).then(|| unseen(Scheduler::Volcano)),
    };
    Some(subject)
}

fn parsed<'a, T: serde::Deserialize<'a>>(
    json: &'a Result<String, LookupError>,
) -> Result<T, LookupError> {
    json::parse(json.as_ref().map_err(|error| *error)?).map_err(|_| LookupError::Failed)
}

fn joined_by(annotation: Option<&str>, label: Option<&str>) -> Option<(Scheduler, String)> {
    let joined = annotation
        .map(|name| (Scheduler::Volcano, name))
        .or(label.map(|name| (Scheduler::Coscheduling, name)));
    joined.map(|(scheduler, name)| (scheduler, name.to_owned()))
}

fn group_in_conf(conf: &Conf) -> Option<(Scheduler, String)> {
    if has_volcano_step(conf) {
        return Some((Scheduler::Volcano, format!("{}-podgroup", conf.text("spark.app.id")?)));
    }
    joined_by(
        conf.text(&format!("spark.kubernetes.driver.annotation.{VOLCANO_GROUP_ANNOTATION}")),
        conf.text(&format!("spark.kubernetes.driver.label.{COSCHEDULING_GROUP_LABEL}")),
    )
}

fn group_of(pod: &Metadata) -> Option<(Scheduler, String)> {
    joined_by(
        pod.annotations.get(VOLCANO_GROUP_ANNOTATION),
        pod.labels.get(COSCHEDULING_GROUP_LABEL),
    )
}

fn fetch_group(
    scheduler: Scheduler,
    name: &str,
    settings: &Settings,
    cluster: &Cluster,
) -> Result<Queueing, String> {
    let kind = if scheduler == Scheduler::Volcano {
        Kind::VOLCANO_GROUP
    } else {
        Kind::COSCHEDULING_GROUP
    };
    let json = cluster.fetch(kind, name);
    let view: PodGroup = parsed(&json).map_err(|error| kind.unread(name, error))?;
    let backing = Claim::of(&view.metadata)
        .and_then(|claim| Backing::read(&view.metadata, &claim, settings, cluster));
    let backing = backing.unwrap_or_else(|| Backing::declared(&view.metadata, settings));
    if let Sizing::Unreachable(cause) = backing.sizing {
        return Err(cause);
    }
    let (group, _) = view.group(backing.sizing.clone());
    Ok(backing.queueing(scheduler, Stage::Submitted(Some(group))))
}

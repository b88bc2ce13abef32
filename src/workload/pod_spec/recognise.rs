//! Decides whether a pod is Spark's, in which role, and which container is the Spark one.

use super::commands;
use crate::cause::Cause;
use crate::kubernetes::{Container, Env, Lookups, Metadata, Node, PodObject, Unknowns};
use crate::model::annotations;
use crate::reading::Notes;
use crate::spark::application::DEPLOY_MODE;
use crate::spark::{Role, launch, submit_variables};
use crate::text;
use crate::workload::signs::{self, SPARK_ROLE_LABEL};

const CONNECT_SERVER: &str = "connect-server";
const ANNOTATE: &str = "Add that annotation.";

/// Text that marks a command line as Spark's, where it cannot be parsed.
pub(crate) const COMMAND_SIGNS: [&str; 2] = ["org.apache.spark.deploy.", "spark/sbin/start-"];

/// How the distributions name each role's container. A leading `*` stands for any text.
const CONTAINER_NAMES: [(Role, &[&str]); 5] = [
    (Role::Driver, &["spark-kubernetes-driver", "spark", "driver"]),
    (Role::Executor, &["spark-kubernetes-executor", "spark", "executor"]),
    (Role::Master, &["master", "spark-master", "spark", "*-m"]),
    (Role::Worker, &["worker", "spark-worker", "spark", "*-w"]),
    (Role::HistoryServer, &["history-server", "spark-history-server", "spark-history", "spark"]),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Recognised {
    pub role: Role,
    pub container: usize,
}

/// `None` with nothing added to `notes` means that the pod is not Spark's.
pub(crate) fn recognise(pod: &PodObject, notes: &mut Notes) -> Option<Recognised> {
    let metadata = &pod.metadata;
    let role = match metadata.annotations.get(annotations::ROLE) {
        Some(_) => Some(metadata.declared_role(notes)?),
        None => labelled_role(metadata),
    };
    let containers = &pod.spec.containers;
    let declared_name = metadata.annotations.get(annotations::CONTAINER);
    let declared = declared_name
        .and_then(|name| containers.iter().position(|container| container.name == name));
    let recognised = match role {
        Some(role) => in_role(pod, role, declared, notes)?,
        None => by_command(pod, declared, notes).or_else(|| {
            declares_client_mode(metadata).then(|| in_role(pod, Role::Driver, declared, notes))?
        })?,
    };
    if let (Some(name), None) = (declared_name, declared) {
        let problem = format!(
            "{} names {}, but the pod has no such container",
            annotations::CONTAINER,
            text::quoted(name)
        );
        notes.fault(problem, "Name the Spark container.");
        return None;
    }
    Some(recognised)
}

/// As [`recognise`] would answer if the pod did not name its role or its container.
pub(crate) fn without_annotations(pod: &PodObject, notes: &mut Notes) -> Option<Recognised> {
    match labelled_role(&pod.metadata) {
        Some(role) => in_role(pod, role, None, notes),
        None => by_command(pod, None, notes),
    }
}

/// For a pod that is too malformed for [`recognise`].
pub(crate) fn shows_a_role(pod: &mut Node) -> bool {
    let is_labelled = signs::role_labels().any(|label| {
        pod.text_at(&["metadata", "labels", label])
            .is_some_and(|value| label_role(&value).is_some())
    });
    let is_annotated = pod
        .text_at(&["metadata", "annotations", annotations::ROLE])
        .is_some_and(|role| !role.is_empty());
    let containers =
        pod.at(&["spec", "containers"]).and_then(|containers| containers.raw()).unwrap_or_default();
    let mut words =
        COMMAND_SIGNS.into_iter().chain(["SPARK_EXECUTOR_MEMORY"]).chain(signs::mode_variables());
    is_labelled || is_annotated || words.any(|sign| containers.contains(sign))
}

fn in_role(
    pod: &PodObject,
    role: Role,
    declared: Option<usize>,
    notes: &mut Notes,
) -> Option<Recognised> {
    let known = declared.or((pod.spec.containers.len() == 1).then_some(0));
    Some(Recognised { role, container: known.or_else(|| container_for(pod, role, notes))? })
}

pub(crate) fn label_role(value: &str) -> Option<Role> {
    if value == CONNECT_SERVER { Some(Role::Driver) } else { Role::named(value) }
}

fn labelled_role(metadata: &Metadata) -> Option<Role> {
    signs::role_labels().find_map(|label| label_role(metadata.labels.get(label)?))
}

fn declares_client_mode(metadata: &Metadata) -> bool {
    let conf = metadata.declared_conf(&mut Notes::default());
    conf.is_some_and(|conf| conf.text(DEPLOY_MODE) == Some("client"))
}

/// Whether a label or an annotation gives the role, rather than the command.
pub(crate) fn is_marked(metadata: &Metadata) -> bool {
    metadata.annotations.get(annotations::ROLE).is_some() || labelled_role(metadata).is_some()
}

fn container_for(pod: &PodObject, role: Role, notes: &mut Notes) -> Option<usize> {
    let containers = &pod.spec.containers;
    if containers.is_empty() {
        notes.fault(format!("this {} has no containers", role.name()), "Add the Spark container.");
        return None;
    }
    let unknowns = Unknowns::default();
    let shows_role = |container: &Container| {
        is_built_by_spark(container, role)
            || roles_run(pod, container, &unknowns).iter().any(|(run, _)| *run == role)
    };
    let by_name = || {
        let names = CONTAINER_NAMES
            .iter()
            .filter(|(named, _)| *named == role)
            .flat_map(|(_, names)| *names);
        names.into_iter().find_map(|name| {
            let suffix = name.strip_prefix('*');
            containers.iter().position(|container| {
                suffix.map_or(container.name == *name, |suffix| container.name.ends_with(suffix))
            })
        })
    };
    let is_connect_server = pod.metadata.labels.get(SPARK_ROLE_LABEL) == Some(CONNECT_SERVER);
    let found =
        containers.iter().position(shows_role).or_else(by_name).or(is_connect_server.then_some(0));
    if found.is_none() {
        let origin =
            format!("any of the pod's containers; {} can name the one", annotations::CONTAINER);
        notes.hide(&format!("the {}'s size", role.name()), &Cause::new(&origin, ANNOTATE));
    }
    found
}

/// The marks that Spark leaves on its container, whatever a pod template has named it.
pub(crate) fn is_built_by_spark(container: &Container, role: Role) -> bool {
    let has = |variable| container.env_position(variable).is_some();
    let is_first_argument = container.args.first().is_some_and(|first| *first == role.name());
    match role {
        Role::Driver => {
            is_first_argument || (has("SPARK_DRIVER_BIND_ADDRESS") && has("SPARK_APPLICATION_ID"))
        }
        Role::Executor => is_first_argument || has("SPARK_EXECUTOR_MEMORY"),
        _ => false,
    }
}

/// Where a pod runs several daemons, the worker is the one whose size matters most.
fn by_command(pod: &PodObject, only: Option<usize>, notes: &mut Notes) -> Option<Recognised> {
    let unknowns = Unknowns::default();
    let mut chosen: Option<Recognised> = None;
    for (container, view) in pod
        .spec
        .containers
        .iter()
        .enumerate()
        .filter(|(position, _)| only.is_none_or(|only| only == *position))
    {
        let roles = roles_run(pod, view, &unknowns);
        let is_either = |(role, is_conditional): &(Role, bool)| {
            *is_conditional && roles.iter().any(|(other, _)| other != role)
        };
        if roles.iter().any(is_either) && !roles.contains(&(Role::Worker, false)) {
            let origin =
                format!("a branch in the container's script; {} can name it", annotations::ROLE);
            notes.hide("the role", &Cause::new(&origin, ANNOTATE));
            return None;
        }
        if roles.is_empty()
            && !(unknowns.afford(0) && unknowns.has_steps())
            && mentions_a_launch(view)
        {
            notes.hide("the role", &unknowns.exceeded().unwrap_or_else(Unknowns::spent));
            return None;
        }
        for (role, _) in roles {
            if chosen.is_none_or(|chosen| role == Role::Worker && chosen.role != Role::Worker) {
                chosen = Some(Recognised { role, container });
            }
        }
    }
    chosen
}

/// For a command line that is too long to follow.
fn mentions_a_launch(container: &Container) -> bool {
    let has = |sign: &str| container.command_line().any(|word| word.contains(sign));
    COMMAND_SIGNS.into_iter().any(has)
        || (has("spark://") && (has("start-worker.sh") || has("start-slave.sh")))
        || (has("spark-submit") && has("--deploy-mode client"))
}

/// Each role that the container starts, and whether that depends on a branch.
fn roles_run(pod: &PodObject, container: &Container, unknowns: &Unknowns) -> Vec<(Role, bool)> {
    // Every pod in the cluster gets this far, so look before parsing.
    if container.command_line().any(|word| word.contains("spark") || word.contains("start-")) {
        let cluster = Lookups::off();
        let env = Env::new(pod, container, &cluster, unknowns);
        let launches = launch::all(&env);
        if !launches.is_empty() {
            let proofs = launches.iter().filter(|launch| commands::is_sparks(launch));
            return proofs.map(|launch| (launch.program.role(), launch.is_conditional)).collect();
        }
    }
    let mode = signs::mode_of(container).and_then(Role::named);
    let by_variable = || {
        submit_variables::name_in(container)?;
        let cluster = Lookups::off();
        let env = Env::new(pod, container, &cluster, unknowns);
        commands::is_sparks(&submit_variables::launch(&env)?).then_some(Role::Driver)
    };
    let role = mode.filter(|role| matches!(role, Role::Master | Role::Worker)).or_else(by_variable);
    role.map(|role| (role, false)).into_iter().collect()
}

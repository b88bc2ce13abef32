//! Kubeflow's SparkApplication, turned into the conf that its operator would submit.

use super::ObjectKind;
use super::operator::{self, Operator, OperatorApplication, additions, conf_from};
use super::planned::{InlineTemplate, Outline};
use crate::sizing::kubernetes::json::{self, Entries, List, Text, records};
use crate::sizing::kubernetes::lookup::Kind;
use crate::sizing::kubernetes::requests;
use crate::sizing::kubernetes::view::{Container, Metadata, Mount, Volume, Workload};
use crate::sizing::limits;
use crate::sizing::reading::{Notes, Reading, Setting, Source};
use crate::sizing::settings::Settings;
use crate::sizing::spark::allocation::{
    ENABLED, INITIAL_EXECUTORS, INSTANCES, MAX_EXECUTORS, MIN_EXECUTORS,
};
use crate::sizing::spark::application::{DEPLOY_MODE, Declaration, MASTER, RESOURCE_TYPE};
use crate::sizing::spark::conf::Conf;
use crate::sizing::spark::reader::{MemorySyntax, Reader, Version};
use crate::sizing::spark::role::{Launcher, Role};
use crate::sizing::spark::role_pod::Additions;
use crate::sizing::spark::scratch::LOCAL_DIR_PREFIX;
use crate::sizing::units::Quantity;

pub(crate) const OPERATOR: Operator = Operator {
    kind: Kind { api_version: "sparkoperator.k8s.io/v1beta2", kind: "SparkApplication" },
    read,
    keeps_its_group: true,
};

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| OPERATOR.is_named(group, kind),
    read: |json, context| OPERATOR.read_case(json, context),
    ..ObjectKind::SPARKS_OWN
};

const OVERHEAD_FACTOR: &str = "spark.kubernetes.memoryOverheadFactor";

/// Names one setting of a role.
type Term = fn(Launcher, Role) -> String;

records! {
    struct SparkApplication<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
    }

    struct Spec<'a> {
        language as "type": Text<'a>,
        mode: Text<'a>,
        spark_version as "sparkVersion": Text<'a>,
        main_application_file as "mainApplicationFile": Text<'a>,
        spark_conf as "sparkConf": Entries<'a>,
        memory_overhead_factor as "memoryOverheadFactor": Text<'a>,
        volumes: List<Volume<'a>>,
        driver: RoleSpec<'a>,
        executor: RoleSpec<'a>,
        dynamic_allocation as "dynamicAllocation": Entries<'a>,
        batch_scheduler as "batchScheduler": Text<'a>,
        batch_scheduler_options as "batchSchedulerOptions": Option<SchedulerOptions<'a>>,
    }

    struct RoleSpec<'a> {
        cores: Text<'a>,
        core_request as "coreRequest": Text<'a>,
        core_limit as "coreLimit": Text<'a>,
        memory: Text<'a>,
        memory_limit as "memoryLimit": Text<'a>,
        memory_overhead as "memoryOverhead": Text<'a>,
        instances: Text<'a>,
        gpu: Entries<'a>,
        labels: Entries<'a>,
        annotations: Entries<'a>,
        volume_mounts as "volumeMounts": List<Mount<'a>>,
        sidecars: List<Container<'a>>,
        init_containers as "initContainers": List<Container<'a>>,
        template: Option<Workload<'a>>,
    }

    struct SchedulerOptions<'a> {
        resources: Entries<'a>,
    }
}

fn read(json: &str, settings: &Settings) -> Result<OperatorApplication, String> {
    let SparkApplication { metadata, spec } = json::parse(json)?;
    let version = Version::parse(Some(&spec.spark_version));
    let mut notes = Notes::default();
    let conf = conf(&spec);
    let declaration = Declaration {
        conf: &conf,
        launcher: Launcher::Kubeflow,
        driver: added_by_operator(&conf, Role::Driver, &spec.driver, &mut notes),
        executor: added_by_operator(&conf, Role::Executor, &spec.executor, &mut notes),
    };
    let outline = Outline {
        declaration,
        driver_template: template(Role::Driver, &spec.driver),
        executor_template: template(Role::Executor, &spec.executor),
        counted_by: None,
    };
    let options = spec.batch_scheduler_options.as_ref();
    Ok(OperatorApplication {
        case: operator::case_of(
            outline,
            version,
            &metadata,
            &spec.batch_scheduler,
            notes,
            settings,
        ),
        has_chosen_resources: options.is_some_and(|options| !options.resources.0.is_empty()),
    })
}

fn template<'a>(role: Role, fields: &'a RoleSpec) -> Option<InlineTemplate<'a>> {
    let name = format!("spark-kubernetes-{}", role.name());
    Some(InlineTemplate::new(fields.template.as_ref()?, Some(&name)))
}

fn conf(spec: &Spec) -> Conf {
    let mut conf = conf_from(&spec.spark_conf);
    let is_factor_open = !conf.has(OVERHEAD_FACTOR);
    let mut set = |key: &str, field: &str, value: &str| {
        if !value.is_empty() {
            conf.set(key, Setting::new(field, value, Source::Object));
        }
    };
    if is_factor_open {
        set(OVERHEAD_FACTOR, "spec.memoryOverheadFactor", &spec.memory_overhead_factor);
    }
    set(MASTER, "--master", "k8s://");
    if spec.mode.ends_with("client") {
        set(DEPLOY_MODE, "spec.mode", "client");
    } else {
        set(DEPLOY_MODE, "spec.mode", "cluster");
        let file = &spec.main_application_file;
        let language = match &*spec.language {
            "Python" => "python",
            "R" => "r",
            _ if file.ends_with(".py") => "python",
            _ if file.ends_with(".R") => "r",
            _ => "java",
        };
        set(RESOURCE_TYPE, "spec.type", language);
    }
    for (role, fields) in [(Role::Driver, &spec.driver), (Role::Executor, &spec.executor)] {
        let terms: [(Term, &str); 5] = [
            (Launcher::cores, &fields.cores),
            (Launcher::request_cores, &fields.core_request),
            (Launcher::limit_cores, &fields.core_limit),
            (Launcher::memory, &fields.memory),
            (Launcher::memory_overhead, &fields.memory_overhead),
        ];
        for (term, value) in terms {
            set(&term(Launcher::SparkSubmit, role), &term(Launcher::Kubeflow, role), value);
        }
        for (key, value) in pod_settings(spec, fields) {
            let key = format!("spark.kubernetes.{}.{key}", role.name());
            set(&key, &key, value);
        }
    }
    set(INSTANCES, "spec.executor.instances", &spec.executor.instances);

    if spec.dynamic_allocation.get("enabled") == Some("true") {
        for key in [ENABLED, MIN_EXECUTORS, INITIAL_EXECUTORS, MAX_EXECUTORS] {
            let field = key.rsplit('.').next().unwrap_or(key);
            set(
                key,
                &format!("spec.dynamicAllocation.{field}"),
                spec.dynamic_allocation.get(field).unwrap_or_default(),
            );
        }
    } else if conf.text(INSTANCES) == Some("") || !conf.has(INSTANCES) {
        conf.set(INSTANCES, Setting::new("spec.executor.instances", "1", Source::Default));
    }
    conf
}

/// A role's labels, annotations and local directories, under the keys that follow its prefix.
fn pod_settings<'s>(spec: &'s Spec, fields: &'s RoleSpec) -> Vec<(String, &'s str)> {
    let labels = fields.labels.iter().map(|(key, value)| (format!("label.{key}"), value));
    let annotations =
        fields.annotations.iter().map(|(key, value)| (format!("annotation.{key}"), value));
    let mut settings: Vec<_> = labels.chain(annotations).collect();
    let local_dirs =
        fields.volume_mounts.iter().filter(|mount| mount.name.starts_with(LOCAL_DIR_PREFIX));
    for mount in local_dirs.take(limits::RESOURCE_KINDS) {
        let Some(volume) = spec.volumes.iter().find(|volume| volume.name == mount.name) else {
            continue;
        };
        let name = &*mount.name;
        let Some(empty_dir) = &volume.empty_dir else {
            settings.push((format!("volumes.other.{name}.mount.path"), &mount.mount_path));
            continue;
        };
        settings.extend([
            (format!("volumes.emptyDir.{name}.mount.path"), &*mount.mount_path),
            (format!("volumes.emptyDir.{name}.options.medium"), &empty_dir.medium),
            (format!("volumes.emptyDir.{name}.options.sizeLimit"), &empty_dir.size_limit),
        ]);
    }
    settings
}

/// The template, and what the operator's own webhook adds after this policy has run.
fn added_by_operator(conf: &Conf, role: Role, fields: &RoleSpec, notes: &mut Notes) -> Additions {
    let mut added = additions(conf, role, template(role, fields), notes);
    requests::add_containers(
        &mut fields.sidecars.iter(),
        &fields.init_containers,
        &mut added.rest,
        notes,
    );

    let field = |name: &str, value: &str| {
        Setting::new(&format!("spec.{}.{name}", role.name()), value, Source::Object)
    };
    let reader = &mut Reader { version: Version::default(), notes };
    if let (Some(name), Some(count)) =
        (fields.gpu.get("name").filter(|name| !name.is_empty()), fields.gpu.get("quantity"))
    {
        let count = reader.count(Some(field("gpu.quantity", count)), 0, None);
        added.rest.extended.set(name, Quantity::from_units(count.value().unwrap_or(0)));
    }
    // The operator takes either spelling here.
    let limit = Some(field("memoryLimit", &fields.memory_limit))
        .filter(|_| !fields.memory_limit.is_empty());
    added.memory_limit = if fields.memory_limit.ends_with(|c: char| c == 'i' || c.is_ascii_digit())
    {
        reader.quantity(limit)
    } else {
        reader
            .memory(limit, MemorySyntax::Bytes)
            .stated()
            .map_or(Reading::Unset, |limit| limit.with(limit.value.into()))
    };
    added
}

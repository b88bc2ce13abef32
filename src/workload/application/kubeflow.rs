//! Kubeflow's SparkApplication, turned into the conf that its operator would submit.

use super::{Operated, additions, conf_from};
use crate::json::{self, Entries, List, Text, records};
use crate::settings::Settings;
use crate::spark::allocation::{
    ENABLED, INITIAL_EXECUTORS, INSTANCES, MAX_EXECUTORS, MIN_EXECUTORS,
};
use crate::spark::application::{DEPLOY_MODE, Declaration, MASTER, RESOURCE_TYPE};
use crate::spark::conf::Conf;
use crate::spark::group::Scheduler;
use crate::spark::reader::{Place, Reader, Version};
use crate::spark::role::{Launcher, Role};
use crate::spark::role_pod::Additions;
use crate::spark::setting::{Notes, Reading, Setting, Source};
use crate::units::Quantity;
use crate::workload::books;
use crate::workload::view::{Container, Metadata, Workload};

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
        sidecars: List<Container<'a>>,
        init_containers as "initContainers": List<Container<'a>>,
        template: Option<Workload<'a>>,
    }

    struct SchedulerOptions<'a> {
        resources: Entries<'a>,
    }
}

pub fn read(json: &str, settings: &Settings) -> Result<Operated, String> {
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
    let scheduler = match &*spec.batch_scheduler {
        "volcano" => Some(Scheduler::Volcano),
        "" | "yunikorn" => None,
        // Any other name that the operator accepts is a profile of kube-scheduler.
        _ => Some(Scheduler::Coscheduling),
    };
    Ok(Operated {
        has_chosen_resources: spec
            .batch_scheduler_options
            .is_some_and(|options| !options.resources.0.is_empty()),
        ..Operated::new(declaration, version, &metadata, scheduler, notes, settings)
    })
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

/// The template, and what the operator's own webhook adds after this policy has run.
fn added_by_operator(conf: &Conf, role: Role, fields: &RoleSpec, notes: &mut Notes) -> Additions {
    let mut added = additions(
        conf,
        role,
        fields.template.as_ref(),
        Some(&format!("spark-kubernetes-{}", role.name())),
        notes,
    );
    books::add_containers(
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
            .memory(limit, Place::Bytes)
            .stated()
            .map_or(Reading::Unset, |limit| limit.with(limit.value.into()))
    };
    added
}

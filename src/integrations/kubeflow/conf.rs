//! The conf that the operator submits for a spec.

use super::spec::{Origin, RoleSpec, Spec};
use crate::kubernetes::{Entries, Text};
use crate::limits;
use crate::model::ConfKey;
use crate::reading::{ConfValue, Fault, Source};
use crate::spark::allocation::{
    ENABLED, INITIAL_EXECUTORS, INSTANCES, MAX_EXECUTORS, MIN_EXECUTORS,
};
use crate::spark::application::{DEPLOY_MODE, DRIVER_MASTER, MASTER, RESOURCE_TYPE};
use crate::spark::scratch::LOCAL_DIR_PREFIX;
use crate::spark::{Conf, Role};
use crate::units::{Quantity, spark_size};
use crate::workload::application::conf_from;

const OVERHEAD_FACTOR: &str = "spark.kubernetes.memoryOverheadFactor";
const SHUFFLE_TRACKING: &str = "spark.dynamicAllocation.shuffleTracking.enabled";

/// `ignored` gets each size that another field overrides.
pub(super) fn submitted(spec: &Spec, origin: Origin, ignored: &mut Vec<Fault>) -> Conf {
    let root = origin.root;
    let mut conf = conf_from(&spec.spark_conf);
    // The one field that `sparkConf` beats.
    if !spec.memory_overhead_factor.is_empty() && !conf.has(OVERHEAD_FACTOR) {
        conf.set(
            OVERHEAD_FACTOR,
            field(&format!("{root}.memoryOverheadFactor"), &spec.memory_overhead_factor),
        );
    }
    conf.set(MASTER, field("--master", "k8s://"));
    let mode = if spec.mode.ends_with("client") { "client" } else { "cluster" };
    conf.set(DEPLOY_MODE, field(&format!("{root}.mode"), mode));
    if mode == "cluster" {
        conf.set(RESOURCE_TYPE, field(&format!("{root}.mainApplicationFile"), language(spec)));
    }
    for role in [Role::Driver, Role::Executor] {
        set_role(&mut conf, spec, role, root, ignored);
    }
    if let Some(master) = &spec.driver.kubernetes_master {
        conf.set(DRIVER_MASTER, field(&format!("{root}.driver.kubernetesMaster"), master));
    }
    let instances = format!("{root}.executor.instances");
    typed(&mut conf, INSTANCES, &instances, &spec.executor.instances, ignored);
    let is_dynamic = set_dynamic_allocation(&mut conf, &spec.dynamic_allocation, root, ignored);
    if !is_dynamic && (conf.text(INSTANCES) == Some("") || !conf.has(INSTANCES)) {
        let count = if origin.gets_defaults { "1" } else { "2" };
        conf.set(INSTANCES, ConfValue::new(&instances, count, Source::Default));
    }
    conf
}

fn field(name: &str, value: &str) -> ConfValue {
    ConfValue::new(name, value, Source::Object)
}

/// `spark-submit` goes by the main file, and is never told `type`.
fn language(spec: &Spec) -> &'static str {
    match (&*spec.main_application_file, &*spec.language) {
        ("", "Python") => "python",
        ("", "R") => "r",
        (file, _) if file.ends_with(".py") => "python",
        (file, _) if file.ends_with(".R") || file.ends_with(".r") => "r",
        _ => "java",
    }
}

/// A typed field beats `sparkConf`.
pub(crate) fn typed(
    conf: &mut Conf,
    key: &str,
    name: &str,
    value: &Option<Text>,
    ignored: &mut Vec<Fault>,
) {
    let Some(value) = value else { return };
    let setting = field(name, value);
    if let Some(beaten) =
        conf.get(key).filter(|_| conf.text(key).is_some_and(|it| !is_same(it, value)))
    {
        let problem = format!("{beaten} in sparkConf is overridden by {setting}");
        ignored.push(Fault {
            problem,
            advice: "Keep only the one that you mean.".to_owned(),
            is_certain: true,
        });
    }
    conf.set(key, setting);
}

/// Whether a repair goes in the typed field. It goes where the setting already is, and otherwise in
/// the typed field, which is all that the operator's schedulers read.
pub(super) fn is_typed(spec: &Spec, conf_key: ConfKey) -> bool {
    let is_set = match conf_key {
        ConfKey::Maximum => return is_maximum_typed(&spec.dynamic_allocation, &spec.spark_conf),
        ConfKey::StreamingMaximum | ConfKey::Notice | ConfKey::NoticeOnExecutors => return false,
        ConfKey::Overhead(role) => spec.of(role).memory_overhead.is_some(),
        ConfKey::CpuLimit(role) => spec.of(role).core_limit.is_some(),
        ConfKey::CpuRequest(_) | ConfKey::Heap(_) | ConfKey::Instances => true,
    };
    is_set || spec.spark_conf.get(conf_key.key()).is_none()
}

pub(crate) fn is_maximum_typed(block: &Entries, spark_conf: &Entries) -> bool {
    let is_set = block.get("maxExecutors").is_some_and(|count| !count.is_empty());
    block.get("enabled") == Some("true") && (is_set || spark_conf.get(MAX_EXECUTORS).is_none())
}

fn is_same(one: &str, other: &str) -> bool {
    let is_count = |text: &str| !text.ends_with(|c: char| c.is_ascii_alphabetic());
    let size = |text| spark_size::parse(text).map(|size| size.amount);
    one.trim_ascii().eq_ignore_ascii_case(other.trim_ascii())
        || (size(one).is_some() && size(one) == size(other))
        || ((is_count(one) || is_count(other))
            && Quantity::parse(one).is_ok_and(|one| Quantity::parse(other) == Ok(one)))
}

fn set_role(conf: &mut Conf, spec: &Spec, role: Role, root: &str, ignored: &mut Vec<Fault>) {
    let (fields, name) = (spec.of(role), role.name());
    for (key, typed_name, value, default) in [
        (format!("spark.{name}.cores"), "cores", &fields.cores, Some("1")),
        (
            format!("spark.kubernetes.{name}.request.cores"),
            "coreRequest",
            &fields.core_request,
            None,
        ),
        (format!("spark.kubernetes.{name}.limit.cores"), "coreLimit", &fields.core_limit, None),
        (format!("spark.{name}.memory"), "memory", &fields.memory, Some("1g")),
        (format!("spark.{name}.memoryOverhead"), "memoryOverhead", &fields.memory_overhead, None),
    ] {
        let typed_name = format!("{root}.{name}.{typed_name}");
        typed(conf, &key, &typed_name, value, ignored);
        if let Some(default) = default.filter(|_| !conf.has(&key)) {
            conf.set(&key, ConfValue::new(&typed_name, default, Source::Default));
        }
    }
    if let Some(options) = &fields.java_options {
        conf.set(
            &format!("spark.{name}.extraJavaOptions"),
            field(&format!("{root}.{name}.javaOptions"), options),
        );
    }
    let env = if role == Role::Driver { "spark.kubernetes.driverEnv" } else { "spark.executorEnv" };
    for (variable, value) in fields.env_vars.iter() {
        conf.set(
            &format!("{env}.{variable}"),
            field(&format!("{root}.{name}.envVars.{variable}"), value),
        );
    }
    for (key, value) in pod_settings(spec, fields) {
        let key = format!("spark.kubernetes.{name}.{key}");
        conf.set(&key, field(&key, value));
    }
    // The operator always passes a template file of its own.
    conf.remove(&format!("spark.kubernetes.{name}.podTemplateFile"));
}

/// Whether the block turns dynamic allocation on. Unless it does, the operator passes none of it.
pub(crate) fn set_dynamic_allocation(
    conf: &mut Conf,
    block: &Entries,
    root: &str,
    ignored: &mut Vec<Fault>,
) -> bool {
    let is_on = block.get("enabled") == Some("true");
    // A block that is switched off on purpose is no slip, unless `sparkConf` switches it on.
    let is_slip = block.get("enabled").is_none() || conf.switch(ENABLED) == Some(true);
    for (key, name) in [
        (ENABLED, "enabled"),
        (MIN_EXECUTORS, "minExecutors"),
        (INITIAL_EXECUTORS, "initialExecutors"),
        (MAX_EXECUTORS, "maxExecutors"),
    ] {
        let path = format!("{root}.dynamicAllocation.{name}");
        let value = block.value(name).filter(|value| !value.is_empty()).cloned();
        match &value {
            _ if is_on => typed(conf, key, &path, &value, ignored),
            Some(value) if is_slip && key != ENABLED => ignored.push(Fault {
                problem: format!("the operator does not pass on {}", field(&path, value)),
                advice: format!("Set {root}.dynamicAllocation.enabled to true, or remove it."),
                is_certain: true,
            }),
            _ => {}
        }
    }
    if is_on {
        let tracking =
            block.get("shuffleTrackingEnabled").filter(|it| !it.is_empty()).unwrap_or("true");
        conf.set(
            SHUFFLE_TRACKING,
            field(&format!("{root}.dynamicAllocation.shuffleTrackingEnabled"), tracking),
        );
    }
    is_on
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
            // Which other kind of volume it is makes no difference to a size.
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

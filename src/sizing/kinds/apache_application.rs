//! The Apache operator's SparkApplication.

use super::operator::{self, Operator, OperatorApplication, additions, conf_from};
use super::planned::{DriverBuilder, InlineTemplate, Outline};
use super::{ObjectKind, task_groups};
use crate::sizing::kubernetes::json::{self, Entries, Text, records};
use crate::sizing::kubernetes::lookup::Kind;
use crate::sizing::kubernetes::view::{Metadata, Workload};
use crate::sizing::model::case::Case;
use crate::sizing::model::repair::ConfPlace;
use crate::sizing::model::site::Site;
use crate::sizing::reading::{Notes, Setting, Source};
use crate::sizing::settings::Settings;
use crate::sizing::spark::application::{DEPLOY_MODE, Declaration, RESOURCE_TYPE};
use crate::sizing::spark::conf::Conf;
use crate::sizing::spark::reader::Version;
use crate::sizing::spark::role::{Launcher, Role};

pub(crate) const OPERATOR: Operator = Operator {
    kind: Kind { api_version: "spark.apache.org/v1", kind: "SparkApplication" },
    read,
    pod_label: "spark.operator/spark-app-name",
    labels_driver_with_own_version: false,
    keeps_its_group: false,
};

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| OPERATOR.is_named(group, kind),
    read: |json, context| OPERATOR.read_case(json, context),
    restarts: Some(|new, old, _| operator::is_spec_edited(new, old)),
    defers_edits: true,
    ..ObjectKind::SPARKS_OWN
};

records! {
    struct SparkApplication<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
    }

    struct Spec<'a> {
        spark_conf as "sparkConf": Entries<'a>,
        runtime_versions as "runtimeVersions": Entries<'a>,
        main_class as "mainClass": Text<'a>,
        jars: Text<'a>,
        py_files as "pyFiles": Text<'a>,
        spark_r_files as "sparkRFiles": Text<'a>,
        driver_spec as "driverSpec": RoleSpec<'a>,
        executor_spec as "executorSpec": RoleSpec<'a>,
    }

    struct RoleSpec<'a> {
        pod_template_spec as "podTemplateSpec": Option<Workload<'a>>,
    }
}

fn read(json: &str, settings: &Settings) -> Result<OperatorApplication, String> {
    let SparkApplication { metadata, spec } = json::parse(json)?;
    let mut conf = conf_from(&spec.spark_conf);
    let language =
        match (spec.jars.is_empty(), spec.py_files.is_empty(), spec.spark_r_files.is_empty()) {
            (true, false, _) => "python",
            (true, ..) if spec.main_class == "org.apache.spark.deploy.PythonRunner" => "python",
            (true, true, false) => "r",
            _ => "java",
        };
    conf.set(RESOURCE_TYPE, Setting::new(RESOURCE_TYPE, language, Source::Object));
    // The operator always makes a driver pod.
    conf.set(DEPLOY_MODE, Setting::new(DEPLOY_MODE, "cluster", Source::Object));

    let mut notes = Notes::default();
    let driver_template = template(&conf, Role::Driver, &spec.driver_spec);
    let executor_template = template(&conf, Role::Executor, &spec.executor_spec);
    let declaration = Declaration {
        conf: &conf,
        launcher: Launcher::SparkSubmit,
        driver: additions(&conf, Role::Driver, driver_template, &mut notes),
        executor: additions(&conf, Role::Executor, executor_template, &mut notes),
    };
    let outline = Outline {
        declaration,
        driver_template,
        executor_template,
        driver_builder: DriverBuilder::Newest,
        ..Outline::from(&conf)
    };
    let version = Version::parse(spec.runtime_versions.get("sparkVersion"));
    let case = operator::case_of(outline, version, &metadata, "", notes, settings);
    let in_template = &["driverSpec", "podTemplateSpec", "metadata", "annotations"];
    let task_groups =
        Some(task_groups::place_in_spec(&spec.spark_conf, driver_template, in_template));
    let place = ConfPlace::Spec { root: &["spec"], typed: Vec::new(), task_groups };
    let case = Case { site: Some(Site::of_conf(place, &metadata)), ..case };
    Ok(OperatorApplication { case, has_chosen_resources: false, version })
}

fn template<'a>(conf: &Conf, role: Role, fields: &'a RoleSpec) -> Option<InlineTemplate<'a>> {
    let name = conf.text(&format!("spark.kubernetes.{}.podTemplateContainerName", role.name()));
    Some(InlineTemplate::new(fields.pod_template_spec.as_ref()?, name))
}

//! A job that has not been submitted: its driver's ConfigMap, with the files that a cluster never sees.

use super::context::{Context, parse};
use super::driver_config_map::{self, Local};
use super::{ObjectKind, Read};
use crate::sizing::kubernetes::json::{Text, records};
use crate::sizing::kubernetes::view::Workload;
use crate::sizing::model::repair::ConfPlace;
use crate::sizing::spark::reader::Version;
use crate::sizing::spark::role::Role;

/// No request names it, so it is not among the listed kinds.
pub(crate) static KIND: ObjectKind = ObjectKind { read, ..ObjectKind::SPARKS_OWN };

records! {
    /// The members beside the ConfigMap's own.
    struct Extras<'a> {
        driver_template as "driverTemplate": Option<Workload<'a>>,
        executor_template as "executorTemplate": Option<Workload<'a>>,
        spark_version as "sparkVersion": Text<'a>,
        is_rewritten as "isRewritten": Option<bool>,
    }
}

fn read(json: &str, context: &Context) -> Read {
    let extras: Extras = parse(json)?;
    let local = Local {
        driver_template: extras.driver_template.as_ref(),
        executor_template: extras.executor_template.as_ref(),
        version: Version::parse(Some(&extras.spark_version)),
    };
    let (settings, cluster) = (context.settings()?, context.cluster()?);
    let needs_group = context.surroundings.needs_joined_group();
    let read = driver_config_map::case_with(&parse(json)?, &local, settings, cluster, needs_group);
    let Some(mut case) = read else { return Ok(None) };

    case.is_preview = true;
    let has_driver_pod = case.planned().any(|pod| pod.role == Role::Driver);
    let place = case.site.as_mut().and_then(|site| site.conf.as_mut());
    if let Some(ConfPlace::Properties { is_submitted, has_space, has_unseen_group }) = place {
        *is_submitted = extras.is_rewritten != Some(true);
        if *is_submitted {
            // The policy in the cluster cannot read the file, and a client-mode driver has no ConfigMap.
            *has_unseen_group |= local.executor_template.is_some();
            *has_space &= has_driver_pod;
        }
    }
    Ok(Some(case))
}

//! A job that has not been submitted: its driver's ConfigMap, with the files that a cluster never sees.

use super::driver_config_map;
use crate::model::ConfPlace;
use crate::spark::Role;
use crate::workload::read_error::parse;
use crate::workload::{ObjectKind, Read, ReadContext};

/// No request names it, so it is not among the listed kinds.
pub(crate) static KIND: ObjectKind = ObjectKind {
    job: driver_config_map::job,
    ..ObjectKind::new(driver_config_map::ADMITTED, read)
};

fn read(json: &str, context: &ReadContext) -> Read {
    let Some(local) = context.request.local else { return Ok(None) };
    let read = driver_config_map::read_conf(&parse(json)?, local, context)?;
    let Some(mut workload) = read else { return Ok(None) };

    workload.is_preview = true;
    let has_driver_pod = workload.planned().any(|pod| pod.role == Role::Driver);
    let place = workload.target.as_mut().and_then(|target| target.conf.as_mut());
    if let Some(ConfPlace::Properties { is_submitted, has_space, has_unseen_group }) = place {
        *is_submitted = !local.is_rewritten;
        if *is_submitted {
            // The policy in the cluster cannot read the file, and a client-mode driver has no ConfigMap.
            *has_unseen_group |= local.executor_template.is_some();
            *has_space &= has_driver_pod;
        }
    }
    Ok(Some(workload))
}

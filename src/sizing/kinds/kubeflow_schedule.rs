//! Kubeflow's ScheduledSparkApplication, judged as the application of each run.

use super::context::{Context, parse};
use super::kubeflow::{self, Origin, Spec};
use super::{ObjectKind, Read};
use crate::sizing::kubernetes::json::{Entries, records};
use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::model::case::Case;
use crate::sizing::model::site::Site;

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| group == kubeflow::GROUP && kind == "ScheduledSparkApplication",
    read,
    sized_by: &["spec", "template"],
    ..ObjectKind::SPARKS_OWN
};

records! {
    struct Scheduled<'a> {
        metadata: Metadata<'a>,
        spec: Schedule<'a>,
    }

    struct Schedule<'a> {
        template: Spec<'a>,
    }
}

fn read(json: &str, context: &Context) -> Read {
    let Scheduled { metadata, spec } = parse(json)?;
    let site = kubeflow::site(&spec.template, &["spec", "template"], &metadata);
    // A repair kept here would outlive the settings that made it.
    let site = Some(Site { leaves_repairs_to_runs: context.settings()?.repairs(), ..site });
    // A run gets the schedule's labels, and none of its annotations.
    let metadata = Metadata { annotations: Entries::default(), ..metadata };
    let origin = Origin { root: "spec.template", gets_defaults: true };
    let case = kubeflow::read(&spec.template, origin, &metadata, context.settings()?).case;
    Ok(Some(Case { site, ..case }))
}

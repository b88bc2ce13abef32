//! `oversubscription`: Spark hands out more than a set ratio of what is requested.

use super::shared::is_pool_at_floor;
use crate::finding::{Field, Finding};
use crate::settings::Settings;
use crate::spark::resources::Dimension;
use crate::spark::setting::Setting;
use crate::spark::subject::Subject;
use crate::units::{Quantity, Ratio};

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let mut findings = Vec::new();
    // Spark cannot express less than one core, so one is never too many.
    if let Some(ratio) = settings.ratios.cpu {
        if let Some(pod) = subject.pod.as_ref().filter(|pod| !pod.cpu.is_unreadable) {
            let request = if pod.circumstances.is_built_by_spark {
                pod.circumstances.launcher.request_cores(pod.role)
            } else {
                Field::Request(Dimension::Cpu).to_string()
            };
            let cores = pod.process.cores.stated().filter(|cores| cores.value > 1);
            findings.extend(cores.and_then(|cores| {
                excess(
                    Dimension::Cpu,
                    ratio,
                    (&cores.setting, Quantity::from_units(cores.value)),
                    (&request, pod.cpu.requested_value()),
                    pod.cpu.limit.as_ref().map(|limit| limit.value),
                )
            }));
        }
        if let Some(application) = &subject.application {
            findings.extend(application.pods().filter_map(|pod| {
                let cores = pod.cores.stated().filter(|cores| cores.value > 1)?;
                let request = application.launcher.request_cores(pod.role);
                excess(
                    Dimension::Cpu,
                    ratio,
                    (&cores.setting, Quantity::from_units(cores.value)),
                    (&request, pod.cpu_request.value()?),
                    pod.additions.cpu_limit.value(),
                )
            }));
        }
    }
    // A pod built from a conf always requests at least its heap.
    if let Some((ratio, pod)) =
        settings.ratios.memory.zip(subject.pod.as_ref().filter(|pod| !pod.memory.is_unreadable))
    {
        let request = Field::Request(Dimension::Memory).to_string();
        let finding = pod.process.memory.stated().and_then(|size| {
            excess(
                Dimension::Memory,
                ratio,
                (&size.setting, size.value.into()),
                (&request, pod.memory.requested_value()),
                pod.memory.limit.as_ref().map(|limit| limit.value),
            )
        });
        findings
            .extend(finding.map(|finding| finding.advisory_if(is_pool_at_floor(pod, settings))));
    }
    Some(findings)
}

fn excess(
    dimension: Dimension,
    ratio: Ratio,
    (setting, offered): (&Setting, Quantity),
    (request_name, request): (&str, Quantity),
    limit: Option<Quantity>,
) -> Option<Finding> {
    (offered > ratio.of(request)).then(|| {
        let least = ratio.base_for(offered);
        let least =
            if dimension == Dimension::Memory { least.ceil_mebibytes().into() } else { least };
        let and_limit =
            if limit.is_some_and(|limit| limit < least) { " and the limit" } else { "" };
        let (request, least) = (dimension.spell(request), dimension.spell(least));
        let problem = format!(
            "{setting} is more than {ratio} times the {} request of {request}",
            dimension.noun()
        );
        Finding::advising(
            problem,
            format!("Raise {request_name}{and_limit} to {least}, or have Spark use less."),
        )
        .comparing(&request, &least)
    })
}

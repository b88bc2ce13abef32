//! `limit-below-request`: a limit under its request, which the API server refuses.

use crate::finding::{Change, Field, Finding, Gravity};
use crate::settings::Settings;
use crate::spark::pod::SparkPod;
use crate::spark::resources::Dimension;
use crate::spark::role::Launcher;
use crate::spark::role_pod::RolePod;
use crate::spark::subject::Subject;
use crate::units::Quantity;

pub fn check(subject: &Subject, _: &Settings) -> Option<Vec<Finding>> {
    let mut findings = Vec::new();
    for dimension in Dimension::BOTH {
        findings.extend(subject.pod.as_ref().and_then(|pod| in_pod(pod, dimension)));
        if let Some(application) = &subject.application {
            findings.extend(
                application.pods().filter_map(|pod| in_conf(pod, application.launcher, dimension)),
            );
        }
    }
    Some(findings.into_iter().map(|finding| finding.with_gravity(Gravity::Unworkable)).collect())
}

fn in_pod(pod: &SparkPod, dimension: Dimension) -> Option<Finding> {
    let books = pod.books(dimension);
    let (request, limit) = books
        .request
        .as_ref()
        .zip(books.limit.as_ref())
        .filter(|(request, limit)| limit.value < request.value)?;
    let whose = if limit.is_defaulted { "the LimitRange's default" } else { "its" };
    let problem = format!(
        "{whose} {} limit of {} is under its request of {}",
        dimension.noun(),
        limit.text,
        request.text
    );
    let finding = if limit.is_defaulted {
        Finding::changing(
            problem,
            vec![Change { field: Field::Limit(dimension), value: dimension.spell(request.value) }],
        )
    } else {
        let launcher = pod.circumstances.launcher;
        let (raised, lowered) = match dimension {
            Dimension::Cpu if pod.circumstances.is_built_by_spark => {
                (launcher.limit_cores(pod.role), launcher.request_cores(pod.role))
            }
            _ => (Field::Limit(dimension).to_string(), Field::Request(dimension).to_string()),
        };
        Finding::advising(
            problem,
            format!("Raise {raised} to {}, or lower {lowered} to {}.", request.text, limit.text),
        )
    };
    Some(finding.comparing(&limit.text, &request.text))
}

fn in_conf(pod: &RolePod, launcher: Launcher, dimension: Dimension) -> Option<Finding> {
    let (limit, request, lowered): (_, Quantity, _) = match dimension {
        Dimension::Cpu => (
            pod.additions.cpu_limit.stated()?,
            pod.cpu_request.value()?,
            launcher.request_cores(pod.role),
        ),
        Dimension::Memory => {
            (pod.additions.memory_limit.stated()?, pod.memory()?.into(), launcher.memory(pod.role))
        }
    };
    (limit.value < request).then(|| {
        let request = dimension.spell(request);
        let problem = format!(
            "{limit} is under the {}'s {} request of {request}",
            pod.role.name(),
            dimension.noun()
        );
        Finding::advising(problem, format!("Raise it to {request}, or lower {lowered}."))
            .comparing(&dimension.spell(limit.value), &request)
    })
}

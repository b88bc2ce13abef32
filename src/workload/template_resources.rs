//! What becomes of the resources that a pod template gives Spark's own container.

use crate::kubernetes::{Container, Dimension};
use crate::model::{Field, Pod};
use crate::reading::Fault;
use crate::spark::Launcher;
use crate::text;
use crate::units::Quantity;

/// Spark sets the CPU request and the memory whatever the template says, and a CPU limit if the
/// conf has one.
pub(crate) fn overwritten(pod: &Pod, container: &Container) -> Option<Fault> {
    let (mut values, mut terms) = (Vec::new(), Vec::new());
    let (requests, limits) = (&container.resources.requests, &container.resources.limits);
    for (field, written, actual, term) in [
        (
            Field::Request(Dimension::Cpu),
            requests.get("cpu"),
            &pod.cpu.request,
            Launcher::request_cores as fn(_, _) -> _,
        ),
        (Field::Limit(Dimension::Cpu), limits.get("cpu"), &pod.cpu.limit, Launcher::limit_cores),
        (
            Field::Request(Dimension::Memory),
            requests.get("memory"),
            &pod.memory.request,
            Launcher::memory,
        ),
        (
            Field::Limit(Dimension::Memory),
            limits.get("memory"),
            &pod.memory.limit,
            Launcher::memory,
        ),
    ] {
        if let Some((written, actual)) = written.zip(actual.as_ref())
            && Quantity::parse(written) != Ok(actual.value)
        {
            values.push(format!("{field}={}", text::name(written)));
            terms.push(pod.term(term));
        }
    }
    terms.dedup();
    (!values.is_empty()).then(|| Fault {
        problem: format!(
            "Spark overwrites {} in {} pod template",
            text::listed(&values),
            pod.whose()
        ),
        advice: format!("Take that out, and use {}.", text::listed(&terms)),
        is_certain: true,
    })
}

/// Of a resource such as a GPU, Spark overwrites only the limit, which must equal the request.
pub(crate) fn in_conflict(pod: &Pod, container: &Container) -> Option<Fault> {
    let mut requests = container.resources.requests.iter().filter(|(name, _)| name.contains('/'));
    let differs = |(name, text): &(&str, &str)| {
        Quantity::parse(text).is_ok_and(|it| it != pod.rest.extended.get(name))
    };
    let (name, request) = requests.find(differs)?;
    Some(Fault {
        problem: format!(
            "{} pod template requests {}={}, but its limit will be {}, and Kubernetes refuses such a pod",
            pod.whose(),
            text::name(name),
            text::name(request),
            pod.rest.extended.get(name).spelled(name)
        ),
        advice: "Take that request out.".to_owned(),
        is_certain: true,
    })
}

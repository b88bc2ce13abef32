//! `missing-requests`: Spark's size is known, but Kubernetes is told nothing.

use super::shared::{self, change, raising_requests};
use crate::finding::{Field, Finding};
use crate::settings::Settings;
use crate::spark::pod::SparkPod;
use crate::spark::resources::Dimension;
use crate::spark::setting::{Reading, Source};
use crate::spark::subject::Subject;
use crate::text;
use crate::units::Quantity;

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let pod = subject.pod.as_ref()?;
    let (mut sizes, mut changes) = (Vec::new(), Vec::new());
    for dimension in Dimension::BOTH {
        let books = pod.books(dimension);
        // Under Kueue a template keeps the request filled earlier, even once it is outgrown.
        let circumstances = &pod.circumstances;
        let is_kept = circumstances.is_template
            && circumstances.counted_by.is_some()
            && books.request.as_ref().is_some_and(|request| request.is_filled);
        if !(books.is_empty() || is_kept) {
            continue;
        }
        let wanted = match dimension {
            Dimension::Cpu => cpu(pod),
            Dimension::Memory => memory(pod, settings),
        };
        if let Some((size, amount)) = wanted.filter(|(_, amount)| *amount > books.requested_value())
        {
            sizes.push(size);
            changes.push(change(Field::Request(dimension), amount));
        }
    }
    // Two sizes from one file name it once.
    if let [cores, memory] = sizes.as_mut_slice()
        && let Some((name, source)) = cores.split_once(" (from ")
        && memory.ends_with(source)
    {
        *cores = name.to_owned();
    }
    let problem = || format!("its requests do not account for {}", text::listed(&sizes));
    (!changes.is_empty()).then(|| vec![raising_requests(pod, problem(), changes)])
}

fn cpu(pod: &SparkPod) -> Option<(String, Quantity)> {
    let (setting, amount) = match &pod.process.cpu_request {
        Reading::Known(request) => (&request.setting, request.value),
        Reading::Unset => pod
            .process
            .cores
            .stated()
            .map(|cores| (&cores.setting, Quantity::from_units(cores.value.max(1))))?,
        Reading::Unknown => return None,
    };
    Some((
        if setting.source == Source::Default { "one core".to_owned() } else { setting.to_string() },
        amount,
    ))
}

fn memory(pod: &SparkPod, settings: &Settings) -> Option<(String, Quantity)> {
    let heap = pod.process.memory.stated()?;
    let amount = match &pod.process.overhead {
        Reading::Unset => shared::need(pod, settings)?,
        overhead => heap.value.plus(overhead.value()?).plus(pod.scratch.sized),
    };
    Some((heap.to_string(), amount.into()))
        .filter(|(_, amount): &(_, Quantity)| !amount.is_too_large())
}

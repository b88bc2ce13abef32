//! The largest job that fits a bound, in words that its author can follow.

use crate::kubernetes::{Maxima, Resources};
use crate::model::{Demand, Finding, Remedy, Workload};
use crate::spark::startup::SMALLEST_HEAP;
use crate::spark::{Launcher, Role};
use crate::text;
use crate::units::{Mebibytes, Quantity};

const RAISE_IT: &str = "No size would fit, so have that bound raised.";
/// Spark's default for the least overhead.
const LEAST_OVERHEAD: Mebibytes = Mebibytes(384);

pub(super) fn largest(demand: &Demand, maxima: &Maxima) -> String {
    let driver = demand.total(0);
    let of_one = |room| format!("The largest that fits is {}, of {room}.", demand.who(1));
    let advice = match demand.most_within(maxima) {
        Some(most @ 1..) => Some(format!("The largest that fits is {}.", demand.who(most))),
        Some(0) => {
            room(maxima, &demand.each, |name, most| most.minus(driver.get(name))).map(of_one)
        }
        None if demand.at_once == 0 => room(maxima, &driver, |_, most| most)
            .map(|room| format!("Make the driver no larger than {room}.")),
        None => None,
    };
    let shared = || {
        let (mut larger, _) = (driver.clone(), demand.driver.as_ref()?);
        demand.each.iter().for_each(|(name, amount)| larger.raise(name, amount));
        let half = |name: &str, most: Quantity| match driver.get(name).min(demand.each.get(name)) {
            Quantity::ZERO => most,
            _ => Quantity::from_millis(most.millis() / 2),
        };
        let room = room(maxima, &larger, half).filter(|_| demand.at_once > 0)?;
        Some(format!("Make {} no larger than {room} each.", demand.who(1)))
    };
    advice.or_else(shared).unwrap_or_else(|| RAISE_IT.to_owned())
}

/// The same for one pod or container.
pub(super) fn largest_one(unit: &str, wanted: &Resources, maxima: &Maxima) -> String {
    let room = room(maxima, wanted, |_, most| most);
    room.map_or(RAISE_IT.to_owned(), |room| format!("The largest {unit} that fits has {room}."))
}

/// Each of a pod's amounts that must come down to its `share` of a bound. `None` where no Spark
/// process would start in that.
fn room(
    maxima: &Maxima,
    wanted: &Resources,
    share: impl Fn(&str, Quantity) -> Quantity,
) -> Option<String> {
    let shares = maxima.0.iter().map(|(name, most)| (name, share(name, *most)));
    let figures = shares.filter(|(name, room)| wanted.get(name) > *room).map(|(name, room)| {
        let least = match name.strip_prefix("limits.").unwrap_or(name) {
            "cpu" => Quantity::from_millis(1),
            "memory" => SMALLEST_HEAP.plus(LEAST_OVERHEAD).into(),
            "pods" => Quantity::from_units(1),
            "ephemeral-storage" => Quantity::ZERO,
            _ if room < Quantity::from_units(1) => return Some(format!("no {}", text::name(name))),
            _ => return Some(format!("{}={}", text::name(name), whole(name, room))),
        };
        (room >= least).then(|| format!("{}={}", text::name(name), room.spelled_as_most(name)))
    });
    Some(figures.collect::<Option<Vec<_>>>()?.join(", "))
}

fn whole(name: &str, amount: Quantity) -> String {
    Quantity::from_units(amount.floor_units()).spelled_as_most(name)
}

/// Spark's cores are whole, so advice that names a fraction says where that goes.
pub(super) fn with_place_for_fractions(mut finding: Finding, workload: &Workload) -> Finding {
    let is_fraction =
        |figure: &str| figure.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('m');
    let Remedy::Advice(advice) = &mut finding.remedy else { return finding };
    let is_its = |role: Role| finding.problem.contains(role.name()) || workload.sets.len() == 1;
    let pods = workload.pods().filter(|pod| pod.context.is_built_by_spark && is_its(pod.role));
    if let Some(pod) = pods.last()
        && let Some((before, figure)) = advice.split_once("cpu=")
        && is_fraction(figure)
    {
        let is_limit = before.ends_with("limits.");
        let term = pod.term(if is_limit { Launcher::limit_cores } else { Launcher::request_cores });
        advice.push_str(&format!(" A fraction of a core goes in {term}."));
    }
    finding
}

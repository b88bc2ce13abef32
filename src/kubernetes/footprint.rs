//! A pod as its namespace's LimitRanges and ResourceQuotas see it.

use super::json::{self, Entries, List, Text, records};
use super::resources::{ByDimension, Dimension};
use super::view::Requirements;
use crate::units::Quantity;

/// The request and the limit of one resource.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Claim {
    pub request: Option<Quantity>,
    pub limit: Option<Quantity>,
}

impl Claim {
    fn stated(resources: &Requirements, dimension: Dimension) -> Self {
        let amount = |side: &Entries| Quantity::parse(side.get(dimension.key())?).ok();
        Self { request: amount(&resources.requests), limit: amount(&resources.limits) }
    }

    /// As it is in a pod: a missing request takes the container's own limit before any default.
    pub(crate) fn or(self, defaults: Self) -> Self {
        Self {
            request: self.request.or(self.limit).or(defaults.request),
            limit: self.limit.or(defaults.limit),
        }
    }

    /// The API server stores no request above its limit.
    pub(crate) fn is_refused(self) -> bool {
        self.limit.is_some() && self.limit < self.request
    }

    fn joined(self, other: Self, join: fn(Quantity, Quantity) -> Quantity) -> Self {
        let side = |one: Option<Quantity>, other| match (one, other) {
            (Some(one), Some(other)) => Some(join(one, other)),
            _ => one.or(other),
        };
        Self { request: side(self.request, other.request), limit: side(self.limit, other.limit) }
    }
}

impl ByDimension<Claim> {
    pub(crate) fn least(self, other: Self) -> Self {
        Self::from_fn(|dimension| {
            let (one, other) = (self.of(dimension), other.of(dimension));
            Claim { request: one.request.min(other.request), limit: one.limit.min(other.limit) }
        })
    }
}

records! {
    struct PodView<'a> {
        spec: Spec<'a>,
    }

    struct Spec<'a> {
        containers: List<Container<'a>>,
        init_containers as "initContainers": List<Container<'a>>,
        priority_class as "priorityClassName": Text<'a>,
        deadline as "activeDeadlineSeconds": Text<'a>,
        overhead: Entries<'a>,
    }

    struct Container<'a> {
        name: Text<'a>,
        resources: Requirements<'a>,
        restart_policy as "restartPolicy": Text<'a>,
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Footprint {
    pub main: ByDimension<Claim>,
    /// Init containers first, each with whether it ends before the main container starts.
    others: Vec<(ByDimension<Claim>, bool)>,
    pub overhead: ByDimension<Quantity>,
    /// Empty where the cluster may yet give it its default class.
    pub priority_class: String,
    pub has_deadline: bool,
}

impl Footprint {
    /// `json` is a Pod or a pod template, and `main` the name of one of its containers.
    pub(crate) fn read(json: &str, main: &str) -> Self {
        let PodView { spec } = json::read(json).unwrap_or_default();
        let claims =
            |it: &Container| ByDimension::from_fn(|each| Claim::stated(&it.resources, each));
        let init =
            spec.init_containers.iter().map(|it| (claims(it), it.restart_policy != "Always"));
        let beside = spec.containers.iter().filter(|it| it.name != main);
        let overhead = |it: Dimension| Quantity::parse(spec.overhead.get(it.key())?).ok();
        Self {
            main: spec.containers.iter().find(|it| it.name == main).map(claims).unwrap_or_default(),
            others: init.chain(beside.map(|it| (claims(it), false))).collect(),
            overhead: ByDimension::from_fn(|it| overhead(it).unwrap_or_default()),
            priority_class: spec.priority_class.to_string(),
            has_deadline: !spec.deadline.is_empty(),
        }
    }

    pub(crate) fn with_main(&self, main: ByDimension<Claim>) -> Self {
        Self { main, ..self.clone() }
    }

    /// Every container's claim, once it has these defaults.
    pub(crate) fn claims(
        &self,
        dimension: Dimension,
        defaults: Claim,
    ) -> impl Iterator<Item = Claim> {
        let others = self.others.iter().map(|(claims, _)| claims);
        others.chain([&self.main]).map(move |claims| claims.of(dimension).or(defaults))
    }

    /// A side is `None` only where no container has it.
    pub(crate) fn total(&self, dimension: Dimension, defaults: Claim) -> Claim {
        let ends_early = self.others.iter().map(|(_, ends_early)| *ends_early).chain([false]);
        let (mut running, mut init_peak) = (Claim::default(), Claim::default());
        for (claim, ends_early) in self.claims(dimension, defaults).zip(ends_early) {
            match (running.joined(claim, Quantity::plus), ends_early) {
                (sum, true) => init_peak = init_peak.joined(sum, Quantity::max),
                (sum, false) => running = sum,
            }
        }
        running.joined(init_peak, Quantity::max)
    }

    pub(crate) fn is_best_effort(&self, defaults: ByDimension<Claim>) -> bool {
        let mut totals = Dimension::BOTH.into_iter().map(|it| self.total(it, defaults.of(it)));
        totals.all(|total| total.request.max(total.limit).unwrap_or_default() == Quantity::ZERO)
    }
}

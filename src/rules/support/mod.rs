//! What several rules share.

pub(crate) mod charges;
pub(crate) mod findings;
pub(crate) mod fit;
pub(crate) mod need;
pub(crate) mod repair;
pub(crate) mod reservation;
pub(crate) mod rule;
pub(crate) mod workers;

pub(crate) use fit::Fitted;
pub(crate) use fit::affected::{Affected, Objection};
pub(crate) use rule::{Manual, Rule, Trigger};

mod admit;
mod command;
mod example;
mod executors;
mod markdown;
mod objects;
mod queues;
mod tally;

pub use admit::*;
pub use command::*;
pub use example::*;
pub use executors::*;
pub use markdown::*;
pub use objects::*;
pub use queues::*;
pub use rstest::rstest;
pub use serde_json::{Value, json};
pub use tally::*;

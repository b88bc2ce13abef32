mod admit;
mod command;
mod objects;

pub use admit::*;
pub use command::*;
pub use objects::*;
pub use rstest::rstest;
pub use serde_json::{Value, json};

//! YAML in kubectl's dialect, which is neither 1.1 nor 1.2.

mod read;
mod scalar;
mod write;

pub use read::{Reader, Repeats};
pub use scalar::number;
pub use write::{on_one_line, to_string};

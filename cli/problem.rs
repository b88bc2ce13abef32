//! Why a file got no verdict.

use std::fmt;

use serde::Serialize;
use spark_sizing_policy::printable;

const LONGEST_LINE_BYTES: usize = 1024;

#[derive(Debug, Serialize)]
pub struct Problem {
    pub file: String,
    pub cause: String,
}

impl Problem {
    pub fn new(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { file: shown(file), cause: shown(cause) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.file, self.cause)
    }
}

/// Safe to print to a terminal.
pub fn shown(text: impl fmt::Display) -> String {
    printable(&text.to_string(), LONGEST_LINE_BYTES)
}

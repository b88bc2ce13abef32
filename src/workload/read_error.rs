//! Why an object could not be read.

use json_slots::Target;

use crate::kubernetes::json;

pub(crate) enum ReadError {
    /// A field has the wrong type. The text says which.
    Malformed(String),
    InvalidSettings(String),
}

pub(crate) fn parse<'a, T: Target<'a> + Default>(json: &'a str) -> Result<T, ReadError> {
    json::parse(json).map_err(ReadError::Malformed)
}

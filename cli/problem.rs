//! Why a file got no verdict.

use std::fmt;
use std::path::Path;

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

    pub fn of_walk(error: &walkdir::Error, root: &Path) -> Self {
        let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
        Self::new(error.path().unwrap_or(root).display(), cause)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.file, self.cause)
    }
}

/// Safe to print to a terminal, and without the credentials or the query of any URL.
pub fn shown(text: impl fmt::Display) -> String {
    let text = text.to_string();
    if !text.contains("://") {
        return printable(&text, LONGEST_LINE_BYTES);
    }
    let words = text.split(' ').map(|word| match word.split_once("://") {
        Some((scheme, _)) => format!("{scheme}://{}", place_in(word)),
        None => word.to_owned(),
    });
    printable(&words.collect::<Vec<_>>().join(" "), LONGEST_LINE_BYTES)
}

/// The host and the path of a URL. Any other text is a path.
pub fn place_in(url: &str) -> &str {
    let Some((_, rest)) = url.split_once("://") else {
        return url;
    };
    let has_credentials = rest.split('/').next().is_some_and(|host| host.contains('@'));
    let rest = rest.split_once('@').filter(|_| has_credentials).map_or(rest, |(_, place)| place);
    let rest = rest.split(['?', '#', ';']).next().unwrap_or_default();
    // A key of S3's may hold a slash.
    rest.rsplit('@').next().unwrap_or_default()
}

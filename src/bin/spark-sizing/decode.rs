//! A file's bytes as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const LARGEST_FILE_BYTES: u64 = 512 << 20;

pub struct Decoded {
    pub text: String,
    /// Some bytes were not UTF-8, and have been replaced, as kubectl replaces them.
    is_lossy: bool,
}

/// `-` is standard input. A byte-order mark selects UTF-16.
pub fn read(path: &Path) -> Result<Decoded, String> {
    let too_large = || {
        format!(
            "over the limit of {} MiB; split it, for example by namespace",
            LARGEST_FILE_BYTES >> 20
        )
    };
    if path.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_FILE_BYTES) {
        return Err(too_large());
    }
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(|error| error.to_string())?)
    };
    let mut bytes = Vec::new();
    source
        .take(LARGEST_FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| error.to_string())?;
    if bytes.len() as u64 > LARGEST_FILE_BYTES {
        return Err(too_large());
    }
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(&bytes);
    Ok(Decoded { text: text.into_owned(), is_lossy })
}

impl Decoded {
    /// `--fix` would write replaced characters back, so its input may have none.
    pub fn exact(&self) -> Result<&str, String> {
        match self
            .text
            .lines()
            .position(|line| self.is_lossy && line.contains(char::REPLACEMENT_CHARACTER))
        {
            Some(index) => Err(format!("line {}: not UTF-8; save the file as UTF-8", index + 1)),
            None => Ok(&self.text),
        }
    }
}

//! A file's bytes as text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

const LARGEST_FILE_BYTES: u64 = 512 << 20;

#[derive(Default)]
pub struct Decoded {
    pub text: Rc<String>,
    /// The encoding that the file's byte-order mark selects.
    pub marked: Option<&'static Encoding>,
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
    let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    let (text, _, is_lossy) = UTF_8.decode(&bytes);
    let text = match text {
        Cow::Owned(text) => text,
        // A copy would double the memory that a large dump takes.
        Cow::Borrowed(text) => {
            bytes.drain(..bytes.len() - text.len());
            String::from_utf8(bytes).map_err(|error| error.to_string())?
        }
    };
    Ok(Decoded { text: text.into(), marked, is_lossy })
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

    /// Other text, in the encoding of this file.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let mark = if self.marked.is_some() { "\u{feff}" } else { "" };
        let units = mark.encode_utf16().chain(text.encode_utf16());
        match self.marked {
            Some(it) if it == UTF_16LE => units.flat_map(u16::to_le_bytes).collect(),
            Some(it) if it == UTF_16BE => units.flat_map(u16::to_be_bytes).collect(),
            _ => [mark, text].concat().into_bytes(),
        }
    }
}

//! Bytes to text and text to documents, read as kubectl reads them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, UserMessageFormatter, budget, options, ser_options};

const LARGEST_FILE_BYTES: u64 = 512 << 20;

pub struct Decoded {
    pub text: String,
    /// Some bytes were not UTF-8, and have been replaced.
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
    /// `--fix` would write replaced characters back, so a manifest may have none.
    fn exact(&self) -> Result<&str, String> {
        match self
            .text
            .lines()
            .position(|line| self.is_lossy && line.contains(char::REPLACEMENT_CHARACTER))
        {
            Some(index) => Err(format!("line {}: not UTF-8; save the file as UTF-8", index + 1)),
            None => Ok(&self.text),
        }
    }

    pub fn json(&self) -> Result<Vec<Value>, String> {
        let documents = serde_json::Deserializer::from_str(self.exact()?).into_iter();
        documents.collect::<Result<_, _>>().map_err(|error| error.to_string())
    }

    /// YAML 1.1, where `0644` is octal. JSON is YAML too.
    pub fn yaml(&self, duplicate_keys: DuplicateKeyPolicy) -> Result<Vec<Value>, String> {
        // The file's size bounds these. The limits on depth and on replayed anchors stay.
        let budget = budget! {
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_documents: usize::MAX,
            max_total_scalar_bytes: usize::MAX,
            enforce_alias_anchor_ratio: false,
        };
        // A snippet might show a secret.
        let options = options! { budget: budget, duplicate_keys: duplicate_keys, legacy_octal_numbers: true, with_snippet: false, emit_comments: false };
        serde_saphyr::from_multiple_with_options(self.exact()?, options)
            .map_err(|error| error.render_with_formatter(&UserMessageFormatter))
    }
}

pub fn to_yaml(object: &Value) -> Result<String, serde_saphyr::ser::Error> {
    serde_saphyr::to_string_with_options(
        object,
        ser_options! { compact_list_indent: false, folded_wrap_chars: usize::MAX },
    )
}

//! One file of the input.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::problem::{Problem, shown};

const LARGEST_FILE_MIB: u64 = 2048;

#[derive(Default)]
pub struct Source {
    /// Safe to print.
    pub name: String,
    pub path: PathBuf,
    /// Empty where the file is streamed.
    pub text: String,
    /// The encoding that the file's byte-order mark selects.
    pub marked: Option<&'static Encoding>,
    /// Undecodable bytes may have been replaced, as kubectl replaces them.
    pub is_lossy: bool,
}

impl Source {
    /// With its text as a stream of valid UTF-8. `-` is standard input.
    pub fn stream(path: &Path) -> Result<(Self, impl Read + Send + use<>), Problem> {
        let source = Self { name: name_of(path), path: path.to_owned(), ..Self::default() };
        let file = open(path).map_err(|error| source.problem(error))?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        let decoder = decoder.encoding(Some(UTF_8)).bom_override(true).strip_bom(true);
        let text = decoder.build_with_buffer(file, vec![0; 1 << 16]);
        Ok((source, text.expect("the buffer is large enough")))
    }

    /// With its whole text.
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let name = name_of(path);
        let (bytes, marked) = decode(path).map_err(|error| Problem::new(&name, error))?;
        let (text, is_lossy) = match String::from_utf8(bytes) {
            Ok(text) => (text, marked.is_some_and(|encoding| encoding != UTF_8)),
            Err(error) => (String::from_utf8_lossy(error.as_bytes()).into_owned(), true),
        };
        Ok(Self { name, path: path.to_owned(), text, marked, is_lossy })
    }

    pub fn problem(&self, cause: impl Display) -> Problem {
        Problem::new(&self.name, cause)
    }

    /// `--fix` would write replaced characters back, so its input may have none.
    pub fn exact(&self) -> Result<&str, String> {
        let is_replaced = |line: &str| self.is_lossy && line.contains(char::REPLACEMENT_CHARACTER);
        match self.text.lines().position(is_replaced) {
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

fn name_of(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { shown(path.display()) }
}

fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

fn decode(path: &Path) -> io::Result<(Vec<u8>, Option<&'static Encoding>)> {
    let size = path.metadata().map_or(0, |it| it.len());
    let too_large = || {
        let limit = format!("{LARGEST_FILE_MIB} MiB for a file that is held whole");
        io::Error::other(format!("over the limit of {limit}; split it, for example by namespace"))
    };
    if size > LARGEST_FILE_MIB << 20 {
        return Err(too_large());
    }
    let mut file = BufReader::new(open(path)?).take((LARGEST_FILE_MIB << 20) + 1);
    let marked = Encoding::for_bom(file.fill_buf()?).map(|(encoding, _)| encoding);
    // Growing by doubling would add up to a dump's size to its memory.
    let mut bytes = Vec::with_capacity(size as usize);
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true).build(&mut file).read_to_end(&mut bytes)?;
    if file.limit() == 0 { Err(too_large()) } else { Ok((bytes, marked)) }
}

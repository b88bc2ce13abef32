//! Reads one of Spark's event logs, as a stream, into what is known of that run.

mod broadcasts;
mod codec;
mod events;
pub mod failure;
pub mod files;
mod reading;
pub mod run;
pub mod slots;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::problem::Problem;
use files::Log;
use reading::Reading;
use run::{Gap, Run};

/// Only a query's plan is ever longer, and that is not needed.
const LONGEST_LINE_BYTES: u64 = 16 << 20;
const BUFFER_BYTES: usize = 1 << 17;

/// `None` for the log of a run that has only just started. `advance` is told of the bytes read.
pub fn read(log: &Log, advance: &dyn Fn(usize)) -> Result<Option<Run>, Problem> {
    let (mut reading, mut gap, mut is_foreign) = (Reading::default(), log.gap, false);
    for path in &log.files {
        let file = File::open(path).map_err(|error| Problem::new(path.display(), error))?;
        let is_whole = codec::decompressed(Counted(file, advance), path)
            .and_then(|text| read_events(text, &mut reading));
        is_foreign |= reading.events == 0 && matches!(is_whole, Ok(false));
        if !is_whole.unwrap_or(false) {
            gap = gap.or(Some(Gap::CutShort));
        }
    }
    let cause = match reading.events {
        _ if reading.has_started() => return Ok(Some(reading.finish(log.name.clone(), gap))),
        _ if log.gap == Some(Gap::InProgress) && !is_foreign => return Ok(None),
        0 => {
            "not one of Spark's event logs, which have a JSON event a line, and end in .zstd, .lz4, .snappy or .lzf if they are compressed"
        }
        _ => {
            "it does not have its application's start and settings; name the whole eventlog_v2_ folder of a rolling log"
        }
    };
    Err(Problem::new(&log.name, cause))
}

/// False where some line is no event.
fn read_events(text: impl Read, reading: &mut Reading) -> io::Result<bool> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(text);
    let (mut text, mut line, mut is_whole) =
        (BufReader::with_capacity(BUFFER_BYTES, text), Vec::new(), true);
    while text.by_ref().take(LONGEST_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        match serde_json::from_slice(&line) {
            Ok(event) => reading.add(event),
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(_) if reading.events == 0 => return Ok(false),
            Err(_) if line.len() as u64 == LONGEST_LINE_BYTES => _ = text.skip_until(b'\n')?,
            Err(_) => is_whole = false,
        }
        line.clear();
    }
    Ok(is_whole)
}

struct Counted<'c>(File, &'c dyn Fn(usize));

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|bytes| self.1(*bytes))
    }
}

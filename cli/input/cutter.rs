//! Cuts a stream of text into pieces that can be parsed apart, so that no file is ever held whole.

use std::io::{self, Read};

use super::documents::end_of_whole_documents;
use super::long_list::{Items, LongList};
use super::stretch::Stretch;

const PIECE_BYTES: usize = 1 << 20;
const LARGEST_PIECE_MIB: usize = 512;

pub enum Piece {
    Documents(Stretch),
    /// The first items of a list whose other text comes in the next `Documents`.
    Items(Items),
}

pub struct Cutter<R> {
    /// It gives valid UTF-8.
    reader: R,
    has_ended: bool,
    unread: Stretch,
    /// The first bytes of a character that the next read ends.
    half_read: Vec<u8>,
    list: Option<LongList>,
}

impl<R: Read> Cutter<R> {
    pub fn new(reader: R) -> Self {
        let (unread, half_read) = Default::default();
        Self { reader, has_ended: false, unread, half_read, list: None }
    }

    /// The start of the text.
    pub fn peek(&mut self) -> io::Result<&str> {
        self.fill(PIECE_BYTES).map(|()| &*self.unread.text)
    }

    pub fn into_text(mut self) -> io::Result<String> {
        while !self.has_ended {
            self.fill(self.unread.text.len() + PIECE_BYTES)?;
        }
        Ok(self.unread.text)
    }

    fn fill(&mut self, bytes: usize) -> io::Result<()> {
        if self.has_ended {
            return Ok(());
        } else if self.unread.text.len() > LARGEST_PIECE_MIB << 20 {
            return Err(io::Error::other(format!(
                "one object or document is over the limit of {LARGEST_PIECE_MIB} MiB; split it"
            )));
        }
        let wanted =
            bytes.min((LARGEST_PIECE_MIB << 20) + 4).saturating_sub(self.unread.text.len());
        self.half_read.reserve(wanted);
        let read = self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.half_read)?;
        self.has_ended |= read < wanted;
        let whole = match str::from_utf8(&self.half_read) {
            Ok(text) => text,
            Err(_) => self.half_read.utf8_chunks().next().map_or("", |chunk| chunk.valid()),
        };
        self.unread.text.push_str(whole);
        self.half_read.drain(..whole.len());
        Ok(())
    }

    fn cut(&mut self) -> io::Result<Option<Piece>> {
        let mut wanted = PIECE_BYTES;
        loop {
            self.fill(wanted)?;
            if let Some(list) = self.list.take() {
                let items;
                (items, self.list) = list.cut(&mut self.unread, self.has_ended);
                if let Some(items) = items {
                    return Ok(Some(Piece::Items(items)));
                }
            } else if self.has_ended {
                let rest = std::mem::take(&mut self.unread);
                return Ok((!rest.text.is_empty()).then_some(Piece::Documents(rest)));
            } else if let Some(end) = end_of_whole_documents(&self.unread) {
                return Ok(Some(Piece::Documents(self.unread.take(end))));
            } else if self.unread.gap.is_none() {
                self.list = LongList::starting(&mut self.unread);
            }
            wanted = self.unread.text.len().max(PIECE_BYTES) * 2;
        }
    }
}

impl<R: Read> Iterator for Cutter<R> {
    type Item = io::Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        let piece = self.cut();
        if piece.is_err() {
            (self.has_ended, self.unread, self.list) = (true, Stretch::default(), None);
        }
        piece.transpose()
    }

    /// A small file is one piece, for which no thread is started.
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, (self.has_ended && self.list.is_none()).then_some(1))
    }
}

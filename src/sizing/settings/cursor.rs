//! Steps through settings that were validated at start.
//!
//! Visiting 100 profiles with serde_json costs twice their budget. This checks nothing that it
//! passes over, and reads eight bytes at a time.

use std::borrow::Cow;

use serde::Deserialize;

/// Each method gives `None` where it finds something else than it reads.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    json: &'a str,
    /// The end of `json` that is still to be read.
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub(super) fn new(json: &'a str) -> Self {
        Self { json, rest: json.as_bytes() }
    }

    /// Has `read` read the value of each key in a map. `null` is an empty map.
    pub(super) fn members(
        &mut self,
        mut read: impl FnMut(&[u8], &mut Self) -> Option<()>,
    ) -> Option<()> {
        self.each(b'{', b'}', |cursor| {
            let key = cursor.string()?;
            cursor.takes(b':').then(|| read(&key, cursor))?
        })
    }

    /// Has `read` read each item in a list. `null` is an empty list.
    pub(super) fn items(&mut self, read: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.each(b'[', b']', read)
    }

    fn each(
        &mut self,
        open: u8,
        close: u8,
        mut read: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        if !self.takes(open) {
            return self.parse();
        }
        let mut has_more = !self.takes(close);
        while has_more {
            read(self)?;
            has_more = self.takes(b',');
            if !has_more && !self.takes(close) {
                return None;
            }
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn string(&mut self) -> Option<Cow<'a, [u8]>> {
        let start = self.rest;
        if self.takes(b'"')
            && let (text, [b'"', rest @ ..]) = split_before(self.rest, b'"', b'\\')?
        {
            self.rest = rest;
            return Some(text.into());
        }
        self.rest = start;
        Some(self.parse::<String>()?.into_bytes().into())
    }

    /// Passes over `null` or a map, and gives a cursor at its start. It must be a profile or a
    /// part of one, where no valid string holds a brace.
    pub(super) fn skip(&mut self) -> Option<Self> {
        let start = *self;
        if !self.takes(b'{') {
            return self.parse().map(|()| start);
        }
        let (mut rest, mut depth) = (self.rest, 1_usize);
        while depth > 0 {
            let (brace, after) = split_before(rest, b'{', b'}')?.1.split_first()?;
            depth = depth.wrapping_add_signed(if *brace == b'{' { 1 } else { -1 });
            rest = after;
        }
        self.rest = rest;
        Some(start)
    }

    /// Leaves one value to serde_json.
    pub(super) fn parse<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let rest = self.json.get(self.json.len().checked_sub(self.rest.len())?..)?;
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        let value = values.next()?.ok()?;
        self.rest = self.rest.get(values.byte_offset()..)?;
        Some(value)
    }

    /// Moves past white space, and past this character if it comes next.
    #[inline(always)]
    fn takes(&mut self, wanted: u8) -> bool {
        while let [next, rest @ ..] = self.rest {
            if *next == wanted {
                self.rest = rest;
                return true;
            } else if *next > b' ' {
                break;
            }
            self.rest = rest;
        }
        false
    }
}

/// Splits before the first byte that is either of the two.
#[inline(always)]
fn split_before(bytes: &[u8], one: u8, other: u8) -> Option<(&[u8], &[u8])> {
    let each = |byte| u64::from_le_bytes([byte; 8]);
    // Sets the top bit of the first byte that is zero, and of none before it.
    let zeroes = |word: u64| word.wrapping_sub(each(1)) & !word & each(0x80);
    let mut rest = bytes;
    let offset = loop {
        let Some((word, after)) = rest.split_first_chunk() else {
            break rest.iter().position(|byte| *byte == one || *byte == other)?;
        };
        let word = u64::from_le_bytes(*word);
        let found = zeroes(word ^ each(one)) | zeroes(word ^ each(other));
        if found != 0 {
            break (found.trailing_zeros() >> 3) as usize;
        }
        rest = after;
    };
    bytes.split_at_checked(bytes.len().wrapping_sub(rest.len()).wrapping_add(offset))
}

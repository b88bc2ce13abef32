//! Some of a file's text, and where the file has it.

use std::cell::Cell;

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub offset: usize,
    /// How many come before it.
    pub lines: usize,
}

#[derive(Default)]
pub struct Stretch {
    pub text: String,
    pub start: Place,
    /// Where a list's first items have been cut out: the offset in `text`, and where the file goes on.
    pub gap: Option<(usize, Place)>,
    /// The last offset that was asked for, and the line breaks before it. They come nearly in order.
    counted: Cell<(usize, usize)>,
}

impl Stretch {
    pub fn new(text: String, start: Place) -> Self {
        Self { text, start, ..Self::default() }
    }

    pub fn place_of(&self, offset: usize) -> Place {
        let (known, before) = self.counted.get();
        let between = breaks(&self.text[known.min(offset)..known.max(offset)]);
        let lines = if offset < known { before - between } else { before + between };
        self.counted.set((offset, lines));
        match self.gap.filter(|(at, _)| offset >= *at) {
            Some((at, after)) => Place {
                offset: after.offset + offset - at,
                lines: after.lines + lines - breaks(&self.text[..at]),
            },
            None => Place { offset: self.start.offset + offset, lines: self.start.lines + lines },
        }
    }

    /// The file's number for a line that is counted from the one with `offset`, both from 1.
    pub fn line_after(&self, offset: usize, line: usize) -> usize {
        let lines = self.text[offset..].split_inclusive('\n').take(line.saturating_sub(1));
        let (count, bytes) = lines.fold((1, 0), |(count, bytes), it| (count + 1, bytes + it.len()));
        self.place_of(offset + bytes).lines + 1 + line.saturating_sub(count)
    }

    /// Splits the first bytes off. They reach past any gap.
    pub fn take(&mut self, bytes: usize) -> Self {
        let rest = Self::new(self.text[bytes..].to_owned(), self.place_of(bytes));
        let mut taken = std::mem::replace(self, rest);
        taken.text.truncate(bytes);
        taken
    }
}

fn breaks(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

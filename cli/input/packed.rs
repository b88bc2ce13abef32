//! Text that is kept compressed. A cluster's pods are so alike that they take a twentieth of the memory.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

const BLOCK_BYTES: usize = 256 << 10;
/// The block that a thread is working through, and those of what that looks up.
const OPEN_BLOCKS: usize = 8;

/// Compressed bytes, and the length of their text. It is set once the block is full.
type Block = Arc<OnceLock<(Box<[u8]>, usize)>>;

/// It can be read once its [`Packer`] has been dropped.
#[derive(Clone)]
pub struct Packed {
    block: Block,
    range: Range<u32>,
}

#[derive(Default)]
pub struct Packer {
    block: Block,
    text: String,
}

impl Packer {
    pub fn add(&mut self, text: &str) -> Packed {
        if self.text.len() > BLOCK_BYTES {
            *self = Self::default();
        }
        let start = self.text.len() as u32;
        self.text.push_str(text);
        Packed { block: self.block.clone(), range: start..self.text.len() as u32 }
    }
}

impl Drop for Packer {
    fn drop(&mut self) {
        if !self.text.is_empty() {
            let bytes = zstd::bulk::compress(self.text.as_bytes(), 1).expect("it is in memory");
            self.block.get_or_init(|| (bytes.as_slice().into(), self.text.len()));
        }
    }
}

impl Packed {
    pub fn of(text: &str) -> Self {
        Packer::default().add(text)
    }

    pub fn text(&self) -> String {
        thread_local!(static OPEN: RefCell<VecDeque<(Block, String)>> = RefCell::default());
        OPEN.with_borrow_mut(|open| {
            let place = open.iter().position(|(block, _)| Arc::ptr_eq(block, &self.block));
            let block = place.and_then(|place| open.remove(place)).unwrap_or_else(|| self.opened());
            let text = block.1[self.range.start as usize..self.range.end as usize].to_owned();
            open.push_front(block);
            open.truncate(OPEN_BLOCKS);
            text
        })
    }

    fn opened(&self) -> (Block, String) {
        let (bytes, length) = self.block.get().expect("its packer has been dropped");
        let text =
            zstd::bulk::decompress(bytes, *length).ok().and_then(|it| String::from_utf8(it).ok());
        (self.block.clone(), text.expect("it was text"))
    }
}

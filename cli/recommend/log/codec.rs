//! Spark's four codecs. Three put a usual one's blocks in a framing that only Java's libraries have.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

/// Java's writers make far smaller ones.
const LARGEST_BLOCK_BYTES: usize = 32 << 20;

type NextBlock = fn(&mut dyn Read) -> io::Result<Vec<u8>>;

/// As in Spark, the file's name says which codec it has.
pub fn decompressed<'r>(file: impl Read + 'r, path: &Path) -> io::Result<Box<dyn Read + 'r>> {
    let name = path.to_string_lossy();
    let name = name.trim_end_matches(".inprogress").trim_end_matches(".compact");
    let next_block: NextBlock = match name.rsplit('.').next() {
        Some("zstd" | "zst") => return Ok(Box::new(zstd::Decoder::new(file)?)),
        Some("lz4") => lz4_block,
        Some("snappy") => snappy_block,
        Some("lzf") => lzf_block,
        _ => return Ok(Box::new(file)),
    };
    Ok(Box::new(Blocks {
        file: BufReader::with_capacity(1 << 17, file),
        next_block,
        block: Cursor::default(),
    }))
}

struct Blocks<R> {
    file: BufReader<R>,
    next_block: NextBlock,
    block: Cursor<Vec<u8>>,
}

impl<R: Read> Read for Blocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.fill_buf()?.is_empty() && !self.file.fill_buf()?.is_empty() {
            self.block = Cursor::new((self.next_block)(&mut self.file)?);
        }
        self.block.read(buffer)
    }
}

/// lz4-java's: a magic word, a method, both lengths and a checksum.
fn lz4_block(file: &mut dyn Read) -> io::Result<Vec<u8>> {
    const STORED: u8 = 0x10;
    expect(array(file)?, b"LZ4Block")?;
    let [method] = array(file)?;
    let (compressed, length) = (u32::from_le_bytes(array(file)?), u32::from_le_bytes(array(file)?));
    let _checksum: [u8; 4] = array(file)?;
    let block = bytes(file, compressed as usize)?;
    match method & 0xf0 {
        STORED => Ok(block),
        _ => {
            lz4_flex::block::decompress(&block, bounded(length as usize)?).map_err(io::Error::other)
        }
    }
}

/// snappy-java's: a length before each block, and a header of 16 bytes before the first.
fn snappy_block(file: &mut dyn Read) -> io::Result<Vec<u8>> {
    let length = array(file)?;
    if length == *b"\x82SNA" {
        return array::<12>(file).map(|_| Vec::new());
    }
    let block = bytes(file, u32::from_be_bytes(length) as usize)?;
    bounded(snap::raw::decompress_len(&block)?)?;
    Ok(snap::raw::Decoder::new().decompress_vec(&block)?)
}

/// compress-lzf's: a magic word, whether it is compressed, and its lengths.
fn lzf_block(file: &mut dyn Read) -> io::Result<Vec<u8>> {
    expect(array(file)?, b"ZV")?;
    let ([is_compressed], stored) = (array(file)?, u16::from_be_bytes(array(file)?).into());
    if is_compressed == 0 {
        return bytes(file, stored);
    }
    let length = u16::from_be_bytes(array(file)?).into();
    lzf::decompress(&bytes(file, stored)?, length)
        .map_err(|error| io::Error::other(error.to_string()))
}

fn array<const N: usize>(file: &mut dyn Read) -> io::Result<[u8; N]> {
    let mut array = [0; N];
    file.read_exact(&mut array).map(|()| array)
}

fn bytes(file: &mut dyn Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; bounded(length)?];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn bounded(length: usize) -> io::Result<usize> {
    (length <= LARGEST_BLOCK_BYTES).then_some(length).ok_or(io::ErrorKind::InvalidData.into())
}

fn expect<const N: usize>(found: [u8; N], magic: &[u8; N]) -> io::Result<()> {
    (found == *magic).then_some(()).ok_or(io::ErrorKind::InvalidData.into())
}

//! Gives a file new bytes, and keeps all else about it.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

/// `old` is what it held when it was read.
pub fn write(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let path = &path.canonicalize()?;
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.permissions().readonly() {
        return Err(io::Error::other("it is not a writable file"));
    }
    // A rename would ask only for the directory's permission.
    let mut file = File::options().write(true).open(path)?;
    let replacement = replacement(path, &file, new);
    // Another name for it may have come earlier in the input.
    match fs::read(path)? {
        present if present == new => Ok(()),
        present if present != old => {
            Err(io::Error::other("it was changed while the command ran; run that again"))
        }
        _ => replacement
            .map_or_else(|| overwrite(&mut file, old.len(), new), AtomicWriteFile::commit),
    }
}

/// A whole new file, which has no name until it is committed. `None` where it could not be the same
/// file in all but its bytes.
fn replacement(path: &Path, old: &File, bytes: &[u8]) -> Option<AtomicWriteFile> {
    let mut new =
        AtomicWriteFile::open(path).ok().filter(|new| is_alike(old, new).unwrap_or(false))?;
    new.write_all(bytes).and_then(|()| new.sync_all()).ok().map(|()| new)
}

/// An access control list is an extended attribute.
#[cfg(unix)]
fn is_alike(old: &File, new: &File) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    use xattr::FileExt;

    let traits = |file: &File| {
        let names = file.list_xattr().into_iter().flatten();
        let attributes: Vec<_> = names.map(|name| (file.get_xattr(&name).ok(), name)).collect();
        file.metadata().map(|it| (it.uid(), it.gid(), it.mode(), attributes))
    };
    Ok(old.metadata()?.nlink() == 1 && traits(old)? == traits(new)?)
}

#[cfg(not(unix))]
fn is_alike(_: &File, _: &File) -> io::Result<bool> {
    Ok(false)
}

/// Whatever it grows by is written first, so that a full disk is met before a byte is lost.
fn overwrite(file: &mut File, old_length: usize, bytes: &[u8]) -> io::Result<()> {
    let (start, growth) = bytes.split_at(old_length.min(bytes.len()));
    file.set_len(old_length.max(bytes.len()) as u64)?;
    if let Err(error) =
        file.seek(SeekFrom::Start(old_length as u64)).and_then(|_| file.write_all(growth))
    {
        return file.set_len(old_length as u64).and(Err(error));
    }
    file.rewind()?;
    file.write_all(start)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

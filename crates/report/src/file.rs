//! Writing a file whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

/// Gives `write` a buffered temporary file beside `path`, and renames it to `path` once it is complete. On Linux
/// that file has no name until then, so even a process that is killed leaves nothing behind.
///
/// A new file gets the permissions that the umask allows, and an existing one keeps its own. A symbolic link to an
/// existing file is followed. A pipe or device cannot be replaced, so it is written to directly.
///
/// # Errors
/// Whatever `write` or the file system returns. An existing file is then unchanged, and no temporary file remains.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("report.html");
/// report::write_atomically(&path, |file| file.write_all(b"<!DOCTYPE html>"))?;
/// assert_eq!(std::fs::read(&path)?, b"<!DOCTYPE html>");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write_atomically<T>(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let path = path.as_ref();
    // Opening first refuses a folder or a read-only file, as a plain write would and a rename would not.
    let target = match OpenOptions::new().write(true).open(path) {
        Ok(existing) if !existing.metadata()?.is_file() => return write_buffered(&existing, write),
        Ok(_) => fs::canonicalize(path)?,
        Err(error) if error.kind() == ErrorKind::NotFound => std::path::absolute(path)?,
        Err(error) => return Err(error),
    };
    let temporary = AtomicWriteFile::open(target)?;
    let value = write_buffered(temporary.as_file(), write)?;
    temporary.commit()?;
    Ok(value)
}

fn write_buffered<T>(file: &File, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
    let mut writer = BufWriter::new(file);
    let value = write(&mut writer)?;
    writer.flush()?;
    Ok(value)
}

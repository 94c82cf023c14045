//! Writing a file whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

/// Gives `write` a buffered temporary file beside `path`, and renames it to `path` once it is complete.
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
    let (target, permissions) = match OpenOptions::new().write(true).open(path) {
        Ok(existing) => {
            let metadata = existing.metadata()?;
            if !metadata.is_file() {
                return write_buffered(&existing, write);
            }
            (fs::canonicalize(path)?, Some(metadata.permissions()))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => (std::path::absolute(path)?, None),
        Err(error) => return Err(error),
    };
    let folder = target.parent().ok_or(ErrorKind::InvalidInput)?;
    // tempfile's own way of creating would make the file private, and put its random name in error messages.
    let temporary = tempfile::Builder::new().suffix(".partial").make_in(folder, |name| File::create_new(name))?;
    if let Some(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    let value = write_buffered(temporary.as_file(), write)?;
    temporary.as_file().sync_all()?;
    temporary.persist(target)?;
    Ok(value)
}

fn write_buffered<T>(file: &File, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
    let mut writer = BufWriter::new(file);
    let value = write(&mut writer)?;
    writer.flush()?;
    Ok(value)
}

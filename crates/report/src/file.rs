//! Writing a file whole or not at all.
//!
//! Invariant: only an ordinary file is ever replaced, and never one that is reached through an open descriptor.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

/// Linux gives up on a chain of symbolic links at this length, taking it for a loop.
const MOST_LINKS: usize = 40;

/// How a path is written to.
enum Route {
    StandardOutput,
    StandardError,
    /// A pipe or a device.
    Direct,
    /// A file that a descriptor such as `/dev/fd/3` holds open.
    Append,
    Replace(PathBuf),
}

/// Gives `write` a buffered temporary file beside `path`, and renames it to `path` once it is complete. On Linux
/// that file has no name until then, so even a process that is killed leaves nothing behind.
///
/// A new file gets the permissions that the umask allows, and an existing one keeps its own. A symbolic link is
/// followed, even if its target does not exist yet. What cannot be replaced is written to directly: a pipe, a device,
/// `-` for standard output, and the file behind `/dev/stdout`, `/dev/stderr` or `/dev/fd/N`, which keeps what it holds.
///
/// # Errors
/// Whatever `write` or the file system returns. A file that was to be replaced is then unchanged, and no temporary
/// file remains.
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
    match route(path)? {
        Route::StandardOutput => write_buffered(io::stdout().lock(), write),
        Route::StandardError => write_buffered(io::stderr().lock(), write),
        Route::Direct => write_buffered(OpenOptions::new().write(true).open(path)?, write),
        Route::Append => write_buffered(OpenOptions::new().append(true).open(path)?, write),
        Route::Replace(target) => {
            let temporary = AtomicWriteFile::open(target)?;
            let value = write_buffered(temporary.as_file(), write)?;
            temporary.commit()?;
            Ok(value)
        }
    }
}

/// Finds out, before long work, whether [`write_atomically`] could write to `path`. It changes and leaves nothing.
///
/// A pipe or device passes unopened, since opening a pipe waits for its reader and closing it ends the reader's input.
///
/// # Errors
/// If the path is a folder or a read-only file, or its folder is missing or takes no new file.
pub fn check_writable(path: impl AsRef<Path>) -> io::Result<()> {
    match route(path.as_ref())? {
        Route::Replace(target) => AtomicWriteFile::open(target)?.discard(),
        Route::StandardOutput | Route::StandardError | Route::Direct | Route::Append => Ok(()),
    }
}

/// Whether `path` is `-`, or any name of the file, pipe or terminal that standard output goes to.
pub fn is_standard_output(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref();
    // Two outputs that are both thrown away do not meet.
    path.as_os_str() == "-" || (path != Path::new("/dev/null") && is_behind(path, Handle::stdout()))
}

/// The absolute path that [`write_atomically`] would write to, with links resolved. The file need not exist.
///
/// Where the system has `/dev/stdout`, `-` gives what that gives.
///
/// # Errors
/// If the path's folder is missing, or its links form a loop.
pub fn destination(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let path = path.as_ref();
    let is_dash = path.as_os_str() == "-";
    if is_dash && !cfg!(unix) {
        return std::path::absolute(path);
    }
    let target = follow_links(if is_dash {
        Path::new("/dev/stdout")
    } else {
        path
    })?;
    // A descriptor's file has a path, but its pipe has none.
    Ok(fs::canonicalize(&target).unwrap_or(target))
}

fn route(path: &Path) -> io::Result<Route> {
    if is_standard_output(path) {
        return Ok(Route::StandardOutput);
    }
    if is_behind(path, Handle::stderr()) {
        return Ok(Route::StandardError);
    }
    match fs::metadata(path) {
        Ok(existing) if !existing.is_file() && !existing.is_dir() => return Ok(Route::Direct),
        // Opening refuses a folder or a read-only file, as a plain write would and a rename would not.
        Ok(_) => drop(OpenOptions::new().write(true).open(path)?),
        // A closing slash names a folder, so no file may be made under that name.
        Err(error) if error.kind() == ErrorKind::NotFound && !ends_with_separator(path) => {}
        Err(error) => return Err(error),
    }
    let target = follow_links(path)?;
    if is_descriptor(&target) {
        // It may not be open.
        return fs::metadata(&target).map(|_| Route::Append);
    }
    Ok(Route::Replace(target))
}

fn ends_with_separator(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Follows links as far as a descriptor, or a name that is no link. `fs::canonicalize` fails if that name is new.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Some(name) = path.file_name() else {
            return fs::canonicalize(path);
        };
        let folder = fs::canonicalize(path.with_file_name("."))?;
        let resolved = folder.join(name);
        if is_descriptor(&resolved) || !resolved.is_symlink() {
            return Ok(resolved);
        }
        path = folder.join(fs::read_link(resolved)?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Whether a path, whose folder is resolved, names an open descriptor. On Linux, `/dev/fd` leads to `/proc/PID/fd`.
fn is_descriptor(path: &Path) -> bool {
    let Some(folder) = path.parent() else {
        return false;
    };
    folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
}

/// Whether `path` is what a standard stream goes to. It is not opened, since that would wait on a pipe.
#[cfg(unix)]
fn is_behind(path: &Path, stream: io::Result<Handle>) -> bool {
    use std::os::unix::fs::MetadataExt;
    let Ok(stream) = stream else { return false };
    let Ok(file) = fs::metadata(path) else {
        return false;
    };
    stream.dev() == file.dev() && stream.ino() == file.ino()
}

#[cfg(not(unix))]
fn is_behind(path: &Path, stream: io::Result<Handle>) -> bool {
    path.is_file()
        && stream.is_ok_and(|stream| Handle::from_path(path).is_ok_and(|file| file == stream))
}

fn write_buffered<T>(
    to: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let mut writer = BufWriter::new(to);
    let value = write(&mut writer)?;
    writer.flush()?;
    Ok(value)
}

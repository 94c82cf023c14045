//! One version of a file's bytes, which can be read in any order and any number of times.
//!
//! Invariant: no byte is handed on unless the file is still the one that was first seen.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use rayon::prelude::*;
use tempfile::SpooledTempFile;

use crate::Error;
use crate::limits::{self, Limit};

/// What comes from a pipe or an archive stays in memory up to this size, and then goes to a temporary file.
const SPOOLED_IN_MEMORY: usize = 64 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Input {
    /// What messages call it.
    pub(super) name: String,
    pub(super) length: u64,
    store: Store,
}

#[derive(Clone, Debug)]
enum Store {
    /// It is opened for each read, since a folder may have more parts than a process may hold open.
    File {
        path: PathBuf,
        version: Version,
    },
    Spooled(Arc<Mutex<SpooledTempFile>>),
}

/// What changes when a file is rewritten or replaced.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Version {
    length: u64,
    modified: Option<SystemTime>,
    /// A copy can keep the other two, but not the inode and the time of its last change.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Version {
    fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

impl Input {
    /// A file or a pipe; `-` is standard input.
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        if path == Path::new("-") {
            return Self::spool("standard input", io::stdin().lock(), &limits::STREAM_BYTES);
        }
        let name = path.display().to_string();
        let failed = |cause| Error::Io {
            file: name.clone(),
            cause,
        };
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if !metadata.is_file() {
            return Self::spool(&name, file, &limits::STREAM_BYTES);
        }
        // The program may change its working directory between passes.
        let path = std::path::absolute(path).map_err(failed)?;
        let store = Store::File {
            path,
            version: Version::of(&metadata),
        };
        Ok(Self {
            name,
            length: metadata.len(),
            store,
        })
    }

    /// All that a reader gives.
    pub(super) fn spool(name: &str, reader: impl Read, limit: &Limit) -> Result<Self, Error> {
        let mut spool = SpooledTempFile::new(SPOOLED_IN_MEMORY);
        let mut bounded = io::BufReader::with_capacity(1 << 20, reader.take(limit.most as u64 + 1));
        let length = io::copy(&mut bounded, &mut spool).map_err(|cause| Error::Io {
            file: name.to_owned(),
            cause,
        })?;
        limit.check(name, length as usize)?;
        Ok(Self {
            name: name.to_owned(),
            length,
            store: Store::Spooled(Arc::new(Mutex::new(spool))),
        })
    }

    /// Fills `block` from `offset` on.
    pub(super) fn read_at(&self, offset: u64, block: &mut [u8]) -> Result<(), Error> {
        let failed = |cause| Error::Io {
            file: self.name.clone(),
            cause,
        };
        match &self.store {
            Store::File { path, version } => {
                let mut file = File::open(path).map_err(failed)?;
                let outcome = file
                    .seek(SeekFrom::Start(offset))
                    .and_then(|_| file.read_exact(block));
                // Checking afterwards also catches a write made during the read.
                if Version::of(&file.metadata().map_err(failed)?) != *version {
                    return Err(Error::Changed {
                        file: self.name.clone(),
                    });
                }
                outcome.map_err(failed)
            }
            Store::Spooled(spool) => {
                let mut spool = spool.lock().unwrap_or_else(PoisonError::into_inner);
                spool
                    .seek(SeekFrom::Start(offset))
                    .and_then(|_| spool.read_exact(block))
                    .map_err(failed)
            }
        }
    }

    /// At most `most` bytes from `offset` on.
    pub(super) fn slice(&self, offset: u64, most: usize) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; self.length.saturating_sub(offset).min(most as u64) as usize];
        self.read_at(offset, &mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn starts_with(&self, magic: &[u8]) -> Result<bool, Error> {
        Ok(self.slice(0, magic.len())? == magic)
    }

    pub(super) fn read_all(&self) -> Result<Vec<u8>, Error> {
        /// Large enough that opening the file again for each costs nothing.
        const BLOCK: usize = 16 << 20;
        let length = usize::try_from(self.length).unwrap_or(usize::MAX);
        limits::FILE_BYTES.check(&self.name, length)?;
        limits::check_memory(&self.name, length)?;
        // Most of the time goes in touching fresh pages, which threads can share.
        let mut bytes = vec![0; length];
        let blocks = bytes.par_chunks_mut(BLOCK).enumerate();
        blocks.try_for_each(|(index, block)| self.read_at((index * BLOCK) as u64, block))?;
        Ok(bytes)
    }

    pub(super) fn reader(&self, offset: u64) -> Reader {
        Reader {
            input: self.clone(),
            offset,
        }
    }
}

/// An input as libraries take it.
pub(crate) struct Reader {
    input: Input,
    offset: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self
            .input
            .length
            .saturating_sub(self.offset)
            .min(buffer.len() as u64);
        self.input
            .read_at(self.offset, &mut buffer[..count as usize])
            .map_err(io::Error::other)?;
        self.offset += count;
        Ok(count as usize)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(step) => self.input.length.checked_add_signed(step),
            SeekFrom::Current(step) => self.offset.checked_add_signed(step),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}

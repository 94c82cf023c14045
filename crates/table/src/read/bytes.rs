//! A file's bytes, and those bytes as UTF-8.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;

use crate::{Error, limits};

/// Peeking would take the first bytes out of a pipe, so only a regular file is tried.
pub(super) fn is_parquet(path: &Path) -> bool {
    let mut magic = [0; 4];
    path != Path::new("-") && path.is_file() && read_at(path, 0, &mut magic).is_ok() && magic == *b"PAR1"
}

/// A zip archive, or the older container of xls files and encrypted workbooks.
pub(super) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

pub(super) fn read(path: &Path, file: &str) -> Result<Vec<u8>, Error> {
    const BLOCK: usize = 16 << 20;
    let failed = |cause| Error::Io { file: file.to_owned(), cause };
    if path == Path::new("-") {
        return read_stream(io::stdin().lock(), file);
    }
    let metadata = path.metadata().map_err(failed)?;
    if !metadata.is_file() {
        return read_stream(File::open(path).map_err(failed)?, file);
    }
    let length = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    limits::FILE_BYTES.check(file, length)?;
    // Most of the time goes in touching fresh pages, which threads can share.
    let mut bytes = vec![0; length];
    let blocks = bytes.par_chunks_mut(BLOCK).enumerate();
    blocks.try_for_each(|(index, block)| read_at(path, index * BLOCK, block)).map_err(failed)?;
    Ok(bytes)
}

fn read_at(path: &Path, offset: usize, block: &mut [u8]) -> io::Result<()> {
    let mut handle = File::open(path)?;
    handle.seek(SeekFrom::Start(offset as u64))?;
    handle.read_exact(block)
}

fn read_stream(stream: impl Read, file: &str) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut bounded = stream.take(limits::STREAM_BYTES.most as u64 + 1);
    bounded.read_to_end(&mut bytes).map_err(|cause| Error::Io { file: file.to_owned(), cause })?;
    limits::STREAM_BYTES.check(file, bytes.len())?;
    Ok(bytes)
}

/// The text in UTF-8, and the encoding that it had. UTF-8 is not copied, and keeps any byte-order mark.
pub(super) fn decode(bytes: Vec<u8>, file: &str, label: Option<&str>) -> Result<(Vec<u8>, &'static Encoding), Error> {
    let label = label.unwrap_or_else(|| csv_nose::detect_encoding(&bytes).name);
    let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(|| Error::InvalidOption {
        option: "--encoding",
        value: label.to_owned(),
        remedy: "give a name such as utf-8, utf-16le, gbk or windows-1252".to_owned(),
    })?;
    if encoding == UTF_8 && csv_nose::is_utf8(&bytes) {
        return Ok((bytes, encoding));
    }
    match encoding.decode(&bytes) {
        (text, encoding, false) => Ok((text.into_owned().into_bytes(), encoding)),
        (_, encoding, true) => Err(Error::Encoding { file: file.to_owned(), encoding: encoding.name() }),
    }
}

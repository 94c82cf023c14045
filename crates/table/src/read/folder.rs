//! The parts of a Parquet table that Spark, Dask or Hive has left in a folder.

use std::path::Path;

use percent_encoding::percent_decode_str;
use walkdir::{DirEntry, WalkDir};

use super::input::Input;
use super::parquet::MAGIC;
use crate::Error;
use crate::error::list;

/// What Hive calls the folder of rows whose key is missing.
const MISSING_KEY: &str = "__HIVE_DEFAULT_PARTITION__";

/// A column's name, and the value that it has throughout a part.
pub(super) type Key = (String, String);

pub(super) struct Folder {
    /// Each with the keys of the folders above it, such as `year=2024`.
    pub(super) parts: Vec<(Input, Vec<Key>)>,
    pub(super) note: Option<String>,
}

/// The parts in the order of their names, with `part.2` before `part.10`.
pub(super) fn list_parts(folder: &Path) -> Result<Folder, Error> {
    let file = folder.display().to_string();
    if folder.join("_delta_log").is_dir() || folder.join(".hoodie").is_dir() {
        return Err(Error::VersionedFolder { file });
    }
    let name = |entry: &DirEntry| entry.file_name().to_string_lossy().into_owned();
    // By Hadoop's convention, names such as `_SUCCESS` and `.part-0.crc` are not data.
    let is_data = |entry: &DirEntry| {
        entry.depth() == 0 || !name(entry).starts_with(['_', '.']) || name(entry).contains('=')
    };
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by(move |a, b| natord::compare(&name(a), &name(b)));
    let mut parts = Vec::new();
    let mut others = Vec::new();
    for entry in walk.into_iter().filter_entry(is_data) {
        let entry = entry.map_err(|cause| Error::Io {
            file: file.clone(),
            cause: cause.into(),
        })?;
        if !entry.file_type().is_file() {
            continue;
        }
        let input = Input::open(entry.path())?;
        if name(&entry).ends_with(".metadata.json") {
            return Err(Error::VersionedFolder { file });
        } else if name(&entry).ends_with(".parquet") || input.starts_with(MAGIC)? {
            parts.push((
                input,
                keys(entry.path().strip_prefix(folder).unwrap_or(entry.path())),
            ));
        } else {
            others.push(name(&entry));
        }
    }
    if parts.is_empty() {
        return Err(Error::NoParts { file });
    }
    let note = (!others.is_empty()).then(|| {
        format!(
            "In {file}, only Parquet files were read, and not {}.",
            list(others)
        )
    });
    Ok(Folder { parts, note })
}

fn keys(part: &Path) -> Vec<Key> {
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let folders = part.parent().into_iter().flatten();
    let pairs = folders.filter_map(|folder| folder.to_str()?.split_once('='));
    pairs
        .map(|(name, value)| {
            (
                decode(name),
                if value == MISSING_KEY {
                    String::new()
                } else {
                    decode(value)
                },
            )
        })
        .collect()
}

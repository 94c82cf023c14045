//! The saved-model file: JSON with a format name, a version, the model and its checksum.

mod checksum;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Deserialize;

use crate::AnyModel;
use checksum::Checksum;

const FORMAT: &str = "outsample-model";

/// The version of the saved-model format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u64 = 1;

const MAX_GIB: u64 = 4;
const MAX_BYTES: u64 = MAX_GIB << 30;
/// What follows the model in a file, and to spare.
const CLOSING_BYTES: u64 = 64;

/// Why a model could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SavedModelError {
    /// The file could not be read.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    /// The text is not a saved model at all.
    #[error("this is not a saved outsample model; give the file that was written when the model was saved")]
    NotAModel,
    /// A later release wrote it.
    #[error("the model is in format {found}, and this release reads up to {FORMAT_VERSION}; upgrade outsample")]
    Newer {
        /// The file's version.
        found: u64,
    },
    /// It is cut short, its parts disagree, or this program does not know its kind.
    #[error("the model is damaged ({0}); restore it, or fit it again")]
    Damaged(serde_json::Error),
    /// It does not match its checksum.
    #[error("the model has been changed since it was saved; restore it, or fit it again")]
    Edited,
    /// It is past the limit of 4 GiB.
    #[error("a saved model may take at most {MAX_GIB} GiB; fit fewer trees, larger leaves, or a sample of the rows")]
    TooLarge,
    /// It holds a custom kernel, or a number that JSON cannot.
    #[error(
        "the model could not be saved so that it reads back ({0}); use a built-in kernel, and rescale any extreme columns"
    )]
    Unsavable(serde_json::Error),
}

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Deserialize)]
struct Body<M> {
    model: M,
    checksum: String,
}

/// The model as JSON, with its columns, levels and every learned transform.
///
/// # Errors
/// [`SavedModelError::TooLarge`] or [`SavedModelError::Unsavable`].
pub fn to_json(model: &AnyModel) -> Result<String, SavedModelError> {
    let opening = format!(r#"{{"format":"{FORMAT}","version":{FORMAT_VERSION},"model":"#);
    // Measuring first refuses a model that is too large before its text takes any memory.
    let mut size = Measure(opening.len() as u64 + CLOSING_BYTES);
    serde_json::to_writer(&mut size, model).map_err(|cause| {
        if size.0 > MAX_BYTES { SavedModelError::TooLarge } else { SavedModelError::Unsavable(cause) }
    })?;
    let mut json = serde_json::to_string(model).map_err(SavedModelError::Unsavable)?;
    let checksum = serde_json::from_str::<Checksum>(&json).map_err(SavedModelError::Unsavable)?.to_hex();
    json.insert_str(0, &opening);
    json.push_str(&format!(r#","checksum":"{checksum}"}}"#));
    // JSON quietly turns infinity into null; better to learn that now than when the model is needed.
    serde_json::from_str::<Body<AnyModel>>(&json).map_err(SavedModelError::Unsavable)?;
    Ok(json)
}

/// Reads a saved model, checking its checksum and every shape and index. It predicts the same bits as when it was saved.
///
/// # Errors
/// [`SavedModelError::NotAModel`], [`Newer`](SavedModelError::Newer), [`Damaged`](SavedModelError::Damaged) or
/// [`Edited`](SavedModelError::Edited).
pub fn from_json(json: &[u8]) -> Result<AnyModel, SavedModelError> {
    // The version is read alone first, since a newer model need not parse as today's.
    let Header { format, version } = serde_json::from_slice(json).map_err(|cause| {
        let is_cut = json.trim_ascii_start().starts_with(b"{") && !cause.is_data();
        if is_cut { SavedModelError::Damaged(cause) } else { SavedModelError::NotAModel }
    })?;
    if format != FORMAT || version == 0 {
        return Err(SavedModelError::NotAModel);
    }
    if version > FORMAT_VERSION {
        return Err(SavedModelError::Newer { found: version });
    }
    let summed: Body<Checksum> = serde_json::from_slice(json).map_err(SavedModelError::Damaged)?;
    if summed.model.to_hex() != summed.checksum {
        return Err(SavedModelError::Edited);
    }
    Ok(serde_json::from_slice::<Body<AnyModel>>(json).map_err(SavedModelError::Damaged)?.model)
}

/// [`from_json`] of a file.
///
/// # Errors
/// As that function; [`SavedModelError::Unreadable`]; [`SavedModelError::TooLarge`], before anything is read.
pub fn load(path: impl AsRef<Path>) -> Result<AnyModel, SavedModelError> {
    let (file, mut json) = (File::open(path)?, Vec::new());
    // A pipe does not know its length.
    if file.metadata()?.len() > MAX_BYTES || file.take(MAX_BYTES + 1).read_to_end(&mut json)? as u64 > MAX_BYTES {
        return Err(SavedModelError::TooLarge);
    }
    from_json(&json)
}

/// Counts bytes, and fails past the limit.
struct Measure(u64);

impl Write for Measure {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        if self.0 > MAX_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! The saved-model file: JSON with a format name, a version, the schemas, the model and a checksum.

mod checksum;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use risk::Schema;
use risk::authoring::with_schema_table;
use serde::Deserialize;

use crate::AnyModel;
use checksum::Checksum;

const FORMAT: &str = "outsample-model";

/// The version of the saved-model format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u64 = 1;

const MAX_GIB: u64 = 4;
const MAX_BYTES: u64 = MAX_GIB << 30;
/// All that a file holds besides its schemas and its model, and to spare.
const ENVELOPE_BYTES: u64 = 128;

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
    /// It is cut short, or lacks a part.
    #[error("the model is damaged ({0}); restore it, or fit it again")]
    Damaged(serde_json::Error),
    /// It is as it was saved, but of a kind or shape that this program does not know.
    #[error(
        "the model is intact, but this program cannot read it ({0}); upgrade outsample, or use the program that saved it"
    )]
    Unknown(serde_json::Error),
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
struct Summed {
    model: Checksum,
    schemas: Checksum,
    checksum: String,
}

#[derive(Deserialize)]
struct Schemas {
    schemas: Vec<Schema>,
}

#[derive(Deserialize)]
struct Body {
    model: AnyModel,
}

/// The model as JSON, with its columns, levels and every learned transform.
///
/// # Errors
/// [`SavedModelError::TooLarge`] or [`SavedModelError::Unsavable`].
pub fn to_json(model: &AnyModel) -> Result<String, SavedModelError> {
    // Measuring first finds the schemas, and refuses a model that is too large before its text takes any memory.
    let (mut schemas, mut size) = (Vec::new(), Measure(ENVELOPE_BYTES));
    let measured = with_schema_table(&mut schemas, || serde_json::to_writer(&mut size, model));
    if measured.and_then(|()| serde_json::to_writer(&mut size, &schemas)).is_err() && size.0 > MAX_BYTES {
        return Err(SavedModelError::TooLarge);
    }
    write(model, schemas).map_err(SavedModelError::Unsavable)
}

fn write(model: &AnyModel, mut schemas: Vec<Schema>) -> serde_json::Result<String> {
    let table = serde_json::to_string(&schemas)?;
    let mut json = with_schema_table(&mut schemas, || serde_json::to_string(model))?;
    let checksum = Checksum::of_file(serde_json::from_str(&table)?, serde_json::from_str(&json)?);
    json.insert_str(0, &format!(r#"{{"format":"{FORMAT}","version":{FORMAT_VERSION},"schemas":{table},"model":"#));
    json.push_str(&format!(r#","checksum":"{checksum}"}}"#));
    // JSON quietly turns infinity into null; better to learn that now than when the model is needed.
    read(json.as_bytes()).map(|_| json)
}

fn read(json: &[u8]) -> serde_json::Result<AnyModel> {
    let Schemas { mut schemas } = serde_json::from_slice(json)?;
    Ok(with_schema_table(&mut schemas, || serde_json::from_slice::<Body>(json))?.model)
}

/// Reads a saved model, checking its checksum and every shape and index. It predicts the same bits as when it was saved.
///
/// # Errors
/// [`SavedModelError::NotAModel`], [`Newer`](SavedModelError::Newer), [`Damaged`](SavedModelError::Damaged),
/// [`Edited`](SavedModelError::Edited) or [`Unknown`](SavedModelError::Unknown).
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
    let Summed { schemas, model, checksum } = serde_json::from_slice(json).map_err(SavedModelError::Damaged)?;
    if Checksum::of_file(schemas, model) != checksum {
        return Err(SavedModelError::Edited);
    }
    read(json).map_err(SavedModelError::Unknown)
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

//! The saved-model file: JSON with a format name, a version, the schemas, the model and a checksum.
//!
//! Loading takes two passes: one for the checksum and all that surrounds the model, and one for the model. A kind of
//! model whose layout has changed reads its older layouts itself, so that it can be nested in any other.

mod checksum;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use risk::Schema;
use risk::authoring::with_schema_table;
use serde::Deserialize;
use serde_json::Value;

use crate::AnyModel;
use checksum::Checksum;

const FORMAT: &str = "outsample-model";

/// The newest version of the saved-model format. A model is written in the lowest version that holds it.
pub const FORMAT_VERSION: u64 = 2;

/// A file is held whole while it is read, beside the model that it makes.
const MAX_GIB: u64 = 4;
const MAX_BYTES: u64 = MAX_GIB << 30;

/// Why a model could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SavedModelError {
    /// The file could not be read.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    /// The text is not a saved model at all.
    #[error(
        "this is not a saved outsample model; give the file that was written when the model was saved"
    )]
    NotAModel,
    /// A later release wrote it.
    #[error(
        "the model is in format {found}, and this release reads up to {FORMAT_VERSION}; upgrade outsample"
    )]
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
    #[error(
        "a saved model may take at most {MAX_GIB} GiB; fit fewer trees, larger leaves, or a sample of the rows"
    )]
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

impl Header {
    fn check(&self) -> Result<(), SavedModelError> {
        match self.version {
            _ if self.format != FORMAT => Err(SavedModelError::NotAModel),
            0 => Err(SavedModelError::NotAModel),
            1..=FORMAT_VERSION => Ok(()),
            found => Err(SavedModelError::Newer { found }),
        }
    }
}

/// A file, with its model only summed.
#[derive(Deserialize)]
struct Envelope<const VERSION: u64> {
    format: String,
    version: u64,
    schemas: Value,
    model: Checksum<VERSION>,
    checksum: String,
}

impl<const VERSION: u64> Envelope<VERSION> {
    fn read(json: &[u8]) -> Result<Self, SavedModelError> {
        let envelope: Self = serde_json::from_slice(json).map_err(|cause| explain(json, cause))?;
        Header {
            format: envelope.format.clone(),
            version: envelope.version,
        }
        .check()?;
        Ok(envelope)
    }

    /// The schemas, if the file matches its checksum.
    fn verify(self) -> Result<Vec<Schema>, SavedModelError> {
        let schemas = Checksum::deserialize(&self.schemas).map_err(SavedModelError::Damaged)?;
        if Checksum::of_file(schemas, self.model) != self.checksum {
            return Err(SavedModelError::Edited);
        }
        serde_json::from_value(self.schemas).map_err(SavedModelError::Unknown)
    }
}

/// Why a text is no [`Envelope`]. Its header decides, since a newer file need not have today's parts.
fn explain(json: &[u8], cause: serde_json::Error) -> SavedModelError {
    match serde_json::from_slice::<Header>(json) {
        Ok(header) => header
            .check()
            .err()
            .unwrap_or(SavedModelError::Damaged(cause)),
        Err(cause) if json.trim_ascii_start().starts_with(b"{") && !cause.is_data() => {
            SavedModelError::Damaged(cause)
        }
        Err(_) => SavedModelError::NotAModel,
    }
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
    let mut schemas = Vec::new();
    let mut body = Limited(Vec::new());
    let written = with_schema_table(&mut schemas, || serde_json::to_writer(&mut body, model));
    written.map_err(|cause| {
        if cause.is_io() {
            SavedModelError::TooLarge
        } else {
            SavedModelError::Unsavable(cause)
        }
    })?;
    let json = enclose(body.0, &schemas).map_err(SavedModelError::Unsavable)?;
    if json.len() as u64 > MAX_BYTES {
        return Err(SavedModelError::TooLarge);
    }
    // JSON quietly turns infinity into null; better to learn that now than when the model is needed.
    read_model(json.as_bytes(), schemas).map_err(SavedModelError::Unsavable)?;
    Ok(json)
}

/// The file that holds a model's JSON.
fn enclose(body: Vec<u8>, schemas: &[Schema]) -> serde_json::Result<String> {
    let mut json = String::from_utf8(body).map_err(serde::ser::Error::custom)?;
    let table = serde_json::to_string(schemas)?;
    let model: Checksum<FORMAT_VERSION> = serde_json::from_str(&json)?;
    let schemas: Checksum<FORMAT_VERSION> = serde_json::from_str(&table)?;
    let version = if model.is_newer || schemas.is_newer {
        2
    } else {
        1
    };
    let checksum = Checksum::of_file(schemas, model);
    json.insert_str(
        0,
        &format!(r#"{{"format":"{FORMAT}","version":{version},"schemas":{table},"model":"#),
    );
    json.push_str(&format!(r#","checksum":"{checksum}"}}"#));
    Ok(json)
}

fn read_model(json: &[u8], mut schemas: Vec<Schema>) -> serde_json::Result<AnyModel> {
    Ok(with_schema_table(&mut schemas, || serde_json::from_slice::<Body>(json))?.model)
}

/// Reads a saved model, checking its checksum and every shape and index. It predicts the same bits as when it was saved.
///
/// # Errors
/// [`SavedModelError::NotAModel`], [`Newer`](SavedModelError::Newer), [`Damaged`](SavedModelError::Damaged),
/// [`Edited`](SavedModelError::Edited) or [`Unknown`](SavedModelError::Unknown).
pub fn from_json(json: &[u8]) -> Result<AnyModel, SavedModelError> {
    let envelope = Envelope::<FORMAT_VERSION>::read(json)?;
    // In format 1, `packed` could be a field of a user's model, and was summed like any other text.
    let schemas = if envelope.version == 1 && envelope.model.has_packed {
        Envelope::<1>::read(json)?.verify()?
    } else {
        envelope.verify()?
    };
    read_model(json, schemas).map_err(SavedModelError::Unknown)
}

/// [`from_json`] of a file.
///
/// # Errors
/// As that function; [`SavedModelError::Unreadable`]; [`SavedModelError::TooLarge`], before anything is read.
pub fn load(path: impl AsRef<Path>) -> Result<AnyModel, SavedModelError> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > MAX_BYTES {
        return Err(SavedModelError::TooLarge);
    }
    let mut json = Vec::new();
    json.try_reserve_exact(length as usize)
        .map_err(io::Error::from)?;
    // A pipe does not know its length.
    if file.take(MAX_BYTES + 1).read_to_end(&mut json)? as u64 > MAX_BYTES {
        return Err(SavedModelError::TooLarge);
    }
    from_json(&json)
}

/// Holds bytes, and fails past the limit.
struct Limited(Vec<u8>);

impl Write for Limited {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (self.0.len() + bytes.len()) as u64 > MAX_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

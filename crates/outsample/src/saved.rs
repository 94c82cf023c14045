//! The saved-model file: JSON with a format name, a version and the model.

use serde::{Deserialize, Serialize};

use crate::AnyModel;

const FORMAT: &str = "outsample-model";

/// The version of the saved-model format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u64 = 1;

/// Why a model could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SavedModelError {
    /// The text is not a saved model at all.
    #[error("this is not a saved outsample model; give the file that was written when the model was saved")]
    NotAModel,
    /// A later release wrote it.
    #[error("the model is in format {found}, and this release reads up to {FORMAT_VERSION}; upgrade outsample")]
    Newer {
        /// The file's version.
        found: u64,
    },
    /// It is cut short, or its parts disagree.
    #[error("the model is damaged ({0}); restore it, or fit it again")]
    Damaged(serde_json::Error),
    /// It would not read back.
    #[error("the model could not be saved so that it reads back ({0}); rescale any extreme columns and fit it again")]
    Unsavable(serde_json::Error),
}

#[derive(Serialize, Deserialize)]
struct Envelope<M> {
    format: String,
    version: u64,
    model: M,
}

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

impl AnyModel {
    /// The model as JSON, with its columns, levels and every learned transform.
    ///
    /// # Errors
    /// [`SavedModelError::Unsavable`] if it holds a number that JSON cannot.
    pub fn to_json(&self) -> Result<String, SavedModelError> {
        let envelope = Envelope { format: FORMAT.to_owned(), version: FORMAT_VERSION, model: self };
        let json = serde_json::to_string(&envelope).map_err(SavedModelError::Unsavable)?;
        // JSON quietly turns infinity into null; better to learn that now than when the model is needed.
        serde_json::from_str::<Envelope<Self>>(&json).map_err(SavedModelError::Unsavable)?;
        Ok(json)
    }

    /// Reads a saved model, checking every shape and index. It predicts the same bits as when it was saved.
    ///
    /// # Errors
    /// [`SavedModelError::NotAModel`], [`SavedModelError::Newer`] or [`SavedModelError::Damaged`].
    pub fn from_json(json: &[u8]) -> Result<Self, SavedModelError> {
        // The version is read alone first, since a newer model need not parse as today's.
        match serde_json::from_slice::<Header>(json) {
            Ok(header) if header.format != FORMAT || header.version == 0 => Err(SavedModelError::NotAModel),
            Ok(header) if header.version > FORMAT_VERSION => Err(SavedModelError::Newer { found: header.version }),
            Ok(_) => Ok(serde_json::from_slice::<Envelope<Self>>(json).map_err(SavedModelError::Damaged)?.model),
            Err(cause) if json.trim_ascii_start().starts_with(b"{") && !cause.is_data() => {
                Err(SavedModelError::Damaged(cause))
            }
            Err(_) => Err(SavedModelError::NotAModel),
        }
    }
}

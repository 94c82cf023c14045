//! Why a job failed.

use outsample::catalogue::Usage;

/// Why a job failed. A message names options in angle brackets, for the front end to [spell](crate::Spelling).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The specification makes no sense.
    #[error(transparent)]
    Usage(#[from] Usage),
    /// The table could not be read.
    #[error(transparent)]
    Table(#[from] table::Error),
    /// A model could not be fitted or applied.
    #[error("{}", placed(cause, place.as_deref()))]
    Model {
        /// The library's error, whose rows count from 0 among those in use.
        cause: outsample::Error,
        /// Where its row is in the user's table, if it is about one.
        place: Option<String>,
    },
}

impl From<outsample::Error> for Error {
    fn from(cause: outsample::Error) -> Self {
        Self::Model { cause, place: None }
    }
}

impl Error {
    /// A library error, with its row found in the user's table by `locate`.
    pub(crate) fn of_model(
        cause: outsample::Error,
        locate: impl Fn(usize) -> Option<String>,
    ) -> Self {
        Self::Model {
            place: cause.row().and_then(locate),
            cause,
        }
    }
}

fn placed(cause: &outsample::Error, place: Option<&str>) -> String {
    match cause.row().zip(place) {
        Some((row, place)) => {
            cause
                .to_string()
                .replacen(&format!("row {row}"), &format!("the row at {place}"), 1)
        }
        None => cause.to_string(),
    }
}

//! Messages between the processes of a cluster. Each is a line that names the release, its schemas, and then its value.
//!
//! Invariant: a number arrives with every bit, and no release reads another's message.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Schema, with_schema_table};

/// Raise the format whenever the contents of any message change.
const STAMP: &str = concat!(
    "outsample ",
    env!("CARGO_PKG_VERSION"),
    " (message format 1)"
);

/// The message that holds `value`.
///
/// # Errors
/// [`Error::Cluster`] if it cannot be serialised.
pub fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, Error> {
    let mut schemas = Vec::new();
    let body =
        with_schema_table(&mut schemas, || rmp_serde::to_vec_named(value)).map_err(garbled)?;
    let mut message = format!("{STAMP}\n").into_bytes();
    rmp_serde::encode::write_named(&mut message, &schemas).map_err(garbled)?;
    message.extend(body);
    Ok(message)
}

/// The value in a message.
///
/// # Errors
/// [`Error::OtherVersion`] or [`Error::Cluster`].
pub fn decode<T: DeserializeOwned>(message: &[u8]) -> Result<T, Error> {
    let end = message.iter().position(|&byte| byte == b'\n');
    let (stamp, rest) = message.split_at(end.ok_or_else(|| garbled("it has no version"))?);
    if stamp != STAMP.as_bytes() {
        return Err(Error::OtherVersion {
            sent: String::from_utf8_lossy(stamp).into_owned(),
            own: STAMP,
        });
    }
    let mut rest = &rest[1..];
    let mut schemas: Vec<Schema> = rmp_serde::from_read(&mut rest).map_err(garbled)?;
    with_schema_table(&mut schemas, || rmp_serde::from_slice(rest)).map_err(garbled)
}

fn garbled(cause: impl std::fmt::Display) -> Error {
    Error::Cluster {
        cause: format!(
            "a message is garbled ({cause}); install one build of outsample on every machine"
        ),
    }
}

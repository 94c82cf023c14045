//! A file's bytes as UTF-8.

use encoding_rs::{Encoding, UTF_8};

use crate::Error;

/// The text in UTF-8, and the encoding that it had. UTF-8 is not copied, and keeps any byte-order mark.
pub(super) fn decode(
    bytes: Vec<u8>,
    file: &str,
    label: Option<&str>,
) -> Result<(Vec<u8>, &'static Encoding), Error> {
    let label = label.unwrap_or_else(|| csv_nose::detect_encoding(&bytes).name);
    let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(|| Error::InvalidOption {
        option: "⟨encoding⟩",
        value: label.to_owned(),
        remedy: "give a name such as utf-8, utf-16le, gbk or windows-1252".to_owned(),
    })?;
    if encoding == UTF_8 && csv_nose::is_utf8(&bytes) {
        return Ok((bytes, encoding));
    }
    match encoding.decode(&bytes) {
        (text, encoding, false) => Ok((text.into_owned().into_bytes(), encoding)),
        (_, encoding, true) => Err(Error::Encoding {
            file: file.to_owned(),
            encoding: encoding.name(),
        }),
    }
}

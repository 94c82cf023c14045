//! The table inside a gzip file or a zip archive.

use std::io::BufReader;

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::damaged;
use super::input::Input;
use crate::error::list;
use crate::{Error, limits};

pub(super) const ZIP: &[u8] = b"PK\x03\x04";
/// How files packed by bzip2 (at its usual level), xz and zstd begin.
const NOT_READ: [&[u8]; 3] = [b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"];
const GZIP: &[u8] = b"\x1f\x8b";

/// What the input holds if it is packed, and otherwise itself. A workbook is a zip archive too, and stays as it is.
pub(super) fn unpack(input: Input) -> Result<Input, Error> {
    for signature in NOT_READ {
        if input.starts_with(signature)? {
            return Err(Error::NotText { file: input.name });
        }
    }
    let (unpacked, kind) = if input.starts_with(GZIP)? {
        (
            Input::spool(
                &input.name,
                MultiGzDecoder::new(input.reader(0)),
                &limits::FILE_BYTES,
            ),
            "gzip file",
        )
    } else if input.starts_with(ZIP)? {
        (unzip(&input), "zip archive")
    } else {
        return Ok(input);
    };
    unpacked.map_err(|error| match error {
        // An error without a system's code is the decoder's own.
        Error::Io { file, cause } if cause.raw_os_error().is_none() => damaged(&file, kind, cause),
        other => other,
    })
}

fn unzip(input: &Input) -> Result<Input, Error> {
    let failed = |cause| damaged(&input.name, "zip archive or workbook", cause);
    let mut archive = ZipArchive::new(BufReader::new(input.reader(0))).map_err(failed)?;
    let mut names = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(failed)?;
        names.push((
            index,
            String::from_utf8_lossy(member.name_raw()).into_owned(),
        ));
    }
    if names
        .iter()
        .any(|(_, name)| name == "[Content_Types].xml" || name == "mimetype")
    {
        return Ok(input.clone());
    }
    // macOS adds hidden files of its own to an archive.
    let is_hidden = |name: &str| {
        name.split('/')
            .any(|part| part.starts_with('.') || part == "__MACOSX")
    };
    names.retain(|(_, name)| !name.ends_with('/') && !is_hidden(name));
    match names[..] {
        [] => Err(Error::Empty {
            file: input.name.clone(),
        }),
        [(index, _)] => Input::spool(
            &input.name,
            archive.by_index(index).map_err(failed)?,
            &limits::FILE_BYTES,
        ),
        _ => Err(Error::SeveralFiles {
            file: input.name.clone(),
            members: list(names.iter().map(|(_, name)| name)),
        }),
    }
}

//! A large UTF-8 text file, read a stretch of whole rows at a time.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;

use super::delimited::{self, Top};
use super::rows::Layout;
use super::{Body, Scan, Want, bytes};
use crate::spelling::Mark;
use crate::{Error, Format};

/// The header, separator and decimal mark are found in this much of the file.
const TOP_BYTES: usize = 8 << 20;

/// A quotation that is still open after this much more text never closes.
const LONGEST_ROW: usize = 64 << 20;

#[derive(Debug)]
pub(crate) struct TextBatches {
    path: PathBuf,
    layout: Layout,
    batch_bytes: usize,
}

impl TextBatches {
    /// `None` unless it is UTF-8 text with a sound top, and its cells would pass `memory` bytes.
    pub(super) fn open(
        path: &Path,
        file: &str,
        format: &Format,
        decimal: Option<Mark>,
        memory: usize,
    ) -> Option<(Self, Top)> {
        let (mut text, length) = (Vec::new(), path.metadata().ok()?.len() as f64);
        // A cell takes at least a byte.
        (8.0 * length > memory as f64).then_some(())?;
        File::open(path).ok()?.take(TOP_BYTES as u64).read_to_end(&mut text).ok()?;
        text.truncate(if text.len() < TOP_BYTES { text.len() } else { memchr::memrchr2(b'\n', b'\r', &text)? + 1 });
        let (text, _) = bytes::decode(text, file, format.encoding.as_deref()).ok().filter(|(_, own)| *own == UTF_8)?;
        let top = delimited::top(&text, UTF_8, file, format, decimal).ok()?;
        let lines = memchr::memchr_iter(top.layout.dialect.line_end, &text).count();
        let cells = (lines * top.layout.width) as f64 * length / text.len() as f64;
        let batches =
            Self { path: path.to_owned(), layout: top.layout.clone(), batch_bytes: memory.clamp(1 << 12, TOP_BYTES) };
        (8.0 * cells > memory as f64).then_some((batches, top))
    }

    pub(super) fn scan(&self, wants: &[Want], visit: &mut dyn FnMut(Scan) -> ControlFlow<()>) -> Result<(), Error> {
        let (file, line_end) = (&self.layout.dialect.file, self.layout.dialect.line_end);
        let failed = |cause| Error::Io { file: file.clone(), cause };
        let mut handle = File::open(&self.path).map_err(failed)?;
        handle.seek(SeekFrom::Start(self.layout.start as u64)).map_err(failed)?;
        let mut body = Body { text: Vec::new(), layout: Layout { start: 0, ..self.layout.clone() } };
        loop {
            let more = self.batch_bytes.max(body.text.len());
            body.text.reserve_exact(more);
            let is_last = (&mut handle).take(more as u64).read_to_end(&mut body.text).map_err(failed)? < more;
            let can_grow = !is_last && body.text.len() < self.batch_bytes + LONGEST_ROW;
            let end = match memchr::memrchr(line_end, &body.text) {
                Some(at) if !is_last => at + 1,
                None if can_grow => continue,
                _ => body.text.len(),
            };
            let rest = body.text.split_off(end);
            if !csv_nose::is_utf8(&body.text) {
                return Err(Error::Encoding { file: file.clone(), encoding: UTF_8.name() });
            }
            match body.scan(wants) {
                Err(Error::OpenQuote { .. }) if can_grow => {}
                scan => {
                    if visit(scan?).is_break() || is_last {
                        return Ok(());
                    }
                    body.layout.first_line += memchr::memchr_iter(line_end, &body.text).count();
                    body.text.clear();
                }
            }
            body.text.extend(rest);
        }
    }
}

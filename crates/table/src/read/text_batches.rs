//! A large UTF-8 text file, read a stretch of whole rows at a time.

use encoding_rs::UTF_8;

use super::delimited::{self, TAIL_BYTES, Top};
use super::input::Input;
use super::rows::Layout;
use super::{Body, Visitor, Want, encoding};
use crate::spelling::Mark;
use crate::{Error, Format};

/// The header, separator and decimal mark are found in this much of the file.
const TOP_BYTES: usize = 8 << 20;
/// A quotation that is still open after this much more text never closes.
const LONGEST_ROW: usize = 64 << 20;

#[derive(Debug)]
pub(crate) struct TextBatches {
    input: Input,
    layout: Layout,
    /// The offset at which the rows end.
    end: u64,
    batch_bytes: usize,
}

impl TextBatches {
    /// `None` unless it is UTF-8 text with a sound top, and its cells would pass `memory` bytes.
    pub(super) fn open(
        input: &Input,
        format: &Format,
        decimal: Option<Mark>,
        memory: usize,
    ) -> Result<Option<(Self, Top)>, Error> {
        // A cell takes at least a byte.
        if input.length.saturating_mul(8) <= memory as u64 {
            return Ok(None);
        }
        let mut text = input.slice(0, TOP_BYTES)?;
        if text.len() == TOP_BYTES {
            text.truncate(memchr::memrchr2(b'\n', b'\r', &text).map_or(0, |last| last + 1));
        }
        // What is wrong with a top may be that it was cut short, so the whole file has the last word.
        let Ok((text, encoding)) = encoding::decode(text, &input.name, format.encoding.as_deref())
        else {
            return Ok(None);
        };
        let Ok(mut top) = delimited::top(&text, encoding, &input.name, format, decimal) else {
            return Ok(None);
        };
        let lines = memchr::memchr_iter(top.layout.dialect.line_end, &text).count();
        let cells = (lines * top.layout.width) as f64 * input.length as f64 / text.len() as f64;
        if encoding != UTF_8 || 8.0 * cells <= memory as f64 {
            return Ok(None);
        }
        let first_row = top.layout.start as u64;
        let tail_start = first_row.max(input.length.saturating_sub(TAIL_BYTES as u64));
        let tail = input.slice(tail_start, TAIL_BYTES)?;

        let end = tail_start + top.cut_footer(&tail, tail_start == first_row) as u64;
        // Less than a page at a time would only be slow.
        let batch_bytes = memory.clamp(1 << 12, TOP_BYTES);
        Ok(Some((
            Self {
                input: input.clone(),
                layout: top.layout.clone(),
                end,
                batch_bytes,
            },
            top,
        )))
    }

    pub(super) fn scan(&self, wants: &mut [Want], visit: &mut Visitor<'_>) -> Result<(), Error> {
        let line_end = self.layout.dialect.line_end;
        let mut offset = self.layout.start as u64;
        let mut body = Body {
            text: Vec::new(),
            layout: Layout {
                start: 0,
                ..self.layout.clone()
            },
        };
        loop {
            let held = body.text.len();
            let more = (self.end - offset).min(self.batch_bytes.max(held) as u64);
            body.text.resize(held + more as usize, 0);
            self.input.read_at(offset, &mut body.text[held..])?;
            offset += more;
            let is_last = offset == self.end;
            let can_grow = !is_last && body.text.len() < self.batch_bytes + LONGEST_ROW;
            let end = match memchr::memrchr(line_end, &body.text) {
                Some(at) if !is_last => at + 1,
                None if can_grow => continue,
                _ => body.text.len(),
            };
            let rest = body.text.split_off(end);
            if !csv_nose::is_utf8(&body.text) {
                return Err(Error::Encoding {
                    file: self.input.name.clone(),
                    encoding: UTF_8.name(),
                });
            }
            match body.scan(wants) {
                Err(Error::OpenQuote { .. }) if can_grow => {}
                scan => {
                    if visit(scan?, wants).is_break() || is_last {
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

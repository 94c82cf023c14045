//! The records in a stretch of delimited text, each with its line number, without the blank ones.

use std::borrow::Cow;
use std::io::{Chain, Read};

use csv::{ByteRecord, Reader, ReaderBuilder};

use crate::spelling::trim;
use crate::{Error, limits};

/// Fed in after the text. A finished record takes at most the first byte, and an open quotation both.
const PADDING: &[u8] = b"\n\n";

#[derive(Clone, Debug)]
pub(super) struct Dialect {
    pub(super) file: String,
    pub(super) separator: u8,
    /// The byte that lines are counted by.
    pub(super) line_end: u8,
}

pub(super) struct Records<'a> {
    text: &'a [u8],
    dialect: &'a Dialect,
    reader: Reader<Chain<&'a [u8], &'static [u8]>>,
    /// The current record.
    pub(super) record: ByteRecord,
    /// The offset that it starts at.
    pub(super) start: usize,
    /// The line that it starts on.
    pub(super) line: usize,
    /// The lines passed over so far that held separators and nothing else.
    pub(super) empty_lines: Vec<usize>,
}

impl<'a> Records<'a> {
    pub(super) fn new(text: &'a [u8], dialect: &'a Dialect, first_line: usize) -> Self {
        let mut builder = ReaderBuilder::new();
        builder
            .delimiter(dialect.separator)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16);
        // R's `write.table`, which is where spaces come from, puts a backslash before a quotation mark.
        builder.escape((dialect.separator == b' ').then_some(b'\\'));
        let reader = builder.from_reader(text.chain(PADDING));
        Self {
            text,
            dialect,
            reader,
            record: ByteRecord::new(),
            start: 0,
            line: first_line,
            empty_lines: Vec::new(),
        }
    }

    /// The offset and number of the line after the current record.
    pub(super) fn next_line(&self) -> (usize, usize) {
        let last = self
            .text
            .len()
            .min(self.reader.position().byte() as usize)
            .saturating_sub(1);
        let end = memchr::memchr(self.dialect.line_end, &self.text[last..])
            .map_or(self.text.len(), |at| last + at + 1);
        (
            end,
            self.line
                + memchr::memchr_iter(self.dialect.line_end, &self.text[self.start..end]).count(),
        )
    }

    /// The current record's cells, trimmed.
    pub(super) fn cells(&self) -> Vec<String> {
        self.record
            .iter()
            .map(|field| trim(&field_text(field)).to_owned())
            .collect()
    }

    /// Moves to the next record, if there is one.
    pub(super) fn advance(&mut self) -> Result<bool, Error> {
        let file = || self.dialect.file.clone();
        loop {
            let after_last = self.text.len().min(self.reader.position().byte() as usize);
            let found = self.reader.read_byte_record(&mut self.record);
            if !found.map_err(|cause| Error::Io {
                file: file(),
                cause: cause.into(),
            })? {
                return Ok(false);
            }
            let start = after_last
                + self.text[after_last..]
                    .iter()
                    .take_while(|byte| b"\r\n".contains(byte))
                    .count();
            self.line +=
                memchr::memchr_iter(self.dialect.line_end, &self.text[self.start..start]).count();
            self.start = start;
            if self.reader.position().byte() as usize >= self.text.len() + PADDING.len() {
                return Err(Error::OpenQuote {
                    file: file(),
                    line: self.line,
                });
            }
            let is_long = |bytes: &[u8]| bytes.len() > limits::CELL_BYTES;
            if is_long(self.record.as_slice()) && self.record.iter().any(is_long) {
                return Err(Error::LongCell {
                    file: file(),
                    line: self.line,
                    limit: limits::CELL_BYTES,
                });
            }
            if !is_blank(self.record.as_slice()) {
                return Ok(true);
            }
            if self.record.len() > 1 || self.text[start..].starts_with(b"\"") {
                self.empty_lines.push(self.line);
            }
        }
    }
}

/// Whether the line above the one that starts at `offset` has nothing on it but separators.
pub(super) fn follows_blank_line(text: &[u8], offset: usize, dialect: &Dialect) -> bool {
    let above = text[..offset]
        .rsplit(|&byte| byte == dialect.line_end)
        .nth(1);
    above.is_some_and(|line| {
        line.iter()
            .all(|&byte| byte == dialect.separator || byte.is_ascii_whitespace())
    })
}

/// Also true of the end-of-file mark that DOS programs leave.
pub(super) fn is_blank(bytes: &[u8]) -> bool {
    bytes
        .iter()
        .all(|byte| byte.is_ascii_whitespace() || *byte == 0x1a)
}

/// A field as text. One that follows a separator and a space still has its quotation marks.
pub(super) fn field_text(field: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(match (field.first(), field.trim_ascii()) {
        (Some(b' '), [b'"', inner @ .., b'"']) => inner,
        _ => field,
    })
}

//! The byte between a text file's cells.

use super::records::{Dialect, Records};
use crate::Error;
use crate::spelling::{is_date, is_number};

pub(super) fn checked(separator: u8) -> Result<u8, Error> {
    if separator.is_ascii() && !matches!(separator, b'"' | b'\n' | b'\r') {
        return Ok(separator);
    }
    let remedy = "give an ASCII character other than a quotation mark or a line end".to_owned();
    Err(Error::InvalidOption {
        option: "⟨separator⟩",
        value: char::from(separator).into(),
        remedy,
    })
}

/// The sniffer also proposes marks such as `/`, and for a lone column ones that are nowhere in the file.
pub(super) fn sniff(text: &[u8], line_end: u8) -> u8 {
    // The sniffer is slow, so it gets a short sample, but always a few whole lines unless those are vast.
    const ENOUGH_BYTES: usize = 16 << 10;
    const MOST_BYTES: usize = 4 << 20;
    const FEWEST_LINES: usize = 3;
    let text = &text[..text.len().min(MOST_BYTES)];
    let ends = memchr::memchr_iter(line_end, text).zip(1..);
    let end = ends
        .clone()
        .find(|&(end, lines)| end >= ENOUGH_BYTES && lines >= FEWEST_LINES)
        .or_else(|| ends.last());
    let sample = if let Some((end, _)) = end {
        &text[..=end]
    } else {
        text
    };
    if is_split_at_spaces(sample, line_end) {
        return b' ';
    }
    let sniffed = csv_nose::Sniffer::new()
        .sniff_bytes(sample)
        .ok()
        .map(|found| found.dialect.delimiter);
    sniffed
        .filter(|mark| b";\t|".contains(mark) && sample.contains(mark))
        .unwrap_or(b',')
}

/// Whether the text is as R's `write.table` leaves it: no other separator in its header, and even rows that hold numbers.
fn is_split_at_spaces(sample: &[u8], line_end: u8) -> bool {
    let header = sample
        .split(|&byte| byte == line_end)
        .next()
        .unwrap_or_default();
    let mut unquoted = header.split(|&byte| byte == b'"').step_by(2).flatten();
    if unquoted.any(|byte| b",;\t|".contains(byte)) {
        return false;
    }
    let dialect = Dialect {
        file: String::new(),
        separator: b' ',
        line_end,
    };
    let mut records = Records::new(sample, &dialect, 1);
    let mut rows = Vec::new();
    while let Ok(true) = records.advance() {
        rows.push(records.cells());
    }
    let [names, first, ..] = &rows[..] else {
        return false;
    };
    let rows = &rows[1..];
    // Two bare words above two bare cells may as well be one column, such as a date with its time.
    let is_wide = first.len() > 2 || (first.len() == 2 && header.starts_with(b"\""));
    is_wide
        && (header.starts_with(b"\"") || !is_date(&first.join(" ")))
        && (names.len()..=names.len() + 1).contains(&first.len())
        && rows.iter().all(|row| row.len() == first.len())
        && (header.starts_with(b"\"") || rows.iter().flatten().any(|cell| is_number(cell)))
}

//! A delimited text file: its encoding, its separator, and where its rows begin.

use encoding_rs::{Encoding, UTF_8};

use super::records::{Dialect, Records, field_text};
use super::rows::Layout;
use super::{Body, Contents, Rest, Want, bytes, header};
use crate::spelling::{Mark, mark_of, plain_number, trim};
use crate::{Error, Format, limits};

/// What the top of a text file says about the rest.
pub(super) struct Top {
    pub(super) header: Vec<String>,
    pub(super) layout: Layout,
    /// Which columns to try as plain numbers.
    pub(super) wants: Vec<Want>,
    pub(super) notes: Vec<String>,
}

pub(super) fn read(bytes: Vec<u8>, file: &str, format: &Format, decimal: Option<Mark>) -> Result<Contents, Error> {
    let (text, encoding) = bytes::decode(bytes, file, format.encoding.as_deref())?;
    let Top { header, layout, wants, notes } = top(&text, encoding, file, format, decimal)?;
    let (mark, body) = (Some(layout.mark), Body { text, layout });
    let (cells, lines) = body.read(&wants)?;
    Ok(Contents { header, cells, lines: lines.into_iter().collect(), mark, rest: Rest::Text(body), notes })
}

pub(super) fn top(
    text: &[u8],
    encoding: &'static Encoding,
    file: &str,
    format: &Format,
    decimal: Option<Mark>,
) -> Result<Top, Error> {
    let first_byte = if text.starts_with("\u{feff}".as_bytes()) { "\u{feff}".len() } else { 0 };
    let content = &text[first_byte..];
    let line_end = if memchr::memchr(b'\n', content).is_some() { b'\n' } else { b'\r' };
    // Text has no use for these codes, and the first bytes of archives and of UTF-16 hold some.
    if content.iter().take(16).any(|byte| *byte < b'\t' || *byte == 0x15) {
        return Err(Error::NotText { file: file.to_owned() });
    }
    let separator = format.separator.map_or_else(|| Ok(sniff(content, line_end)), checked)?;
    let dialect = Dialect { file: file.to_owned(), separator, line_end };

    let (mut top, mut starts) = (Vec::new(), Vec::new());
    let mut records = Records::new(content, &dialect, 1);
    let mut cells_seen = 0;
    while header::wants_more(top.len(), cells_seen) && records.advance()? {
        limits::COLUMNS.check(file, records.record.len())?;
        cells_seen += records.record.len();
        top.push(records.record.iter().map(|field| trim(&field_text(field)).to_owned()).collect::<Vec<_>>());
        starts.push((first_byte + records.start, records.line));
    }
    let header = header::find(&top, file)?;

    let mut notes = Vec::new();
    if format.encoding.is_none() && encoding != UTF_8 {
        notes.push(format!("{file} was read as {}; --encoding names another.", encoding.name()));
    }
    if format.separator.is_none() && !matches!(separator, b',' | b'\t') {
        notes.push(format!("{file} was split at `{}`; --separator names another.", char::from(separator)));
    }
    notes.extend(header.note(file, "line", starts[header.row].1));
    let (start, line) = starts[header.row + 1];
    let rows = &top[header.row + 1..];
    let mark = decimal.or_else(|| rows.iter().flatten().find_map(|cell| mark_of(cell))).unwrap_or(Mark::Point);
    let want = |column: usize| {
        let mut cells = rows.iter().filter_map(|row| row.get(column));
        if cells.all(|cell| plain_number(cell.as_bytes(), mark).is_some()) { Want::Numbers } else { Want::Text }
    };
    let layout = Layout { start, first_line: line, dialect, width: header.names.len(), mark };
    Ok(Top { wants: (0..layout.width).map(want).collect(), header: header.names, layout, notes })
}

fn checked(separator: u8) -> Result<u8, Error> {
    if separator.is_ascii() && !matches!(separator, b'"' | b'\n' | b'\r') {
        return Ok(separator);
    }
    let remedy = "give an ASCII character other than a quotation mark or a line end".to_owned();
    Err(Error::InvalidOption { option: "--separator", value: char::from(separator).into(), remedy })
}

/// The sniffer also proposes marks such as `/`, and for a lone column ones that are nowhere in the file.
fn sniff(text: &[u8], line_end: u8) -> u8 {
    const ENOUGH_BYTES: usize = 16 << 10;
    const MOST_BYTES: usize = 4 << 20;
    const FEWEST_LINES: usize = 3;
    let text = &text[..text.len().min(MOST_BYTES)];
    let ends = memchr::memchr_iter(line_end, text).zip(1..);
    let end = ends.clone().find(|&(end, lines)| end >= ENOUGH_BYTES && lines >= FEWEST_LINES).or_else(|| ends.last());
    let sample = end.map_or(text, |(end, _)| &text[..=end]);
    let sniffed = csv_nose::Sniffer::new().sniff_bytes(sample).ok().map(|found| found.dialect.delimiter);
    sniffed.filter(|mark| b";\t|".contains(mark) && sample.contains(mark)).unwrap_or(b',')
}

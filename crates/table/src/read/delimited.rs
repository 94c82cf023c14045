//! A delimited text file: its encoding, its separator, and where its rows begin.

use encoding_rs::{Encoding, UTF_8};

use super::records::{Dialect, Records, follows_blank_line};
use super::rows::Layout;
use super::{Body, Contents, Rest, Want, encoding, footer, header, separator};
use crate::spelling::{Mark, mark_of, plain_number};
use crate::{Error, Format, limits};

/// Notes under a table are looked for in this much of its end.
pub(super) const TAIL_BYTES: usize = 32 << 10;

/// What the top of a text file says about the rest.
pub(super) struct Top {
    pub(super) header: Vec<String>,
    pub(super) layout: Layout,
    /// Which columns to try as plain numbers.
    pub(super) wants: Vec<Want>,
    pub(super) notes: Vec<String>,
    starts_with_quantity: bool,
}

impl Top {
    /// How much of the text's `tail` is rows. What is left is notes under the table.
    pub(super) fn cut_footer(&mut self, tail: &[u8], starts_a_row: bool) -> usize {
        let dialect = &self.layout.dialect;
        // A row starts after a line end that has an even number of quotation marks below it.
        let is_outside_quotes = |start: &usize| {
            memchr::memchr_iter(b'"', &tail[*start..])
                .count()
                .is_multiple_of(2)
        };
        let mut starts = memchr::memchr_iter(dialect.line_end, tail).map(|end| end + 1);
        let Some(start) = starts_a_row
            .then_some(0)
            .or_else(|| starts.find(is_outside_quotes))
        else {
            return tail.len();
        };
        let mut records = Records::new(&tail[start..], dialect, 1);
        let mut rows = Vec::new();
        let mut ends = vec![start];
        loop {
            match records.advance() {
                Ok(true) => {}
                Ok(false) => break,
                // Reading the rows reports it, with its line.
                Err(_) => return tail.len(),
            }
            let follows_blank = follows_blank_line(tail, start + records.start, dialect);
            rows.push(footer::Row {
                cells: records.cells(),
                follows_blank,
            });
            ends.push(start + records.next_line().0);
        }
        match footer::find(&rows, self.layout.width, self.starts_with_quantity) {
            Some(first) => {
                self.notes.push(rows[first].note(&dialect.file));
                ends[first]
            }
            None => tail.len(),
        }
    }
}

pub(super) fn read(
    bytes: Vec<u8>,
    file: &str,
    format: &Format,
    decimal: Option<Mark>,
) -> Result<Contents, Error> {
    let (mut text, encoding) = encoding::decode(bytes, file, format.encoding.as_deref())?;
    let mut top = top(&text, encoding, file, format, decimal)?;
    let tail_start = top.layout.start.max(text.len().saturating_sub(TAIL_BYTES));
    let kept = top.cut_footer(&text[tail_start..], tail_start == top.layout.start);
    text.truncate(tail_start + kept);

    let mark = Some(top.layout.mark);
    let body = Body {
        text,
        layout: top.layout,
    };
    let scan = body.read(&top.wants)?;
    let cells = scan.columns.into_iter().flatten().collect();
    let contents = Contents::new(
        top.header,
        cells,
        scan.lines.into_iter().collect(),
        Rest::Text(body),
    );
    Ok(Contents {
        mark,
        empty_lines: scan.empty_lines,
        notes: top.notes,
        ..contents
    })
}

pub(super) fn top(
    text: &[u8],
    encoding: &'static Encoding,
    file: &str,
    format: &Format,
    decimal: Option<Mark>,
) -> Result<Top, Error> {
    /// The formats that are not read all show themselves within this many bytes.
    const SIGNATURE_BYTES: usize = 16;
    let first_byte = if text.starts_with("\u{feff}".as_bytes()) {
        "\u{feff}".len()
    } else {
        0
    };
    let content = &text[first_byte..];
    let line_end = if memchr::memchr(b'\n', content).is_some() {
        b'\n'
    } else {
        b'\r'
    };
    // Text has no use for these codes, and the first bytes of archives and of UTF-16 hold some.
    if content
        .iter()
        .take(SIGNATURE_BYTES)
        .any(|byte| *byte < b'\t' || *byte == 0x15)
    {
        return Err(Error::NotText {
            file: file.to_owned(),
        });
    }
    let separator = match format.separator {
        Some(named) => separator::checked(named)?,
        None => separator::sniff(content, line_end),
    };
    let dialect = Dialect {
        file: file.to_owned(),
        separator,
        line_end,
    };

    let mut top = Vec::new();
    let mut places = Vec::new();
    let mut records = Records::new(content, &dialect, 1);
    let mut cells_seen = 0;
    while header::wants_more(top.len(), cells_seen) && records.advance()? {
        limits::COLUMNS.check(file, records.record.len())?;
        cells_seen += records.record.len();
        top.push(records.cells());
        places.push((records.line, records.next_line()));
    }
    let header = header::find(&top, file)?;

    let mut notes = Vec::new();
    if format.encoding.is_none() && encoding != UTF_8 {
        notes.push(format!(
            "{file} was read as {}; ⟨encoding⟩ names another.",
            encoding.name()
        ));
    }
    if format.separator.is_none() && !matches!(separator, b',' | b'\t') {
        let mark = if separator == b' ' {
            "spaces".to_owned()
        } else {
            format!("`{}`", char::from(separator))
        };
        notes.push(format!(
            "{file} was split at {mark}; ⟨separator⟩ names another."
        ));
    }
    notes.extend(header.note(file, "line", |row| places[row].0));
    let (_, (start, first_line)) = places[header.rows.end - 1];
    let rows = &top[header.rows.end..];
    let mark = decimal
        .or_else(|| rows.iter().flatten().find_map(|cell| mark_of(cell)))
        .unwrap_or(Mark::Point);
    let want = |column: usize| {
        let mut cells = rows.iter().filter_map(|row| row.get(column));
        if cells.all(|cell| plain_number(cell.as_bytes(), mark).is_some()) {
            Want::Numbers
        } else {
            Want::Text
        }
    };
    let layout = Layout {
        start: first_byte + start,
        first_line,
        dialect,
        width: header.names.len(),
        mark,
    };
    let wants = (0..layout.width).map(want).collect();
    Ok(Top {
        wants,
        starts_with_quantity: header.starts_with_quantity,
        header: header.names,
        layout,
        notes,
    })
}

//! The rows of a delimited file, parsed in parallel straight into columns.
//!
//! The text is cut at line ends into blocks, and each block writes its own stretch of every numeric
//! column. A cut inside a quoted cell shows as an unclosed quotation, and the text is then read whole.
//! Invariant: neither the cells nor the error reported depends on the number of threads.

use std::ops::Range;

use rayon::prelude::*;

use super::records::{Dialect, Records, field_text, follows_blank_line, is_blank};
use super::{Scan, Want};
use crate::column::{Cells, Texts};
use crate::spelling::{Mark, plain_number};
use crate::{Error, limits};

/// Less text than this is parsed faster than it is shared out.
const SMALLEST_BLOCK: usize = 1 << 18;
/// Enough to keep the threads evenly busy. Each block holds a sink for every column.
const MOST_BLOCKS: usize = 64;

/// Where the rows begin, and how they are written.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub(super) start: usize,
    pub(super) first_line: usize,
    pub(super) dialect: Dialect,
    pub(super) width: usize,
    /// The decimal mark that plain numbers are taken to have.
    pub(super) mark: Mark,
}

/// UTF-8 text that holds whole rows.
pub(crate) struct Body {
    pub(super) text: Vec<u8>,
    pub(super) layout: Layout,
}

struct Block {
    bytes: Range<usize>,
    first_line: usize,
    /// The most rows that it can hold.
    room: usize,
}

/// Where one block puts one column.
enum Sink<'a> {
    Numbers(&'a mut [f64]),
    Text(Texts),
    Nothing,
}

impl Body {
    /// Every column, and each row's line. Those wanted as numbers that turn out not to be are read as text.
    pub(super) fn read(&self, wants: &[Want]) -> Result<Scan, Error> {
        let mut scan = self.scan(wants)?;
        let retry = |cells: &Option<Cells>| {
            if cells.is_none() {
                Want::Text
            } else {
                Want::Nothing
            }
        };
        let wants: Vec<Want> = scan.columns.iter().map(retry).collect();
        if wants.contains(&Want::Text) {
            for (cells, text) in scan.columns.iter_mut().zip(self.scan(&wants)?.columns) {
                *cells = cells.take().or(text);
            }
        }
        Ok(scan)
    }

    pub(super) fn scan(&self, wants: &[Want]) -> Result<Scan, Error> {
        let blocks = self.blocks(SMALLEST_BLOCK.max(self.text.len() / MOST_BLOCKS));
        match self.scan_blocks(&blocks, wants) {
            Err(Error::OpenQuote { .. }) if blocks.len() > 1 => {
                self.scan_blocks(&self.blocks(self.text.len()), wants)
            }
            result => result,
        }
    }

    fn blocks(&self, size: usize) -> Vec<Block> {
        let mut ranges = Vec::new();
        let mut start = self.layout.start;
        while start < self.text.len() {
            let cut = self.text.len().min(start + size);
            let end = memchr::memchr(self.layout.dialect.line_end, &self.text[cut..])
                .map_or(self.text.len(), |at| cut + at + 1);
            ranges.push(start..end);
            start = end;
        }
        let counts: Vec<_> = ranges
            .par_iter()
            .map(|bytes| self.count_lines(&self.text[bytes.clone()]))
            .collect();
        let mut next_line = self.layout.first_line;
        let block = |(bytes, (lines, room))| {
            next_line += lines;
            Block {
                bytes,
                first_line: next_line - lines,
                room,
            }
        };
        ranges.into_iter().zip(counts).map(block).collect()
    }

    /// The number of line ends, and of lines that are not empty.
    fn count_lines(&self, text: &[u8]) -> (usize, usize) {
        let mut lines = 0;
        let mut filled = 0;
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text) {
            lines += usize::from(text[end] == self.layout.dialect.line_end);
            filled += usize::from(end > start);
            start = end + 1;
        }
        (lines, filled + usize::from(start < text.len()))
    }

    fn scan_blocks(&self, blocks: &[Block], wants: &[Want]) -> Result<Scan, Error> {
        let room = blocks.iter().map(|block| block.room).sum();
        limits::check_shape(&self.layout.dialect.file, room, self.layout.width)?;
        limits::check_memory(
            &self.layout.dialect.file,
            8 * room * wants.iter().filter(|&&want| want != Want::Nothing).count(),
        )?;
        let mut numbers: Vec<Vec<f64>> = wants
            .iter()
            .map(|&want| vec![0.0; if want == Want::Numbers { room } else { 0 }])
            .collect();
        let mut unclaimed: Vec<&mut [f64]> = numbers.iter_mut().map(Vec::as_mut_slice).collect();
        let mut sinks: Vec<Vec<Sink>> = Vec::new();
        for block in blocks {
            let row = unclaimed
                .iter_mut()
                .zip(wants)
                .map(|(rest, want)| match want {
                    Want::Numbers => rest
                        .split_off_mut(..block.room)
                        .map_or(Sink::Nothing, Sink::Numbers),
                    Want::Text | Want::Spelling => Sink::Text(Texts::default()),
                    Want::Nothing => Sink::Nothing,
                });
            sinks.push(row.collect());
        }
        let lines: Vec<_> = blocks
            .par_iter()
            .zip(&mut sinks)
            .map(|(block, sinks)| self.fill(block, sinks))
            .collect();
        let (lines, empty_lines): (Vec<Vec<usize>>, Vec<Vec<usize>>) =
            lines.into_iter().collect::<Result<_, _>>()?;

        let mut texts = vec![Texts::default(); self.layout.width];
        let mut is_abandoned = vec![false; self.layout.width];
        for (column, sink) in sinks
            .into_iter()
            .flat_map(|row| row.into_iter().enumerate())
        {
            match sink {
                Sink::Numbers(_) => {}
                Sink::Text(part) => texts[column].append(&part),
                Sink::Nothing => is_abandoned[column] = true,
            }
        }
        let columns =
            numbers
                .into_iter()
                .zip(texts)
                .enumerate()
                .map(|(column, (values, texts))| match wants[column] {
                    Want::Nothing => None,
                    _ if is_abandoned[column] => None,
                    Want::Text | Want::Spelling => Some(Cells::Text(texts)),
                    Want::Numbers => Some(Cells::Numbers(close_gaps(values, blocks, &lines))),
                });
        Ok(Scan {
            columns: columns.collect(),
            lines: lines.concat(),
            empty_lines: empty_lines.concat(),
        })
    }

    /// Parses one block, and returns the lines of its rows and of its empty rows.
    fn fill(&self, block: &Block, sinks: &mut [Sink]) -> Result<(Vec<usize>, Vec<usize>), Error> {
        let mut records = Records::new(
            &self.text[block.bytes.clone()],
            &self.layout.dialect,
            block.first_line,
        );
        let mut lines = Vec::with_capacity(block.room);
        // With one column, a row whose cell is empty is an empty line.
        let mut skipped = Vec::new();
        let mut next_line = block.first_line;
        while records.advance()? {
            if self.layout.width == 1 {
                skipped.extend(next_line..records.line);
                next_line = records.next_line().1;
            }
            let record = &records.record;
            if record.len() < self.layout.width
                || (record.len() > self.layout.width
                    && !record.iter().skip(self.layout.width).all(is_blank))
            {
                return Err(self.misfit(block, &records));
            }
            for (field, sink) in record.iter().zip(&mut *sinks) {
                match sink {
                    Sink::Numbers(values) => match plain_number(field, self.layout.mark) {
                        Some(value) => values[lines.len()] = value,
                        None => *sink = Sink::Nothing,
                    },
                    Sink::Text(texts) => texts.push(&field_text(field)),
                    Sink::Nothing => {}
                }
            }
            lines.push(records.line);
        }
        if self.layout.width > 1 {
            return Ok((lines, records.empty_lines));
        }
        let text = &self.text[block.bytes.clone()];
        let last_line = block.first_line + self.count_lines(text).0;
        skipped.extend(next_line..last_line);
        // A last line without a line end is a row only if it is written as `""`.
        skipped.extend(
            records
                .empty_lines
                .last()
                .filter(|&&line| line == last_line),
        );
        Ok((lines, skipped))
    }

    /// Why the current record, which has the wrong number of cells, is not a row.
    fn misfit(&self, block: &Block, records: &Records<'_>) -> Error {
        let Layout { dialect, width, .. } = &self.layout;
        let file = dialect.file.clone();
        let line = records.line;
        if follows_blank_line(&self.text, block.bytes.start + records.start, dialect) {
            return Error::SecondTable {
                file,
                unit: "line",
                number: line,
            };
        }
        Error::Ragged {
            file,
            line,
            expected: *width,
            found: records.record.len(),
            separator: dialect.separator.into(),
        }
    }
}

/// Removes the room that blank rows and line breaks within cells left unused.
fn close_gaps(mut values: Vec<f64>, blocks: &[Block], lines: &[Vec<usize>]) -> Vec<f64> {
    let mut from = 0;
    let mut to = 0;
    for (block, lines) in blocks.iter().zip(lines) {
        if from != to {
            values.copy_within(from..from + lines.len(), to);
        }
        from += block.room;
        to += lines.len();
    }
    values.truncate(to);
    values
}

impl std::fmt::Debug for Body {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Body")
            .field("bytes", &self.text.len())
            .field("dialect", &self.layout.dialect)
            .finish_non_exhaustive()
    }
}

//! How a file is read, for when that cannot be told from the file.

use std::path::Path;

use clap::{Args, ValueEnum};
use table::{DateOrder, Encoded, Format, Table};

use crate::allocator;

#[derive(Args)]
#[command(next_help_heading = "Reading (each is detected unless given)")]
pub struct FormatOptions {
    /// The character between cells, or `tab`
    #[arg(long, value_name = "CHAR", value_parser = separator)]
    separator: Option<u8>,

    /// The text encoding, such as utf-8, windows-1252 or gbk
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// The decimal mark: `.` or `,`
    #[arg(long, value_name = "CHAR", value_parser = decimal_mark)]
    decimal: Option<char>,

    /// How to read a date such as 03/04/2020
    #[arg(long, value_name = "ORDER")]
    dates: Option<Dates>,

    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// Read a file in batches if its cells would take more than this many megabytes [default: 800; 16 for predict]
    #[arg(long, value_name = "MB")]
    memory: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dates {
    DayFirst,
    MonthFirst,
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character, or `tab`"),
    }
}

fn decimal_mark(text: &str) -> Result<char, &'static str> {
    text.parse().ok().filter(|mark| ['.', ','].contains(mark)).ok_or("give `.` or `,`")
}

impl FormatOptions {
    /// For fitting, which makes several passes and so would rather hold a file.
    pub fn read(
        &self,
        path: &Path,
        encode: impl FnOnce(Table) -> Result<Encoded, table::Error>,
    ) -> Result<Encoded, table::Error> {
        let table = self.read_within(path, 800)?;
        allocator::releasing(allocator::EAGERLY, || encode(table))
    }

    pub fn read_within(&self, path: &Path, usual_megabytes: usize) -> Result<Table, table::Error> {
        let memory = Some(self.memory.unwrap_or(usual_megabytes).saturating_mul(1_000_000));
        let dates = self.dates.map(|order| match order {
            Dates::DayFirst => DateOrder::DayFirst,
            Dates::MonthFirst => DateOrder::MonthFirst,
        });
        let (encoding, sheet) = (self.encoding.clone(), self.sheet.clone());
        Table::read(path, &Format { separator: self.separator, encoding, decimal: self.decimal, dates, sheet, memory })
    }
}

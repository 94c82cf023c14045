//! One sheet of an xlsx workbook. A formula gives the value that was last saved for it.

use std::io::{self, Cursor, Read};

use calamine::{Data, Range, Reader, SheetType, SheetVisible, Xlsx};

use super::{Contents, Rest, damaged, header};
use crate::column::Cells;
use crate::error::{excerpt, list};
use crate::spelling::{name_key, show_number, trim};
use crate::{Error, limits};

pub(super) const KIND: &str = "xlsx workbook";

pub(super) fn read(bytes: &[u8], file: &str, wanted: Option<&str>) -> Result<Contents, Error> {
    let unpacked = unpacked_size(bytes)
        .map_err(|_| damaged(file, KIND, "it is cut short, encrypted, or in the older xls format"))?;
    limits::WORKBOOK_BYTES.check(file, unpacked)?;
    let (sheet, mut notes) = choose_sheet(bytes, file, wanted)?;

    let first_number = sheet.start().map_or(0, |(row, _)| row as usize) + 1;
    let is_filled = |row: &[Data]| row.iter().any(|cell| !show(cell).is_empty());
    let (rows, lines): (Vec<&[Data]>, Vec<usize>) =
        sheet.rows().zip(first_number..).filter(|(row, _)| is_filled(row)).unzip();
    let top = rows.iter().enumerate().take_while(|&(above, _)| header::wants_more(above, above * sheet.width()));
    let top: Vec<Vec<String>> = top.map(|(_, row)| row.iter().map(show).collect()).collect();
    let header = header::find(&top, file)?;
    notes.extend(header.note(file, "row", lines[header.row]));

    let below = header.row + 1;
    let cells = (0..header.names.len()).map(|column| convert(rows[below..].iter().map(|row| &row[column]))).collect();
    Ok(Contents {
        header: header.names,
        cells,
        lines: lines[below..].iter().copied().collect(),
        mark: None,
        rest: Rest::Nothing,
        notes,
    })
}

/// Counted by unpacking, just past the limit at most, since the sizes that an archive declares may be false.
fn unpacked_size(bytes: &[u8]) -> zip::result::ZipResult<usize> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let (most, mut size) = (limits::WORKBOOK_BYTES.most as u64 + 1, 0);
    for part in 0..archive.len() {
        size += io::copy(&mut archive.by_index(part)?.take(most - size), &mut io::sink())?;
    }
    Ok(size as usize)
}

fn choose_sheet(bytes: &[u8], file: &str, wanted: Option<&str>) -> Result<(Range<Data>, Vec<String>), Error> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|cause| damaged(file, KIND, cause))?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets = sheets.filter(|sheet| wanted.is_some() || sheet.visible == SheetVisible::Visible);
    let names: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    let mut load = |name: &str| read_sheet(&mut workbook, name, file);
    if let Some(wanted) = wanted {
        let name =
            names.iter().find(|name| name_key(name) == name_key(wanted)).ok_or_else(|| Error::InvalidOption {
                option: "--sheet",
                value: wanted.to_owned(),
                remedy: format!("{file} has {}", list(&names)),
            })?;
        return Ok((load(name)?, Vec::new()));
    }
    for name in &names {
        let sheet = load(name)?;
        if sheet.height() > 1 {
            let note =
                format!("Read sheet `{}` of {file}, which has {}; --sheet names another.", excerpt(name), list(&names));
            return Ok((sheet, if names.len() > 1 { vec![note] } else { Vec::new() }));
        }
    }
    Err(Error::Empty { file: file.to_owned() })
}

/// The sheet's rectangle. One stray cell can make that vast, so it is measured before it is laid out.
fn read_sheet(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str, file: &str) -> Result<Range<Data>, Error> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(|cause| damaged(file, KIND, cause))?;
    let mut cells = Vec::new();
    while let Some(cell) = reader.next_cell().map_err(|cause| damaged(file, KIND, cause))? {
        let value = Data::from(cell.get_value().clone());
        cells.extend((value != Data::Empty).then(|| calamine::Cell::new(cell.get_position(), value)));
    }
    let span = |place: fn((u32, u32)) -> u32| {
        let places = || cells.iter().map(|cell| place(cell.get_position()) as usize);
        places().max().zip(places().min()).map_or(0, |(last, first)| last - first + 1)
    };
    let size = span(|(row, _)| row).saturating_mul(span(|(_, column)| column));
    limits::SHEET_CELLS.check(file, size)?;
    limits::EMPTY_SHEET_CELLS.check(file, size.saturating_sub(cells.len()))?;
    Range::from_sparse(cells).map_err(|cause| damaged(file, KIND, cause))
}

fn convert<'a>(cells: impl Iterator<Item = &'a Data> + Clone) -> Cells {
    let number = |cell: &Data| match cell {
        Data::Float(value) => Some(*value),
        Data::Int(value) => Some(*value as f64),
        Data::Empty | Data::Error(_) => Some(f64::NAN),
        _ => None,
    };
    // Among text, a fourth decimal keeps a true 1.234 from being taken for thousands.
    let unmistakable = |cell: &Data| match (cell, show(cell)) {
        (Data::Float(_), text)
            if text.split_once('.').is_some_and(|(_, tail)| tail.len() == 3 && !tail.contains('e')) =>
        {
            text + "0"
        }
        (_, text) => text,
    };
    let numbers: Option<Vec<f64>> = cells.clone().map(number).collect();
    numbers.map_or_else(|| Cells::Text(cells.map(unmistakable).collect()), Cells::Numbers)
}

fn show(cell: &Data) -> String {
    match cell {
        Data::Float(value) => show_number(*value),
        Data::DateTime(moment) if moment.is_datetime() && moment.as_f64() >= 1.0 => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, milli) => {
                format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}")
            }
        },
        // A duration, or a time without a date, is a number of days.
        Data::DateTime(span) => show_number(span.as_f64()),
        Data::Error(_) => "#N/A".to_owned(),
        other => trim(&other.to_string()).to_owned(),
    }
}

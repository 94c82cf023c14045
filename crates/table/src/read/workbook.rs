//! One sheet of an xlsx workbook. A formula gives the value that was last saved for it.

use std::io::{self, Cursor, Read};

use calamine::{Data, Dimensions, Range, Reader, SheetType, SheetVisible, Xlsx};

use super::{Contents, Rest, damaged, footer, header};
use crate::column::Cells;
use crate::error::{excerpt, list};
use crate::spelling::{name_key, show_number, trim};
use crate::{Error, limits};

pub(super) const KIND: &str = "xlsx workbook";
/// Notes under a table are looked for in this many of its last rows.
const TAIL_ROWS: usize = 100;

struct Sheet {
    cells: Range<Data>,
    merged: Vec<Dimensions>,
}

pub(super) fn read(bytes: &[u8], file: &str, wanted: Option<&str>) -> Result<Contents, Error> {
    let unpacked = unpacked_size(bytes).map_err(|_| {
        damaged(
            file,
            KIND,
            "it is cut short, encrypted, or in the older xls format",
        )
    })?;
    limits::WORKBOOK_BYTES.check(file, unpacked)?;
    let (
        Sheet {
            cells: mut sheet,
            merged,
        },
        mut notes,
    ) = choose_sheet(bytes, file, wanted)?;
    let first_number = sheet.start().map_or(0, |(row, _)| row as usize) + 1;
    let shown = |sheet: &Range<Data>, row: usize| sheet[row].iter().map(show).collect::<Vec<_>>();
    let is_filled =
        |sheet: &Range<Data>, row: usize| sheet[row].iter().any(|cell| !show(cell).is_empty());
    let filled: Vec<usize> = (0..sheet.height())
        .filter(|&row| is_filled(&sheet, row))
        .collect();

    let top = filled
        .iter()
        .enumerate()
        .take_while(|&(above, _)| header::wants_more(above, above * sheet.width()));
    let header = header::find(
        &top.map(|(_, &row)| shown(&sheet, row)).collect::<Vec<_>>(),
        file,
    )?;
    notes.extend(header.note(file, "row", |row| first_number + filled[row]));
    let mut start = filled[header.rows.end - 1] + 1;
    // Under several rows of names, pandas leaves a row for the index's name even if it has none.
    if header.rows.len() > 1 && start < sheet.height() && !is_filled(&sheet, start) {
        start += 1;
    }

    let first_in_tail = header.rows.end.max(filled.len().saturating_sub(TAIL_ROWS));
    let in_tail = |at: usize| footer::Row {
        cells: shown(&sheet, filled[at]),
        follows_blank: filled[at - 1] + 1 < filled[at],
    };
    let tail: Vec<footer::Row> = (first_in_tail..filled.len()).map(in_tail).collect();
    let mut end = sheet.height();
    if let Some(first) = footer::find(&tail, header.names.len(), header.starts_with_quantity) {
        notes.push(tail[first].note(file));
        end = filled[first_in_tail + first - 1] + 1;
    }

    fill_merged_cells(&mut sheet, &merged, start..end);
    let (rows, empty): (Vec<usize>, Vec<usize>) =
        (start..end).partition(|&row| is_filled(&sheet, row));
    let cells = (0..header.names.len())
        .map(|column| convert(rows.iter().map(|&row| &sheet[row][column])))
        .collect();
    let lines = rows.iter().map(|row| first_number + row).collect();
    let empty_lines = empty.iter().map(|row| first_number + row).collect();
    Ok(Contents {
        empty_lines,
        notes,
        ..Contents::new(header.names, cells, lines, Rest::Nothing)
    })
}

/// A cell that is merged over several of these rows holds its value in each, as pandas means by merging an index.
fn fill_merged_cells(sheet: &mut Range<Data>, merged: &[Dimensions], rows: std::ops::Range<usize>) {
    let Some((top, left)) = sheet.start() else {
        return;
    };
    for region in merged {
        let Some(first) = (region.start.0 as usize).checked_sub(top as usize) else {
            continue;
        };
        let Some(column) = (region.start.1 as usize).checked_sub(left as usize) else {
            continue;
        };
        if !rows.contains(&first) || column >= sheet.width() {
            continue;
        }
        for row in first + 1..rows.end.min(region.end.0.saturating_sub(top) as usize + 1) {
            // Stopping at a filled cell also bounds the work on regions that overlap.
            if sheet[row][column] != Data::Empty || sheet[first][column] == Data::Empty {
                break;
            }
            sheet[row][column] = sheet[first][column].clone();
        }
    }
}

/// Counted by unpacking, just past the limit at most, since the sizes that an archive declares may be false.
fn unpacked_size(bytes: &[u8]) -> zip::result::ZipResult<usize> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let most = limits::WORKBOOK_BYTES.most as u64 + 1;
    let mut size = 0;
    for part in 0..archive.len() {
        size += io::copy(
            &mut archive.by_index(part)?.take(most - size),
            &mut io::sink(),
        )?;
    }
    Ok(size as usize)
}

fn choose_sheet(
    bytes: &[u8],
    file: &str,
    wanted: Option<&str>,
) -> Result<(Sheet, Vec<String>), Error> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|cause| damaged(file, KIND, cause))?;
    let sheets = workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets = sheets.filter(|sheet| wanted.is_some() || sheet.visible == SheetVisible::Visible);
    let names: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    let mut load = |name: &str| read_sheet(&mut workbook, name, file);
    if let Some(wanted) = wanted {
        let name = names
            .iter()
            .find(|name| name_key(name) == name_key(wanted))
            .ok_or_else(|| Error::InvalidOption {
                option: "⟨sheet⟩",
                value: wanted.to_owned(),
                remedy: format!("{file} has {}", list(&names)),
            })?;
        return Ok((load(name)?, Vec::new()));
    }
    for name in &names {
        let sheet = load(name)?;
        if sheet.cells.height() > 1 {
            let note = format!(
                "Read sheet `{}` of {file}, which has {}; ⟨sheet⟩ names another.",
                excerpt(name),
                list(&names)
            );
            return Ok((
                sheet,
                if names.len() > 1 {
                    vec![note]
                } else {
                    Vec::new()
                },
            ));
        }
    }
    Err(Error::Empty {
        file: file.to_owned(),
    })
}

/// The sheet's rectangle. One stray cell can make that vast, so it is measured before it is laid out.
fn read_sheet(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str, file: &str) -> Result<Sheet, Error> {
    let merged = workbook
        .merge_cells_by_sheet_name(name)
        .map_err(|cause| damaged(file, KIND, cause))?;
    let mut reader = workbook
        .worksheet_cells_reader(name)
        .map_err(|cause| damaged(file, KIND, cause))?;
    let mut cells = Vec::new();
    while let Some(cell) = reader
        .next_cell()
        .map_err(|cause| damaged(file, KIND, cause))?
    {
        let value = Data::from(cell.get_value().clone());
        cells.extend(
            (value != Data::Empty).then(|| calamine::Cell::new(cell.get_position(), value)),
        );
    }
    let span = |place: fn((u32, u32)) -> u32| {
        let places = || cells.iter().map(|cell| place(cell.get_position()) as usize);
        places()
            .max()
            .zip(places().min())
            .map_or(0, |(last, first)| last - first + 1)
    };
    let size = span(|(row, _)| row).saturating_mul(span(|(_, column)| column));
    limits::SHEET_CELLS.check(file, size)?;
    limits::EMPTY_SHEET_CELLS.check(file, size.saturating_sub(cells.len()))?;
    Ok(Sheet {
        cells: Range::from_sparse(cells).map_err(|cause| damaged(file, KIND, cause))?,
        merged,
    })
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
            if text
                .split_once('.')
                .is_some_and(|(_, tail)| tail.len() == 3 && !tail.contains('e')) =>
        {
            text + "0"
        }
        (_, text) => text,
    };
    if let Some(numbers) = cells.clone().map(number).collect() {
        return Cells::Numbers(numbers);
    }
    Cells::Text(cells.map(unmistakable).collect())
}

fn show(cell: &Data) -> String {
    match cell {
        Data::Float(value) => show_number(*value),
        Data::DateTime(moment) if moment.is_datetime() && moment.as_f64() >= 1.0 => {
            match moment.to_ymd_hms_milli() {
                (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
                (year, month, day, hour, minute, second, milli) => {
                    format!(
                        "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}"
                    )
                }
            }
        }
        // A duration, or a time without a date, is a number of days.
        Data::DateTime(span) => show_number(span.as_f64()),
        Data::Error(_) => "#N/A".to_owned(),
        other => trim(&other.to_string()).to_owned(),
    }
}

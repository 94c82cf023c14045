//! Which of the first rows of a file or sheet hold the column names.
//!
//! They start on the first row, unless that is much emptier than the table and a row of names follows. They go on for
//! as long as words stand above the columns of numbers.

use std::collections::HashSet;
use std::ops::Range;

use crate::Error;
use crate::error::count_rows;
use crate::spelling::{Mark, is_date, is_missing_quantity, is_number, parse_number};

pub(super) struct Header {
    /// Its positions among the rows that are not blank.
    pub(super) rows: Range<usize>,
    pub(super) names: Vec<String>,
    /// Whether the first column holds numbers or dates.
    pub(super) starts_with_quantity: bool,
}

/// Whether [`find`] should be shown another row, after this many rows and cells.
pub(super) fn wants_more(rows: usize, cells: usize) -> bool {
    // However wide the table, three rows show a title, the names and some data.
    const FEWEST_ROWS: usize = 3;
    // The later half is taken for data, which leaves a hundred rows for titles and comments.
    const MOST_ROWS: usize = 200;
    // Each cell is held as a string, and parsed several times.
    const MOST_CELLS: usize = 100_000;
    rows < FEWEST_ROWS || (rows < MOST_ROWS && cells < MOST_CELLS)
}

/// Finds the header among the trimmed cells of the first rows that are not blank.
pub(super) fn find(top: &[Vec<String>], file: &str) -> Result<Header, Error> {
    if top.len() < 2 {
        return Err(Error::Empty {
            file: file.to_owned(),
        });
    }
    let data = &top[top.len() / 2..];
    let mut widths: Vec<usize> = data.iter().map(|row| filled(row)).collect();
    widths.sort_unstable();
    let width = widths[widths.len() / 2];

    let titles = top[..top.len() - 1]
        .iter()
        .take_while(|row| is_title(row, width))
        .count();
    let row = if titles + 1 < top.len() && holds_names(&top[titles], data) {
        titles
    } else {
        titles.saturating_sub(1)
    };
    if are_measurements(&top[row]) {
        return Err(Error::NoHeader {
            file: file.to_owned(),
        });
    }
    let (rows, mut names) = with_other_levels(top, row, data);
    let below = &top[rows.end..];
    if has_row_names(&names, below) {
        names.insert(0, String::new());
    }
    // A separator at the end of the header alone must not make every row seem short.
    while names.last().is_some_and(String::is_empty)
        && below.iter().any(|row| row.len() < names.len())
    {
        names.pop();
    }
    Ok(Header {
        rows,
        names,
        starts_with_quantity: holds_quantities(data, 0),
    })
}

impl Header {
    /// `number` gives the line or row that one of the first rows is on.
    pub(super) fn note(
        &self,
        file: &str,
        unit: &str,
        number: impl Fn(usize) -> usize,
    ) -> Option<String> {
        let place = match (self.rows.start, self.rows.len()) {
            (0, 1) => return None,
            (first, 1) => format!("{unit} {}", number(first)),
            (first, _) => format!("{unit}s {} to {}", number(first), number(self.rows.end - 1)),
        };
        let skipped = if self.rows.start > 0 {
            format!("; skipped {} above", count_rows(self.rows.start))
        } else {
            String::new()
        };
        Some(format!("{file} has its column names on {place}{skipped}."))
    }
}

/// The rows of a header that includes `row`, and the names that they make.
fn with_other_levels(
    top: &[Vec<String>],
    row: usize,
    data: &[Vec<String>],
) -> (Range<usize>, Vec<String>) {
    let width = top[row].len();
    let numeric: Vec<usize> = (0..width)
        .filter(|&column| holds_quantities(data, column))
        .collect();
    // A word that recurs further down its column is data: a level, or the mark of a gap, as `n.d.` may be.
    let recurs = |at: usize, column: usize| {
        let mut below = top[at + 1..].iter();
        is_word(&top[at][column]) && below.any(|cells| cells.get(column) == Some(&top[at][column]))
    };
    let could_be_names = |at: usize| {
        at + 1 < top.len() && top[at].len() == width && !(0..width).any(|column| recurs(at, column))
    };
    // pandas names the index on a row of its own, with nothing above the other columns.
    let names_index = |at: usize| {
        could_be_names(at)
            && 2 * filled(&top[at]) <= width
            && top[at][..filled(&top[at])].iter().all(|cell| is_word(cell))
    };
    let is_level = |at: usize| {
        if at + 1 >= top.len() || top[at].len() != width {
            return false;
        }
        let above_numbers = || {
            numeric
                .iter()
                .map(|&column| &top[at][column])
                .filter(|cell| !cell.is_empty())
        };
        // One word may be a stray one in the first row of data.
        let has_only_words =
            above_numbers().count() >= 2 && above_numbers().all(|cell| is_word(cell));
        let completes_names = at == row + 1 && !are_distinct(&top[row]) && names_index(at + 1);
        (has_only_words && could_be_names(at) && !marks_gaps(&top[row], &top[at], &numeric))
            || completes_names
    };
    let mut rows = row..row + 1;
    while is_level(rows.end) {
        rows.end += 1;
    }
    // A row of group names passes for a title. It is one of the header's if the names below it repeat or are blank,
    // or stand beside an index as pandas lays it out.
    let heads_groups = |above: &Vec<String>| {
        let is_completed = top[row]
            .iter()
            .zip(above)
            .any(|(name, upper)| name.is_empty() && !upper.is_empty());
        let has_index = top[row][0].is_empty() || (numeric.contains(&0) && names_index(rows.end));
        above.len() == width
            && ((filled(above) >= 2 && (is_completed || !are_distinct(&top[row])))
                || (has_index && filled(&above[1..]) > 0))
    };
    if row > 0 && heads_groups(&top[row - 1]) {
        rows.start -= 1;
    }
    let mut levels = top[rows.clone()].to_vec();
    if levels.len() > 1 && names_index(rows.end) {
        for column in 0..filled(&top[rows.end]) {
            levels
                .iter_mut()
                .for_each(|level| level[column].clone_from(&top[rows.end][column]));
        }
        rows.end += 1;
    }
    (rows, flatten(&levels))
}

/// Whether a row has one word throughout the `numeric` columns, as `Paris,closed,closed` has, under complete `names`.
/// A level such as `Ticker,AAPL,AAPL` differs in having a word above the dates too, or nothing above the index.
fn marks_gaps(names: &[String], row: &[String], numeric: &[usize]) -> bool {
    let has_one_word = numeric.iter().all(|&column| row[column] == row[numeric[0]]);
    has_one_word && are_distinct(names) && filled(names) == names.len() && filled(row) == row.len()
}

/// The fullest level alone if it tells the columns apart, and otherwise all of them, joined as in `Close_AAPL`.
fn flatten(levels: &[Vec<String>]) -> Vec<String> {
    let width = levels[0].len();
    let most = levels.iter().map(|level| filled(level)).max().unwrap_or(0);
    for level in levels.iter().filter(|level| filled(level) == most) {
        let name = |column: usize| {
            [level]
                .into_iter()
                .chain(levels)
                .map(|level| &level[column])
                .find(|cell| !cell.is_empty())
        };
        let names: Vec<String> = (0..width)
            .map(|column| name(column).cloned().unwrap_or_default())
            .collect();
        if levels.len() == 1 || are_distinct(&names) {
            return names;
        }
    }
    let mut groups = vec![""; levels.len()];
    let join = |column: usize| {
        // A blank cell belongs to the group on its left, until a level above starts a new one.
        if let Some(first) = levels.iter().position(|level| !level[column].is_empty()) {
            (first..levels.len()).for_each(|at| groups[at] = &levels[at][column]);
        } else {
            groups.fill("");
        }
        let mut parts: Vec<&str> = groups
            .iter()
            .copied()
            .filter(|part| !part.is_empty())
            .collect();
        parts.dedup();
        parts.join("_")
    };
    (0..width).map(join).collect()
}

fn are_distinct(names: &[String]) -> bool {
    let mut seen = HashSet::new();
    names
        .iter()
        .all(|name| name.is_empty() || seen.insert(name))
}

fn is_word(cell: &str) -> bool {
    !is_missing_quantity(cell) && !is_quantity(cell)
}

fn holds_quantities(data: &[Vec<String>], column: usize) -> bool {
    let cells = || data.iter().filter_map(|row| row.get(column));
    cells().filter(|cell| is_quantity(cell)).count() > cells().filter(|cell| is_word(cell)).count()
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// A title, a detail of the export such as "Source, survey", a comment, or a row of group names.
fn is_title(row: &[String], width: usize) -> bool {
    let is_comment = row.first().is_some_and(|cell| cell.starts_with("# "));
    let heads_an_index =
        matches!(row, [first, rest @ ..] if first.is_empty() && filled(rest) == rest.len());
    // Two cells are a detail and its value, however narrow the table.
    filled(row) < width && !heads_an_index && (is_comment || filled(row) <= (width / 2).max(2))
}

fn is_quantity(cell: &str) -> bool {
    is_number(cell) || is_date(cell)
}

/// Names may be numbers, such as years, but then some word stands above a column of numbers.
fn holds_names(row: &[String], data: &[Vec<String>]) -> bool {
    let is_year = |cell: &str| {
        cell.parse()
            .is_ok_and(|year: u16| (1900..2100).contains(&year))
    };
    let heads_numbers = |column: usize| {
        data.iter()
            .any(|row| row.get(column).is_some_and(|cell| is_quantity(cell)))
    };

    row.iter()
        .enumerate()
        .any(|(column, cell)| is_word(cell) && heads_numbers(column))
        || row.iter().all(|cell| is_year(cell) || !is_quantity(cell))
}

/// All numbers, and not rising integers such as years or the positions that pandas names columns by.
fn are_measurements(names: &[String]) -> bool {
    let values = names.iter().filter(|name| !name.is_empty()).map(|name| {
        parse_number(name, Mark::Point)
            .or_else(|| parse_number(name, Mark::Comma))
            .map(|number| number.value)
    });
    values.collect::<Option<Vec<f64>>>().is_some_and(|values| {
        !(values.is_sorted_by(|a, b| a < b) && values.iter().all(|value| value.fract() == 0.0))
    })
}

/// R's `write.table` gives its column of row names no cell in the header.
fn has_row_names(names: &[String], below: &[Vec<String>]) -> bool {
    let mut seen = HashSet::new();
    let is_row_name = |cell: &str| cell.parse::<u64>().is_ok() || !is_number(cell);
    names.len() > 1
        && below
            .iter()
            .all(|row| row.len() == names.len() + 1 && is_row_name(&row[0]) && seen.insert(&row[0]))
        && below.iter().any(|row| !row[names.len()].is_empty())
}

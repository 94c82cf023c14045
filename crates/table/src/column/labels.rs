//! A column as sorted levels, and the matching of one file's levels to another's.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use unicode_normalization::UnicodeNormalization;

use super::{Cells, Column, Content, Texts, Typing};
use crate::DateOrder;
use crate::spelling::{
    EXACT_INTEGERS, Mark, is_missing, is_missing_quantity, is_zero_padded, level_key, parse_date,
    parse_number, show_date, show_number,
};

/// What to make of words that differ only in case, spacing or the like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Spellings {
    Merge,
    KeepApart,
}

#[derive(Debug, Default)]
pub(crate) struct Labels {
    /// Numbers by value, then words alphabetically whatever their case.
    pub(crate) levels: Vec<String>,
    /// Each row's position among the levels.
    pub(crate) codes: Vec<Option<u32>>,
    /// Two spellings that differ only in case or the like, if there are any.
    pub(crate) lookalikes: Option<[String; 2]>,
}

impl Column<'_> {
    pub(crate) fn labels(&self, spellings: Spellings) -> Labels {
        let (spelled, codes) = match &*self.cells {
            Cells::Numbers(values) => return Labels::of_numbers(values),
            Cells::Dates(dates) => tally(dates.micros.iter().copied(), |micros| {
                show_date(micros, None)
            }),
            Cells::Text(texts) => {
                let is_absent = self.absence(texts);
                // What a file declares to be text is not respelled as a number.
                let mark = (texts.typing == Typing::Inferred)
                    .then(|| self.mark(texts).ok())
                    .flatten();
                let (mut spelled, codes) = tally(
                    texts.iter().map(|cell| (!is_absent(cell)).then_some(cell)),
                    str::to_owned,
                );
                let mark = mark.filter(|&mark| !zeros_tell_apart(&spelled, mark));
                spelled
                    .iter_mut()
                    .for_each(|cell| *cell = Spelled::new(canonical(&cell.text, mark), cell.rows));
                (spelled, codes)
            }
            Cells::Lent(_) | Cells::Deferred(_) | Cells::Unsupported(_) => Default::default(),
        };
        sort_and_merge(spelled, codes, spellings)
    }

    /// The labels, each spelled as among the `known` levels if it is one of them.
    pub(crate) fn labels_like(&self, known: &LevelIndex<'_>) -> Labels {
        let Cells::Text(texts) = &*self.cells else {
            return self.labels(Spellings::KeepApart);
        };
        let is_absent = self.absence(texts);
        let mark = self.mark(texts).ok();
        let cells = texts
            .iter()
            .map(|cell| (!is_absent(cell) || known.exact.contains_key(cell)).then_some(cell));
        let spell = |cell: &str| match known
            .exact
            .get(cell)
            .copied()
            .or_else(|| known.find(&canonical(cell, mark)))
        {
            Some(level) => known.levels[level].clone(),
            None => cell.to_owned(),
        };
        let (spelled, codes) = tally(cells, spell);
        sort_and_merge(spelled, codes, Spellings::KeepApart)
    }

    /// Tells a missing cell. Where the file has nulls of its own, `NA` may be Namibia.
    fn absence(&self, texts: &Texts) -> fn(&str) -> bool {
        match texts.typing {
            Typing::Strings | Typing::Levels => str::is_empty,
            Typing::Inferred if self.content() == Content::Words => is_missing,
            Typing::Inferred => is_missing_quantity,
        }
    }
}

/// One distinct cell.
struct Spelled {
    text: String,
    value: Option<f64>,
    key: String,
    rows: usize,
}

impl Spelled {
    fn new(text: String, rows: usize) -> Self {
        Self {
            value: text.parse().ok().filter(|value: &f64| value.is_finite()),
            key: level_key(&text),
            text,
            rows,
        }
    }

    fn order(&self, other: &Self) -> Ordering {
        let by_value = match (self.value, other.value) {
            (Some(left), Some(right)) => left.total_cmp(&right),
            (left, right) => right.is_some().cmp(&left.is_some()),
        };
        by_value
            .then_with(|| self.key.cmp(&other.key))
            .then_with(|| self.text.cmp(&other.text))
    }
}

/// The distinct cells in order of appearance, and each row's position among them.
fn tally<T: Copy + Eq + Hash>(
    cells: impl Iterator<Item = Option<T>>,
    spell: impl Fn(T) -> String,
) -> (Vec<Spelled>, Vec<Option<u32>>) {
    let mut seen = HashMap::new();
    let mut spelled = Vec::new();
    let mut code = |cell: T| {
        let code = *seen.entry(cell).or_insert_with(|| {
            spelled.push(Spelled::new(spell(cell), 0));
            spelled.len() - 1
        });
        spelled[code].rows += 1;
        code as u32
    };
    let codes = cells.map(|cell| cell.map(&mut code)).collect();
    (spelled, codes)
}

/// Whether closing zeros are part of some codes, as in `250.10` beside `401.9`. A program writes a quantity with a
/// fixed number of decimals, or with no closing zero but that of `2.0`.
fn zeros_tell_apart(cells: &[Spelled], mark: Mark) -> bool {
    let point = if mark == Mark::Point { '.' } else { ',' };
    let numbers = || {
        cells
            .iter()
            .filter(|cell| parse_number(&cell.text, mark).is_some())
    };
    let fractions = || {
        numbers().map(|cell| {
            cell.text
                .split_once(point)
                .map_or("", |(_, fraction)| fraction)
        })
    };
    fractions().any(|fraction| fraction.len() > 1 && fraction.ends_with('0'))
        && fractions().map(str::len).collect::<HashSet<_>>().len() > 1
}

/// A level's number. A single-precision 0.1 is called that, however many digits it gained when it was widened.
fn show_level(value: f64) -> String {
    let single = value as f32;
    let is_widened = value.fract() != 0.0 && f64::from(single) == value;
    show_number(if is_widened {
        single.to_string().parse().unwrap_or(value)
    } else {
        value
    })
}

/// Spells numbers, booleans and accents one way, so that `2.0` is `2` and `TRUE` is `true` in any file.
fn canonical(cell: &str, mark: Option<Mark>) -> String {
    match mark.and_then(|mark| parse_number(cell, mark)) {
        Some(number)
            if number.value.abs() < EXACT_INTEGERS
                && !number.is_percentage
                && !is_zero_padded(cell) =>
        {
            show_level(number.value)
        }
        _ if cell.eq_ignore_ascii_case("true") || cell.eq_ignore_ascii_case("false") => {
            cell.to_ascii_lowercase()
        }
        _ => cell.nfc().collect(),
    }
}

/// A merged level takes its commonest spelling.
fn sort_and_merge(
    spelled: Vec<Spelled>,
    mut codes: Vec<Option<u32>>,
    spellings: Spellings,
) -> Labels {
    let mut sorted: Vec<usize> = (0..spelled.len()).collect();
    sorted.sort_by(|&a, &b| spelled[a].order(&spelled[b]));
    let mut neighbours = sorted
        .windows(2)
        .map(|pair| [&spelled[pair[0]], &spelled[pair[1]]]);
    let lookalikes = neighbours.find(|[a, b]| a.key == b.key && a.text != b.text);
    let is_same_level = |&a: &usize, &b: &usize| match spellings {
        Spellings::Merge => spelled[a].key == spelled[b].key,
        Spellings::KeepApart => spelled[a].text == spelled[b].text,
    };
    let mut levels = Vec::new();
    let mut level_of = vec![0; spelled.len()];
    for same in sorted.chunk_by(is_same_level) {
        same.iter()
            .for_each(|&code| level_of[code] = levels.len() as u32);
        levels.extend(
            same.iter()
                .max_by_key(|&&code| spelled[code].rows)
                .map(|&code| spelled[code].text.clone()),
        );
    }
    codes
        .iter_mut()
        .flatten()
        .for_each(|code| *code = level_of[*code as usize]);
    Labels {
        levels,
        codes,
        lookalikes: lookalikes.map(|pair| pair.map(|spelling| spelling.text.clone())),
    }
}

impl Labels {
    pub(crate) fn of_numbers(values: &[f64]) -> Self {
        let bits = values
            .iter()
            .map(|value| (!value.is_nan()).then(|| value.to_bits()));
        let (spelled, codes) = tally(bits, |bits| show_level(f64::from_bits(bits)));
        sort_and_merge(spelled, codes, Spellings::Merge)
    }

    /// The levels of some distinct spellings, each of which has this many rows. The codes are the spellings' own.
    pub(crate) fn of_tally<'t>(
        tally: impl Iterator<Item = (&'t str, usize)>,
        spellings: Spellings,
    ) -> Self {
        let spelled: Vec<Spelled> = tally
            .map(|(text, rows)| Spelled::new(text.to_owned(), rows))
            .collect();
        let codes = (0..spelled.len() as u32).map(Some).collect();
        sort_and_merge(spelled, codes, spellings)
    }

    /// Forgets the levels that none of these rows has; other rows with such a level become missing.
    pub(crate) fn keep_levels_of(&mut self, rows: &[usize]) {
        let mut is_used = vec![false; self.levels.len()];
        rows.iter()
            .filter_map(|&row| self.codes[row])
            .for_each(|code| is_used[code as usize] = true);
        let mut kept = Vec::new();
        let keep = |(level, is_used): (String, bool)| {
            kept.extend(is_used.then_some(level));
            is_used.then(|| kept.len() as u32 - 1)
        };
        let new_codes: Vec<Option<u32>> = self.levels.drain(..).zip(is_used).map(keep).collect();
        self.codes
            .iter_mut()
            .for_each(|code| *code = code.and_then(|old| new_codes[old as usize]));
        self.levels = kept;
    }
}

/// Finds a spelling among known levels: exactly if possible, or else whatever its case, a number's zeros or a date's form.
pub(crate) struct LevelIndex<'a> {
    levels: &'a [String],
    exact: HashMap<&'a str, usize>,
    loose: HashMap<String, usize>,
}

impl<'a> LevelIndex<'a> {
    pub(crate) fn new(levels: &'a [String]) -> Self {
        Self {
            levels,
            exact: levels.iter().map(String::as_str).zip(0..).collect(),
            loose: levels
                .iter()
                .map(|level| loose_key(level))
                .zip(0..)
                .collect(),
        }
    }

    pub(crate) fn find(&self, level: &str) -> Option<usize> {
        self.exact
            .get(level)
            .or_else(|| self.loose.get(&loose_key(level)))
            .copied()
    }
}

/// What is left of a level however a program has written it.
fn loose_key(level: &str) -> String {
    let level = level.trim();
    // Only a date that needs no order to be named reads the same both ways.
    if let Some(date) = parse_date(level, DateOrder::DayFirst)
        && parse_date(level, DateOrder::YearFirst) == Some(date)
    {
        return show_date(date, None);
    }
    // A spreadsheet that has opened `000002` saves it as `2`.
    let unpadded = if is_zero_padded(level) {
        &level[level[..level.len() - 1]
            .bytes()
            .take_while(|&digit| digit == b'0')
            .count()..]
    } else {
        level
    };
    level_key(&canonical(unpadded, Some(Mark::Point)))
}

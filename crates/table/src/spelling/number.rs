//! Numbers with a decimal comma, thousands separators, a percent or currency sign, or an accountant's brackets.
//!
//! Invariant: a cell is rewritten in plain form and parsed once, so its value is the nearest double.

use jiff::civil::Time;

use super::{MICROS_PER_DAY, is_missing};

/// From here on a double skips integers, so a long identifier must be kept as text.
pub(crate) const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;

/// The longest number that is rewritten; a plain one may be of any length.
const LONGEST: usize = 96;

const CURRENCIES: [char; 6] = ['$', '€', '£', '¥', '￥', '元'];
/// Chinese and Japanese units, with their powers of ten.
const UNITS: [(&str, i32); 6] = [
    ("万亿", 12),
    ("萬億", 12),
    ("亿", 8),
    ("億", 8),
    ("万", 4),
    ("萬", 4),
];

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Point,
    Comma,
}

/// The decimal marks for which there is evidence.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Marks {
    pub(crate) point: bool,
    pub(crate) comma: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    pub(crate) value: f64,
    pub(crate) is_percentage: bool,
}

/// The mark that a cell has, if only one makes it a number.
pub(crate) fn mark_of(cell: &str) -> Option<Mark> {
    if cell.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    match (
        parse_number(cell, Mark::Point),
        parse_number(cell, Mark::Comma),
    ) {
        (Some(_), None) => Some(Mark::Point),
        (None, Some(_)) => Some(Mark::Comma),
        _ => None,
    }
}

/// Whether a cell is a whole number with a zero in front, as only a code is.
pub(crate) fn is_zero_padded(cell: impl AsRef<[u8]>) -> bool {
    matches!(cell.as_ref(), [b'0', rest @ ..] if !rest.is_empty() && rest.iter().all(u8::is_ascii_digit))
}

/// The fast path: a number as programs write it, or NaN for a missing value.
#[inline]
pub(crate) fn plain_number(field: &[u8], mark: Mark) -> Option<f64> {
    let field = field.trim_ascii();
    if is_zero_padded(field) {
        return None;
    }
    let value = match mark {
        Mark::Point => fast_float2::parse::<f64, _>(field).ok(),
        Mark::Comma => parse_with_comma(field),
    };
    value
        .filter(|value| value.abs() < EXACT_INTEGERS)
        .or_else(|| {
            str::from_utf8(field)
                .is_ok_and(is_missing)
                .then_some(f64::NAN)
        })
}

fn parse_with_comma(field: &[u8]) -> Option<f64> {
    let mut buffer = [0; 32];
    let swapped = buffer.get_mut(..field.len())?;
    for (slot, &byte) in swapped.iter_mut().zip(field) {
        *slot = match byte {
            b',' => b'.',
            b'.' => b',',
            _ => byte,
        };
    }
    fast_float2::parse(swapped).ok()
}

pub(crate) fn is_number(cell: &str) -> bool {
    parse_number(cell, Mark::Point)
        .or_else(|| parse_number(cell, Mark::Comma))
        .is_some()
}

/// The shortest spelling that reads back as `value`; 2.0 is `2`, and −0 is `0`.
pub(crate) fn show_number(value: f64) -> String {
    if value == 0.0 || (1e-9..1e21).contains(&value.abs()) {
        (value + 0.0).to_string()
    } else {
        format!("{value:e}")
    }
}

/// Reads a trimmed cell. The value may be infinite, but is never NaN.
pub(crate) fn parse_number(cell: &str, mark: Mark) -> Option<Number> {
    let with_point = (mark == Mark::Point || !cell.contains('.'))
        .then(|| fast_float2::parse::<f64, _>(cell).ok())
        .flatten();
    if let Some(value) =
        with_point.or_else(|| parse_with_comma(cell.as_bytes()).filter(|_| mark == Mark::Comma))
    {
        return (!value.is_nan()).then_some(Number {
            value,
            is_percentage: false,
        });
    }
    if cell.len() > LONGEST {
        return None;
    }
    if cell.is_ascii() {
        return parse_decorated(cell, mark).or_else(|| parse_duration(cell));
    }
    parse_decorated(&cell.chars().map(plain_character).collect::<String>(), mark)
}

/// A duration as pandas prints it, such as `-1 days +21:30:00`. It counts days, as one in a typed file does.
fn parse_duration(cell: &str) -> Option<Number> {
    let (days, clock) = cell.split_once(" days ")?;
    let clock: Time = clock
        .trim_start_matches('+')
        .parse()
        .ok()
        .filter(|_| clock.contains(':'))?;
    let day = 1000 * i128::from(MICROS_PER_DAY);
    let nanoseconds = i128::from(days.parse::<i32>().ok()?) * day
        + clock.duration_since(Time::midnight()).as_nanos();
    Some(Number {
        value: nanoseconds as f64 / day as f64,
        is_percentage: false,
    })
}

fn plain_character(character: char) -> char {
    const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
    match character {
        '！'..='～' => char::from_u32(character as u32 - FULL_WIDTH_OFFSET).unwrap_or(character),
        '−' | '–' => '-',
        '’' => '\'',
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}

fn parse_decorated(cell: &str, mark: Mark) -> Option<Number> {
    let is_decoration = |character: char| character == ' ' || CURRENCIES.contains(&character);
    let cell = cell.trim_matches(is_decoration);
    let (is_negative, cell) = match cell
        .strip_prefix('(')
        .and_then(|inner| inner.strip_suffix(')'))
    {
        Some(inner) => (true, inner),
        // Ledgers put the sign last.
        None if cell.len() > 1 && cell.ends_with('-') && !cell.starts_with(['-', '+']) => {
            (true, &cell[..cell.len() - 1])
        }
        None => (
            cell.starts_with('-'),
            cell.strip_prefix(['-', '+']).unwrap_or(cell),
        ),
    };
    let is_percentage = cell.ends_with('%');
    let cell = cell
        .strip_suffix('%')
        .unwrap_or(cell)
        .trim_matches(is_decoration);
    let (cell, unit) = UNITS
        .iter()
        .find_map(|(unit, power)| Some((cell.strip_suffix(unit)?.trim_end(), *power)))
        .unwrap_or((cell, 0));
    let (mantissa, exponent) = match cell.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, exponent.parse::<i16>().ok()?.into()),
        None => (cell, 0),
    };
    let (whole, fraction) = mantissa
        .split_once(if mark == Mark::Point { '.' } else { ',' })
        .unwrap_or((mantissa, ""));
    if !is_digits(fraction) || !(is_digits(whole) || is_grouped(whole)) {
        return None;
    }
    let exponent = exponent + unit - fraction.len() as i32 - if is_percentage { 2 } else { 0 };
    let size = scaled(
        whole
            .bytes()
            .filter(u8::is_ascii_digit)
            .chain(fraction.bytes()),
        exponent,
    )?;
    Some(Number {
        value: if is_negative { -size } else { size },
        is_percentage,
    })
}

/// The integer with these digits, times 10 to the `exponent`, without allocating.
fn scaled(digits: impl Iterator<Item = u8>, exponent: i32) -> Option<f64> {
    let power = [10_000, 1_000, 100, 10, 1].map(|place| b'0' + (exponent.abs() / place % 10) as u8);
    let suffix = [b'e', if exponent < 0 { b'-' } else { b'+' }]
        .into_iter()
        .chain(power);
    let mut plain = [0; LONGEST + 8];
    let length = plain
        .iter_mut()
        .zip(digits.chain(suffix))
        .map(|(slot, byte)| *slot = byte)
        .count();
    fast_float2::parse(&plain[..length]).ok()
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether digits are grouped in thousands, or in lakhs and crores, by one kind of separator.
fn is_grouped(whole: &str) -> bool {
    let Some(separator) = whole
        .chars()
        .find(|character| matches!(character, ',' | '.' | ' ' | '\''))
    else {
        return false;
    };
    let mut groups = whole.split(separator);
    let first = groups.next().unwrap_or_default();
    let last = groups.next_back().unwrap_or_default();
    let middle = if separator == ',' { 2..=3 } else { 3..=3 };
    whole.split(separator).all(is_digits)
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && groups.all(|group| middle.contains(&group.len()))
}

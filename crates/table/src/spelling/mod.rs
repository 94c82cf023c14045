//! The ways in which people write one cell. Nothing here knows about files or columns.

mod date;
mod missing;
mod number;
mod period;
mod word;

pub(crate) use date::{
    MICROS_PER_DAY, from_compact_stamp, from_serial, from_yyyymm, from_yyyymmdd, is_date,
    offset_minutes, offset_seconds, parse_date, show_date, show_instant,
};
pub(crate) use missing::{is_missing, is_missing_quantity};
pub(crate) use number::{
    EXACT_INTEGERS, Mark, Marks, is_number, is_zero_padded, mark_of, parse_number, plain_number,
    show_number,
};
pub(crate) use period::Frequency;
pub(crate) use word::{is_total, level_key, name_key, trim};

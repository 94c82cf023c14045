#![doc = include_str!("../README.md")]

mod column;
mod encode;
mod error;
mod limits;
mod options;
mod origin;
mod read;
mod row_numbers;
mod spelling;
mod table;

pub use encode::partitioned;
pub use encode::{Encoded, EncodedRows, MISSING_LEVEL, RowCounts};
pub use error::{Error, Place};
pub use options::{DateOrder, Format, History, Missing, Roles, Task};
pub use read::KEY_MARK;
pub use row_numbers::RowNumbers;
pub use table::Table;
pub use {arrow_array, risk};

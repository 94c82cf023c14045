//! CSV, Parquet and xlsx files, as people really save them, turned into a [`risk::Dataset`].
//!
//! [`Table::read`] takes in the cells. They get their meaning only once [`Roles`] says what each
//! column is for, so a fault in an unused column stops nothing. Nothing ambiguous is guessed: an
//! [`Error`] names the place and the option that settles it, and whatever is left out gets a note.
//!
//! ```
//! use table::{Format, Roles, Table};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("shops.csv");
//! std::fs::write(&path, "area;region;sales\n85,5;north;29\n60;south;21\nNA;south;25\n72,25;North;24\n")?;
//! let roles = Roles { target: Some("sales".into()), ..Roles::default() };
//! let shops = Table::read(&path, &Format::default())?.encode(&roles)?;
//! assert_eq!(shops.data.schema().columns(), ["area", "region=south"]);
//! assert_eq!(shops.data.x()[(2, 0)], 72.25);
//! assert_eq!(shops.source_rows, [2, 3, 5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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

pub use encode::{Encoded, MISSING_LEVEL, Predictors, RowCounts};
pub use error::{Error, Place};
pub use options::{DateOrder, Format, Missing, Roles, Task};
pub use row_numbers::RowNumbers;
pub use table::Table;

//! A table that stays in partitions, each of which must be encoded as a part of the whole.
//!
//! 1. Each partition gives an [`Excerpt`], and these merge into a table small enough for one machine.
//! 2. That is encoded as any table is, which decides what each column is for. The result is a [`Draft`].
//! 3. Each partition gives a [`Census`] of its levels and usable rows, from only the columns that bear on those.
//! 4. The merged census makes the draft a [`Layout`], by which any worker encodes any partition.
//!
//! Invariant: where the excerpt gives the columns the roles that the whole table would, the parts are the rows of
//! [`Table::encode`](crate::Table::encode).

mod census;
mod draft;
mod excerpt;
mod layout;
mod reading;
mod repeats;
mod witnesses;

pub use census::Census;
pub use draft::{Draft, Settled};
pub use excerpt::Excerpt;
pub use layout::{EncodedPart, Layout, Places};
pub use reading::Reading;

pub use crate::read::Piece;

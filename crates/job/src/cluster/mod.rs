//! Jobs on a cluster, whatever its scheduler.
//!
//! * A table that fits on no one machine stays in its partitions. [`Job::run_on_partitions`](crate::Job::run_on_partitions) sends
//!   [`Order`]s to an [`Engine`], and gets small answers back.
//! * Work that is too long for one machine is cut into tasks. [`Job::run_with`](crate::Job::run_with) gives each worker one message,
//!   from which it opens a [`Session`].

mod by_row;
mod order;
mod partitions;
mod session;

pub use by_row::ByRow;
pub use order::{Order, Partition};
pub use outsample::risk::parts::Parcel;
pub use partitions::Engine;
pub use session::{Session, Workers};
pub use table::partitioned::Piece;

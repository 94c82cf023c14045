//! The numerical kernels behind `outsample`.

mod checked;
mod matrix;

pub use checked::expect_length;
pub use faer::MatRef;
pub use matrix::Matrix;

//! The numerical kernels behind `outsample`: moments that merge, least squares with a sound rank
//! decision, and the ridge, principal-component and lasso solvers.
//!
//! This crate knows columns by position and trusts its input: values are finite, weights are not
//! negative, and a wrong shape panics. The `risk` crate checks users' data and names their columns.
//!
//! ```
//! use core_linalg::{LeastSquares, Matrix, Sample};
//!
//! let x = Matrix::from_columns(&[[0.0, 1.0, 2.0, 3.0], [0.0, 2.0, 4.0, 6.0]]);
//! let fit = LeastSquares::fit(Sample::new(x.as_ref(), Some(&[1.0, 3.0, 4.0, 8.0]), None), true)?;
//! assert_eq!(fit.inverse.columns(), [0]); // the second column is twice the first
//! assert!((fit.predictor.slopes()[0] - 2.2).abs() < 1e-14);
//! # Ok::<(), core_linalg::Failure>(())
//! ```

mod autocovariance;
mod bisection;
mod centred;
mod checked;
mod cholesky;
mod components;
mod duplicates;
mod exponential;
mod failure;
mod growing_cholesky;
mod householder;
mod inverse_gram;
mod inverse_iteration;
mod kernels;
mod lambda_grid;
mod lasso;
mod least_squares;
mod matrix;
mod moments;
mod predictor;
mod problem;
mod products;
mod ridge;
mod rows;
mod sample;
mod shrinkage;
mod squared_errors;
mod tridiagonal;

pub use autocovariance::lagged_products;
pub use centred::{Centred, add_centred, centred_dots};
pub use checked::expect_length;
pub use cholesky::Cholesky;
pub use exponential::{exp, ln_1p, softmax};
pub use faer::MatRef;
pub use failure::{Failure, MAX_SQUARE_SIDE, check_side};
pub use inverse_gram::{InverseGram, Spreads};
pub use kernels::{add_scaled, dot, first_non_finite, ordered_bits, vectorized};
pub use lambda_grid::lambda_grid;
pub use lasso::{lambda_stages, proximal_step};
pub use least_squares::{Duals, LeastSquares, Subspace};
pub use matrix::Matrix;
pub use moments::{Marginals, MomentTree, Moments};
pub use predictor::LinearPredictor;
pub use problem::{Preparation, Problem};
pub use products::{add_gram_lower, add_product, as_column, gram, product};
pub use ridge::RidgeFit;
pub use rows::{Rows, Source};
pub use sample::{Sample, chunk_rows};
pub use shrinkage::{ShrunkCovariance, ledoit_wolf};
pub use squared_errors::{squared_errors, squared_errors_from_moments};
pub use tridiagonal::{Eigen, symmetric_eigen};

//! Seeded data generators that know their own truth.
//!
//! Each generator draws samples and gives the exact risk of a predictor, so an experiment can judge an estimate of
//! out-of-sample error against the real thing rather than against another estimate.
//!
//! ```
//! use sim::{Covariance, LinearModel, Random};
//!
//! let model = LinearModel::new(vec![0.4, 0.25, 0.0], 1.0)?.with_covariance(Covariance::autoregressive(3, 0.5)?)?;
//! let sample = model.draw(200, &mut Random::new(42, 0));
//! assert_eq!((sample.x.nrows(), sample.x.ncols(), sample.y.len()), (200, 3, 200));
//!
//! // Leaving out the second predictor costs the square of its slope.
//! let risk = model.exact_risk(0.0, &[0.4, 0.0, 0.0])?;
//! assert!((risk - 1.0625).abs() < 1e-12);
//! # Ok::<(), sim::Error>(())
//! ```

mod covariance;
mod entity_means;
mod error;
mod factor_model;
mod linear_model;
mod logit_model;
mod normal_classes;
mod normal_means;
mod overlapping;
mod random;
mod sample;
mod vector;

pub use core_linalg::Matrix;
pub use covariance::Covariance;
pub use entity_means::EntityMeans;
pub use error::Error;
pub use factor_model::{FactorDesign, FactorModel};
pub use linear_model::LinearModel;
pub use logit_model::LogitModel;
pub use normal_classes::NormalClasses;
pub use normal_means::NormalMeans;
pub use overlapping::OverlappingLabels;
pub use random::Random;
pub use sample::Sample;

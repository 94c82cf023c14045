//! Linear prediction with many predictors: least squares with inference, ridge, the lasso, the
//! elastic net, principal components and James–Stein.
//!
//! This one crate is enough: it re-exports the datasets, splitters and scores of [`risk`].
//!
//! ```
//! use linear::prelude::*;
//!
//! # let x = Matrix::from_fn(400, 6, |i, j| ((i * i * (j + 1)) as f64).sin());
//! # let y: Vec<f64> = (0..400).map(|i| x[(i, 0)] + 0.5 * ((i * i * 11) as f64).cos()).collect();
//! # let dates: Vec<i64> = (0..400).collect();
//! let data = Dataset::new(x.as_ref(), &y)?.with_times(&dates)?;
//! let folds = WalkForward::new(3).gap(5);
//! let lasso = Lasso::default().tuned(folds); // a learner, like any other
//! println!("{}", lasso.fit(&data)?);
//! let honest = cross_validate(&lasso, &data, &folds)?; // repeats the tuning inside each fold
//! assert!(honest.scores.loss() < 0.2);
//! # Ok::<(), Error>(())
//! ```

mod as_equation;
mod james_stein;
mod leave_one_out;
mod ols;
mod part;
mod path;
mod pca;
mod pcr;
mod penalized;
mod zheng_loh;

pub use james_stein::{JamesStein, ShrunkMeans};
pub use ols::{Interval, Ols, OlsModel, Robust};
pub use pca::{Pca, PcaModel};
pub use pcr::{Pcr, PcrModel};
pub use penalized::{ElasticNet, Lasso, Penalized, PenalizedModel, Ridge, penalty};
pub use risk::{self, Equation, Error};
pub use zheng_loh::ZhengLoh;

/// What most programs need.
pub mod prelude {
    pub use risk::prelude::*;

    pub use crate::{ElasticNet, JamesStein, Lasso, Ols, Pca, Pcr, Ridge, Robust, ZhengLoh};
}

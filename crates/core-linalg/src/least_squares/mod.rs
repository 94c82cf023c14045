//! Weighted least squares: minimise Σw(y − b₀ − xᵀb)².
//!
//! Well-conditioned problems are solved from their moments, in O(k³) once those are known. The rest
//! go back to the rows for a Householder QR, O(nk²), and are refined with compensated residuals.
//! Invariant: columns are taken in order, and one is aliased only when it depends on those before
//! it to ten digits, or to within the rounding of their values.

mod compensated;
mod qr;
mod rank;
mod refine;
mod subspace;

pub use subspace::{Duals, Subspace};

use crate::cholesky::invert_upper;
use crate::{Cholesky, Failure, InverseGram, LinearPredictor, Marginals, Moments, Rows, dot};

/// The normal equations lose about this factor of accuracy: the sum of the variance inflation factors.
const INFLATION_LIMIT: f64 = 1e4;

/// The largest share of the residual sum of squares that the normal equations may lose to cancellation.
const CANCELLATION_LIMIT: f64 = 1e-12;

/// A least-squares fit.
#[derive(Clone, Debug)]
pub struct LeastSquares {
    /// The fitted function; aliased columns have no slope.
    pub predictor: LinearPredictor,
    /// The intercept, which refinement knows to more digits than the rounded slopes imply.
    pub intercept: f64,
    /// (XᵀWX)⁻¹ over the columns that are not aliased.
    pub inverse: InverseGram,
    /// The residual sum of squares; exactly 0 when the residuals are only rounding error.
    pub rss: f64,
    /// The means and spreads of `[X y]`.
    pub marginals: Marginals,
}

impl LeastSquares {
    /// Fits the sample's response on its predictors.
    ///
    /// # Errors
    /// [`Failure::Magnitude`] or [`Failure::TooLarge`].
    pub fn fit<'a>(rows: impl Into<Rows<'a>>, intercept: bool) -> Result<Self, Failure> {
        let sample = rows.into();
        match Self::from_moments(&Moments::of(sample)?, intercept)? {
            Some(fit) => Ok(fit),
            None => Self::from_rows(sample, intercept),
        }
    }

    /// Σwŷ², without the cancellation in the total less the residual sum of squares.
    pub fn fitted_squares(&self) -> f64 {
        self.inverse.squared_length(&self.predictor)
    }

    /// Solves the normal equations, or gives `None` where they would lose accuracy.
    ///
    /// # Errors
    /// [`Failure::Magnitude`].
    pub fn from_moments(moments: &Moments, intercept: bool) -> Result<Option<Self>, Failure> {
        let design = Design::new(moments.marginals()?, intercept);
        let count = design.columns.len() - 1;
        let products = moments.scaled_products(&design.columns, &design.norms, intercept);
        let Ok(factor) = Cholesky::new(products.as_ref().submatrix(0, 0, count, count), 0.0) else {
            return Ok(None);
        };
        let inverse = factor.inverse_factor();
        let cross = &products.column(count)[..count];
        let total = products[(count, count)];
        let slopes = factor.solve(cross);
        let unexplained = total - dot(&slopes, cross);
        let gross = 1.0 + slopes.iter().map(|slope| slope.abs()).sum::<f64>();
        // A column far from zero is known to fewer digits, which the rank decision must weigh.
        let coarseness = (0..count)
            .map(|position| design.coarseness(position))
            .fold(0.0, f64::max);
        let inflation = dot(inverse.values(), inverse.values());
        if inflation > INFLATION_LIMIT
            || inflation.sqrt() * coarseness > 1e-3
            || f64::EPSILON * gross * gross > CANCELLATION_LIMIT * unexplained
        {
            return Ok(None);
        }
        let response_norm = design.norms[count];
        let slopes = (0..count).map(|at| {
            (
                design.columns[at],
                slopes[at] * response_norm / design.norms[at],
            )
        });
        let predictor = LinearPredictor::through_means(&design.marginals, intercept, slopes);
        let rss = design.settle(unexplained * response_norm * response_norm, &predictor);
        let inverse = InverseGram::from_scaled(
            &design.marginals,
            intercept,
            design.columns[..count].to_vec(),
            inverse,
        );
        Ok(Some(Self {
            intercept: predictor.intercept(),
            predictor,
            inverse,
            rss,
            marginals: design.marginals,
        }))
    }

    /// Fits by QR and refinement, which is accurate at any conditioning.
    ///
    /// # Errors
    /// [`Failure::Magnitude`] or [`Failure::TooLarge`].
    pub fn from_rows<'a>(rows: impl Into<Rows<'a>>, intercept: bool) -> Result<Self, Failure> {
        let sample = rows.into();
        Self::by_qr(
            sample,
            Design::new(Marginals::of(sample)?, intercept),
            rank::is_aliased,
        )
    }

    /// Fits the ascending `columns` that an earlier fit kept, under other weights. The rank is not decided again, so
    /// a column is left out only if these weights leave nothing of it but rounding error.
    ///
    /// # Errors
    /// As [`LeastSquares::from_rows`].
    pub fn on_columns(
        sample: Rows<'_>,
        intercept: bool,
        columns: &[usize],
    ) -> Result<Self, Failure> {
        let design = Design::among(Marginals::of(sample)?, intercept, |j| {
            columns.binary_search(&j).is_ok()
        });
        Self::by_qr(sample, design, rank::is_lost)
    }

    fn by_qr(
        sample: Rows<'_>,
        design: Design,
        is_dependent: fn(f64, f64) -> bool,
    ) -> Result<Self, Failure> {
        crate::failure::check_side(sample.width())?;
        let intercept = design.intercept;
        let reduced = qr::drop_dependent(qr::triangle(sample, &design)?, &design, is_dependent);
        let response_norm = design.norms[design.columns.len() - 1];
        let columns: Vec<usize> = reduced.kept.iter().map(|&at| design.columns[at]).collect();
        let slopes = reduced
            .kept
            .iter()
            .zip(&reduced.slopes)
            .map(|(&at, slope)| slope * response_norm / design.norms[at]);
        let inverse = InverseGram::from_scaled(
            &design.marginals,
            intercept,
            columns,
            invert_upper(reduced.upper.as_ref()),
        );
        let refined = refine::refine(sample, &design, &inverse, slopes.collect())?;
        let mut slopes = inverse
            .columns()
            .iter()
            .copied()
            .zip(refined.slopes)
            .collect::<Vec<_>>();
        let mut fitted_intercept = refined.intercept;
        if design.marginals.norm(sample.predictors(), intercept) == 0.0 {
            // A constant response varies only by rounding, which no slope should chase.
            slopes.clear();
            fitted_intercept = design
                .marginals
                .centre(sample.predictors(), intercept)
                .value();
        }
        let predictor = LinearPredictor::through_means(&design.marginals, intercept, slopes);
        let rss = design.settle(refined.rss, &predictor);
        Ok(Self {
            predictor,
            intercept: fitted_intercept,
            inverse,
            rss,
            marginals: design.marginals,
        })
    }
}

/// The columns that can explain something, then the response, each with the length that scales it to 1.
struct Design {
    marginals: Marginals,
    intercept: bool,
    columns: Vec<usize>,
    norms: Vec<f64>,
}

impl Design {
    fn new(marginals: Marginals, intercept: bool) -> Self {
        Self::among(marginals, intercept, |_| true)
    }

    fn among(marginals: Marginals, intercept: bool, is_wanted: impl Fn(usize) -> bool) -> Self {
        let response = marginals.width() - 1;
        let mut columns = marginals.informative(response, intercept);
        columns.retain(|&j| is_wanted(j));
        columns.push(response);
        let norms = columns
            .iter()
            .map(|&j| marginals.norm(j, intercept))
            .map(|norm| if norm > 0.0 { norm } else { 1.0 });
        Self {
            norms: norms.collect(),
            marginals,
            intercept,
            columns,
        }
    }

    /// The length that rounding can give to the error in a scaled column.
    fn coarseness(&self, position: usize) -> f64 {
        f64::EPSILON * self.marginals.norm(self.columns[position], false) / self.norms[position]
    }

    /// The sum of squares, or 0 if the rounding of the data could account for all of it.
    fn settle(&self, rss: f64, predictor: &LinearPredictor) -> f64 {
        let fitted: f64 = predictor
            .terms()
            .map(|(j, _, slope)| slope.abs() * self.marginals.norm(j, false))
            .sum();
        let response = self.marginals.norm(predictor.predictors(), false);
        if rss.sqrt() <= 4.0 * f64::EPSILON * (response + fitted) {
            0.0
        } else {
            rss
        }
    }
}

//! A regression as the shrinkage solvers see it: minimise ‖y − Zb‖² + penalty(b).
//!
//! Z holds the penalised columns, weighted, centred and standardised, with the unpenalised ones
//! projected out of both Z and y. It is held as cross-products when tall and as rows when wide.
//! Cost: O(k²) from moments, O(nk) from rows. Invariant: both forms give the same predictors.

use faer::MatRef;

use crate::cholesky::PIVOT_FLOOR;
use crate::growing_cholesky::GrowingCholesky;
use crate::products::row_squares;
use crate::{
    Cholesky, Failure, LinearPredictor, Marginals, Matrix, Moments, Sample, add_product, dot, gram,
    product,
};

/// How the columns are prepared before they are penalised.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Preparation {
    /// Whether to centre the columns and fit an intercept, which is never penalised.
    pub intercept: bool,
    /// Whether to divide each column by its standard deviation, with divisor n.
    pub standardize: bool,
    /// Columns that the penalty leaves alone.
    pub unpenalized: Vec<usize>,
}

/// A prepared regression, or just its predictors when there is no response.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(crate) form: Form,
    pub(crate) frame: Frame,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// The cross-products of [Z y].
    Gram(Matrix),
    /// [Z y] itself.
    Rows(Matrix),
}

/// The map between the user's columns and the solver's.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    marginals: Marginals,
    predictors: usize,
    intercept: bool,
    standardize: bool,
    /// The columns of Z, then the response if there is one.
    columns: Vec<usize>,
    free: Option<Free>,
}

/// The unpenalised columns U.
#[derive(Clone, Debug)]
struct Free {
    columns: Vec<usize>,
    factor: Cholesky,
    /// (UᵀU)⁻¹Uᵀ[Z y].
    fits: Matrix,
}

impl Problem {
    /// From the moments of `predictors` columns, and of a response if there is one more.
    ///
    /// # Errors
    /// [`Failure::Magnitude`].
    pub fn from_moments(
        moments: &Moments,
        predictors: usize,
        preparation: &Preparation,
    ) -> Result<Self, Failure> {
        let (mut frame, free) = Frame::new(moments.marginals()?, predictors, preparation);
        let mut all = [frame.columns.as_slice(), &free].concat();
        all.sort_unstable();
        let scales: Vec<f64> = all.iter().map(|&j| frame.scale(j)).collect();
        let products = moments.scaled_products(&all, &scales, frame.intercept);
        if free.is_empty() {
            return Ok(Self {
                form: Form::Gram(products),
                frame,
            });
        }
        let positions = |columns: &[usize]| {
            columns
                .iter()
                .map(|j| all.partition_point(|i| i < j))
                .collect::<Vec<_>>()
        };
        let at_free = positions(&free);
        let at_rest = positions(&frame.columns);
        let (kept, factor) = independent(&products.select(&at_free, &at_free))?;
        let cross = products.select(
            &kept.iter().map(|&i| at_free[i]).collect::<Vec<_>>(),
            &at_rest,
        );
        let free = Free::new(
            kept.iter().map(|&i| free[i]).collect(),
            factor,
            cross.clone(),
        );
        let mut products = products.select(&at_rest, &at_rest);
        add_product(
            products.as_mut(),
            -1.0,
            cross.as_ref().transpose(),
            free.fits.as_ref(),
        );
        products.mirror_lower();
        (0..at_rest.len()).for_each(|j| products[(j, j)] = products[(j, j)].max(0.0));
        frame.free = Some(free);
        Ok(Self {
            form: Form::Gram(products),
            frame,
        })
    }

    /// From a copy of the rows, which suits a sample with more columns than rows.
    ///
    /// # Errors
    /// [`Failure::Magnitude`].
    pub fn from_rows(sample: Sample<'_>, preparation: &Preparation) -> Result<Self, Failure> {
        let (mut frame, free) =
            Frame::new(Marginals::of(sample)?, sample.predictors(), preparation);
        let mut rows = frame.scaled(sample, &frame.columns);
        if !free.is_empty() {
            let (kept, factor) = independent(&gram(frame.scaled(sample, &free).as_ref()))?;
            let columns: Vec<usize> = kept.iter().map(|&i| free[i]).collect();
            let basis = frame.scaled(sample, &columns);
            let free = Free::new(
                columns,
                factor,
                product(basis.as_ref().transpose(), rows.as_ref()),
            );
            add_product(rows.as_mut(), -1.0, basis.as_ref(), free.fits.as_ref());
            frame.free = Some(free);
        }
        Ok(Self {
            form: Form::Rows(rows),
            frame,
        })
    }

    /// The means and spreads of the user's columns.
    pub fn marginals(&self) -> &Marginals {
        &self.frame.marginals
    }

    /// The user's columns that make up Z: those that are neither constant nor unpenalised.
    pub fn columns(&self) -> &[usize] {
        &self.frame.columns[..self
            .frame
            .columns
            .partition_point(|&j| j < self.frame.predictors)]
    }

    /// What the user's column `j` is divided by.
    pub fn scale(&self, j: usize) -> f64 {
        self.frame.scale(j)
    }

    /// The number of coefficients that no penalty touches, the intercept included.
    pub fn unpenalized_rank(&self) -> usize {
        usize::from(self.frame.intercept)
            + self
                .frame
                .free
                .as_ref()
                .map_or(0, |free| free.columns.len())
    }

    /// The diagonal of ZᵀZ.
    pub fn squares(&self) -> Vec<f64> {
        let square = |j: usize| match &self.form {
            Form::Gram(products) => products[(j, j)],
            Form::Rows(rows) => dot(rows.column(j), rows.column(j)),
        };
        (0..self.columns().len()).map(square).collect()
    }

    /// Zᵀy.
    pub(crate) fn cross(&self) -> Vec<f64> {
        let count = self.columns().len();
        match &self.form {
            Form::Gram(products) => products.column(count)[..count].to_vec(),
            Form::Rows(rows) => (0..count)
                .map(|j| dot(rows.column(j), rows.column(count)))
                .collect(),
        }
    }

    /// ZᵀZ in Gram form, Z in row form.
    pub(crate) fn matrix(&self) -> MatRef<'_, f64> {
        let count = self.columns().len();
        match &self.form {
            Form::Gram(products) => products.as_ref().submatrix(0, 0, count, count),
            Form::Rows(rows) => rows.as_ref().subcols(0, count),
        }
    }

    /// Whether the response varies by more than rounding.
    pub(crate) fn has_signal(&self) -> bool {
        self.frame
            .marginals
            .norm(self.frame.predictors, self.frame.intercept)
            > 0.0
    }

    /// The function, in the user's units, with these (position in Z, coefficient) pairs.
    pub(crate) fn predictor(
        &self,
        coefficients: impl IntoIterator<Item = (usize, f64)>,
    ) -> LinearPredictor {
        let frame = &self.frame;
        let mut terms: Vec<(usize, f64)> = coefficients.into_iter().collect();
        let mut free_terms = Vec::new();
        if let Some(free) = &frame.free {
            let mut fit = free.fits.column(frame.columns.len() - 1).to_vec();
            terms.iter().for_each(|&(at, coefficient)| {
                crate::add_scaled(&mut fit, -coefficient, free.fits.column(at))
            });
            free_terms.extend(free.columns.iter().copied().zip(fit));
        }
        terms
            .iter_mut()
            .for_each(|(at, _)| *at = frame.columns[*at]);
        let has_signal = self.has_signal();
        let slopes = terms
            .into_iter()
            .chain(free_terms)
            .filter(|_| has_signal)
            .map(|(j, b)| (j, b / frame.scale(j)));
        LinearPredictor::through_means(&frame.marginals, frame.intercept, slopes)
    }
}

impl Frame {
    /// The frame before any projection, and the unpenalised columns that can explain something.
    fn new(
        marginals: Marginals,
        predictors: usize,
        preparation: &Preparation,
    ) -> (Self, Vec<usize>) {
        let Preparation {
            intercept,
            standardize,
            ref unpenalized,
        } = *preparation;
        let informative = marginals.informative(predictors, intercept);
        let (free, mut columns): (Vec<usize>, Vec<usize>) =
            informative.iter().partition(|j| unpenalized.contains(j));
        columns.extend(predictors..marginals.width());
        (
            Self {
                marginals,
                predictors,
                intercept,
                standardize,
                columns,
                free: None,
            },
            free,
        )
    }

    fn scale(&self, j: usize) -> f64 {
        if self.standardize && j != self.predictors {
            self.marginals.scale(j)
        } else {
            1.0
        }
    }

    fn scaled(&self, sample: Sample<'_>, columns: &[usize]) -> Matrix {
        let roots: Vec<f64> = sample
            .weights()
            .iter()
            .map(|weight| weight.sqrt())
            .collect();
        Matrix::fill_columns(sample.nrows(), columns.len(), |position, out| {
            let j = columns[position];
            let centre = self.marginals.centre(j, self.intercept);
            let factor = self.scale(j).recip();
            sample.read_column(j, out);
            out.iter_mut()
                .zip(&roots)
                .for_each(|(value, root)| *value = centre.deviation(*value) * factor * root);
        })
    }

    /// Some of the fitted rows of [Z y], and their hat values in the unpenalised part of the fit.
    pub(crate) fn rows_and_free_hat(&self, sample: Sample<'_>) -> (Matrix, Vec<f64>) {
        let mut rows = self.scaled(sample, &self.columns);
        let base = if self.intercept {
            self.marginals.weight().recip()
        } else {
            0.0
        };
        let mut hat: Vec<f64> = sample
            .weights()
            .iter()
            .map(|weight| weight * base)
            .collect();
        if let Some(free) = &self.free {
            let mut basis = self.scaled(sample, &free.columns);
            add_product(rows.as_mut(), -1.0, basis.as_ref(), free.fits.as_ref());
            free.factor.whiten(basis.as_mut().transpose_mut());
            crate::add_scaled(&mut hat, 1.0, &row_squares(&basis));
        }
        (rows, hat)
    }
}

impl Free {
    fn new(columns: Vec<usize>, factor: Cholesky, mut cross: Matrix) -> Self {
        factor.solve_in_place(cross.as_mut());
        Self {
            columns,
            factor,
            fits: cross,
        }
    }
}

/// The columns of a Gram matrix that do not depend on earlier ones, and their factor.
pub(crate) fn independent(products: &Matrix) -> Result<(Vec<usize>, Cholesky), Failure> {
    let mut factor = GrowingCholesky::default();
    let mut kept = Vec::new();
    for j in 0..products.ncols() {
        let row = factor.next_row(
            kept.iter().map(|&i| products[(i, j)]).collect(),
            products[(j, j)],
        );
        if row.remainder > 2.0 * PIVOT_FLOOR * products[(j, j)] {
            factor.push(row);
            kept.push(j);
        }
    }
    loop {
        match Cholesky::new(products.select(&kept, &kept).as_ref(), 0.0) {
            // A small pivot magnifies the rounding of later ones, and so the two factorisations may disagree.
            Err(Failure::Singular { pivot }) => kept.remove(pivot),
            factor => return Ok((kept, factor?)),
        };
    }
}

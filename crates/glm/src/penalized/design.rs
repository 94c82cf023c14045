//! The columns as the penalised solver sees them: the unpenalised ones made orthonormal, then the others standardised.
//!
//! Ridge is unchanged by a rotation, so with more columns than rows it works on their principal components.
//! Otherwise the penalised columns are not copied, unless they are streamed or stored by rows.
//! Cost: O(nk), or O(n²k) for that rotation. Invariant: every coefficient vector maps back to one function of the original columns.

use core_linalg::{
    Failure, InverseGram, LeastSquares, LinearPredictor, Marginals, Matrix, Preparation, Sample,
    as_column, chunk_rows, product,
};
use risk::Error;

use crate::dense::Column;
use crate::estimate::Estimate;
use crate::problem::Problem;

pub(super) struct Design {
    marginals: Marginals,
    intercept: bool,
    free: Vec<usize>,
    free_basis: InverseGram,
    /// Each penalised column, with its centre and scale.
    penalized: Vec<(usize, f64, f64)>,
    rotation: Option<Matrix>,
}

impl Design {
    pub fn new(
        problem: &Problem<'_>,
        free: Vec<usize>,
        standardize: bool,
        is_ridge: bool,
    ) -> Result<Self, Error> {
        let explain = |failure| problem.schema.explain(failure);
        let intercept = problem.intercept;
        let width = problem.x.predictors();
        let marginals = Marginals::of(problem.sample()).map_err(explain)?;
        let free_columns = problem.x.columns(&free).map_err(explain)?;
        if !free.is_empty() {
            // No penalty can cure a separation by the columns that it leaves alone.
            let schema = problem.schema.with_terms(
                free.iter()
                    .map(|&j| risk::Term::numeric(&problem.schema.columns()[j]))
                    .collect(),
            );
            Estimate::of(
                &Problem {
                    schema: &schema,
                    ..problem.with_predictors(free_columns.as_ref())
                },
                false,
                None,
            )?;
        }
        let free_basis = LeastSquares::fit(
            problem.with_predictors(free_columns.as_ref()).sample(),
            intercept,
        )
        .map_err(explain)?
        .inverse;
        let columns: Vec<usize> = marginals
            .informative(width, intercept)
            .into_iter()
            .filter(|j| !free.contains(j))
            .collect();
        let rotation = (is_ridge && columns.len() > problem.y.len()).then(|| {
            let x = problem.x.columns(&columns)?;
            let preparation = Preparation {
                intercept,
                standardize,
                unpenalized: Vec::new(),
            };
            let rows = core_linalg::Problem::from_rows(
                Sample::new(x.as_ref(), None, problem.weights),
                &preparation,
            )?;
            Ok(rows.components(x.nrows())?.vectors)
        });
        let place = |j: usize| {
            (
                j,
                if intercept { marginals.mean(j) } else { 0.0 },
                if standardize { marginals.scale(j) } else { 1.0 },
            )
        };
        let penalized = columns.iter().copied().map(place).collect();
        Ok(Self {
            marginals,
            intercept,
            free,
            free_basis,
            penalized,
            rotation: rotation.transpose().map_err(explain)?,
        })
    }

    pub fn marginals(&self) -> &Marginals {
        &self.marginals
    }

    /// The number of leading columns that carry no penalty.
    pub fn free(&self) -> usize {
        self.free_basis.rank()
    }

    /// Each penalised column's sum of squares, if every row had this information.
    pub fn squares(&self, information: f64) -> Vec<f64> {
        self.penalized
            .iter()
            .map(|&(j, _, scale)| {
                information * (self.marginals.norm(j, self.intercept) / scale).powi(2)
            })
            .collect()
    }

    /// The prepared columns of the rows that this was made from.
    pub fn columns<'a>(&self, problem: &Problem<'a>) -> Result<Vec<Column<'a>>, Failure> {
        let length = chunk_rows(self.penalized.len());
        let free = |rows: Sample<'_>| {
            self.free_basis.orthonormal_rows(Sample::new(
                rows.columns(&self.free).as_ref(),
                None,
                None,
            ))
        };
        let mut columns = Column::stack(problem.x.map_chunks(length, |rows, _| free(rows))?);
        let borrow = |&(j, centre, scale): &(usize, f64, f64)| {
            Some(Column {
                values: problem.x.held()?.borrow_column(j)?.into(),
                centre,
                factor: scale.recip(),
            })
        };
        match self
            .penalized
            .iter()
            .map(borrow)
            .collect::<Option<Vec<_>>>()
            .filter(|_| self.rotation.is_none())
        {
            Some(borrowed) => columns.extend(borrowed),
            None => columns.extend(Column::stack(
                problem
                    .x
                    .map_chunks(length, |rows, _| self.penalized_rows(rows))?,
            )),
        }
        Ok(columns)
    }

    fn penalized_rows(&self, rows: Sample<'_>) -> Matrix {
        let standardized = Matrix::fill_columns(rows.nrows(), self.penalized.len(), |at, out| {
            let (j, centre, scale) = self.penalized[at];
            rows.read_column(j, out);
            out.iter_mut()
                .for_each(|value| *value = (*value - centre) * scale.recip());
        });
        match &self.rotation {
            Some(rotation) => product(standardized.as_ref(), rotation.as_ref()),
            None => standardized,
        }
    }

    /// The function of the original columns with these coefficients on the prepared ones.
    pub fn predictor(&self, coefficients: &[f64]) -> LinearPredictor {
        let (free, penalized) = coefficients.split_at(self.free());
        let unrotated = self
            .rotation
            .as_ref()
            .map(|rotation| product(rotation.as_ref(), as_column(penalized)));
        let slopes = unrotated.as_ref().map_or(penalized, Matrix::values);
        let width = self.marginals.width() - 1;
        let terms = self
            .penalized
            .iter()
            .zip(slopes)
            .map(|(&(j, centre, scale), slope)| (j, centre, slope / scale));
        self.free_basis
            .predictor(free)
            .renumbered(width, |at| Some(self.free[at]))
            .plus(1.0, &LinearPredictor::new(width, 0.0, terms))
    }
}

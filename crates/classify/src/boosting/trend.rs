//! A straight line that boosting starts from on ordered rows, since trees cannot carry a trend past the values that they saw.
//!
//! It is the least-squares line in the target's last known value, if a column holds that, or else in a column that only rises
//! with time, such as the year. Cost: one sort. Invariant: unordered rows, and classes, get none.

use risk::{Dataset, Error, MatRef, Persistence};
use serde::{Deserialize, Serialize};

/// Two values are a break, which a tree takes better than a line does.
const FEWEST_STEPS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Trend {
    /// A coded column of numbers.
    pub column: usize,
    centre: f64,
    slope: f64,
}

impl Trend {
    pub fn of(data: &Dataset<'_>) -> Result<Option<Self>, Error> {
        let schema = data.schema();
        let Some(times) = data.times().filter(|_| schema.classes().is_empty()) else {
            return Ok(None);
        };
        let codes = data.codes()?;
        let column = match Persistence::of(data, None)? {
            Some(Persistence::Column(name)) => {
                Some(schema.coded_columns_of(schema.term(&name)?).start)
            }
            _ => {
                let mut order: Vec<usize> = (0..times.len()).collect();
                order.sort_by_key(|&row| times[row]);
                let numeric = (0..schema.terms().len())
                    .filter(|&term| schema.terms()[term].levels().is_none());
                numeric
                    .flat_map(|term| schema.coded_columns_of(term))
                    .find(|&column| rises(codes.view(), column, &order))
            }
        };
        let y = data.y()?;
        Ok(column.and_then(|column| Self::least_squares(codes.view(), column, y, data)))
    }

    fn least_squares(
        codes: MatRef<'_, f64>,
        column: usize,
        y: &[f64],
        data: &Dataset<'_>,
    ) -> Option<Self> {
        let x = |row: usize| codes[(row, column)];
        let sum = |term: &dyn Fn(usize) -> f64| {
            (0..y.len())
                .filter(|&row| !x(row).is_nan())
                .map(|row| data.weight(row) * term(row))
                .sum::<f64>()
        };
        let centre = sum(&x) / sum(&|_| 1.0);
        let level = sum(&|row| y[row]) / sum(&|_| 1.0);
        let slope = sum(&|row| (x(row) - centre) * (y[row] - level))
            / sum(&|row| (x(row) - centre).powi(2));
        slope.is_normal().then_some(Self {
            column,
            centre,
            slope,
        })
    }

    /// What it adds to each row's forecast, which is nothing where the column has a gap.
    pub fn values<'a>(self, codes: MatRef<'a, f64>) -> impl Iterator<Item = f64> + 'a {
        codes.col(self.column).iter().map(move |x| {
            if x.is_nan() {
                0.0
            } else {
                self.slope * (x - self.centre)
            }
        })
    }
}

/// Whether a column never falls along these rows, and rises more than once.
fn rises(codes: MatRef<'_, f64>, column: usize, order: &[usize]) -> bool {
    let steps = || {
        order
            .windows(2)
            .map(|pair| codes[(pair[1], column)] - codes[(pair[0], column)])
    };
    steps().all(|step| step >= 0.0) && steps().filter(|&step| step > 0.0).count() >= FEWEST_STEPS
}

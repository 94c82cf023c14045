//! The sandwich of a fit of one equation to rows that stay in their partitions.
//!
//! Cost: one pass for each way of clustering, and one that reads no predictor to list its clusters. Each cluster's influence comes to the
//! driver, unless they are so many that the rows are regrouped and only the squares do.

use std::sync::Arc;

use core_linalg::{InverseGram, Matrix, Moments, StdErrors, add_scaled, dot};
use learn::labels::number_in_order;
use learn::typetag;
use serde::{Deserialize, Serialize};

use super::clusters::{Clusters, Sandwich, clustered_variances};
use super::weights::{show_sampling, weight_moments};
use super::{Residuals, Robust};
use crate::parts::{Label, Part, Parts, Pass, Sums};
use crate::structure::is_series_of_parts;
use crate::{Dataset, Error, label_horizon_of_parts};

/// The most influences that are brought to the driver only to be squared (32 MB).
const MOST_INFLUENCES: usize = 1 << 22;
/// A hat value this close to 1 is 1, to the accuracy that it is known.
const FULL_LEVERAGE: f64 = 1.0 - 1e-8;

/// A fitted equation, as a worker needs it.
#[typetag::serde]
pub trait RowScores: Send + Sync {
    /// The slope of each row's weighted log-likelihood in its linear predictor, and its weighted information about that.
    ///
    /// # Errors
    /// If the rows do not suit the equation.
    fn scores(&self, data: &Dataset<'_>) -> Result<(Vec<f64>, Vec<f64>), Error>;
}

/// A fit to rows in partitions.
pub struct OnParts<'a> {
    parts: &'a Parts,
    fit: Fit,
}

#[derive(Clone, Serialize, Deserialize)]
struct Fit {
    equation: Arc<dyn RowScores>,
    inverse: InverseGram,
}

/// A way of clustering: a label, and the first key of each cluster unless every key has its own.
type Way = (Label, Option<Vec<u64>>);

/// The influence of each cell of one or two ways.
#[derive(Serialize, Deserialize)]
struct Influencing {
    fit: Fit,
    ways: Vec<Way>,
}

learn::pass_kind!("influences", Influencing);

impl Pass for Influencing {
    type Answer = Sums<[u64; 2]>;

    fn map(&self, part: &Part) -> Result<Self::Answer, Error> {
        let data = &part.data;
        let Fit { equation, inverse } = &self.fit;
        let mut cells = vec![[0; 2]; part.nrows()];
        for (side, (label, firsts)) in self.ways.iter().enumerate() {
            let cluster = |key: u64| {
                firsts.as_ref().map_or(key, |firsts| {
                    firsts.partition_point(|&first| first <= key) as u64
                })
            };
            cells
                .iter_mut()
                .zip(part.keys(label).unwrap_or_default())
                .for_each(|(cell, key)| cell[side] = cluster(key));
        }
        let (of_row, keys) = number_in_order(&cells);
        let mut has_weight = vec![false; keys.len()];
        of_row
            .iter()
            .enumerate()
            .for_each(|(row, &cell)| has_weight[cell] |= data.weight(row) > 0.0);
        let weighed: Vec<usize> = (0..keys.len()).filter(|&cell| has_weight[cell]).collect();
        let width = inverse.columns().len() + 1;
        if weighed.is_empty() {
            return Ok(Sums::new(Vec::new(), width, Vec::new()));
        }

        let of_row: Vec<u32> = of_row.into_iter().map(|cell| cell as u32).collect();
        let sums = inverse.cluster_sums(
            data.unlabelled_rows()?,
            &equation.scores(data)?.0,
            &of_row,
            keys.len(),
        );
        let influences = inverse.coefficients(
            sums.map_err(|failure| data.schema().explain(failure))?
                .as_ref(),
        );
        let values = weighed
            .iter()
            .flat_map(|&cell| influences.row(cell))
            .collect();
        Ok(Sums::new(
            weighed.iter().map(|&cell| *keys[cell]).collect(),
            width,
            values,
        ))
    }

    fn merge(&self, earlier: Self::Answer, later: Self::Answer) -> Result<Self::Answer, Error> {
        earlier.merge(later)
    }
}

/// The number of cells, each of which is whole in one part, and then each coefficient's Σψ².
#[derive(Serialize, Deserialize)]
struct Squaring(Influencing);

learn::pass_kind!("squared_influences", Squaring);

impl Pass for Squaring {
    type Answer = Vec<f64>;

    fn map(&self, part: &Part) -> Result<Vec<f64>, Error> {
        let influences = self.0.map(part)?;
        let columns = (0..=self.0.fit.inverse.columns().len()).map(|j| influences.column(j));
        Ok([influences.keys().len() as f64]
            .into_iter()
            .chain(columns.map(|column| dot(&column, &column)))
            .collect())
    }

    fn merge(&self, mut earlier: Vec<f64>, later: Vec<f64>) -> Result<Vec<f64>, Error> {
        add_scaled(&mut earlier, 1.0, &later);
        Ok(earlier)
    }
}

/// Each coefficient's Σψ² over single observations, or the place of a row whose leverage is 1.
#[derive(Serialize, Deserialize)]
struct SquaringRows {
    fit: Fit,
    deletes_rows: bool,
}

learn::pass_kind!("squared_row_influences", SquaringRows);

impl Pass for SquaringRows {
    type Answer = Result<Vec<f64>, usize>;

    fn map(&self, part: &Part) -> Result<Self::Answer, Error> {
        let data = &part.data;
        let Fit { equation, inverse } = &self.fit;
        let explain = |failure| data.schema().explain(failure);
        let rows = match data.unlabelled_rows() {
            Err(Error::Empty) => return Ok(Ok(vec![0.0; inverse.columns().len() + 1])),
            rows => rows?,
        };
        let (mut scores, information) = equation.scores(data)?;
        let copies = |row: usize| data.copies(row).max(1.0);
        if self.deletes_rows {
            for (row, leverage) in rows
                .map_rows(|batch| inverse.leverages(batch))
                .map_err(explain)?
                .into_iter()
                .enumerate()
            {
                match leverage * information[row] / copies(row) {
                    FULL_LEVERAGE.. => return Ok(Err(part.positions[row])),
                    hat => scores[row] /= 1.0 - hat,
                }
            }
        }
        // A row's copies err independently, whereas a relative weight multiplies one error.
        scores
            .iter_mut()
            .enumerate()
            .for_each(|(row, score)| *score /= copies(row).sqrt());
        Ok(Ok(super::clusters::variances(&[inverse
            .sandwich_errors(rows, &scores)
            .map_err(explain)?])))
    }

    fn merge(&self, earlier: Self::Answer, later: Self::Answer) -> Result<Self::Answer, Error> {
        Ok(earlier.and_then(|mut squares| {
            add_scaled(&mut squares, 1.0, &later?);
            Ok(squares)
        }))
    }
}

/// The moments of the rows' weights and squared Pearson residuals.
#[derive(Serialize, Deserialize)]
struct Weighing(Fit);

learn::pass_kind!("pearson_residuals", Weighing);

impl Pass for Weighing {
    type Answer = Moments;

    fn map(&self, part: &Part) -> Result<Moments, Error> {
        let (scores, information) = self.0.equation.scores(&part.data)?;
        weight_moments(&part.data, |row| {
            if information[row] > 0.0 {
                scores[row].powi(2) / information[row]
            } else {
                0.0
            }
        })
    }

    fn merge(&self, mut earlier: Moments, later: Moments) -> Result<Moments, Error> {
        earlier.absorb(&later);
        Ok(earlier)
    }
}

impl<'a> OnParts<'a> {
    /// `inverse` is that of the equation's information.
    pub fn new(
        parts: &'a Parts,
        equation: impl RowScores + 'static,
        inverse: &InverseGram,
    ) -> Self {
        Self {
            parts,
            fit: Fit {
                equation: Arc::new(equation),
                inverse: inverse.clone(),
            },
        }
    }

    /// The rows with this label. Undated ones are each a time.
    fn rows_with(&self, label: &Label) -> Result<Parts, Error> {
        if *label == Label::Time && self.outline().times().is_none() {
            return self.parts.with_places_as_times(1);
        }
        Ok(self.parts.clone())
    }

    fn influencing<'c>(
        &self,
        ways: impl IntoIterator<Item = &'c Clusters>,
    ) -> Result<Influencing, Error> {
        let way = |clusters: &Clusters| {
            let mut firsts = None;
            if clusters.is_joined() {
                let mut keys: Vec<(usize, u64)> = self
                    .parts
                    .spread(&clusters.label)?
                    .weighed_keys()
                    .into_iter()
                    .enumerate()
                    .collect();
                keys.dedup_by_key(|(set, _)| clusters.of_set(*set));
                firsts = Some(keys.into_iter().map(|(_, key)| key).collect());
            }
            Ok((clusters.label.clone(), firsts))
        };
        Ok(Influencing {
            fit: self.fit.clone(),
            ways: ways.into_iter().map(way).collect::<Result<_, Error>>()?,
        })
    }

    fn table(&self, influencing: Influencing) -> Result<Matrix, Error> {
        let sums = self.rows_with(&influencing.ways[0].0)?.run(influencing)?;
        Ok(Matrix::from_fn(
            sums.keys().len(),
            self.fit.inverse.columns().len() + 1,
            |cell, j| sums.of(cell)[j],
        ))
    }
}

impl Sandwich for OnParts<'_> {
    fn outline(&self) -> &Dataset<'_> {
        self.parts.outline()
    }

    fn sizes(&self) -> Result<(f64, usize), Error> {
        Ok((
            self.parts.observations()?,
            self.parts.totals()?.weighed_rows,
        ))
    }

    fn label_horizon(&self) -> Result<Option<usize>, Error> {
        label_horizon_of_parts(self.parts)
    }

    fn is_series(&self) -> Result<bool, Error> {
        is_series_of_parts(self.parts)
    }

    fn count(&self, label: &Label) -> Result<usize, Error> {
        Ok(self.rows_with(label)?.spread(label)?.weighed_keys().len())
    }

    fn influences(&self, clusters: &Clusters) -> Result<Matrix, Error> {
        self.table(self.influencing([clusters])?)
    }

    fn variances(&self, first: &Clusters, second: Option<&Clusters>) -> Result<Vec<f64>, Error> {
        let ways = || [first].into_iter().chain(second);
        let influencing = self.influencing(ways())?;
        let size = ways().fold(self.fit.inverse.columns().len() + 1, |size, way| {
            size.saturating_mul(way.count())
        });
        if size <= MOST_INFLUENCES || ways().any(Clusters::is_joined) {
            return Ok(clustered_variances(&self.table(influencing)?));
        }
        // Tables are most often sorted by date, and then few rows need move.
        let time = self
            .parts
            .schema()
            .side_columns()
            .time
            .clone()
            .map(Label::Cluster);
        let label = if ways().any(|way| Some(&way.label) == time.as_ref()) {
            &Label::Time
        } else {
            &first.label
        };
        let sums = self.parts.with_whole(label)?.run(Squaring(influencing))?;
        Ok(sums[1..]
            .iter()
            .map(|squares| squares * sums[0] / (sums[0] - 1.0))
            .collect())
    }
}

impl Residuals for OnParts<'_> {
    fn with_sandwich<T>(&self, work: impl FnOnce(&dyn Sandwich) -> T) -> T {
        work(self)
    }

    fn errors_by_row(&self, robust: Robust, residual_df: f64) -> Result<Vec<StdErrors>, Error> {
        let deletes_rows = robust == Robust::Hc3;
        let squares = self.parts.run(SquaringRows {
            fit: self.fit.clone(),
            deletes_rows,
        })?;
        let squares = squares.map_err(|row| Error::FullLeverage {
            row,
            what: "HC3",
            remedy: "use HC1, or drop that row",
        })?;
        let factor = if deletes_rows {
            1.0
        } else {
            self.parts.observations()? / residual_df
        };
        Ok(vec![
            super::clusters::std_errors(&squares, 1)[0].scaled(factor.sqrt()),
        ])
    }

    fn has_sampling_weights(&self) -> Result<bool, Error> {
        Ok(self.outline().weights_are_relative()
            && show_sampling(&*self.parts.recall(Weighing(self.fit.clone()))?))
    }

    fn pearson(&self) -> Result<f64, Error> {
        let moments = self.parts.recall(Weighing(self.fit.clone()))?;
        Ok(moments.weight() * moments.mean(1))
    }
}

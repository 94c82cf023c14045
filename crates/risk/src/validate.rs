//! Cross-validation of any learner. Tuning and transforms are learners too, so nesting is composition.

use std::ops::Range;

use learn::means::standard_error;

use crate::parts::Folded;
use crate::score::rank_correlation;
use crate::{
    Dataset, Error, FoldLosses, Forecast, Judged, Learner, Metric, Scores, Splits, Splitter,
};

/// A fold's training rows are short of a class just when its test rows are rich in it, so an AUC pooled over folds is too
/// low. With fewer rows a fold than this, that is by over a few hundredths, and only rows of one fold are compared.
const FEWEST_TO_POOL: usize = 10;

/// The held-out forecasts of every split, and their scores.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrossValidation {
    /// The number of test rows, over all the splits.
    pub count: usize,
    /// Those rows, split by split. For rows in partitions, they are the ones in the [sample](crate::parts::Parts::sample).
    pub rows: Vec<usize>,
    /// The forecast of each of those rows, by the model that did not see it.
    pub forecast: Forecast,
    /// The scores of those forecasts, pooled. R² is about each fold's own training mean. The AUC of very small folds is
    /// taken within them, so leave-one-out has none.
    pub scores: Scores,
    /// For a number, the information coefficient of the forecasts less their fold's training mean.
    ///
    /// A fold's training mean is low just when its test rows are high, which drags the pooled IC
    /// in `scores` down: a model of the mean alone scores −1 under leave-one-out.
    pub net_ic: Option<f64>,
    /// Each split's MSPE or error rate, leaving out a split whose test rows have no weight.
    pub fold_losses: Vec<f64>,
    /// The standard error of [`Scores::loss`]: the standard deviation of the fold losses over √folds.
    pub std_error: Option<f64>,
    /// Each (fold, class) for which the training rows had none of that class. Folds count from 1.
    pub absent_classes: Vec<(usize, String)>,
}

/// Fits `learner` to the training rows of each split and scores it on the test rows.
///
/// Everything that the learner does, tuning and imputing included, is repeated inside each split.
///
/// # Errors
/// The splitter's error, or the first fold's as [`Error::InFold`].
pub fn cross_validate(
    learner: &(impl Learner + ?Sized),
    data: &Dataset<'_>,
    splitter: &(impl Splitter + ?Sized),
) -> Result<CrossValidation, Error> {
    let splits = splitter.split(data)?;
    CrossValidation::of(data, &splits, &learner.held_out(data, &splits)?)
}

impl CrossValidation {
    /// Scores a forecast of each split's test rows.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn of(data: &Dataset<'_>, splits: &Splits, forecasts: &[Forecast]) -> Result<Self, Error> {
        let y = data.y()?;
        let centre = data.response_mean()?;
        splits.check(data)?;
        Error::check_shape(
            "forecasts, one for each split,",
            splits.count(),
            forecasts.len(),
        )?;
        let weights = BlockSums::of(splits, |row| data.weight(row));
        let deviations = BlockSums::of(splits, |row| data.weight(row) * (y[row] - centre));

        let mut rows = Vec::new();
        let mut training_means = Vec::new();
        let mut fold_losses = Vec::new();
        for (split, forecast) in splits.iter().zip(forecasts) {
            let test = split.test_rows();
            let weight: f64 = test.iter().map(|&row| data.weight(row)).sum();
            if weight > 0.0 {
                fold_losses.push(
                    Metric::usual_for(data.schema())
                        .total(forecast, &data.select_outcomes(&test))?
                        / weight,
                );
            }
            rows.extend(test);
            training_means.resize(
                rows.len(),
                centre + deviations.over(split.train_blocks()) / weights.over(split.train_blocks()),
            );
        }
        let forecast = Forecast::concat(forecasts);
        let tested = data.select_outcomes(&rows);
        let mut scores = Scores::against(&forecast, &tested, |position| training_means[position])?;
        if let Scores::Classification(scores) = &mut scores
            && scores.auc.is_some()
            && rows.len() < FEWEST_TO_POOL * splits.count()
        {
            scores.auc = auc_within_folds(data, splits, forecasts)?;
        }
        let net_ic = scores.regression().and_then(|scores| {
            let rounding = 1e-12 * scores.root_mspe + 16.0 * f64::EPSILON * centre.abs();
            let net = forecast
                .values
                .iter()
                .zip(&training_means)
                .map(|(value, mean)| value - mean);
            rank_correlation(
                &net.map(|net| if net.abs() > rounding { net } else { 0.0 })
                    .collect::<Vec<_>>(),
                tested.y().ok()?,
                tested.weights(),
            )
        });
        let absent_classes = absent_classes(data, y, splits);
        Ok(Self {
            count: rows.len(),
            rows,
            forecast,
            scores,
            net_ic,
            std_error: error_of_folds(&fold_losses, repeats(splits)),
            fold_losses,
            absent_classes,
        })
    }

    /// The mean of another loss and its standard error, given the data and splits that this came from.
    ///
    /// # Errors
    /// As [`Metric::total`].
    pub fn loss_by(
        &self,
        metric: Metric,
        data: &Dataset<'_>,
        splits: &Splits,
    ) -> Result<(f64, Option<f64>), Error> {
        let losses = metric.by_row_of_folds(
            &self.forecast,
            &data.select_outcomes(&self.rows),
            &splits.test_sizes(),
        )?;
        let mut weighted = self
            .rows
            .iter()
            .zip(losses)
            .map(|(&row, loss)| (data.weight(row), data.weight(row) * loss));
        let add = |sum: (f64, f64), fold: (f64, f64)| (sum.0 + fold.0, sum.1 + fold.1);
        let folds: Vec<(f64, f64)> = splits
            .iter()
            .map(|split| {
                weighted
                    .by_ref()
                    .take(split.test_size())
                    .fold((0.0, 0.0), add)
            })
            .collect();
        let means: Vec<f64> = folds
            .iter()
            .filter(|(weight, _)| *weight > 0.0)
            .map(|(weight, total)| total / weight)
            .collect();
        let (weight, total) = folds.into_iter().fold((0.0, 0.0), add);
        Ok((total / weight, error_of_folds(&means, repeats(splits))))
    }

    /// That of one of the models which were `judged` on the folds of some rows in partitions, with the mean and standard error of the
    /// comparison's loss if there was one.
    ///
    /// # Errors
    /// The engine's.
    pub fn of_parts(
        folded: &Folded,
        judged: &Judged,
        model: usize,
    ) -> Result<(Self, (f64, Option<f64>)), Error> {
        let parts = &folded.parts;
        let repeats = judged.rows as f64 / parts.nrows()? as f64;
        let means = |folds: &[FoldLosses]| {
            folds
                .iter()
                .map(|fold| fold.totals[model] / fold.weight)
                .collect::<Vec<_>>()
        };
        let weight: f64 = judged.losses.iter().map(|fold| fold.weight).sum();
        let loss = judged
            .losses
            .iter()
            .map(|fold| fold.totals[model] / weight)
            .sum();
        let fold_losses = means(&judged.usual_losses);

        let mut absent_classes = Vec::new();
        for (fold, side) in folded
            .sides()
            .iter()
            .enumerate()
            .filter(|_| !parts.schema().classes().is_empty())
        {
            let shares = parts
                .schema()
                .classes()
                .iter()
                .zip(parts.select(&side.train).totals()?.means()?);
            absent_classes.extend(
                shares
                    .filter(|&(_, share)| share == 0.0)
                    .map(|(class, _)| (fold + 1, class.clone())),
            );
        }
        let sampled = parts.sample()?.rows.positions;
        let sample = judged.sample.as_ref().ok_or(Error::Empty)?;
        let validation = Self {
            count: judged.rows,
            rows: sample
                .positions
                .iter()
                .map(|row| sampled.partition_point(|known| known < row))
                .collect(),
            forecast: sample.forecasts[model].clone(),
            scores: judged.scores[model].clone(),
            net_ic: judged.net_ics[model],
            std_error: error_of_folds(&fold_losses, repeats),
            fold_losses,
            absent_classes,
        };
        Ok((
            validation,
            (loss, error_of_folds(&means(&judged.losses), repeats)),
        ))
    }
}

/// Splits that test each row r times hold only as much evidence as an r-th as many separate ones.
fn error_of_folds(losses: &[f64], repeats: f64) -> Option<f64> {
    Some(standard_error(losses)? * repeats.max(1.0).sqrt())
}

fn repeats(splits: &Splits) -> f64 {
    splits.test_sizes().iter().sum::<usize>() as f64 / splits.block_of_row().len() as f64
}

/// The share of the pairs of rows, one of each class and both of one fold, that are in the right order.
fn auc_within_folds(
    data: &Dataset<'_>,
    splits: &Splits,
    forecasts: &[Forecast],
) -> Result<Option<f64>, Error> {
    let mut pairs = 0.0;
    let mut wrong = 0.0;
    for (split, forecast) in splits.iter().zip(forecasts) {
        let test = data.select_outcomes(&split.test_rows());
        let own_pairs: f64 = test.class_weights()?.iter().product();
        if own_pairs > 0.0 {
            pairs += own_pairs;
            wrong += own_pairs * Metric::Auc.total(forecast, &test)? / test.total_weight();
        }
    }
    Ok((pairs > 0.0).then(|| 1.0 - wrong / pairs))
}

fn absent_classes(data: &Dataset<'_>, y: &[f64], splits: &Splits) -> Vec<(usize, String)> {
    let mut absent = Vec::new();
    for (class, name) in data.schema().classes().iter().enumerate() {
        let members = BlockSums::of(splits, |row| {
            f64::from(y[row] as usize == class && data.weight(row) > 0.0)
        });
        let lacking = splits
            .iter()
            .enumerate()
            .filter(|(_, split)| members.over(split.train_blocks()) == 0.0);
        absent.extend(lacking.map(|(fold, _)| (fold + 1, name.clone())));
    }
    absent.sort_by_key(|(fold, _)| *fold);
    absent
}

/// Running totals by block, which give a split's sum without visiting its rows.
struct BlockSums(Vec<f64>);

impl BlockSums {
    fn of(splits: &Splits, value: impl Fn(usize) -> f64) -> Self {
        let mut totals = vec![0.0; splits.block_count() + 1];
        splits
            .block_of_row()
            .iter()
            .enumerate()
            .for_each(|(row, &block)| totals[block as usize + 1] += value(row));
        (1..totals.len()).for_each(|block| totals[block] += totals[block - 1]);
        Self(totals)
    }

    fn over(&self, runs: &[Range<usize>]) -> f64 {
        runs.iter()
            .map(|run| self.0[run.end] - self.0[run.start])
            .sum()
    }
}

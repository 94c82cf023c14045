//! Which columns play which part, and what is done to them before a model sees them.

use outsample::catalogue::Domain::{Choice, NonNegative, Text, Whole};
use outsample::catalogue::Usage;
use outsample::classify::Costs;
use outsample::risk::{DateStep, Expand, Matrix, Task};
use outsample::{Goal, Preprocessing};
use table::Missing;

use super::group::options;

options! {
    /// What is predicted.
    Target {
        /// The column to predict
        target: Option<String> = one("COL", Text),
        /// Whether the target is a number or a class (default: the model's own task)
        task: Option<Task> = one("TASK", Choice(&["regression", "classification"])),
        /// On a panel, whether to predict the target's level, or only to rank the rows of each date (default: both in compare, rank in
        /// backtest, level in fit)
        goal: Option<Goal> = one("GOAL", Choice(&["level", "rank"])),
        /// The positive one of two classes (default: the later in sorted order)
        positive: Option<String> = one("LEVEL", Text),
        /// Predict the class of least expected cost, given the costs of calling a true 0 a 1 and a true 1 a 0;
        /// for more classes, the whole matrix, with a row for each true class
        costs: Option<Vec<f64>> = list("C01,C10", NonNegative),
        /// Fit no intercept
        no_intercept: bool = flag(),
    }
}

options! {
    /// The predictors and the weights.
    Columns {
        /// The predictors (default: every column that has no other role)
        features: Option<Vec<String>> = list("A,B", Text),
        /// Columns to leave out
        drop: Vec<String> = list("A,B", Text),
        /// Numeric columns to treat as categories; text and boolean ones already are
        categorical: Vec<String> = list("A,B", Text),
        /// Columns to treat as numbers, although they are padded with zeros or stored as text
        numeric: Vec<String> = list("A,B", Text),
        /// Transform each numeric predictor among the rows of its date; several steps are taken in order
        by_date: Vec<DateStep> = list("STEP", Choice(&["rank", "zscore", "demean", "winsorize"])),
        /// Add powers of the numeric columns, up to this one
        degree: Option<usize> = one("D", Whole(1, u16::MAX as u64)),
        /// Add the product of each pair of columns
        interactions: bool = flag(),
        /// A column that says how many copies of itself each row stands for
        counts: Option<String> = one("COL", Text),
        /// A column of relative weights, such as market values or precisions
        weights: Option<String> = one("COL", Text),
        /// What to do with a row that lacks a predictor. With keep, trees learn where gaps go, and other models get the median and a 0/1
        /// marker (default: keep; drop for select, pca and unpenalised regressions)
        missing: Option<Missing> = one("POLICY", Choice(&["drop", "impute", "keep", "error"])),
        /// Whether a few values far from all others in their column, such as 9999, count as missing (default: missing in compare; otherwise keep)
        extremes: Option<Extremes> = one("POLICY", Choice(&["keep", "missing"])),
        /// Leave the columns in their own units where a method would standardise them
        no_standardize: bool = flag(),
    }
}

/// What to do with a few values that lie far from all the others in their column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extremes {
    /// Believe them.
    Keep,
    /// Take them for missing values.
    Missing,
}

impl Target {
    pub(crate) fn cost_matrix(&self) -> Result<Option<Costs>, Usage> {
        let costs = match self.costs.as_deref() {
            None => return Ok(None),
            Some(&[false_alarm, miss]) => Costs::of_two(false_alarm, miss),
            Some(all) => {
                let side = all.len().isqrt();
                Usage::refuse(
                    side < 2 || side * side != all.len(),
                    "⟨costs⟩ takes two numbers, or a square matrix row by row",
                )?;
                Costs::new(Matrix::from_fn(side, side, |truth, choice| {
                    all[truth * side + choice]
                }))
            }
        };
        costs.map(Some).map_err(|error| Usage(error.to_string()))
    }

    /// The task to read the target for, given the model's own.
    pub(crate) fn task_given(&self, usual: Task) -> Task {
        match self.task {
            Some(task) => task,
            None if usual == Task::Either && self.costs.is_some() => Task::Classification,
            None => usual,
        }
    }
}

impl Columns {
    pub(crate) fn check(&self) -> Result<(), Usage> {
        Usage::refuse(
            self.features.is_some() && !self.drop.is_empty(),
            "⟨features⟩ cannot be used with ⟨drop⟩",
        )?;
        Usage::refuse(
            self.counts.is_some() && self.weights.is_some(),
            "⟨counts⟩ cannot be used with ⟨weights⟩",
        )
    }

    /// The steps ahead of a model.
    pub(crate) fn preprocessing(&self) -> Preprocessing {
        let expand = Expand::default()
            .degree(self.degree.unwrap_or(1))
            .interactions(self.interactions);
        Preprocessing {
            impute: self.missing == Some(Missing::Impute),
            expand: (expand != Expand::default()).then_some(expand),
            all_levels: false,
        }
    }
}

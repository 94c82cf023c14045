//! Which columns play which part, and what is done to them before a model sees them.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use outsample::Preprocessing;
use outsample::classify::Costs;
use outsample::risk::{Expand, Matrix};
use table::{Missing, Roles, Task};

use crate::Usage;
use crate::models::knobs::non_negative;

#[derive(Args)]
#[command(next_help_heading = "Target")]
pub struct TargetOptions {
    /// The column to predict
    #[arg(long, value_name = "COL")]
    pub target: String,

    /// Whether the target is a number or a class [default: the model's own task]
    #[arg(long)]
    task: Option<TaskName>,

    /// The positive one of two classes [default: the later in sorted order]
    #[arg(long, value_name = "LEVEL")]
    positive: Option<String>,

    /// Predict the class of least expected cost, given the costs of calling a true 0 a 1 and a true 1 a 0;
    /// for more classes, the whole matrix, with a row for each true class
    #[arg(long, value_name = "C01,C10", value_delimiter = ',', value_parser = non_negative)]
    pub costs: Option<Vec<f64>>,

    /// Fit no intercept
    #[arg(long)]
    pub no_intercept: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum TaskName {
    Regression,
    Classification,
}

impl TargetOptions {
    pub fn cost_matrix(&self) -> Result<Option<Costs>, Usage> {
        let costs = match self.costs.as_deref() {
            None => return Ok(None),
            Some(&[false_alarm, miss]) => Costs::of_two(false_alarm, miss),
            Some(all) => {
                let side = all.len().isqrt();
                Usage::first_of([(
                    side < 2 || side * side != all.len(),
                    "--costs takes two numbers, or a square matrix row by row",
                )])?;
                Costs::new(Matrix::from_fn(side, side, |truth, choice| all[truth * side + choice]))
            }
        };
        costs.map(Some).map_err(|error| Usage(error.to_string()))
    }

    /// Adds the target to `roles`, for a model whose own task is `usual`.
    pub fn assign(&self, roles: Roles, usual: Task) -> Roles {
        let task = match self.task {
            Some(TaskName::Regression) => Task::Regression,
            Some(TaskName::Classification) => Task::Classification,
            None if usual == Task::Either && self.costs.is_some() => Task::Classification,
            None => usual,
        };
        Roles { target: Some(self.target.clone()), task, positive: self.positive.clone(), ..roles }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct DataOptions {
    /// A CSV, TSV, Parquet or xlsx file; `-` is CSV on standard input
    #[arg(value_name = "DATA", help_heading = None)]
    pub path: PathBuf,

    /// The predictors [default: every column that has no other role]
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with = "drop")]
    features: Option<Vec<String>>,

    /// Columns to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    drop: Vec<String>,

    /// Numeric columns to treat as categories; text and boolean ones already are
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    categorical: Vec<String>,

    /// Add powers of the numeric columns, up to this one
    #[arg(long, value_name = "D", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    degree: u16,

    /// Add the product of each pair of columns
    #[arg(long)]
    interactions: bool,

    /// A column that says how many copies of itself each row stands for
    #[arg(long, value_name = "COL", conflicts_with = "weights")]
    counts: Option<String>,

    /// A column of relative weights, such as market values or precisions
    #[arg(long, value_name = "COL")]
    weights: Option<String>,

    /// What to do with a row that has a missing value
    #[arg(long, value_name = "POLICY", default_value = "drop")]
    missing: MissingName,

    /// Leave the columns in their own units where a method would standardise them
    #[arg(long)]
    pub no_standardize: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MissingName {
    Drop,
    Impute,
    Error,
}

impl DataOptions {
    pub fn roles(&self) -> Roles {
        Roles {
            features: self.features.clone(),
            drop: self.drop.clone(),
            categorical: self.categorical.clone(),
            counts: self.counts.clone(),
            weights: self.weights.clone(),
            missing: match self.missing {
                MissingName::Drop => Missing::Drop,
                MissingName::Impute => Missing::Impute,
                MissingName::Error => Missing::Error,
            },
            ..Roles::default()
        }
    }

    pub fn preprocessing(&self) -> Preprocessing {
        let expand = Expand::default().degree(self.degree.into()).interactions(self.interactions);
        Preprocessing {
            impute: self.missing == MissingName::Impute,
            expand: (expand != Expand::default()).then_some(expand),
            all_levels: false,
        }
    }
}

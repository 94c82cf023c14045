//! A training set as the linear models see it: its moments when they help, and its rows when they are needed.
//!
//! In cross-validation one pass summarises each block of rows, and every training set is a merge of
//! blocks; with many columns and small folds, it is the whole less its test rows. With many levels, each training set is
//! prepared from its codes.
//! Cost: O(nk²) once, then O(k²) a fold. Invariant: the result equals a plain refit.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use core_linalg::{
    LeastSquares, LevelDesign, LinearPredictor, MAX_SQUARE_SIDE, Marginals, MomentTree, Moments,
    Preparation, Problem, Rows, Sample, squared_errors, squared_errors_from_moments,
};
use risk::{Dataset, Error, Schema, Split, Splits};

use crate::levels::CodedRows;

/// Block moments may take this many numbers (512 MB), or as many as the data if that is more.
const MOMENT_BUDGET: usize = 1 << 26;

/// From this many columns, the memory for every block's moments costs noticeable time.
const WIDE: usize = 256;

/// The form in which a method wants its rows.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    /// The most columns for which it would rather have cross-products than rows.
    pub gram_limit: usize,
    /// Whether it can take terms of many levels as codes.
    pub takes_codes: bool,
}

impl Needs {
    pub const CROSS_PRODUCTS: Self = Self {
        gram_limit: MAX_SQUARE_SIDE,
        takes_codes: false,
    };

    fn wants_gram(self, rows: usize, columns: usize) -> bool {
        columns < rows && columns <= self.gram_limit
    }

    /// The rows as codes, if the method should take them so.
    fn coded_rows<'a>(self, data: &'a Dataset<'_>) -> Result<Option<Arc<CodedRows<'a>>>, Error> {
        if self.takes_codes {
            return Ok(CodedRows::of(data)?.map(Arc::new));
        }

        Ok(None)
    }
}

/// A dataset and its splits, with each block's moments where those pay.
pub(crate) struct Folds<'a> {
    data: &'a Dataset<'a>,
    sample: Rows<'a>,
    needs: Needs,
    coded: Option<Arc<CodedRows<'a>>>,
    tree: Option<(MomentTree, usize)>,
    /// In place of the tree when a test set's rows take less memory than its moments would.
    total: Option<Moments>,
}

impl<'a> Folds<'a> {
    pub fn new(data: &'a Dataset<'a>, splits: &Splits, needs: Needs) -> Result<Self, Error> {
        splits.check(data)?;
        let sample = data.regression_rows()?;
        let plain = Self {
            data,
            sample,
            needs,
            coded: needs.coded_rows(data)?,
            tree: None,
            total: None,
        };
        if plain.coded.is_some() {
            return Ok(plain);
        }
        let blocks = splits.block_count();
        let width = sample.width();
        let is_affordable =
            blocks.saturating_mul(width * (width + 4)) <= MOMENT_BUDGET.max(data.nrows() * width);
        let is_wanted = splits.count() > 1
            && splits
                .iter()
                .any(|split| needs.wants_gram(split.train_size(), data.ncols()));
        let is_thin = |split: Split<'_>| {
            split.test_size() < width / 2 && split.test_size() + split.train_size() == data.nrows()
        };
        if is_wanted && width >= WIDE && splits.iter().all(is_thin) {
            let total = Moments::of(sample).map_err(|failure| data.schema().explain(failure))?;
            return Ok(Self {
                total: Some(total),
                ..plain
            });
        }
        let moments = (is_affordable && is_wanted)
            .then(|| Moments::of_blocks(sample, splits.block_of_row(), blocks));
        let moments = moments
            .transpose()
            .map_err(|failure| data.schema().explain(failure))?;
        Ok(Self {
            tree: moments.map(|moments| (MomentTree::new(moments), blocks)),
            ..plain
        })
    }

    /// The moments of each split's training and test rows, if the blocks have theirs.
    pub fn moments(&self, splits: &Splits) -> Option<Vec<[Moments; 2]>> {
        let (tree, _) = self
            .tree
            .as_ref()
            .filter(|_| 2 * splits.count() * self.sample.width().pow(2) <= MOMENT_BUDGET)?;
        let sides = |split: Split<'_>| {
            [split.train_blocks(), split.test_blocks()].map(|runs| tree.merge(runs).into_owned())
        };
        Some(splits.iter().map(sides).collect())
    }

    /// All the rows.
    pub fn whole(&self) -> TrainingSet<'_> {
        let moments = self
            .tree
            .as_ref()
            .map(|(tree, blocks)| tree.merge(std::slice::from_ref(&(0..*blocks))));
        let moments = moments.or(self.total.as_ref().map(Cow::Borrowed));
        self.training_set(None, moments)
    }

    /// A split's training rows.
    pub fn training<'s>(&'s self, split: Split<'s>) -> TrainingSet<'s> {
        let moments = self
            .tree
            .as_ref()
            .map(|(tree, _)| tree.merge(split.train_blocks()));
        // Where the subtraction would cancel, the training set makes its own moments from its rows.
        let less_test = |total: &Moments| {
            total.without(Moments::of(self.sample.with_rows(&split.test_rows())).ok()?)
        };
        let moments = moments.or_else(|| self.total.as_ref().and_then(less_test).map(Cow::Owned));
        self.training_set(Some(split), moments)
    }

    fn training_set<'s>(
        &'s self,
        split: Option<Split<'s>>,
        moments: Option<Cow<'s, Moments>>,
    ) -> TrainingSet<'s> {
        TrainingSet {
            split,
            coded: self.coded.clone(),
            moments: moments.map(OnceCell::from).unwrap_or_default(),
            ..TrainingSet::new(self.data.schema(), self.sample, self.needs)
        }
    }

    /// Each predictor's weighted squared error on a split's test rows, and the weight of those rows.
    pub fn test_errors(
        &self,
        split: Split<'_>,
        predictors: &[LinearPredictor],
    ) -> Result<(Vec<f64>, f64), Error> {
        if let (Some((tree, _)), true) = (&self.tree, split.test_size() > self.sample.width()) {
            let moments = tree.merge(split.test_blocks());
            if let Some(errors) = squared_errors_from_moments(predictors, &moments) {
                return Ok((errors, moments.weight()));
            }
        }
        let rows = split.test_rows();
        let errors = match &self.coded {
            Some(coded) => predictors
                .iter()
                .map(|predictor| coded.squared_error(predictor, &rows))
                .collect(),
            None => squared_errors(predictors, self.sample.with_rows(&rows))
                .map_err(|failure| self.data.schema().explain(failure))?,
        };
        Ok((errors, rows.iter().map(|&row| self.data.weight(row)).sum()))
    }

    /// A predictor's values on a split's test rows.
    pub fn test_predictions(
        &self,
        split: Split<'_>,
        predictor: &LinearPredictor,
    ) -> Result<Vec<f64>, Error> {
        let rows = split.test_rows();
        if let Some(coded) = &self.coded {
            return Ok(coded.predict(predictor, &rows));
        }
        let predictions = self
            .sample
            .with_rows(&rows)
            .map_rows(|batch| predictor.predict_sample(batch));
        predictions.map_err(|failure| self.data.schema().explain(failure))
    }
}

/// The rows that one model is fitted to. Their list and their moments are each made at most once.
pub(crate) struct TrainingSet<'a> {
    pub schema: &'a Schema,
    all: Rows<'a>,
    needs: Needs,
    coded: Option<Arc<CodedRows<'a>>>,
    split: Option<Split<'a>>,
    rows: OnceCell<Vec<usize>>,
    moments: OnceCell<Cow<'a, Moments>>,
}

impl<'a> TrainingSet<'a> {
    pub fn new(schema: &'a Schema, all: Rows<'a>, needs: Needs) -> Self {
        Self {
            schema,
            all,
            needs,
            coded: None,
            split: None,
            rows: OnceCell::new(),
            moments: OnceCell::new(),
        }
    }

    pub fn of(data: &'a Dataset<'_>, needs: Needs) -> Result<Self, Error> {
        let all = data.regression_rows()?;
        Ok(Self {
            coded: needs.coded_rows(data)?,
            ..Self::new(data.schema(), all, needs)
        })
    }

    pub fn sample(&self) -> Rows<'_> {
        match self.rows() {
            Some(rows) => self.all.with_rows(rows),
            None => self.all,
        }
    }

    /// The rows prepared from their codes, and those codes, if the method takes them so.
    pub fn level_design(
        &self,
        preparation: &Preparation,
    ) -> Result<Option<(LevelDesign, Sample<'_>)>, Error> {
        let Some(coded) = &self.coded else {
            return Ok(None);
        };
        let sample = match self.rows() {
            Some(rows) => coded.sample().with_rows(rows),
            None => coded.sample(),
        };
        if !sample.weights().iter().any(|&weight| weight > 0.0) {
            return Err(Error::Empty);
        }
        let design = LevelDesign::new(&coded.layout, sample, preparation);
        Ok(Some((
            design.map_err(|failure| self.schema.explain(failure))?,
            sample,
        )))
    }

    /// `None` stands for all of them.
    fn rows(&self) -> Option<&[usize]> {
        let split = self.split?;
        Some(self.rows.get_or_init(|| split.train_rows()))
    }

    pub fn problem(&self, preparation: &Preparation) -> Result<Problem, Error> {
        let problem = if self.needs.wants_gram(self.nrows(), self.schema.width()) {
            Problem::from_moments(self.moments()?, self.schema.width(), preparation)
        } else {
            let has_weight = |rows: &Sample<'_>| rows.weights().iter().any(|&weight| weight > 0.0);
            let problem = self
                .sample()
                .gathered(|rows| has_weight(&rows).then(|| Problem::from_rows(rows, preparation)));
            problem
                .transpose()
                .ok_or(Error::Empty)?
                .and_then(|problem| problem)
        };
        problem.map_err(|failure| self.schema.explain(failure))
    }

    pub fn least_squares(&self, intercept: bool) -> Result<LeastSquares, Error> {
        let explain = |failure| self.schema.explain(failure);
        let is_tall = self.schema.width() < self.nrows();
        let marginals = if is_tall {
            self.moments()?.marginals()
        } else {
            Marginals::of(self.sample())
        }
        .map_err(explain)?;
        let coefficients =
            marginals.informative(self.schema.width(), intercept).len() + usize::from(intercept);
        if coefficients > marginals.rows() {
            return Err(Error::Underdetermined {
                coefficients,
                rows: marginals.rows(),
            });
        }
        if is_tall
            && let Some(fit) =
                LeastSquares::from_moments(self.moments()?, intercept).map_err(explain)?
        {
            return Ok(fit);
        }
        LeastSquares::from_rows(self.sample(), intercept).map_err(explain)
    }

    fn nrows(&self) -> usize {
        self.split
            .map_or(self.all.nrows(), |split| split.train_size())
    }

    fn moments(&self) -> Result<&Moments, Error> {
        let moments = match self.moments.get() {
            Some(moments) => moments,
            None => {
                let moments =
                    Moments::of(self.sample()).map_err(|failure| self.schema.explain(failure))?;
                self.moments.get_or_init(|| Cow::Owned(moments))
            }
        };
        if moments.weight() > 0.0 {
            Ok(moments)
        } else {
            Err(Error::Empty)
        }
    }
}

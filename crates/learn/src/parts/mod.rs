//! Rows that stay in their partitions, on the workers of a cluster.
//!
//! [`Parts`] is to such a table what a [`Dataset`] is to rows in memory. It holds no rows, but a list of changes to make to each
//! partition. All that is learned of them comes from a [`Pass`], which maps each partition to a small answer and merges the answers.
//! An [`Engine`] decides where that runs.
//!
//! Invariant: answers are merged in the order of the partitions, so no result depends on the workers.

mod blocking;
mod by_date;
mod cells;
mod change;
mod digest;
mod folds;
mod held;
mod part;
mod pass;
mod path;
mod sample;
mod shards;
mod sums;
mod totals;

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use blocking::Blocking;
pub use cells::Units;
use change::Change;
pub use change::Forecaster;
pub use digest::sigma_points;
pub use folds::{Folded, Side};
pub use held::Held;
pub use part::{Label, Part};
pub use pass::{AnyPass, Engine, Parcel, Pass, Request};
pub use path::{Path, fit_by_moments};
pub use sample::Sampled;
pub use shards::Spread;
pub use sums::Sums;
pub use totals::Totals;

use crate::{Dataset, Error, Mapping, RowOrder, Schema, wire};

/// Answers are remembered until they and their requests take this many bytes.
const REMEMBERED_BYTES: usize = 1 << 28;

/// Some rows of a table that stays in partitions. Cloning, selecting and transforming are cheap, and read nothing.
#[derive(Clone)]
pub struct Parts {
    table: Arc<Table>,
    changes: Vec<Change>,
    /// The blocks that the rows are in, and those of them that are selected.
    division: Option<(Arc<Blocking>, Vec<usize>)>,
    outline: Dataset<'static>,
    reads_predictors: bool,
    /// The place in the table from which on a pass has no use for the rows.
    end: usize,
}

struct Table {
    engine: Arc<dyn Engine>,
    rows: usize,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    answers: HashMap<Vec<u8>, Arc<dyn Any + Send + Sync>>,
    bytes: usize,
}

impl Parts {
    /// All the `rows` that `engine` has. Each partition is like `example`, and some have gaps if it `has_missing`.
    ///
    /// # Errors
    /// If the example's groups, folds or clusters do not suit a dataset.
    pub fn new(
        engine: Arc<dyn Engine>,
        example: &Part,
        rows: usize,
        has_missing: bool,
    ) -> Result<Self, Error> {
        Ok(Self {
            table: Arc::new(Table {
                engine,
                rows,
                memory: Mutex::default(),
            }),
            changes: Vec::new(),
            division: None,
            outline: example.to_dataset()?.outline(has_missing),
            reads_predictors: true,
            end: rows,
        })
    }

    /// One blank row that has the rows' schema, order and kinds of annotation.
    pub fn outline(&self) -> &Dataset<'static> {
        &self.outline
    }

    /// What the columns mean.
    pub fn schema(&self) -> &Arc<Schema> {
        self.outline.schema()
    }

    /// The number of rows.
    ///
    /// # Errors
    /// The engine's.
    pub fn nrows(&self) -> Result<usize, Error> {
        if self.is_whole_table() {
            Ok(self.table.rows)
        } else {
            Ok(self.selection().totals()?.rows)
        }
    }

    /// What a pass makes of the rows.
    ///
    /// # Errors
    /// The engine's; [`Error::Empty`] if there are none.
    pub fn run<P: Pass + AnyPass>(&self, pass: P) -> Result<P::Answer, Error> {
        wire::decode(&self.answer(&self.request(pass))?)
    }

    /// As [`Parts::run`], for a pass that may be asked for again.
    ///
    /// # Errors
    /// As that method.
    pub fn recall<P: Pass + AnyPass>(&self, pass: P) -> Result<Arc<P::Answer>, Error> {
        let request = self.request(pass);
        let question = wire::encode(&request)?;
        let memory = || {
            self.table
                .memory
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(Ok(answer)) = memory().answers.get(&question).cloned().map(Arc::downcast) {
            return Ok(answer);
        }
        let message = self.answer(&request)?;
        let answer: Arc<P::Answer> = Arc::new(wire::decode(&message)?);
        let mut memory = memory();
        if memory.bytes > REMEMBERED_BYTES {
            *memory = Memory::default();
        }
        memory.bytes += question.len() + message.len();
        memory.answers.insert(question, answer.clone());
        Ok(answer)
    }

    fn answer(&self, request: &Request) -> Result<Vec<u8>, Error> {
        core_linalg::checkpoint();
        self.table.engine.run(request)?.ok_or(Error::Empty)
    }

    /// The pass over these rows, for an engine to run later.
    pub fn request(&self, pass: impl AnyPass) -> Request {
        Request::new(
            self.undivided().changes,
            self.reads_predictors,
            self.end,
            pass,
        )
    }

    /// The same rows without their predictors, which then need not be read.
    pub fn outcomes(&self) -> Self {
        let needs_whole_dates = self
            .changes
            .iter()
            .any(|change| matches!(change, Change::RankingTarget));
        let mut outcomes = self.without(|change| {
            change.is_of_predictors() || (change.regroups() && !needs_whole_dates)
        });
        outcomes.outline = self.outline.select_terms(&[]);
        outcomes.reads_predictors = false;
        outcomes
    }

    /// The same rows with the response that the table has, and not a [ranking target](Parts::with_ranking_target).
    pub fn with_given_response(&self) -> Self {
        self.without(|change| matches!(change, Change::RankingTarget))
    }

    /// Which rows these are, each still in its own partition.
    fn selection(&self) -> Self {
        self.with_given_response().outcomes()
    }

    fn without(&self, is_needless: impl Fn(&Change) -> bool) -> Self {
        let mut parts = self.clone();
        parts.changes.retain(|change| !is_needless(change));
        parts
    }

    fn is_whole_table(&self) -> bool {
        self.has_every_block()
            && !self
                .changes
                .iter()
                .any(|change| matches!(change, Change::Keep(_) | Change::Labelled))
    }

    fn with(&self, change: Change) -> Self {
        let mut parts = self.clone();
        parts.changes.push(change);
        parts
    }

    /// As [`Parts::with`], for a change that the outline shows too.
    fn changed(&self, change: Change) -> Result<Self, Error> {
        let outline = change.apply(Part::new(self.outline.clone(), 0, 0))?;
        Ok(Self {
            outline: outline.ok_or(Error::Empty)?.data,
            ..self.with(change)
        })
    }

    /// The same rows with the predictors that `mapping` gives.
    ///
    /// # Errors
    /// The mapping's; [`Error::NeedsRows`] if it cannot be [sent](Mapping::erased).
    pub fn mapped(&self, mapping: &impl Mapping) -> Result<Self, Error> {
        let mapping = mapping.erased().ok_or(Error::NeedsRows {
            what: "this transform",
        })?;
        self.changed(Change::Map(mapping))
    }

    /// The terms at these positions.
    pub fn select_terms(&self, terms: &[usize]) -> Self {
        if terms.is_empty() {
            return self.outcomes();
        }
        Self {
            outline: self.outline.select_terms(terms),
            ..self.with(Change::Terms(terms.to_vec()))
        }
    }

    /// The rows that have an outcome.
    pub fn labelled(&self) -> Self {
        self.with(Change::Labelled)
    }

    /// The same rows with their classes' indices as a numeric response.
    ///
    /// # Errors
    /// [`Error::Lacks`] if there is no response.
    pub fn with_numeric_response(&self) -> Result<Self, Error> {
        self.changed(Change::NumericResponse)
    }

    /// Takes the rows' weights for relative ones, and rescales the positive ones to mean 1.
    ///
    /// # Errors
    /// The engine's; [`Error::Empty`] if all are zero.
    pub fn with_relative_weights(&self) -> Result<Self, Error> {
        let totals = self.totals()?;
        let mean = Some(totals.weight / totals.weighed_rows as f64).filter(|&mean| mean > 0.0);
        self.changed(Change::WeightsOver(mean.ok_or(Error::Empty)?))
    }

    /// Gives each run of `span` rows a time, in the table's order.
    ///
    /// # Errors
    /// As [`Dataset::with_times`].
    pub fn with_places_as_times(&self, span: usize) -> Result<Self, Error> {
        self.changed(Change::Number(span))
    }

    /// Gives the rows these times, of which there is one for each of the table's.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn with_times(&self, times: Arc<[i64]>) -> Result<Self, Error> {
        Error::check_shape("times", self.table.rows, times.len())?;
        self.changed(Change::Times(times))
    }

    /// As [`Dataset::with_copies`], with an original for each of the table's rows.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn with_copies(&self, originals: Arc<[usize]>) -> Result<Self, Error> {
        Error::check_shape("originals", self.table.rows, originals.len())?;
        self.changed(Change::Copies(originals))
    }

    /// Has each label end this long after its own time.
    ///
    /// # Errors
    /// The engine's; [`Error::Lacks`] if the rows have no times.
    pub fn with_labels_lasting(&self, length: i64) -> Result<Self, Error> {
        self.changed(Change::EndAfter(length))?
            .with_horizon_of_labels()
    }

    /// Takes the horizon from the rows' label spans, if they have any.
    ///
    /// # Errors
    /// The engine's.
    pub fn with_horizon_of_labels(self) -> Result<Self, Error> {
        if self.outline.label_ends().is_none() {
            return Ok(self);
        }
        let horizon = self.listed(false)?.rows.horizon();
        Ok(self.with_horizon(horizon.unwrap_or(0)))
    }

    /// See [`Dataset::with_horizon`].
    pub fn with_horizon(self, horizon: usize) -> Self {
        Self {
            outline: self.outline.with_horizon(horizon),
            ..self
        }
    }

    /// See [`Dataset::with_order`].
    pub fn with_order(self, order: RowOrder) -> Self {
        Self {
            outline: self.outline.with_order(order),
            ..self
        }
    }

    pub(crate) fn with_means_removed(self, count: usize) -> Self {
        Self {
            outline: self.outline.with_means_removed(count),
            ..self
        }
    }

    /// Each forecaster's rows in turn, with its models' [forecasts](Part::forecasts) in place of their predictors.
    pub fn forecast(&self, forecasters: Vec<Forecaster>) -> Self {
        let mut forecast = self.undivided().with(Change::Forecast(forecasters));
        forecast.outline = self.outline.select_terms(&[]);
        forecast
    }

    /// Gives `data`, which holds some of these rows, their order and horizon.
    pub fn annotate<'a>(&self, mut data: Dataset<'a>) -> Dataset<'a> {
        if let Some(horizon) = self.outline.horizon() {
            data = data.with_horizon(horizon);
        }
        match self.outline.order() {
            Some(order) => data.with_order(order),
            None => data,
        }
    }
}

impl std::fmt::Debug for Parts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Parts")
            .field("schema", self.schema())
            .finish_non_exhaustive()
    }
}

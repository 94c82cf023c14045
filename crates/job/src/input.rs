//! A job's data, from the user's table to a dataset.

use std::path::PathBuf;
use std::time::Instant;

use outsample::catalogue::{SELECT, Usage};
use outsample::risk::{ByDate, Dataset, DateTransform, LentMatrix, Mapping, Transform};
use table::arrow_array::RecordBatch;
use table::{Encoded, Format, Roles, Table};

use crate::predict::TYPICAL_LEVEL;
use crate::spec::Reading;
use crate::{Action, Error, Job};

/// Where some rows are.
#[derive(Clone, Debug)]
pub enum Data {
    /// A file, a folder of Parquet parts, or `-` for standard input.
    Path(PathBuf),
    /// An Arrow table.
    Batches {
        /// What messages call it.
        name: String,
        /// Its rows.
        batches: Vec<RecordBatch>,
    },
    /// A matrix of numbers, which is read where it lies.
    Matrix {
        /// What messages call it.
        name: String,
        /// Its values.
        matrix: LentMatrix,
        /// The name of each of its columns.
        names: Vec<String>,
        /// Further columns, such as the target.
        others: Option<RecordBatch>,
    },
}

impl Data {
    /// An Arrow table, which messages will call `name`.
    pub fn batches(name: impl Into<String>, batches: Vec<RecordBatch>) -> Self {
        Self::Batches {
            name: name.into(),
            batches,
        }
    }

    /// What messages and commands call it.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Batches { name, .. } | Self::Matrix { name, .. } => name.clone(),
        }
    }

    pub(crate) fn read(self, format: &Format) -> Result<Table, table::Error> {
        match self {
            Self::Path(path) => Table::read(&path, format),
            Self::Batches { name, batches } => Table::from_batches(&name, batches, format),
            Self::Matrix {
                name,
                matrix,
                names,
                others,
            } => Table::from_matrix(&name, matrix, names, others, format),
        }
    }
}

/// The data of a job, read and encoded; made by [`Job::read`].
#[derive(Debug)]
pub struct Input {
    pub(crate) name: String,
    pub(crate) test_name: Option<String>,
    /// The transform within dates that the rows have been through.
    pub(crate) by_date: Option<DateTransform>,
    pub(crate) training: Encoded,
    pub(crate) test: Option<Encoded>,
    /// The test rows of a search, which are encoded once it is known which columns they need.
    pub(crate) pending_test: Option<Table>,
    pub(crate) seconds: f64,
}

impl Job {
    /// Checks the specification, and then reads the data and any reserved `test` rows.
    ///
    /// # Errors
    /// [`Error::Usage`] or [`Error::Table`]; [`Error::Model`] if the rows do not suit a transform within dates.
    pub fn read(&self, data: Data, test: Option<Data>) -> Result<Input, Error> {
        self.read_for(&self.roles(self.check()?), data, test)
    }

    pub(crate) fn check_test(&self, test: Option<&Data>) -> Result<(), Usage> {
        let has_fraction = self.validation.test_fraction.is_some();
        Usage::refuse(
            test.is_some() && has_fraction,
            "⟨test⟩ cannot be used with ⟨test-fraction⟩",
        )?;
        Usage::refuse(
            test.is_some() && self.target.target.is_none(),
            "⟨test⟩ needs a ⟨target⟩ to score",
        )?;
        let is_backtest = matches!(self.action, Action::Backtest { .. });
        Usage::refuse(
            test.is_some() && is_backtest,
            "a backtest takes one table; append the rows of ⟨test⟩ to it",
        )
    }

    pub(crate) fn read_for(
        &self,
        roles: &Roles,
        data: Data,
        test: Option<Data>,
    ) -> Result<Input, Error> {
        self.check_test(test.as_ref())?;
        let test_name = test.as_ref().map(Data::name);
        let format = self.reading.format(Reading::FITTING_MEGABYTES)?;

        let started = Instant::now();
        let name = data.name();
        let training = data.read(&format)?.encode(roles)?;
        self.validation.check_metric(training.data.schema())?;
        let mut pending_test = test.map(|test| test.read(&format)).transpose()?;
        let is_search = matches!(&self.action, Action::Fit(model) if model.name == SELECT.name);
        let test = pending_test
            .take_if(|_| !is_search)
            .map(|table| table.encode_like(&training))
            .transpose()?;
        let mut input = Input {
            name,
            test_name,
            by_date: None,
            training,
            test,
            pending_test,
            seconds: 0.0,
        };
        input.transform_by_date(&self.columns.by_date)?;
        Ok(Input {
            seconds: started.elapsed().as_secs_f64(),
            ..input
        })
    }
}

impl Input {
    /// The transform reads no label and no other date, so it is made once, ahead of every split and every model.
    fn transform_by_date(&mut self, steps: &[outsample::risk::DateStep]) -> Result<(), Error> {
        if steps.is_empty() {
            return Ok(());
        }
        let transform = ByDate(steps.to_vec())
            .learn(&self.training.data)
            .map_err(|error| self.locate(error))?;
        self.training.data = transform
            .transform(&self.training.data)
            .map_err(|error| self.locate(error))?;
        self.training.notes.extend(transform.describe());
        self.by_date = Some(transform);
        if let Some(test) = self.test.take() {
            self.set_test(test)?;
        }
        Ok(())
    }

    /// Takes these as the test rows, and gives them as a model does.
    pub(crate) fn set_test(&mut self, mut test: Encoded) -> Result<Dataset<'static>, Error> {
        if let Some(transform) = &self.by_date {
            let transformed = transform
                .for_terms(test.data.schema())
                .transform(&test.data);
            test.data = transformed.map_err(|cause| {
                Error::of_model(
                    outsample::Error::InTest {
                        cause: Box::new(cause),
                    },
                    |row| test.locate(row),
                )
            })?;
        }
        Ok(self.test.insert(test).data.clone())
    }

    /// The error, with its row as a place in the right table.
    pub(crate) fn locate(&self, error: outsample::Error) -> Error {
        let source = if matches!(error, outsample::Error::InTest { .. }) {
            self.test.as_ref()
        } else {
            Some(&self.training)
        };
        Error::of_model(error, |row| source?.locate(row))
    }

    /// What was done to the tables.
    pub(crate) fn notes(&self) -> impl Iterator<Item = String> {
        let on_test = self
            .test
            .iter()
            .flat_map(|test| &test.notes)
            .map(|note| format!("Test file: {note}"));
        let has_unseen = self
            .test
            .as_ref()
            .is_some_and(|test| test.data.unseen_levels().is_some());
        self.training
            .notes
            .iter()
            .cloned()
            .chain(on_test)
            .chain(has_unseen.then(|| TYPICAL_LEVEL.to_owned()))
    }
}

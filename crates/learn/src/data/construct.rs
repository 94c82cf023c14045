//! Making a dataset, which is where its shape and values are checked.

use std::fmt::Display;
use std::sync::Arc;

use core_linalg::{MatRef, Matrix, Source, first_non_finite};

use super::{Annotations, Dataset, LentMatrix, Predictors, Schema, Store, Stream, Term};
use crate::Error;
use crate::labels::number_in_order;

/// Splitters number rows in 32 bits.
const MAX_ROWS: usize = u32::MAX as usize;

impl Predictors<'_> {
    /// The matrix.
    pub fn view(&self) -> MatRef<'_, f64> {
        match self {
            Self::Borrowed(view) => *view,
            Self::Shared(matrix) => Matrix::as_ref(matrix),
            Self::Lent(matrix) => matrix.view(),
        }
    }

    fn default_schema(&self) -> Schema {
        Schema::new(
            (0..self.view().ncols())
                .map(|j| Term::numeric(format!("x{j}")))
                .collect(),
        )
    }
}

impl<'a> From<MatRef<'a, f64>> for Predictors<'a> {
    fn from(view: MatRef<'a, f64>) -> Self {
        Self::Borrowed(view)
    }
}

impl<'a> From<&'a Matrix> for Predictors<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        Self::Borrowed(matrix.as_ref())
    }
}

impl From<Matrix> for Predictors<'_> {
    fn from(matrix: Matrix) -> Self {
        Self::Shared(Arc::new(matrix))
    }
}

impl From<LentMatrix> for Predictors<'_> {
    fn from(matrix: LentMatrix) -> Self {
        Self::Lent(matrix)
    }
}

impl<'a> Dataset<'a> {
    /// Numeric predictors, named `x0`, `x1` and so on, and a numeric response.
    ///
    /// # Errors
    /// [`Error::Empty`], [`Error::Shape`], or [`Error::NonFinite`] with the row and column.
    pub fn new(x: impl Into<Predictors<'a>>, y: &[f64]) -> Result<Self, Error> {
        let x = x.into();
        Self::from_schema(x.default_schema(), x, Some(y))
    }

    /// Predictors with a class for each row. The classes are the distinct labels, sorted.
    ///
    /// # Errors
    /// As [`Dataset::new`].
    pub fn classified<L: Ord + Display>(
        x: impl Into<Predictors<'a>>,
        labels: &[L],
    ) -> Result<Self, Error> {
        let (x, (indices, classes)) = (x.into(), number_in_order(labels));
        let schema = x
            .default_schema()
            .with_classes(classes.iter().map(ToString::to_string).collect());
        Self::from_schema(
            schema,
            x,
            Some(
                &indices
                    .iter()
                    .map(|&index| index as f64)
                    .collect::<Vec<_>>(),
            ),
        )
    }

    /// Predictors alone, as principal components need.
    ///
    /// # Errors
    /// As [`Dataset::new`].
    pub fn unlabelled(x: impl Into<Predictors<'a>>) -> Result<Self, Error> {
        let x = x.into();
        Self::from_schema(x.default_schema(), x, None)
    }

    /// Predictors laid out as `schema` says, categorical terms as their 0/1 columns. If it lists
    /// classes, `y` holds indices into them.
    ///
    /// # Errors
    /// As [`Dataset::new`]; [`Error::DuplicateName`]; [`Error::InvalidValue`] if `y` names no class.
    pub fn from_schema(
        schema: Schema,
        x: impl Into<Predictors<'a>>,
        y: Option<&[f64]>,
    ) -> Result<Self, Error> {
        let x = x.into();
        schema.check(x.view())?;
        Self::assemble(schema, Store::Held(x), None, y, false)
    }

    /// As [`Dataset::from_schema`], declaring that NaN in `x` marks a missing value. Trees accept such data,
    /// as does a pipeline that starts with [`Impute`](crate::Impute).
    ///
    /// # Errors
    /// As [`Dataset::from_schema`].
    pub fn incomplete(
        schema: Schema,
        x: impl Into<Predictors<'a>>,
        y: Option<&[f64]>,
    ) -> Result<Self, Error> {
        let x = x.into();
        if matches!(&x, Predictors::Lent(matrix) if matrix.is_finite()) {
            Error::check_shape("columns", schema.width(), x.view().ncols())?;
            return Self::assemble(schema, Store::Held(x), None, y, false);
        }
        schema.check_allowing_missing(x.view())?;
        let has_missing = x.view().has_nan();
        Self::assemble(schema, Store::Held(x), None, y, has_missing)
    }

    /// As [`Dataset::from_schema`], for predictors too large to hold. Only the response, weights, dates and groups stay
    /// in memory. Least squares and its subset searches, the shrinkage methods, LDA and unpenalised models of one
    /// equation read the source a batch at a time. Any other learner reads its training rows into memory first.
    ///
    /// # Errors
    /// As [`Dataset::from_schema`]. A fault in the predictors is an [`Error::Unreadable`], now or in a later pass.
    pub fn streamed(
        schema: Schema,
        source: impl Source + 'static,
        y: Option<&[f64]>,
    ) -> Result<Self, Error> {
        Error::check_shape("columns", schema.width(), source.ncols())?;
        let layout = schema.clone();
        Self::assemble(
            schema,
            Store::Streamed(Stream::checked(source, move |x| layout.check(x))),
            None,
            y,
            false,
        )
    }

    /// As [`Dataset::incomplete`], with each categorical term as one column that holds the index of each row's level.
    /// Memory then follows the rows, however many levels there are.
    ///
    /// # Errors
    /// As [`Dataset::from_schema`]; [`Error::InvalidValue`] for a code that names no level.
    pub fn coded(schema: Schema, codes: Matrix, y: Option<&[f64]>) -> Result<Self, Error> {
        schema.as_coded().check_allowing_missing(codes.as_ref())?;
        schema.check_levels(codes.as_ref())?;
        let has_missing = first_non_finite(codes.values()).is_some();
        Self::from_codes(schema, Store::Held(codes.into()), y, has_missing)
    }

    /// As [`Dataset::streamed`], from a source of [coded](Dataset::coded) rows that holds NaN only if it `has_missing`.
    ///
    /// # Errors
    /// As that function.
    pub fn streamed_codes(
        schema: Schema,
        source: impl Source + 'static,
        y: Option<&[f64]>,
        has_missing: bool,
    ) -> Result<Self, Error> {
        Error::check_shape("columns", schema.coded_width(), source.ncols())?;
        let layout = schema.as_coded();
        let terms = schema.clone();
        let check = move |codes: MatRef<'_, f64>| {
            if has_missing {
                layout.check_allowing_missing(codes)
            } else {
                layout.check(codes)
            }?;
            terms.check_levels(codes)
        };
        Self::from_codes(
            schema,
            Store::Streamed(Stream::checked(source, check)),
            y,
            has_missing,
        )
    }

    fn from_codes(
        schema: Schema,
        codes: Store<'static>,
        y: Option<&[f64]>,
        has_missing: bool,
    ) -> Result<Self, Error> {
        let (x, codes) = codes.with_indicators(&schema);
        Self::assemble(schema, x, codes, y, has_missing)
    }

    fn assemble(
        schema: Schema,
        x: Store<'a>,
        codes: Option<Store<'a>>,
        y: Option<&[f64]>,
        has_missing: bool,
    ) -> Result<Self, Error> {
        let annotations = Annotations::default();
        let data = Self {
            x,
            codes,
            y: y.map(Arc::from),
            schema: Arc::new(schema),
            has_missing,
            annotations,
            progress: None,
        };
        y.map(|y| check_response(&data.schema, data.nrows(), y))
            .transpose()?;
        match data.nrows() {
            0 => return Err(Error::Empty),
            1..=MAX_ROWS => data.schema.check_names_differ()?,
            size => {
                return Err(Error::TooLarge {
                    what: "rows",
                    size,
                    limit: MAX_ROWS,
                    remedy: "digest them in parts",
                });
            }
        }
        let schema = match &data.codes {
            Some(codes) => data
                .schema
                .marking_two_valued(codes.rows(), Schema::coded_columns_of)?,
            None => data
                .schema
                .marking_two_valued(data.x.rows(), Schema::columns_of)?,
        };
        Ok(Self {
            schema: Arc::new(schema),
            ..data
        })
    }

    /// Renames the terms.
    ///
    /// # Errors
    /// [`Error::Shape`] or [`Error::DuplicateName`].
    pub fn with_names(
        self,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, Error> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        Error::check_shape("names", self.schema.terms().len(), names.len())?;
        let terms = self
            .schema
            .terms()
            .iter()
            .zip(names)
            .map(|(term, name)| Term {
                name,
                kind: term.kind.clone(),
            });
        let schema = self.schema.with_terms(terms.collect());
        schema.check_names_differ()?;
        Ok(Self {
            schema: Arc::new(schema),
            ..self
        })
    }

    /// The same rows with another, numeric, response.
    ///
    /// # Errors
    /// [`Error::Shape`] or [`Error::NonFinite`].
    pub fn with_response(self, y: &[f64]) -> Result<Self, Error> {
        let schema = match self.schema.classes() {
            [] => Arc::clone(&self.schema),
            _ => Arc::new(Schema::clone(&self.schema).with_classes(Vec::new())),
        };
        check_response(&schema, self.nrows(), y)?;
        Ok(Self {
            y: Some(y.into()),
            schema,
            ..self
        })
    }

    /// Takes the response for indices into these classes.
    ///
    /// # Errors
    /// [`Error::Lacks`] if there is no response; [`Error::InvalidValue`] if a value names no class.
    pub fn with_classes(self, classes: Vec<String>) -> Result<Self, Error> {
        let schema = Schema::clone(&self.schema).with_classes(classes);
        check_response(&schema, self.nrows(), self.y()?)?;
        Ok(Self {
            schema: Arc::new(schema),
            ..self
        })
    }

    /// Treats each distinct value of a numeric response, such as 0 and 1, as a class.
    ///
    /// # Errors
    /// [`Error::Lacks`] if there is no response.
    pub fn into_classes(self) -> Result<Self, Error> {
        if !self.schema.classes().is_empty() {
            return Ok(self);
        }
        // Adding zero turns −0 into 0.
        let mut values: Vec<f64> = self.y()?.iter().map(|value| value + 0.0).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let y = self
            .y()?
            .iter()
            .map(|value| values.partition_point(|class| class < value) as f64)
            .collect();
        let schema =
            Schema::clone(&self.schema).with_classes(values.iter().map(f64::to_string).collect());
        Ok(Self {
            y: Some(y),
            schema: Arc::new(schema),
            ..self
        })
    }
}

fn check_response(schema: &Schema, rows: usize, y: &[f64]) -> Result<(), Error> {
    Error::check_shape("values in the response", rows, y.len())?;
    let column = || schema.response().to_owned();
    if let Some(row) = first_non_finite(y) {
        return Err(Error::NonFinite {
            row,
            column: column(),
            value: y[row],
        });
    }
    let classes = schema.classes().len() as f64;
    match y.iter().position(|class| {
        classes > 0.0 && (class.fract() != 0.0 || !(0.0..classes).contains(class))
    }) {
        Some(row) => Err(Error::InvalidValue {
            row,
            column: column(),
            value: y[row],
            requirement: "it must be the index of a class",
        }),
        None => Ok(()),
    }
}

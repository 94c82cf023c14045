//! A dataset as one plain value, which can be sent to another process or joined to others.

use std::sync::Arc;

use core_linalg::Matrix;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::annotations::join;
use super::{Annotations, Dataset, Schema, Store};
use crate::Error;

#[derive(Serialize, Deserialize)]
struct Packed {
    schema: Arc<Schema>,
    codes: Matrix,
    y: Option<Arc<[f64]>>,
    has_missing: bool,
    annotations: Annotations,
}

impl From<Packed> for Dataset<'_> {
    fn from(packed: Packed) -> Self {
        let (x, codes) = Store::Held(packed.codes.into()).with_indicators(&packed.schema);
        Self {
            x,
            codes,
            y: packed.y,
            schema: packed.schema,
            has_missing: packed.has_missing,
            annotations: packed.annotations,
            progress: None,
        }
    }
}

impl Dataset<'_> {
    fn packed(&self, codes: Matrix) -> Packed {
        Packed {
            schema: Arc::clone(&self.schema),
            codes,
            y: self.y.clone(),
            has_missing: self.has_missing,
            annotations: self.annotations.clone(),
        }
    }

    /// The rows of one or more datasets that are alike, one after another.
    pub(crate) fn concat(all: &[&Self]) -> Result<Dataset<'static>, Error> {
        let rows = all.iter().map(|data| data.nrows()).sum();
        let mut codes = Matrix::zeros(rows, all[0].schema.coded_width());
        let mut first = 0;
        for data in all {
            codes
                .as_mut()
                .subrows_mut(first, data.nrows())
                .copy_from(data.codes()?.view());
            first += data.nrows();
        }
        let annotations: Vec<&Annotations> = all.iter().map(|data| &data.annotations).collect();
        Ok(Packed {
            y: join(all.iter().map(|data| &data.y)),
            has_missing: all.iter().any(|data| data.has_missing),
            annotations: Annotations::concat(&annotations),
            ..all[0].packed(codes)
        }
        .into())
    }

    /// The first row with every predictor at 0 or its first level. It keeps the schema and the kinds of annotation, and says whether
    /// rows like it have gaps.
    pub(crate) fn outline(&self, has_missing: bool) -> Dataset<'static> {
        Packed {
            schema: Arc::clone(&self.schema),
            has_missing,
            ..self
                .select_outcomes(&[0])
                .packed(Matrix::zeros(1, self.schema.coded_width()))
        }
        .into()
    }

    /// The same rows as a part of a table that has this `schema`, in which a column may have more than their two values.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn within(mut self, schema: &Arc<Schema>) -> Result<Self, Error> {
        Error::check_shape("columns", schema.width(), self.schema.width())?;
        self.schema = Arc::clone(schema);
        Ok(self)
    }

    /// These rows as a [message](crate::wire).
    ///
    /// # Errors
    /// As [`Dataset::codes`].
    pub fn to_message(&self) -> Result<Vec<u8>, Error> {
        crate::wire::encode(&self.packed(Matrix::from_view(self.codes()?.view())))
    }

    /// The rows in such a message.
    ///
    /// # Errors
    /// As [`decode`](crate::wire::decode).
    pub fn from_message(message: &[u8]) -> Result<Dataset<'static>, Error> {
        crate::wire::decode::<Packed>(message).map(Dataset::from)
    }
}

pub(crate) fn serialize<S: Serializer>(data: &Dataset<'_>, to: S) -> Result<S::Ok, S::Error> {
    let codes = data.codes().map_err(serde::ser::Error::custom)?;
    data.packed(Matrix::from_view(codes.view())).serialize(to)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Dataset<'static>, D::Error> {
    Packed::deserialize(from).map(Dataset::from)
}

//! One type for every learned transform, as the pipeline inside an [`AnyModel`](crate::AnyModel) holds it.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Dataset, Error, Mapping, MatRef, Matrix, Schema};

/// A mapping that is saved under the name of its kind; implemented by [`mapping_kind!`](crate::mapping_kind).
#[typetag::serde]
pub trait SavedMapping: Mapping + Any + Debug {
    /// Whether `other` is this very mapping.
    fn equals(&self, other: &dyn Any) -> bool;

    /// [`Mapping::transform`], which a trait object cannot call.
    fn transform_erased<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error>;
}

/// Any learned transform.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AnyMapping(Arc<dyn SavedMapping>);

impl AnyMapping {
    pub(crate) fn erase(mapping: impl SavedMapping) -> Self {
        Self(Arc::new(mapping))
    }

    /// The mapping inside, if it is a `P`.
    pub fn downcast_ref<P: SavedMapping>(&self) -> Option<&P> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl PartialEq for AnyMapping {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(&*other.0)
    }
}

impl Mapping for AnyMapping {
    fn input(&self) -> &Arc<Schema> {
        self.0.input()
    }

    fn output(&self) -> Arc<Schema> {
        self.0.output()
    }

    fn apply(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        self.0.apply(x)
    }

    fn transform<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        self.0.transform_erased(data)
    }

    fn erased(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn accepts_missing(&self) -> bool {
        self.0.accepts_missing()
    }

    fn describe(&self) -> Option<String> {
        self.0.describe()
    }
}

/// Names a [`Mapping`]'s kind in saved files, as [`model_kind!`](crate::model_kind) does a model's.
#[macro_export]
macro_rules! mapping_kind {
    ($kind:literal, $mapping:ty) => {
        const _: () = {
            use $crate::typetag;

            #[typetag::serde(name = $kind)]
            impl $crate::SavedMapping for $mapping {
                fn equals(&self, other: &dyn ::core::any::Any) -> bool {
                    other.downcast_ref() == Some(self)
                }

                fn transform_erased<'a>(
                    &self,
                    data: &$crate::Dataset<'a>,
                ) -> ::core::result::Result<$crate::Dataset<'a>, $crate::Error> {
                    $crate::Mapping::transform(self, data)
                }
            }
        };
    };
}

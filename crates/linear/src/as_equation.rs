//! What every linear regression shares.

/// Lets a model with an `equation` field be used as that equation, and names its kind.
macro_rules! linear_model {
    ($kind:literal, $model:ident) => {
        impl std::ops::Deref for $model {
            type Target = $crate::Equation;

            fn deref(&self) -> &Self::Target {
                &self.equation
            }
        }

        risk::model_kind!($kind, $model);
    };
}
pub(crate) use linear_model;

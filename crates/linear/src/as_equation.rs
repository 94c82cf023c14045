//! What every linear regression shares.

/// Lets a model with an `equation` field be used as that equation, and displays it as its summary.
macro_rules! linear_model {
    ($model:ident) => {
        impl std::ops::Deref for $model {
            type Target = $crate::Equation;

            fn deref(&self) -> &Self::Target {
                &self.equation
            }
        }

        risk::display_as_summary!($model);
    };
}
pub(crate) use linear_model;

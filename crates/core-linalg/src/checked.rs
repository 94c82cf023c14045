//! Deserialisation that validates, so that a damaged file fails at load and never at predict.

/// Implements `Deserialize` for a struct with these fields, running its `fn validate(&self) -> Result<(), String>` on
/// every value read. The compiler checks that the list is whole. A field after the semicolon may be absent, and then has its default.
#[macro_export]
macro_rules! checked_deserialize {
    ($name:ident $(<$($parameter:ident : $bound:path),+>)? { $($field:ident),+ $(; $($optional:ident),+)? }) => {
        #[allow(non_camel_case_types, reason = "each field's type is a parameter of the same name, and is inferred")]
        impl<'de $($(, $parameter: $bound + ::serde::Deserialize<'de>)+)?> ::serde::Deserialize<'de>
            for $name$(<$($parameter),+>)?
        {
            fn deserialize<D: ::serde::Deserializer<'de>>(from: D) -> ::core::result::Result<Self, D::Error> {
                #[derive(::serde::Deserialize)]
                struct Unchecked<$($field),+ $($(, $optional)+)?> {
                    $($field: $field,)+
                    $($(#[serde(default)] $optional: $optional,)+)?
                }

                let Unchecked { $($field),+ $($(, $optional)+)? } = ::serde::Deserialize::deserialize(from)?;
                let value = Self { $($field),+ $($(, $optional)+)? };
                value.validate().map_err(::serde::de::Error::custom)?;
                Ok(value)
            }
        }
    };
}

/// Checks that a stored list has the length that its neighbours imply.
///
/// # Errors
/// A sentence naming `what` and both lengths.
pub fn expect_length(what: &str, found: usize, expected: usize) -> Result<(), String> {
    if found == expected {
        Ok(())
    } else {
        Err(format!("expected {expected} {what}, found {found}"))
    }
}

//! Deserialisation that validates, so that a damaged file fails at load and never at predict.

/// Implements `Serialize` and `Deserialize` for a type derived with `#[serde(remote = "Self")]`,
/// running its `fn validate(&self) -> Result<(), String>` on every value read.
#[macro_export]
macro_rules! checked_serde {
    ($name:ident $(<$($parameter:ident : $bound:path),+>)?) => {
        impl$(<$($parameter: $bound + ::serde::Serialize),+>)? ::serde::Serialize for $name$(<$($parameter),+>)? {
            fn serialize<S: ::serde::Serializer>(&self, to: S) -> ::core::result::Result<S::Ok, S::Error> {
                Self::serialize(self, to)
            }
        }

        impl<'de $($(, $parameter: $bound + ::serde::Deserialize<'de>)+)?> ::serde::Deserialize<'de>
            for $name$(<$($parameter),+>)?
        {
            fn deserialize<D: ::serde::Deserializer<'de>>(from: D) -> ::core::result::Result<Self, D::Error> {
                let value = Self::deserialize(from)?;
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
    if found == expected { Ok(()) } else { Err(format!("expected {expected} {what}, found {found}")) }
}

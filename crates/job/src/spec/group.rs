//! A group of options, declared once as both a struct and the table that describes it to front ends.

/// Each field is its help, its type, and the `Parameter` constructor with the arguments that come between name and help.
macro_rules! options {
    (
        $(#[$about:meta])* $name:ident {
            $($(#[doc = $help:literal])+ $field:ident: $type:ty = $kind:ident($($argument:expr),*),)+
        }
    ) => {
        $(#[$about])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        pub struct $name {
            $($(#[doc = $help])+ pub $field: $type,)+
        }

        impl $name {
            /// Its options.
            pub const OPTIONS: &[outsample::catalogue::Parameter] =
                &[$(outsample::catalogue::Parameter::$kind(stringify!($field), $($argument,)* concat!($($help),+)),)+];
        }
    };
}

pub(super) use options;

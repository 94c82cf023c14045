//! What a typed column says that it holds. Its word is believed.

use arrow_schema::{DataType, Field, TimeUnit};
use jiff::tz::{Offset, TimeZone};
use serde::Deserialize;

use crate::spelling::{Frequency, MICROS_PER_DAY, offset_minutes};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Declared {
    /// Nothing but nulls, which fit any other kind.
    Null,
    Number,
    Boolean,
    Strings,
    /// The levels of a factor, even if they are numbers.
    Category,
    /// Ticks of this many nanoseconds since 1970.
    Timestamp {
        tick: i64,
        zone: Option<TimeZone>,
    },
    Period(Frequency),
    Duration {
        tick: i64,
    },
    TimeOfDay {
        tick: i64,
    },
    Unsupported(&'static str),
}

/// What pandas writes about a column in a Parquet file's footer.
#[derive(Deserialize)]
pub(super) struct PandasColumn {
    pub(super) field_name: Option<String>,
    pandas_type: String,
    metadata: Option<PandasDetails>,
}

#[derive(Default, Deserialize)]
struct PandasDetails {
    timezone: Option<String>,
    freq: Option<String>,
}

/// The columns in pandas' note, or none if it is another program's.
pub(super) fn pandas_columns(note: &str) -> Vec<PandasColumn> {
    #[derive(Deserialize)]
    struct Note {
        columns: Vec<PandasColumn>,
    }
    serde_json::from_str(note)
        .map(|note: Note| note.columns)
        .unwrap_or_default()
}

/// The columns that pandas' note says are the frame's index. A plain range is described there, and is no column.
pub(super) fn pandas_index(note: &str) -> Vec<String> {
    let note: serde_json::Value = serde_json::from_str(note).unwrap_or_default();
    let levels = note["index_columns"].as_array().into_iter().flatten();
    levels
        .filter_map(|level| level.as_str().map(str::to_owned))
        .collect()
}

impl Declared {
    pub(super) fn of(field: &Field) -> Self {
        if field.extension_type_name() != Some("pandas.period") {
            return Self::of_type(field.data_type());
        }
        let details: PandasDetails = field
            .extension_type_metadata()
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default();
        match details.freq.as_deref().and_then(Frequency::named) {
            Some(frequency) => Self::Period(frequency),
            None => Self::Unsupported("periods of an unknown length"),
        }
    }

    fn of_type(kind: &DataType) -> Self {
        match kind {
            DataType::Null => Self::Null,
            DataType::Boolean => Self::Boolean,
            DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => Self::Strings,
            DataType::Date32 => Self::Timestamp {
                tick: 1000 * MICROS_PER_DAY,
                zone: None,
            },
            DataType::Date64 => Self::Timestamp {
                tick: nanoseconds(TimeUnit::Millisecond),
                zone: None,
            },
            DataType::Timestamp(unit, zone) => Self::Timestamp {
                tick: nanoseconds(*unit),
                zone: zone.as_deref().and_then(time_zone),
            },
            DataType::Duration(unit) => Self::Duration {
                tick: nanoseconds(*unit),
            },
            DataType::Time32(unit) | DataType::Time64(unit) => Self::TimeOfDay {
                tick: nanoseconds(*unit),
            },
            DataType::Dictionary(_, values) => match Self::of_type(values) {
                Self::Number | Self::Strings => Self::Category,
                other => other,
            },
            DataType::Interval(_) => Self::Unsupported("intervals"),
            _ if kind.is_numeric() => Self::Number,
            _ if kind.is_nested() => Self::Unsupported("lists or records"),
            _ => Self::Unsupported("binary values"),
        }
    }

    /// With what only pandas' note keeps. fastparquet, for one, stores a duration as a time of day.
    pub(super) fn refined(self, pandas: &PandasColumn) -> Self {
        let zone = pandas
            .metadata
            .as_ref()
            .and_then(|details| details.timezone.as_deref());
        match (self, zone) {
            (Self::TimeOfDay { tick }, _) if pandas.pandas_type.starts_with("timedelta") => {
                Self::Duration { tick }
            }
            (Self::Number | Self::Strings, _) if pandas.pandas_type == "categorical" => {
                Self::Category
            }
            (Self::Timestamp { tick, .. }, Some(zone)) => Self::Timestamp {
                tick,
                zone: time_zone(zone),
            },
            (declared, _) => declared,
        }
    }

    /// Whether columns of the two kinds can follow one another in a table.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Strings | Self::Category, Self::Strings | Self::Category) => true,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

pub(super) fn nanoseconds(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1_000_000_000,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1_000,
        TimeUnit::Nanosecond => 1,
    }
}

/// Arrow names a zone as `Asia/Shanghai` or `+08:00`. Under an unknown name the instants are still right, in UTC.
fn time_zone(name: &str) -> Option<TimeZone> {
    let fixed = || Offset::from_seconds(60 * offset_minutes(name)? as i32).ok();
    Some(TimeZone::get(name).unwrap_or_else(|_| fixed().map_or(TimeZone::UTC, TimeZone::fixed)))
}

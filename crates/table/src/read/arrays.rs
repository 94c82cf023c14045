//! An Arrow array as cells.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, DecimalType, Float16Type,
    Float32Type, Float64Type,
};
use arrow_array::{
    Array, ArrayRef, Int32Array, Int64Array, PrimitiveArray, downcast_integer_array,
};
use arrow_schema::DataType;
use jiff::SignedDuration;
use jiff::civil::Time;

use super::Want;
use super::declared::Declared;
use crate::column::{Cells, Dates, Texts, Typing};
use crate::spelling::{EXACT_INTEGERS, MICROS_PER_DAY, show_instant, show_number};

/// The array may hold its values in a plainer type than the `declared` one, as Parquet does a duration.
pub(super) fn cells(array: ArrayRef, declared: &Declared, want: Want) -> Cells {
    if let Some(dictionary) = array
        .as_any_dictionary_opt()
        .filter(|dictionary| !dictionary.values().is_empty())
    {
        let keys = dictionary.normalized_keys();
        let rows = (0..array.len()).map(|row| array.is_valid(row).then(|| keys[row]));
        return cells(dictionary.values().clone(), declared, want).gather(rows);
    }
    let is_spelled = want == Want::Spelling;
    let text = |typing: Typing| Cells::Text(spell(&array, declared).typed(typing));
    match declared {
        Declared::Unsupported(kind) => Cells::Unsupported(kind),
        Declared::Category | Declared::Boolean | Declared::TimeOfDay { .. } => text(Typing::Levels),
        Declared::Strings if is_spelled => text(Typing::Strings),
        Declared::Strings => Cells::Text(spell(&array, declared).trimmed().typed(Typing::Strings)),
        _ if is_spelled => text(Typing::Inferred),
        Declared::Null | Declared::Number => match numbers(array) {
            Ok(values) => Cells::Numbers(values),
            Err(inexact) => Cells::Text(spell(&inexact, declared)),
        },
        Declared::Duration { tick } => Cells::Numbers(
            ticks(&array)
                .into_iter()
                .map(|count| count.map_or(f64::NAN, |count| days(count, *tick)))
                .collect(),
        ),
        Declared::Timestamp { tick, zone } => {
            let micros = |count: i64| {
                (i128::from(count) * i128::from(*tick))
                    .div_euclid(1000)
                    .try_into()
                    .ok()
            };
            Cells::Dates(Dates {
                micros: ticks(&array)
                    .into_iter()
                    .map(|count| micros(count?))
                    .collect(),
                zone: zone.clone(),
            })
        }
        Declared::Period(frequency) => Cells::Dates(Dates {
            micros: ticks(&array)
                .into_iter()
                .map(|ordinal| frequency.start(ordinal?))
                .collect(),
            zone: None,
        }),
    }
}

/// Going through nanoseconds gives the same bits whatever the unit.
fn days(count: i64, tick: i64) -> f64 {
    (i128::from(count) * i128::from(tick)) as f64 / (1000 * MICROS_PER_DAY) as f64
}

/// The values, with NaN for a null; or the array back, if it holds whole numbers too long for a double.
fn numbers(array: ArrayRef) -> Result<Vec<f64>, ArrayRef> {
    if array.data_type() == &DataType::Float64 {
        // A buffer that nothing else shares is taken over without a copy.
        let (_, buffer, nulls) = array.as_primitive::<Float64Type>().clone().into_parts();
        drop(array);
        let mut values = Vec::from(buffer);
        if let Some(nulls) = nulls {
            (!nulls.inner())
                .set_indices()
                .for_each(|row| values[row] = f64::NAN);
        }
        return Ok(values);
    }
    let column = array.as_ref();
    #[allow(
        clippy::unnecessary_cast,
        reason = "the macro repeats the cast for each type"
    )]
    let values: Vec<f64> = downcast_integer_array! {
        column => column.iter().map(|value| value.map_or(f64::NAN, |value| value as f64)).collect(),
        DataType::Float32 => {
            return Ok(column.as_primitive::<Float32Type>().iter().map(|value| value.map_or(f64::NAN, f64::from)).collect());
        }
        // Dividing a decimal by its scale would round twice.
        _ => spell(column, &Declared::Number).iter().map(|cell| fast_float2::parse(cell).unwrap_or(f64::NAN)).collect(),
    };
    if values.iter().any(|value| value.abs() >= EXACT_INTEGERS) {
        Err(array)
    } else {
        Ok(values)
    }
}

/// The counts behind a temporal array.
fn ticks(array: &dyn Array) -> Vec<Option<i64>> {
    let relabel = |kind: DataType| array.to_data().into_builder().data_type(kind).build().ok();
    let counts = match array.data_type().primitive_width() {
        Some(4) => relabel(DataType::Int32).map(|data| {
            Int32Array::from(data)
                .iter()
                .map(|count| count.map(i64::from))
                .collect()
        }),
        Some(8) => relabel(DataType::Int64).map(|data| Int64Array::from(data).iter().collect()),
        _ => None,
    };
    counts.unwrap_or_else(|| vec![None; array.len()])
}

/// Each value with all its digits, as the program that wrote it would show it. A null is empty.
fn spell(array: &dyn Array, declared: &Declared) -> Texts {
    let from_ticks = |show: &dyn Fn(i64) -> String| {
        Texts::exactly(ticks(array).into_iter().map(|count| count.map(show)))
    };
    match declared {
        Declared::Timestamp { tick, zone } => {
            return from_ticks(&|count| {
                show_instant(i128::from(count) * i128::from(*tick), zone.as_ref())
            });
        }
        Declared::Period(frequency) => return from_ticks(&|ordinal| frequency.show(ordinal)),
        Declared::Duration { tick } => return from_ticks(&|count| show_number(days(count, *tick))),
        Declared::TimeOfDay { tick } => {
            let time = |count: i64| {
                Time::midnight()
                    .wrapping_add(SignedDuration::from_nanos(count.saturating_mul(*tick)))
            };
            return from_ticks(&|count| time(count).to_string());
        }
        _ => {}
    }
    downcast_integer_array! {
        array => Texts::exactly(array.iter().map(|value| value.map(|value| value.to_string()))),
        DataType::Utf8 => Texts::exactly(array.as_string::<i32>()),
        DataType::LargeUtf8 => Texts::exactly(array.as_string::<i64>()),
        DataType::Utf8View => Texts::exactly(array.as_string_view()),
        DataType::Boolean => Texts::exactly(array.as_boolean().iter().map(|value| value.map(|value| value.to_string()))),
        DataType::Float16 => floats(array.as_primitive::<Float16Type>().iter().map(|value| value.map(f64::from))),
        DataType::Float32 => {
            // The shortest digits that tell a single from its neighbours, so that 0.1 stays 0.1.
            floats(array.as_primitive::<Float32Type>().iter().map(|value| value?.to_string().parse().ok()))
        }
        DataType::Float64 => floats(array.as_primitive::<Float64Type>().iter()),
        DataType::Decimal32(..) => decimals(array.as_primitive::<Decimal32Type>()),
        DataType::Decimal64(..) => decimals(array.as_primitive::<Decimal64Type>()),
        DataType::Decimal128(..) => decimals(array.as_primitive::<Decimal128Type>()),
        DataType::Decimal256(..) => decimals(array.as_primitive::<Decimal256Type>()),
        _ => Texts::exactly(std::iter::repeat_n(None::<&str>, array.len())),
    }
}

fn floats(values: impl Iterator<Item = Option<f64>>) -> Texts {
    Texts::exactly(values.map(|value| value.filter(|value| !value.is_nan()).map(show_number)))
}

fn decimals<T: DecimalType>(array: &PrimitiveArray<T>) -> Texts {
    Texts::exactly(
        (0..array.len()).map(|row| array.is_valid(row).then(|| array.value_as_string(row))),
    )
}

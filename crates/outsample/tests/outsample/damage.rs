//! An edited model file is refused. Even past its checksum, it fails to load or else forecasts sound numbers.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use outsample::prelude::*;
use outsample::risk::authoring::with_schema_table;
use serde::Deserialize;
use serde_json::{Value, json};

pub fn is_refused_or_harmless(json: &str, x: MatRef<'_, f64>) {
    let mut file: Value = serde_json::from_str(json).unwrap();
    let mut places = Vec::new();
    ["schemas", "model"]
        .iter()
        .for_each(|key| collect_places(&file[key], format!("/{key}"), &mut places));
    for place in places {
        let original = file.pointer(&place).unwrap().clone();
        for (count, edit) in edits(&original)
            .into_iter()
            .filter(|edit| *edit != original)
            .enumerate()
        {
            *file.pointer_mut(&place).unwrap() = edit;
            assert!(
                count > 0 || outsample::from_json(file.to_string().as_bytes()).is_err(),
                "{place} was edited"
            );
            if let Some(model) = unsummed(&file) {
                assert!(
                    is_sound(&model, x),
                    "{place} may be {}",
                    file.pointer(&place).unwrap()
                );
            }
        }
        *file.pointer_mut(&place).unwrap() = original;
    }
}

/// Changes each byte of the file's packed part in several ways, and cuts the part short there.
pub fn damage_each_packed_byte(json: &str, x: MatRef<'_, f64>) {
    let mut file: Value = serde_json::from_str(json).unwrap();
    let mut places = Vec::new();
    collect_places(&file["model"], "/model".to_owned(), &mut places);
    let place = places
        .iter()
        .find(|place| place.ends_with("/packed"))
        .unwrap();
    let original = STANDARD
        .decode(file.pointer(place).unwrap().as_str().unwrap())
        .unwrap();
    let mut load = |bytes: &[u8]| {
        *file.pointer_mut(place).unwrap() = STANDARD.encode(bytes).into();
        unsummed(&file)
    };
    assert!(load(&original).is_some() && load(&[&original[..], &[0]].concat()).is_none());
    for (at, &byte) in original.iter().enumerate() {
        assert!(load(&original[..at]).is_none(), "cut at byte {at}");
        for edit in [0, 0x7f, 0xff, byte ^ 1, byte.wrapping_add(4)] {
            let mut edited = original.clone();
            edited[at] = edit;
            assert!(
                load(&edited).is_none_or(|model| is_sound(&model, x)),
                "byte {at} may be {edit}"
            );
        }
    }
}

/// The model in a file, whatever its checksum.
pub fn unsummed(file: &Value) -> Option<AnyModel> {
    let mut schemas = Vec::deserialize(&file["schemas"]).ok()?;
    with_schema_table(&mut schemas, || AnyModel::deserialize(&file["model"])).ok()
}

fn edits(value: &Value) -> Vec<Value> {
    match value {
        Value::Array(items) => {
            let longer: Vec<&Value> = items.iter().chain(items.last()).collect();
            vec![
                json!(items[..items.len().saturating_sub(1)]),
                json!([]),
                json!(longer),
            ]
        }
        Value::String(text) => vec![
            json!(text[4..]),
            json!(""),
            json!(text.repeat(2)),
            json!("?"),
        ],
        Value::Number(number) if number.is_u64() => {
            vec![json!(1_000_003), json!(0), json!(u64::MAX)]
        }
        _ => vec![json!(-1e308), json!(1e308), json!(-0.25), json!(0.0)],
    }
}

fn is_sound(model: &AnyModel, x: MatRef<'_, f64>) -> bool {
    // Printing must not panic either.
    let _ = model.to_string();
    let classes = model.schema().classes().len();
    let Ok(forecast) = model.forecast(x.subrows(0, x.nrows().min(8))) else {
        return true;
    };
    let is_answer =
        |value: &f64| value.is_finite() && (classes == 0 || (0.0..classes as f64).contains(value));
    let are_chances = |table: &Matrix| {
        table.ncols() == classes && table.values().iter().all(|p| (0.0..1.001).contains(p))
    };
    forecast.values.iter().all(is_answer) && forecast.probabilities.iter().all(are_chances)
}

/// The JSON pointers of each list, number and packed string, looking into only the ends of a list.
fn collect_places(value: &Value, place: String, places: &mut Vec<String>) {
    match value {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, field)| collect_places(field, format!("{place}/{key}"), places)),
        Value::Array(items) => {
            let ends = items
                .iter()
                .enumerate()
                .filter(|&(at, _)| at == 0 || at + 1 == items.len());
            ends.for_each(|(at, item)| collect_places(item, format!("{place}/{at}"), places));
            places.push(place);
        }
        Value::Number(_) => places.push(place),
        Value::String(_) if place.ends_with("/packed") => places.push(place),
        _ => {}
    }
}

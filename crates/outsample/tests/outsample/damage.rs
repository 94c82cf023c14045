//! An edited model file is refused. Even past its checksum, it fails to load or else forecasts sound numbers.

use outsample::prelude::*;
use outsample::risk::authoring::with_schema_table;
use serde::Deserialize;
use serde_json::{Value, json};

pub fn is_refused_or_harmless(json: &str, x: MatRef<'_, f64>) {
    let (mut file, mut places): (Value, _) = (serde_json::from_str(json).unwrap(), Vec::new());
    ["schemas", "model"].iter().for_each(|key| collect_places(&file[key], format!("/{key}"), &mut places));
    for place in places {
        let original = file.pointer(&place).unwrap().clone();
        for (count, edit) in edits(&original).into_iter().filter(|edit| *edit != original).enumerate() {
            *file.pointer_mut(&place).unwrap() = edit;
            assert!(count > 0 || outsample::from_json(file.to_string().as_bytes()).is_err(), "{place} was edited");
            if let Some(model) = unsummed(&file) {
                assert!(is_sound(&model, x), "{place} may be {}", file.pointer(&place).unwrap());
            }
        }
        *file.pointer_mut(&place).unwrap() = original;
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
            vec![json!(items[..items.len().saturating_sub(1)]), json!([]), json!(longer)]
        }
        Value::Number(number) if number.is_u64() => vec![json!(1_000_003), json!(0), json!(u64::MAX)],
        _ => vec![json!(-1e308), json!(1e308), json!(-0.25), json!(0.0)],
    }
}

fn is_sound(model: &AnyModel, x: MatRef<'_, f64>) -> bool {
    let (_, classes) = (model.to_string(), model.schema().classes().len());
    let Ok(forecast) = model.forecast(x.subrows(0, 8)) else { return true };
    let is_answer = |value: &f64| value.is_finite() && (classes == 0 || (0.0..classes as f64).contains(value));
    let are_chances =
        |table: &Matrix| table.ncols() == classes && table.values().iter().all(|p| (0.0..1.001).contains(p));
    forecast.values.iter().all(is_answer) && forecast.probabilities.iter().all(are_chances)
}

/// The JSON pointers of each list and number, looking into only the ends of a list.
fn collect_places(value: &Value, place: String, places: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| collect_places(field, format!("{place}/{key}"), places))
        }
        Value::Array(items) => {
            let ends = items.iter().enumerate().filter(|&(at, _)| at == 0 || at + 1 == items.len());
            ends.for_each(|(at, item)| collect_places(item, format!("{place}/{at}"), places));
            places.push(place);
        }
        Value::Number(_) => places.push(place),
        _ => {}
    }
}

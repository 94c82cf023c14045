//! A model that loads must forecast sound numbers or give an error, even if its checksum was made to match.
//!
//! Give it the fixtures in `crates/outsample/tests/fixtures` to start from.

use outsample::prelude::*;
use outsample::risk::authoring::with_schema_table;
use serde_json::from_value;

pub fn check(bytes: &[u8]) {
    let _ = outsample::from_json(bytes);
    let Ok(file) = serde_json::from_slice::<serde_json::Value>(bytes) else {
        return;
    };
    let Ok(mut schemas) = from_value(file["schemas"].clone()) else {
        return;
    };
    let Ok(model) = with_schema_table(&mut schemas, || {
        from_value::<AnyModel>(file["model"].clone())
    }) else {
        return;
    };
    let _ = format!("{model:#}");
    let width = model.schema().width();
    let classes = model.schema().classes().len();
    let x = Matrix::from_fn(5, width, |i, j| {
        ((i + j) % 3) as f64 * [0.5, 1.0, -3.0, 1e9, 0.0][i]
    });
    let _ = model.prediction_intervals(x.as_ref(), 0.95);
    let Ok(forecast) = model.forecast(x.as_ref()) else {
        return;
    };
    assert_eq!(forecast.values.len(), 5);
    for value in &forecast.values {
        assert!(
            value.is_finite()
                && (classes == 0
                    || (value.fract() == 0.0 && (0.0..classes as f64).contains(value)))
        );
    }
    if let Some(probabilities) = forecast.probabilities {
        assert_eq!((probabilities.nrows(), probabilities.ncols()), (5, classes));
        assert!(
            probabilities
                .values()
                .iter()
                .all(|chance| (0.0..=1.0 + 1e-6).contains(chance))
        );
    }
}

//! A program that gives a specification and an Arrow table to the libraries gets the command's JSON.

use std::sync::Arc;

use job::arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray};
use job::{Data, Job};
use serde_json::{Value, json};

use crate::Workspace;

fn shops(workspace: &Workspace) -> RecordBatch {
    let text = workspace.read("shops.csv");
    let cells = |at: usize| {
        text.lines()
            .skip(1)
            .map(move |line| line.split(',').nth(at).unwrap())
    };
    let numbers = |at: usize| -> ArrayRef {
        Arc::new(Float64Array::from_iter_values(
            cells(at).map(|cell| cell.parse().unwrap()),
        ))
    };
    let region: ArrayRef = Arc::new(StringArray::from_iter_values(cells(2)));
    let columns = [
        ("size", numbers(0)),
        ("staff", numbers(1)),
        ("region", region),
        ("sales", numbers(3)),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

fn without_times(mut value: Value) -> Value {
    value.as_object_mut().unwrap().remove("seconds");
    if let Some(models) = value.get_mut("models").and_then(Value::as_array_mut) {
        for model in models {
            *model = without_times(model.take());
        }
    }
    value
}

#[test]
fn a_specification_and_an_arrow_table_give_the_commands_json() {
    let workspace = Workspace::new();
    let batch = shops(&workspace);
    let cases = [
        ("fit lasso", json!({"fit": {"name": "lasso"}})),
        (
            "fit tree --min-leaf 2,5",
            json!({"fit": {"name": "tree", "parameters": {"min-leaf": [2, 5]}}}),
        ),
        (
            "select --search forward",
            json!({"fit": {"name": "select", "parameters": {"search": "forward"}}}),
        ),
        (
            "compare --models ols,knn",
            json!({"compare": {"models": ["ols", "knn"]}}),
        ),
    ];
    for (command, action) in cases {
        let specification = json!({"action": action, "target": {"target": "sales"}});
        let job = Job::from_json(&specification.to_string()).unwrap();
        let data = Data::batches("shops.csv", vec![batch.slice(0, 10), batch.slice(10, 18)]);
        // Both sides pass through text, so that their numbers are parsed alike.
        let found = job.run(data, None).unwrap().result().to_json().to_string();
        let expected = workspace.json(&format!("{command} shops.csv --target sales"));
        assert_eq!(
            without_times(serde_json::from_str(&found).unwrap()),
            without_times(expected),
            "{command}"
        );
    }
}

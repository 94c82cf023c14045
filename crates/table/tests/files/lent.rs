//! A matrix that is read where it lies.

use std::sync::Arc;

use table::Missing;
use table::arrow_array::{ArrayRef, Float64Array, RecordBatch};
use table::risk::LentMatrix;

use super::*;

fn encode(x: &LentMatrix, roles: &Roles) -> [Encoded; 2] {
    let names: Vec<String> = ["a", "b", "c", "y"].map(String::from).into();
    let column = |j: usize| -> ArrayRef {
        Arc::new(Float64Array::from_iter_values(
            x.view().col(j).iter().copied(),
        ))
    };
    let batch = RecordBatch::try_from_iter(names.iter().zip((0..4).map(column))).unwrap();
    let format = Format::default();
    [
        Table::from_matrix("x", x.clone(), names, None, &format),
        Table::from_batches("x", vec![batch], &format),
    ]
    .map(|table| table.unwrap().encode(roles).unwrap())
}

#[test]
fn consecutive_columns_stay_in_place_and_others_are_copied() {
    let cell = |i: usize, j: usize| match (i, j) {
        (7, 1) => f64::NAN,
        (_, 2) => (i % 5) as f64,
        _ => ((i * i * (j + 1)) as f64).sin(),
    };
    let x = LentMatrix::new(Matrix::from_fn(40, 4, cell));
    for (drop, missing, first_in_place) in [
        (None, Missing::Keep, Some(0)),
        (Some("a"), Missing::Keep, Some(1)),
        (Some("b"), Missing::Keep, None),
        (None, Missing::Drop, None),
    ] {
        let roles = Roles {
            target: Some("y".into()),
            drop: drop.map(String::from).into_iter().collect(),
            missing,
            finds_identifiers: true,
            ..Roles::default()
        };
        let [lent, copied] = encode(&x, &roles);
        assert_eq!(
            lent.data.lent().map(|matrix| matrix.view().as_ptr()),
            first_in_place.map(|j| x.view().col(j).as_ptr())
        );
        assert_eq!(batches::describe(&Ok(lent)), batches::describe(&Ok(copied)));
    }
}

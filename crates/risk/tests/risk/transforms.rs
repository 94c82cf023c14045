use risk::prelude::*;

use crate::{ScaledMean, assert_near};

const GAP: f64 = f64::NAN;

fn incomplete(column: &[f64]) -> Dataset<'static> {
    Dataset::incomplete(
        Schema::new(vec![Term::numeric("a")]),
        Matrix::from_columns(&[column]),
        Some(&vec![0.0; column.len()]),
    )
    .unwrap()
}

#[test]
fn only_an_imputing_pipeline_accepts_missing_values() {
    let data = incomplete(&[1.0, GAP, 3.0]);
    let missing = Error::Missing {
        row: 1,
        column: "a".to_owned(),
    };
    assert_eq!(ScaledMean(1.0).fit(&data).err(), Some(missing.clone()));
    assert_eq!(Standardize.learn(&data).unwrap_err(), missing);
    assert_eq!(Expand::default().learn(&data).unwrap_err(), missing);
    assert_eq!(
        Impute
            .then(ScaledMean(1.0))
            .fit(&data)
            .unwrap()
            .predict(data.x())
            .unwrap(),
        [1.0, 2.0, 3.0]
    );
}

#[test]
fn each_fold_imputes_from_its_own_training_rows() {
    let data = incomplete(&[GAP, 1.0, 2.0, 100.0, 200.0, GAP]);
    let held_out = cross_validate(
        &Impute.then(ScaledMean(1.0)),
        &data,
        &KFold::new(2).contiguous(),
    )
    .unwrap();
    assert_eq!(
        held_out.forecast.values,
        [150.0, 1.0, 2.0, 100.0, 200.0, 1.5]
    );
}

#[test]
fn a_weighted_median_is_that_of_the_repeated_rows() {
    let median = |counts: &[f64]| {
        Impute
            .learn(
                &incomplete(&[5.0, 1.0, GAP, 9.0])
                    .with_counts(counts)
                    .unwrap(),
            )
            .unwrap()
            .medians()[0]
    };
    assert_eq!(median(&[1.0, 1.0, 9.0, 3.0]), Some(9.0));
    assert_eq!(median(&[0.0, 2.0, 1.0, 2.0]), Some(5.0));
    assert_eq!(median(&[0.0, 0.0, 1.0, 0.0]), None);
}

#[test]
fn standardising_uses_the_training_rows_and_divisor_n() {
    let data = Dataset::unlabelled(Matrix::from_columns(&[[1.0, 3.0], [0.1 + 0.2, 0.3]])).unwrap();
    let new = Standardize
        .learn(&data)
        .unwrap()
        .apply(Matrix::from_columns(&[[7.0], [5.0]]).as_ref())
        .unwrap();
    assert_near(new[(0, 0)], 5.0);
    assert_eq!(new[(0, 1)], 0.0);
}

#[test]
fn expansion_names_and_computes_each_column() {
    let schema = Schema::new(vec![
        Term::numeric("a"),
        Term::categorical("c", ["p", "q", "r"]),
        Term::numeric("b"),
    ]);
    let x = Matrix::from_columns(&[
        [2.0, 3.0, 4.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [5.0, 7.0, 5.0],
    ]);
    let data = Dataset::from_schema(schema, &x, None).unwrap();
    let expanded = Expand::default()
        .degree(3)
        .interactions(true)
        .learn(&data)
        .unwrap()
        .transform(&data)
        .unwrap();
    assert_eq!(
        expanded.schema().columns()[4..],
        ["a^2", "a^3", "a:c=q", "a:c=r", "a:b", "c=q:b", "c=r:b"]
    );
    assert_eq!(
        Matrix::from_view(expanded.x()).row(1)[4..],
        [9.0, 27.0, 0.0, 3.0, 21.0, 0.0, 7.0]
    );
    assert_eq!(
        expanded
            .schema()
            .columns_of(expanded.schema().term("a:c").unwrap()),
        6..8
    );

    let partial = Expand::default()
        .degree(2)
        .interactions(true)
        .only(["a"])
        .cross(["b"], ["a"])
        .learn(&data)
        .unwrap();
    assert_eq!(partial.output().columns()[4..], ["a^2", "a:b"]);
}

#[test]
fn an_expansion_too_large_or_overflowing_is_refused() {
    let wide = Dataset::unlabelled(Matrix::from_fn(3, 20_000, |i, _| i as f64)).unwrap();
    assert!(matches!(
        Expand::default().interactions(true).learn(&wide),
        Err(Error::TooLarge {
            size: 200_010_000,
            ..
        })
    ));
    let huge = Dataset::unlabelled(Matrix::from_columns(&[[1.0, 1e200, 2.0]])).unwrap();
    let error = Expand::default()
        .degree(2)
        .learn(&huge)
        .unwrap()
        .apply(huge.x())
        .unwrap_err();
    assert_eq!(
        error,
        Error::Overflow {
            what: "`x0^2`".to_owned(),
            row: 1
        }
    );
}

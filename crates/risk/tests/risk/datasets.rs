use risk::Kind;
use risk::prelude::*;

use crate::{ScaledMean, blank};

#[test]
fn a_bad_value_is_named_by_row_and_column_in_either_layout() {
    let mut cells = [1.0; 16];
    cells[5 * 2 + 1] = f64::INFINITY;
    let by_row = MatRef::from_row_major_slice(&cells, 8, 2);
    let expected = Error::NonFinite {
        row: 5,
        column: "x1".to_owned(),
        value: f64::INFINITY,
    };
    assert_eq!(Dataset::new(by_row, &[0.0; 8]).unwrap_err(), expected);
    assert_eq!(
        Dataset::new(Matrix::from_view(by_row), &[0.0; 8]).unwrap_err(),
        expected
    );
    let error = Dataset::new(Matrix::zeros(4, 1), &[0.0, 0.0, 0.0, f64::NAN]).unwrap_err();
    assert!(matches!(error, Error::NonFinite { row: 3, column, .. } if column == "y"));
}

#[test]
fn empty_or_mismatched_input_is_refused() {
    assert_eq!(
        Dataset::new(Matrix::zeros(0, 2), &[]).unwrap_err(),
        Error::Empty
    );
    assert!(matches!(
        Dataset::new(Matrix::zeros(3, 2), &[1.0]),
        Err(Error::Shape {
            expected: 3,
            found: 1,
            ..
        })
    ));
    for result in [
        blank(3).with_times(&[1]),
        blank(3).with_weights(&[1.0]),
        blank(3).with_groups(&[1]),
        blank(3).with_folds(&[1]),
    ] {
        assert!(matches!(
            result,
            Err(Error::Shape {
                expected: 3,
                found: 1,
                ..
            })
        ));
    }
    assert_eq!(
        blank(2).with_counts(&[1.0, -1.0]).unwrap_err(),
        Error::InvalidWeight {
            row: 1,
            value: -1.0
        }
    );
    assert_eq!(
        blank(2).with_weights(&[0.0, 0.0]).unwrap_err(),
        Error::Empty
    );
    assert_eq!(
        blank(2).with_label_spans(&[1, 5], &[1, 4]).unwrap_err(),
        Error::InvalidSpan { row: 1 }
    );
}

#[test]
fn names_must_differ_and_a_mistyped_one_gets_a_suggestion() {
    let data = Dataset::unlabelled(Matrix::zeros(2, 2)).unwrap();
    assert_eq!(
        data.clone().with_names(["a", "a"]).unwrap_err(),
        Error::DuplicateName {
            name: "a".to_owned()
        }
    );
    let error = data
        .with_names(["tobacco", "age"])
        .unwrap()
        .schema()
        .term("Tobaco")
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "there is no column `Tobaco`; did you mean `tobacco`?"
    );
}

#[test]
fn relative_weights_lose_their_unit_and_counts_do_not() {
    let relative = blank(3).with_weights(&[1e300, 0.0, 3e300]).unwrap();
    assert_eq!(
        (relative.weights(), relative.observations()),
        (Some(&[0.5, 0.0, 1.5][..]), 2.0)
    );
    assert_eq!(
        blank(3)
            .with_counts(&[1.0, 0.0, 3.0])
            .unwrap()
            .observations(),
        4.0
    );
}

#[test]
fn everything_about_a_row_follows_it_into_a_selection() {
    let data = Dataset::classified(
        Matrix::from_columns(&[[1.0, 2.0, 3.0]]),
        &["up", "down", "flat"],
    )
    .unwrap();
    let data = data
        .with_counts(&[4.0, 5.0, 6.0])
        .unwrap()
        .with_label_spans(&[7, 8, 9], &[10, 11, 12])
        .unwrap();
    let part = data
        .with_groups(&["b", "c", "a"])
        .unwrap()
        .with_folds(&[5, 5, 9])
        .unwrap()
        .select(&[2, 0]);
    assert_eq!(part.schema().classes(), ["down", "flat", "up"]);
    assert_eq!(
        (part.x()[(0, 0)], part.y().unwrap(), part.weights().unwrap()),
        (3.0, &[1.0, 2.0][..], &[6.0, 4.0][..])
    );
    assert_eq!(
        (part.times().unwrap(), part.label_ends().unwrap()),
        (&[9, 7][..], &[12, 10][..])
    );
    assert_eq!(
        (part.groups().unwrap(), part.folds().unwrap()),
        (&[0, 1][..], &[1, 0][..])
    );
}

#[test]
fn the_schema_knows_its_kinds_of_column() {
    let schema = Schema::new(vec![
        Term::numeric("size"),
        Term::categorical("floor", ["1", "2", "10"]),
        Term::numeric("open"),
    ]);
    let x = Matrix::from_columns(&[
        [1.0, 2.0, 3.0],
        [0.0, 1.0, 0.0],
        [0.0, 0.0, 1.0],
        [5.0, 7.0, 5.0],
    ]);
    let data = Dataset::from_schema(schema, &x, Some(&[1.0, -0.0, 0.0]))
        .unwrap()
        .into_classes()
        .unwrap();
    assert_eq!(
        data.schema().columns(),
        ["size", "floor=2", "floor=10", "open"]
    );
    assert_eq!(
        (
            &data.schema().terms()[0].kind,
            &data.schema().terms()[2].kind
        ),
        (&Kind::Numeric, &Kind::TwoValued)
    );
    assert_eq!(
        (data.schema().classes(), data.y().unwrap()),
        (&["0".to_owned(), "1".to_owned()][..], &[1.0, 0.0, 0.0][..])
    );
    assert_eq!(data.select_terms(&[1]).x()[(2, 1)], 1.0);
    assert!(matches!(
        ScaledMean(1.0).fit(&data),
        Err(Error::NeedsNumbers { .. })
    ));
}

#[test]
fn declaring_missing_values_admits_no_infinity_and_no_missing_response() {
    let schema = Schema::new(vec![Term::numeric("a")]);
    let x = |value| Matrix::from_columns(&[[1.0, value]]);
    let place = |x, y: [f64; 2]| match Dataset::incomplete(schema.clone(), x, Some(&y)) {
        Err(Error::NonFinite { row, column, .. }) => (row, column),
        other => panic!("{other:?}"),
    };
    assert_eq!(place(x(f64::INFINITY), [0.0, 1.0]), (1, "a".to_owned()));
    assert_eq!(place(x(f64::NAN), [f64::NAN, 1.0]), (0, "y".to_owned()));
}

#[test]
fn a_slice_that_is_no_whole_number_of_rows_is_an_error() {
    assert!(
        [0, 4]
            .iter()
            .all(|&columns| view::row_major(&[0.0; 6], columns).is_err()
                && view::column_major(&[0.0; 6], columns).is_err())
    );
    assert_eq!(
        view::column_major(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 2).unwrap()[(0, 1)],
        4.0
    );
}

//! Test files and files to predict, matched to the training data.

use table::Missing;

use super::*;

const TRAINING: &str = "day,w,fold,size,region,y\n\
    2024-01-01,1,1,1.5,east,no\n2024-01-02,2,1,2,north,yes\n2024-01-03,1,2,3,south,no\n2024-01-04,1,2,4,,yes\n";

fn training(missing: Missing) -> Encoded {
    encode(
        TRAINING,
        &Roles {
            counts: Some("w".into()),
            fold: Some("fold".into()),
            missing,
            ..target("y")
        },
    )
    .unwrap()
}

fn test_data(text: &str, missing: Missing) -> Result<Encoded, Error> {
    read(text)?.encode_like(&training(missing))
}

#[test]
fn a_test_file_takes_the_training_terms_and_classes() {
    let test = test_data(
        "Y,Region,extra,SIZE\nYES,South,?!,7\nyes,west,x,8\nyes,north,x,\n",
        Missing::Drop,
    )
    .unwrap();
    assert_eq!(
        test.data.schema().columns(),
        ["size", "region=north", "region=south"]
    );
    assert_eq!(
        [column(&test, 0), column(&test, 1), column(&test, 2)],
        [[7.0, 8.0], [0.0, 0.0], [1.0, 0.0]]
    );
    assert_eq!(
        (
            test.data.y().unwrap(),
            test.data.weights(),
            test.data.times()
        ),
        (&[1.0, 1.0][..], None, None)
    );
    assert_noted(&test.notes, &["`west` in 1 row", "unseen"]);
    assert_noted(&test.notes, &["no column `w`"]);
}

#[test]
fn a_test_file_uses_its_own_weights_and_times() {
    let test = test_data("day,w,size,region,y\n31/01/2024,3,,,no\n", Missing::Impute).unwrap();
    assert_eq!(
        (test.data.weights().unwrap(), times(&test)),
        (&[3.0][..], names(&["2024-01-31"]))
    );
    assert!(column(&test, 0)[0].is_nan());
    assert_eq!(column(&test, 3), [1.0]);
}

#[test]
fn a_test_file_that_does_not_fit_is_refused() {
    assert_refused(
        test_data("size,region,y\n1,east,maybe\n", Missing::Drop),
        &["line 2", "`maybe`", "`no` and `yes`"],
    );
    assert_refused(
        test_data("size,region\n1,east\n", Missing::Drop),
        &["no column `y`"],
    );
    assert_refused(
        test_data("sizes,region,y\n1,east,no\n", Missing::Drop),
        &["no column `size`", "`sizes`?"],
    );
    assert_refused(
        test_data("size,region,y\nbig,east,no\n", Missing::Drop),
        &["`big` is not a number"],
    );
}

#[test]
fn a_missing_value_costs_its_prediction_unless_imputed() {
    let table = read("region,size\nnorth,1\nsouth,\n,3\n").unwrap();
    let schema = training(Missing::Drop).data.schema().clone();
    let complete = table.predictors(&schema, false).unwrap();
    assert_eq!(
        (complete.rows.iter().collect(), matrix(&complete).values()),
        (vec![0], &[1.0, 1.0, 0.0][..])
    );
    assert_noted(
        &complete.notes,
        &["No prediction for 2 rows", "`region` and `size`"],
    );
    let imputed = table.predictors(&schema, true).unwrap();
    assert_eq!(
        (imputed.rows.iter().collect(), matrix(&imputed).row(2)),
        (vec![0, 1, 2], vec![3.0, 0.0, 0.0])
    );
    assert_noted(&imputed.notes, &["`(missing)` in 1 row", "unseen"]);
    assert_eq!(
        read("region,size\nnorth,\n")
            .unwrap()
            .predictors(&schema, false)
            .unwrap()
            .rows
            .len(),
        0
    );
}

#[test]
fn numeric_levels_match_by_value() {
    let roles = Roles {
        categorical: names(&["x"]),
        ..target("y")
    };
    let trained = encode(with_x(&["1", "02", "3+"]), &roles).unwrap();
    let found = read("x\n2.0\n1\n")
        .unwrap()
        .predictors(trained.data.schema(), false)
        .unwrap();
    assert_eq!(
        (matrix(&found).values(), found.notes),
        (&[1.0, 0.0, 0.0, 0.0][..], vec![])
    );
}

#[test]
fn dates_as_levels_match_in_any_spelling() {
    let roles = Roles {
        categorical: names(&["x"]),
        ..target("y")
    };
    let trained = encode(with_x(&["2024-01-01", "2024-02-01"]), &roles).unwrap();
    let found = read("x\n2024-02\n2024-02-01 00:00:00\n2024/1/1\n").unwrap();
    let found = found.predictors(trained.data.schema(), false).unwrap();
    assert_eq!(
        (matrix(&found).values(), found.notes),
        (&[1.0, 1.0, 0.0][..], vec![])
    );
}

#[test]
fn a_gap_in_a_term_that_the_model_lacks_costs_no_test_row() {
    let trained = encode("a,b,y\n1,2,3\n4,5,7\n5,1,9\n", &target("y")).unwrap();
    let only_a = risk::Schema::new(vec![risk::Term::numeric("a")]).with_response_name("y");
    let test = || read("a,b,y\n1,,2\n3,4,5\n6,7,8\n").unwrap();
    assert_eq!(test().encode_like(&trained).unwrap().source_rows, [3, 4]);
    let selected = test().encode_terms_like(&trained, &only_a).unwrap();
    assert_eq!(column(&selected, 0), [1.0, 3.0, 6.0]);
    assert_eq!(selected.data.y().unwrap(), [2.0, 5.0, 8.0]);
}

#[test]
fn one_column_cannot_stand_for_two() {
    let trained = encode("x,X,y\n1,2,3\n", &target("y")).unwrap();
    assert_refused(
        read("x\n1\n")
            .unwrap()
            .predictors(trained.data.schema(), false),
        &["no column `X`"],
    );
}

#[test]
fn identifiers_are_carried_as_written() {
    let table = read("code,x\n000123,1\n 1.50 ,2\n,3\n").unwrap();
    assert_eq!(
        table.text("Code").unwrap().collect::<Vec<_>>(),
        ["000123", "1.50", ""]
    );
    assert_refused(table.text("cod").map(|_| ()), &["did you mean `code`?"]);
}

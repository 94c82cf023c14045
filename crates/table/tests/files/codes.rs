//! Numbers in text that name things.

use super::*;

fn columns(cells: &[&str], roles: &Roles) -> Vec<String> {
    encode(with_x(cells), roles)
        .unwrap()
        .data
        .schema()
        .columns()
        .to_vec()
}

#[test]
fn numbers_with_zeros_in_front_are_labels_unless_called_numeric() {
    let file = with_x(&["600519", "000002", "600519", "000002"]);
    let codes = encode(&file, &target("y")).unwrap();
    assert_eq!(codes.data.schema().columns(), ["x=600519"]);
    assert_noted(&codes.notes, &["`x`", "labels", "⟨numeric⟩"]);
    let numeric = Roles {
        numeric: names(&["x"]),
        ..target("y")
    };
    assert_eq!(
        column(&encode(&file, &numeric).unwrap(), 0),
        [600_519.0, 2.0, 600_519.0, 2.0]
    );
    assert_refused(
        encode(
            &file,
            &Roles {
                categorical: names(&["x"]),
                ..numeric
            },
        ),
        &["⟨categorical⟩ and ⟨numeric⟩"],
    );
}

#[test]
fn a_code_that_has_lost_its_zeros_still_matches() {
    let trained = encode(with_x(&["000001", "000002", "000001"]), &target("y")).unwrap();
    let found = read("x\n2\n1\n")
        .unwrap()
        .predictors(trained.data.schema(), false)
        .unwrap();
    assert_eq!(
        (matrix(&found).values(), found.notes),
        (&[1.0, 0.0][..], vec![])
    );
}

#[test]
fn a_closing_zero_can_tell_two_codes_apart() {
    let roles = Roles {
        categorical: names(&["x"]),
        ..target("y")
    };
    assert_eq!(
        columns(&["250.1", "250.10", "401.9"], &roles),
        ["x=250.10", "x=401.9"]
    );
    assert_eq!(
        columns(&["1.50", "2.00", "2.25"], &roles),
        ["x=2", "x=2.25"]
    );

    let trained = encode(with_x(&["250.1", "250.10"]), &roles).unwrap();
    for (cell, expected) in [("250.10", 1.0), ("250.1", 0.0)] {
        let found = read(format!("x\n{cell}\n"))
            .unwrap()
            .predictors(trained.data.schema(), false)
            .unwrap();
        assert_eq!(matrix(&found).values(), [expected]);
    }
}

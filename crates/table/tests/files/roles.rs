//! Features, levels, classes, missing values and the columns that travel beside them.

use table::{Missing, RowCounts, Task};

use super::*;

fn columns(text: impl AsRef<[u8]>, roles: &Roles) -> Vec<String> {
    encode(text, roles)
        .unwrap()
        .data
        .schema()
        .columns()
        .to_vec()
}

fn classes(cells: &[&str], roles: Roles) -> Result<(Vec<String>, Vec<f64>), Error> {
    let data = encode(
        with_x(cells),
        &Roles {
            target: Some("x".into()),
            ..roles
        },
    )?
    .data;
    Ok((data.schema().classes().to_vec(), data.y().unwrap().to_vec()))
}

#[test]
fn features_stay_in_file_order() {
    let roles = Roles {
        features: Some(names(&["OPEN", " area"])),
        ..target("Sales")
    };
    assert_eq!(columns(SHOPS, &roles), ["area", "open=true"]);
}

#[test]
fn names_that_differ_only_in_case_are_different_columns() {
    assert_eq!(columns("x,X,y\n1,2,3\n", &target("X")), ["x", "y"]);
}

#[test]
fn a_misused_name_is_explained() {
    assert_refused(
        encode(SHOPS, &target("sale")),
        &["no column `sale` for ⟨target⟩", "did you mean `sales`?"],
    );
    assert_refused(
        encode(SHOPS, &target("profit")),
        &["its columns are `date`"],
    );
    assert_refused(
        encode(
            SHOPS,
            &Roles {
                drop: names(&["sales"]),
                ..target("sales")
            },
        ),
        &["⟨target⟩ and ⟨drop⟩"],
    );
    let both = Roles {
        counts: Some("area".into()),
        weights: Some("sales".into()),
        ..Roles::default()
    };
    assert_refused(encode(SHOPS, &both), &["⟨weights⟩", "⟨counts⟩"]);
}

#[test]
fn levels_sort_with_numbers_by_value() {
    let roles = Roles {
        categorical: names(&["x"]),
        ..target("y")
    };
    assert_eq!(
        columns(with_x(&["10", "2.0", "-1", "2"]), &roles),
        ["x=2", "x=10"]
    );
    assert_eq!(
        columns(with_x(&["10", "b", "2.0", "2", "C"]), &roles),
        ["x=10", "x=b", "x=C"]
    );
    assert_eq!(
        columns(with_x(&["9007199254740992", "9007199254740993"]), &roles),
        ["x=9007199254740993"]
    );
}

#[test]
fn spellings_of_a_level_merge_unless_it_is_declared() {
    let text = with_x(&[
        "East",
        "Café",
        " café ",
        "Cafe\u{301}",
        "Ｅａｓｔ",
        "East.",
        "East",
    ]);
    let merged = encode(&text, &target("y")).unwrap();
    assert_eq!(merged.data.schema().columns(), ["x=East"]);
    assert_eq!(column(&merged, 0), [1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
    assert_noted(&merged.notes, &["`Café` and `café` are one level"]);
    let declared = Roles {
        categorical: names(&["x"]),
        ..target("y")
    };
    assert_eq!(
        columns(with_x(&["AA", "Aa", "aa"]), &declared),
        ["x=Aa", "x=aa"]
    );
}

#[test]
fn levels_come_from_the_rows_in_use() {
    let encoded = encode("x,z,y\na,p,\nb,q,1\nc,q,2\nb,q,4\n", &target("y")).unwrap();
    assert_eq!(encoded.data.schema().columns(), ["x=c"]);
    assert_noted(&encoded.notes, &["`z`", "only one level"]);
}

#[test]
fn identifiers_and_empty_columns_are_left_out() {
    let text = (0..10).fold("id,name,remark,y\n".to_owned(), |text, row| {
        text + &format!("{row},n{row},,{row}\n")
    });
    let encoded = encode(&text, &target("y")).unwrap();
    assert_eq!(encoded.data.schema().columns(), ["id"]);
    assert_noted(&encoded.notes, &["`name` as an identifier"]);
    assert_noted(&encoded.notes, &["`remark`", "no values"]);
    assert_eq!(
        columns(
            &text,
            &Roles {
                features: Some(names(&["name"])),
                ..target("y")
            }
        )
        .len(),
        9
    );
}

#[test]
fn levels_may_be_many_but_classes_may_not() {
    let text = (0..10_001).fold("x,y\n".to_owned(), |text, row| {
        text + &format!("{row},{row}\n")
    });
    let levels = read(&text)
        .unwrap()
        .encode(&Roles {
            categorical: names(&["x"]),
            ..target("y")
        })
        .unwrap();
    assert_eq!(levels.data.schema().width(), 10_000);
    assert_refused(
        encode(
            &text,
            &Roles {
                task: Task::Classification,
                ..target("y")
            },
        ),
        &["10001 numeric values"],
    );
    let declared = Roles {
        task: Task::Classification,
        categorical: names(&["y"]),
        ..target("y")
    };
    assert_refused(encode(&text, &declared), &["limit of 1000;"]);
}

#[test]
fn the_target_decides_the_task_unless_it_is_given() {
    let task = |task| Roles {
        task,
        ..Roles::default()
    };
    assert_eq!(
        classes(&["1", "-1", "1"], task(Task::Either)).unwrap(),
        (names(&["-1", "1"]), vec![1.0, 0.0, 1.0])
    );
    assert_eq!(
        classes(&["TRUE", "False"], task(Task::Either)).unwrap().0,
        ["false", "true"]
    );
    assert_eq!(
        classes(&["1", "-1"], task(Task::Regression)).unwrap(),
        (vec![], vec![1.0, -1.0])
    );
    assert_eq!(
        classes(&["10", "2", "3"], task(Task::Either)).unwrap().0,
        names(&[])
    );
    assert_eq!(
        classes(&["10", "2", "3"], task(Task::Classification))
            .unwrap()
            .0,
        ["2", "3", "10"]
    );
    assert_refused(
        classes(&["up", "down"], task(Task::Regression)),
        &["`down`", "⟨task classification⟩"],
    );
    assert_refused(
        classes(&["1", "0", "yes"], task(Task::Classification)),
        &["line 4", "`yes`"],
    );
}

#[test]
fn the_positive_class_goes_last() {
    let positive = |class: &str| Roles {
        positive: Some(class.into()),
        ..Roles::default()
    };
    assert_eq!(
        classes(&["a", "b", "c"], positive("A")).unwrap(),
        (names(&["b", "c", "a"]), vec![2.0, 0.0, 1.0])
    );
    assert_eq!(classes(&["0", "1"], positive("0.0")).unwrap().0, ["1", "0"]);
    assert_refused(
        classes(&["a", "b"], positive("z")),
        &["⟨positive⟩", "`a` and `b`"],
    );
    assert_refused(
        classes(&["1", "2", "3"], positive("1")),
        &["⟨positive⟩", "⟨task classification⟩"],
    );
}

const GAPS: &str = "x,z,y\n1,b,1\n,a,2\n3,,3\n4,a,\n5,a,5\n6,b,6\n";

#[test]
fn dropping_says_what_was_lost_and_stops_past_half() {
    let encoded = encode(GAPS, &target("y")).unwrap();
    assert_eq!(
        encoded.rows,
        RowCounts {
            read: 6,
            used: 3,
            dropped: 3
        }
    );
    assert_noted(&encoded.notes, &["3 of the 6 rows", "`x`, `z` and `y`"]);
    assert_refused(
        encode(format!("{GAPS}7,,7\n"), &target("y")),
        &["4 of 7", "in `z`, `x`", "⟨missing keep⟩"],
    );
}

#[test]
fn imputing_keeps_every_row_that_has_a_target() {
    let encoded = encode(
        GAPS,
        &Roles {
            missing: Missing::Impute,
            ..target("y")
        },
    )
    .unwrap();
    assert_eq!(encoded.data.schema().columns(), ["x", "z=b", "z=(missing)"]);
    assert_eq!(encoded.source_rows, [2, 3, 4, 6, 7]);
    assert!(column(&encoded, 0)[1].is_nan());
    assert_eq!(column(&encoded, 2), [0.0, 0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn the_first_gap_can_be_an_error() {
    assert_refused(
        encode(
            GAPS,
            &Roles {
                missing: Missing::Error,
                ..target("y")
            },
        ),
        &["line 3, column `x`", "missing"],
    );
}

#[test]
fn weights_groups_and_folds_follow_their_rows() {
    let text = "w,who,part,x,y\n1,b,10,1,1\n9,a,2,,2\n3,a,2,3,3\n2,B,2,4,5\n";
    let roles = Roles {
        group: Some("who".into()),
        fold: Some("part".into()),
        ..target("y")
    };
    let data = encode(
        text,
        &Roles {
            counts: Some("w".into()),
            ..roles.clone()
        },
    )
    .unwrap()
    .data;
    assert_eq!(data.schema().columns(), ["x"]);
    assert_eq!(data.weights().unwrap(), [1.0, 3.0, 2.0]);
    assert_eq!(
        (data.groups().unwrap(), data.folds().unwrap()),
        (&[1, 0, 1][..], &[1, 0, 0][..])
    );
    let weighted = Roles {
        weights: Some("w".into()),
        ..roles
    };
    assert!(encode(text, &weighted).unwrap().data.weights_are_relative());
    assert_refused(
        encode(text.replace("\n3,", "\n-3,"), &weighted),
        &["line 4, column `w`", "-3 is negative"],
    );
}

#[test]
fn whole_numbers_that_count_a_panels_periods_order_its_rows() {
    let file = |name: &str, firm: fn(usize) -> usize| {
        let rows =
            (0..24).map(|row| format!("f{},{},{}.5\n", firm(row), 2001 + row / 4, row * row % 7));
        encode(
            format!("firm,{name},y\n{}", rows.collect::<String>()),
            &target("y"),
        )
        .unwrap()
    };
    let panel = file("Fiscal Year", |row| row % 4);
    assert_eq!(
        (panel.time_column(), panel.data.schema().terms().len()),
        (Some("Fiscal Year"), 2)
    );
    assert_eq!(
        file("date_id", |row| row % 2).time_column(),
        Some("date_id")
    );
    assert_eq!(file("year", |row| row % 2).time_column(), None);
    assert_eq!(file("size", |row| row % 4).time_column(), None);
}

#[test]
fn a_month_with_a_zero_in_front_still_counts_periods() {
    let rows = (0..48).map(|row| {
        format!(
            "f{},{},{:02},{}.5\n",
            row % 4,
            2001 + row / 16,
            1 + row / 4 % 4,
            row % 7
        )
    });
    let panel = encode(
        format!("firm,year,month,y\n{}", rows.collect::<String>()),
        &target("y"),
    )
    .unwrap();
    assert_eq!(panel.time_column(), Some("year"));
}

#[test]
fn a_name_with_a_comma_can_be_given_in_pieces() {
    let text = "\"('Close', 'A')\",\"Sales, net\",x,y\n1,2,3,4\n";
    let roles = Roles {
        drop: names(&["('Close'", " 'A')", "x"]),
        ..target("Sales, net")
    };
    assert_eq!(columns(text, &roles), ["y"]);
}

#[test]
fn a_date_that_every_row_shares_is_left_out() {
    let snapshot = encode(
        "asof,x,y\n2024-01-31,1,2\n2024-01-31,2,5\n2024-01-31,4,3\n",
        &target("y"),
    )
    .unwrap();
    assert_eq!((snapshot.time_column(), snapshot.data.ncols()), (None, 1));
    assert_noted(&snapshot.notes, &["asof", "only one date"]);
}

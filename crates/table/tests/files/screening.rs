//! Row numbers, subjects, wild cells and stamps: what is taken for one, and what must not be.

use table::{Encoded, Missing, Roles};

use crate::{assert_noted, column, names, read, target};

/// A number from −1 to 1 that looks random, for each pair of keys.
fn noise(key: usize, stream: usize) -> f64 {
    (1e4 * ((key * 7 + stream * 1013 + 1) as f64).sin()).fract()
}

fn file(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, at| text + &row(at) + "\n")
}

fn predicting() -> Roles {
    Roles {
        finds_identifiers: true,
        masks_extremes: true,
        missing: Missing::Keep,
        ..target("y")
    }
}

fn screened(text: &str) -> Encoded {
    read(text).unwrap().encode(&predicting()).unwrap()
}

fn terms(encoded: &Encoded) -> Vec<&str> {
    encoded
        .data
        .schema()
        .terms()
        .iter()
        .map(|term| term.name.as_str())
        .collect()
}

#[test]
fn a_row_number_is_left_out_but_a_quantity_is_not() {
    let with = |first: &dyn Fn(usize) -> usize| {
        file("n,x,y", 100, |row| {
            format!("{},{},{}", first(row), noise(row, 0), noise(row, 1))
        })
    };
    let with_a_repeat = |row: usize| row.max(1);
    for number in [
        &(|row: usize| row + 1) as &dyn Fn(usize) -> usize,
        &|row| 5000 - row - row / 4,
        &with_a_repeat,
    ] {
        let found = screened(&with(number));
        assert_eq!(
            (terms(&found), &found.identifiers),
            (vec!["x"], &names(&["n"]))
        );
    }
    let keyed = file("recordID,x,y", 100, |row| {
        format!(
            "{},{},{}",
            if row == 9 {
                String::new()
            } else {
                (row * 7919 % 10_007).to_string()
            },
            noise(row, 0),
            noise(row, 1)
        )
    });
    assert_eq!(terms(&screened(&keyed)), ["x"]);
    let annual = screened(&with(&|row| 1920 + row).replacen('n', "year", 1));
    assert_eq!(
        (terms(&annual), annual.time_column()),
        (vec!["year", "x"], Some("year"))
    );
    // Sorted incomes, ranks and ages.
    for quantity in [
        &(|row: usize| 20_000 + 731 * row) as &dyn Fn(usize) -> usize,
        &|row| row * 37 % 100,
        &|row| 20 + row * 7 % 10,
    ] {
        assert_eq!(terms(&screened(&with(quantity))), ["n", "x"]);
    }
    let named = Roles {
        numeric: names(&["n"]),
        ..predicting()
    };
    for roles in [named, target("y")] {
        assert_eq!(
            terms(&read(with(&|row| row)).unwrap().encode(&roles).unwrap()),
            ["n", "x"]
        );
    }
    assert_eq!(
        terms(&screened(&file("n,y", 100, |row| format!(
            "{row},{}",
            noise(row, 0)
        )))),
        ["n"]
    );
}

#[test]
fn subjects_are_grouped_but_a_category_and_a_quantity_are_not() {
    let visits =
        |name: &str, key: &dyn Fn(usize) -> String, alike: f64, y: &dyn Fn(usize, usize) -> f64| {
            screened(&file(&format!("{name},a,b,y"), 300, |row| {
                let who = row * 7 % 60;
                let [a, b] =
                    [0, 1].map(|stream| alike * noise(who, stream) + 0.1 * noise(row, stream + 2));
                format!("{},{a},{b},{}", key(who), y(who, row))
            }))
        };
    let text = |who: usize| format!("P{who}");
    let number = |who: usize| who.to_string();
    let own_label = |who: usize, _| f64::from(noise(who, 4) > 0.0);
    let subjects = [
        visits("visit_id", &text, 0.0, &own_label),
        visits("who", &text, 1.0, &own_label),
        visits("who", &number, 1.0, &|who, _| f64::from(who >= 30)),
        visits("who", &text, 1.0, &|who, row| {
            noise(who, 4) + 0.2 * noise(row, 5)
        }),
        visits("Patient ID", &number, 0.0, &|_, row| noise(row, 5)),
    ];
    for found in subjects {
        let groups = found.data.groups().unwrap();
        assert_eq!(terms(&found), ["a", "b"]);
        assert!((0..300).all(|row| (groups[row] == groups[0]) == (row % 60 == 0)));
    }
    let ordinary = [
        visits("shop", &text, 0.0, &|who, row| {
            3.0 * noise(who, 4) + 0.2 * noise(row, 5)
        }),
        visits("product", &text, 0.0, &own_label),
        visits("age", &number, 0.0, &|who, _| 2.5 * who as f64),
    ];
    for found in ordinary {
        assert_eq!((found.data.groups(), terms(&found).len()), (None, 3));
    }
}

#[test]
fn a_wild_cell_is_named_and_missing_here_and_in_new_rows_but_a_long_tail_stays() {
    let with = |cell: &dyn Fn(usize) -> f64| {
        screened(&file("x,y", 200, |row| {
            format!("{},{}", cell(row), noise(row, 1))
        }))
    };
    let slip = with(&|row| if row == 7 { 5000.0 } else { noise(row, 0) });
    assert_noted(&slip.notes, &["line 9", "`x`", "5000"]);
    let code = with(&|row| {
        if row % 20 == 7 {
            -999.0
        } else {
            50.0 + 30.0 * noise(row, 0)
        }
    });
    for (found, gaps) in [(&slip, 1), (&code, 10)] {
        let values = column(found, 0);
        assert!(values[7].is_nan() && values.iter().filter(|value| value.is_nan()).count() == gaps);
    }
    let new = read("x\n-999\n120\n")
        .unwrap()
        .predictors(code.data.schema(), true)
        .unwrap();
    assert!(crate::matrix(&new).values()[0].is_nan() && crate::matrix(&new).values()[1] == 120.0);
    assert!(!with(&|row| 1e6 / (row + 1) as f64).data.has_missing());
    assert!(
        !with(&|row| if row == 7 { 5000.0 } else { 0.0 })
            .data
            .has_missing()
    );

    assert!(
        with(&|row| if row == 7 { 9999.0 } else { (row % 5) as f64 })
            .data
            .has_missing()
    );
    assert!(
        !with(&|row| if row % 8 == 7 {
            99.99
        } else {
            5.0 + noise(row, 0)
        })
        .data
        .has_missing()
    );

    let claims = screened(&file("x,y", 200, |row| {
        format!(
            "{},{}",
            noise(row, 0),
            if row == 3 { 1e6 } else { noise(row, 1) }
        )
    }));
    assert_eq!(claims.rows.used, 200);
    let in_target = screened(&file("x,y", 200, |row| {
        format!(
            "{},{}",
            noise(row, 0),
            if row == 3 { 9999.0 } else { noise(row, 1) }
        )
    }));
    assert_eq!(in_target.rows.used, 199);
}

#[test]
fn a_daily_panel_counts_days_whatever_its_stamps_but_hourly_rows_keep_theirs() {
    let stamped = |name: &str, key: &dyn Fn(usize) -> String| {
        screened(&file(&format!("at,{name},y"), 60, |row| {
            format!(
                "2024-01-{:02} {:02}:{:02}:00,{},{}",
                1 + row / 3,
                10 + row % 3,
                row * 7 % 60,
                key(row % 3),
                noise(row, 0)
            )
        }))
    };
    let panel = stamped("ticker", &|at| format!("T{at}"));
    assert_eq!(
        crate::times(&panel)[..4],
        ["2024-01-01", "2024-01-01", "2024-01-01", "2024-01-02"]
    );
    let hourly = stamped("hour", &|at| at.to_string());
    assert_eq!(
        [&panel, &hourly].map(|rows| rows.times_within(2 * 86_400)),
        [Some(2), Some(6)]
    );
}

#[test]
fn dropped_rows_are_said_to_differ_only_when_they_do() {
    let notes = |shift: f64| {
        let row = |row: usize| match row % 4 {
            0 => format!(",{}", shift + noise(row, 1)),
            _ => format!("{},{}", noise(row, 0), noise(row, 1)),
        };
        read(file("x,y", 200, row))
            .unwrap()
            .encode(&target("y"))
            .unwrap()
            .notes
    };
    assert_noted(&notes(1.0), &["not like the rest", "mean of `y`"]);
    assert_eq!(notes(0.0).len(), 1);
}

#[test]
fn unseen_levels_are_marked_in_their_own_rows_around_empty_ones() {
    let training = screened("town,x,y\na,1,1\nb,2,2\na,3,2\n");
    let new = read("town,x\na,1\n,\nc,2\nb,3\n")
        .unwrap()
        .predictors(training.data.schema(), true)
        .unwrap();
    let marks: Vec<usize> = new
        .data
        .unwrap()
        .unseen_levels()
        .unwrap()
        .iter()
        .map(Vec::len)
        .collect();
    assert_eq!(marks, [0, 1, 1, 0]);
}

#[test]
fn a_key_that_is_left_out_still_ties_the_rows() {
    let visits = file("patient_id,x,y", 60, |row| {
        format!("{},{},{}", row % 6, noise(row, 0), noise(row, 1))
    });
    let stamps = file("at,permno,y", 60, |row| {
        format!(
            "2024-01-{:02} 15:{row:02}:00,{},{}",
            1 + row / 3,
            10_001 + row % 3,
            noise(row, 0)
        )
    });
    let listed = Roles {
        features: Some(names(&["x"])),
        ..predicting()
    };
    assert_eq!(
        read(visits)
            .unwrap()
            .encode(&listed)
            .unwrap()
            .data
            .groups()
            .unwrap()[4..8],
        [4, 5, 0, 1]
    );
    let panel = read(&stamps)
        .unwrap()
        .encode(&Roles {
            drop: names(&["permno"]),
            ..predicting()
        })
        .unwrap();
    let test = read(&stamps).unwrap().encode_like(&panel).unwrap();
    let entities = panel.data.entities().unwrap();
    assert!(
        entities[0] == entities[3]
            && entities[0] != entities[1]
            && panel.times_within(86_400) == Some(1)
    );
    assert_eq!(
        (test.data.entities(), test.data.times()),
        (Some(entities), panel.data.times())
    );
}

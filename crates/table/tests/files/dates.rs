//! The spellings of dates, and which column orders the rows.

use table::DateOrder;

use super::*;

fn dates(cells: &[&str]) -> Result<Vec<String>, Error> {
    Ok(times(&encode(with_x(cells), &target("y"))?))
}

#[test]
fn the_usual_spellings_are_one_date() {
    let spellings = "2024-01-31|2024/1/31|2024.01.31|20240131|2024年1月31日|31/01/2024|1/31/2024|31.01.2024|\
        1/31/24|31 Jan 2024|31-JAN-24|31jan2024|January 31st, 2024|Wed, 31 Jan 2024|2024-01-31 00:00:00";
    for cell in spellings.split('|') {
        assert_eq!(dates(&[cell]).unwrap(), ["2024-01-31"], "{cell}");
    }
    for cell in [
        "2024-04",
        "04/2024",
        "Apr 2024",
        "2024Q2",
        "Q2 2024",
        "2024年4月",
    ] {
        assert_eq!(dates(&[cell]).unwrap(), ["2024-04-01"], "{cell}");
    }
}

#[test]
fn times_of_day_and_offsets_count() {
    let spellings = "2024-01-31 21:30|2024-01-31T21:30:00.000Z|1/31/2024 9:30 PM|2024-02-01 05:30:00+08:00|\
        2024-01-31 18:00:00 -0330|2024-01-31 21:30:00+00|2024-01-31 21:30:00 UTC";
    for cell in spellings.split('|') {
        assert_eq!(dates(&[cell]).unwrap(), ["2024-01-31T21:30:00"], "{cell}");
    }
}

#[test]
fn stamps_and_periods_of_other_programs_are_read() {
    let cases = [
        ("20240102 09:30:00", "2024-01-02T09:30:00"),
        ("20240102T093000", "2024-01-02T09:30:00"),
        ("20240102093000", "2024-01-02T09:30:00"),
        ("202401020930", "2024-01-02T09:30:00"),
        ("02JAN2024:09:30:00", "2024-01-02T09:30:00"),
        ("02JAN24:09:30:00.000", "2024-01-02T09:30:00"),
        ("Tue Jan  2 09:30:00 2024", "2024-01-02T09:30:00"),
        (
            "2024-01-02T17:30:00+08:00[Asia/Shanghai]",
            "2024-01-02T09:30:00",
        ),
        ("02-JAN-24 09.30.00.000000 PM", "2024-01-02T21:30:00"),
        ("2024/01/02 09.30", "2024-01-02T09:30:00"),
        ("2024年1月2日 9时30分", "2024-01-02T09:30:00"),
        ("2024-01-02 09:30:00 EST", "2024-01-02T09:30:00"),
        ("2024_01_02", "2024-01-02"),
        ("Jan-15", "2015-01-01"),
        ("2015m1", "2015-01-01"),
        ("2015M11", "2015-11-01"),
        ("2015q3", "2015-07-01"),
        ("3Q15", "2015-07-01"),
        ("2015H2", "2015-07-01"),
        ("2024-W02", "2024-01-08"),
        ("2024-01-08/2024-01-14", "2024-01-08"),
    ];
    for (cell, expected) in cases {
        assert_eq!(dates(&[cell]).unwrap(), [expected], "{cell}");
    }
}

#[test]
fn a_short_year_may_come_first_or_last() {
    let cells = ["24/01/02", "24/01/03"];
    assert_refused(
        dates(&cells),
        &["`24/01/02`", "⟨dates day-first⟩", "⟨dates year-first⟩"],
    );
    for (order, expected) in [
        (DateOrder::YearFirst, "2024-01-02"),
        (DateOrder::DayFirst, "2002-01-24"),
    ] {
        let table = read_as(
            with_x(&cells),
            &Format {
                dates: Some(order),
                ..Format::default()
            },
        )
        .unwrap();
        assert_eq!(times(&table.encode(&target("y")).unwrap())[0], expected);
    }
}

#[test]
fn a_run_of_days_shows_where_a_short_year_is() {
    assert_eq!(
        dates(&["24/01/29", "24/01/30", "24/02/01"]).unwrap()[0],
        "2024-01-29"
    );
    assert_eq!(
        dates(&["29.01.24", "30.01.24", "01.02.24"]).unwrap()[0],
        "2024-01-29"
    );
    assert_eq!(
        dates(&["24-Jan-29", "24-Jan-30", "24-Feb-01"]).unwrap()[0],
        "2024-01-29"
    );
    assert_eq!(
        dates(&["31-Jan-24", "29-Feb-24", "31-Mar-24"]).unwrap()[0],
        "2024-01-31"
    );
    assert_refused(
        dates(&["29/03/24", "30/03/24", "31/04/24", "01/05/24"]),
        &["line 4", "`31/04/24`"],
    );
    let days: Vec<String> = (1..=6)
        .flat_map(|month| [5, 15, 25].map(|day| format!("{day:02}/{month:02}/24")))
        .collect();
    let panel: Vec<&str> = days.iter().chain(&days).map(String::as_str).collect();
    assert_eq!(dates(&panel).unwrap()[0], "2024-01-05");
}

#[test]
fn a_column_named_as_dates_is_never_passed_over() {
    for (name, cell) in [
        ("date", "2 janv. 2024"),
        ("Trade Date", "01022024"),
        ("month", "janv. 2024"),
    ] {
        let file = format!("{name},x,y\n{cell},1,2\n{cell},2,3\n");
        assert_refused(encode(&file, &target("y")), &[cell, "not a date"]);
        assert_refused(
            encode(
                &file,
                &Roles {
                    features: Some(names(&["x"])),
                    ..target("y")
                },
            ),
            &["not a date"],
        );
        assert!(
            encode(
                &file,
                &Roles {
                    drop: names(&[name]),
                    ..target("y")
                }
            )
            .is_ok()
        );
    }
    assert_eq!(
        encode("month,y\nMay,1\nJune,2\n", &target("y"))
            .unwrap()
            .data
            .ncols(),
        1
    );
}

#[test]
fn codes_and_amounts_are_not_dates() {
    for cells in [
        ["1.2.3", "1.2.4"],
        ["May", "June"],
        ["10-19", "20-29"],
        ["20240131", "20240132"],
        ["45322", "45323"],
    ] {
        assert_eq!(
            encode(with_x(&cells), &target("y")).unwrap().data.times(),
            None,
            "{cells:?}"
        );
    }
}

#[test]
fn serial_numbers_are_dates_in_a_column_so_named() {
    assert_eq!(
        times(&encode("Trade Date,y\n45322,1\n45323,2\n", &target("y")).unwrap()),
        ["2024-01-31", "2024-02-01"]
    );
}

#[test]
fn one_date_settles_the_order_of_its_column() {
    assert_eq!(
        dates(&["01/02/2024", "13/02/2024"]).unwrap()[0],
        "2024-02-01"
    );
    assert_eq!(
        dates(&["01/02/2024", "02/13/2024"]).unwrap()[0],
        "2024-01-02"
    );
    assert_refused(
        dates(&["13/02/2024", "02/13/2024"]),
        &["line 3", "day first"],
    );
}

#[test]
fn an_order_that_nothing_settles_needs_the_option() {
    let cells = ["01/01/2024", "01/02/2024"];
    assert_refused(
        dates(&cells),
        &[
            "line 3",
            "`01/02/2024`",
            "⟨dates day-first⟩ or ⟨dates month-first⟩",
        ],
    );
    for (order, expected) in [
        (DateOrder::DayFirst, "2024-02-01"),
        (DateOrder::MonthFirst, "2024-01-02"),
    ] {
        let table = read_as(
            with_x(&cells),
            &Format {
                dates: Some(order),
                ..Format::default()
            },
        )
        .unwrap();
        assert_eq!(times(&table.encode(&target("y")).unwrap())[1], expected);
    }
}

#[test]
fn a_cell_that_is_no_date_is_named() {
    assert_refused(
        dates(&["2024-02-27", "2024-02-28", "2024-02-30"]),
        &["line 4", "`2024-02-30` is not a date"],
    );
    assert_eq!(
        dates(&["2024-02-27", "NaT", "2024-02-28"]).unwrap().len(),
        2
    );
}

const TWO_DATES: &str = "start,end,x,y\n1970-01-03,2024-05-01,1,1\n1970-01-02,2024-05-02,3,2\n";

#[test]
fn several_dates_need_a_choice() {
    assert_refused(
        encode(TWO_DATES, &target("y")),
        &["`start` and `end`", "⟨time⟩"],
    );
    let named = encode(
        TWO_DATES,
        &Roles {
            time: Some("start".into()),
            ..target("y")
        },
    )
    .unwrap();
    assert_eq!(
        (named.time_column(), named.data.ncols()),
        (Some("start"), 1)
    );
    assert_noted(&named.notes, &["Left out", "`end`"]);
    let dropped = encode(
        TWO_DATES,
        &Roles {
            drop: names(&["start"]),
            ..target("y")
        },
    )
    .unwrap();
    assert_noted(
        &dropped.notes,
        &["`end`", "2024-05-01 to 2024-05-02", "⟨time⟩"],
    );
    assert_eq!(
        encode(TWO_DATES, &Roles::default())
            .unwrap()
            .data
            .schema()
            .columns(),
        ["x", "y"]
    );
}

#[test]
fn a_listed_date_is_a_count_of_days_and_an_unlisted_one_the_time() {
    let encoded = encode(
        TWO_DATES,
        &Roles {
            features: Some(names(&["start"])),
            ..target("y")
        },
    )
    .unwrap();
    assert_eq!(
        (column(&encoded, 0), encoded.time_column()),
        (vec![2.0, 1.0], Some("end"))
    );
}

#[test]
fn any_numbers_can_be_the_time() {
    let roles = Roles {
        time: Some("x".into()),
        ..target("y")
    };
    let encoded = encode(with_x(&["-2.5", "-1", "-0", "0", "0.25", "2019"]), &roles).unwrap();
    assert!(encoded.data.times().unwrap().is_sorted());
    assert_eq!(
        encoded.data.times().unwrap()[2],
        encoded.data.times().unwrap()[3]
    );
    assert_eq!(times(&encoded), ["-2.5", "-1", "0", "0", "0.25", "2019"]);
    assert_refused(
        encode(with_x(&["soon", "late"]), &roles),
        &["`soon` is not a date"],
    );
}

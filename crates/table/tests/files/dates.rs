//! The spellings of dates, and which column orders the rows.

use table::DateOrder;

use super::*;

fn dates(cells: &[&str]) -> Result<Vec<String>, Error> {
    Ok(times(&encode(with_x(cells), &target("y"))?))
}

#[test]
fn the_usual_spellings_are_one_date() {
    let spellings = "2024-01-31|2024/1/31|2024.01.31|20240131|2024年1月31日|31/01/2024|1/31/2024|31.01.2024|31.01.24|\
        1/31/24|31 Jan 2024|31-JAN-24|31jan2024|January 31st, 2024|Wed, 31 Jan 2024|2024-01-31 00:00:00";
    for cell in spellings.split('|') {
        assert_eq!(dates(&[cell]).unwrap(), ["2024-01-31"], "{cell}");
    }
    for cell in ["2024-04", "04/2024", "Apr 2024", "2024Q2", "Q2 2024", "2024年4月"] {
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
fn codes_and_amounts_are_not_dates() {
    for cells in [["1.2.3", "1.2.4"], ["May", "June"], ["10-19", "20-29"], ["20240131", "20240132"], ["45322", "45323"]]
    {
        assert_eq!(encode(with_x(&cells), &target("y")).unwrap().data.times(), None, "{cells:?}");
    }
}

#[test]
fn serial_numbers_are_dates_in_a_column_so_named() {
    assert_eq!(times(&encode("Trade Date,y\n45322,1\n45323,2\n", &target("y")).unwrap()), ["2024-01-31", "2024-02-01"]);
}

#[test]
fn one_date_settles_the_order_of_its_column() {
    assert_eq!(dates(&["01/02/2024", "13/02/2024"]).unwrap()[0], "2024-02-01");
    assert_eq!(dates(&["01/02/2024", "02/13/2024"]).unwrap()[0], "2024-01-02");
    assert_refused(dates(&["13/02/2024", "02/13/2024"]), &["line 3", "day first"]);
}

#[test]
fn an_order_that_nothing_settles_needs_the_option() {
    let cells = ["01/01/2024", "01/02/2024"];
    assert_refused(dates(&cells), &["line 3", "`01/02/2024`", "--dates"]);
    for (order, expected) in [(DateOrder::DayFirst, "2024-02-01"), (DateOrder::MonthFirst, "2024-01-02")] {
        let table = read_as(with_x(&cells), &Format { dates: Some(order), ..Format::default() }).unwrap();
        assert_eq!(times(&table.encode(&target("y")).unwrap())[1], expected);
    }
}

#[test]
fn a_cell_that_is_no_date_is_named() {
    assert_refused(dates(&["2024-02-27", "2024-02-28", "2024-02-30"]), &["line 4", "`2024-02-30` is not a date"]);
    assert_eq!(dates(&["2024-02-27", "NaT", "2024-02-28"]).unwrap().len(), 2);
}

const TWO_DATES: &str = "start,end,x,y\n1970-01-03,2024-05-01,1,1\n1970-01-02,2024-05-02,3,2\n";

#[test]
fn several_dates_need_a_choice() {
    assert_refused(encode(TWO_DATES, &target("y")), &["`start` and `end`", "--time"]);
    let named = encode(TWO_DATES, &Roles { time: Some("start".into()), ..target("y") }).unwrap();
    assert_eq!((named.time_column(), named.data.ncols()), (Some("start"), 1));
    assert_noted(&named.notes, &["Left out", "`end`"]);
    let dropped = encode(TWO_DATES, &Roles { drop: names(&["start"]), ..target("y") }).unwrap();
    assert_noted(&dropped.notes, &["`end`", "2024-05-01 to 2024-05-02", "--time"]);
    assert_eq!(encode(TWO_DATES, &Roles::default()).unwrap().data.schema().columns(), ["x", "y"]);
}

#[test]
fn a_listed_date_is_a_count_of_days_and_an_unlisted_one_the_time() {
    let encoded = encode(TWO_DATES, &Roles { features: Some(names(&["start"])), ..target("y") }).unwrap();
    assert_eq!((column(&encoded, 0), encoded.time_column()), (vec![2.0, 1.0], Some("end")));
}

#[test]
fn any_numbers_can_be_the_time() {
    let roles = Roles { time: Some("x".into()), ..target("y") };
    let encoded = encode(with_x(&["-2.5", "-1", "-0", "0", "0.25", "2019"]), &roles).unwrap();
    assert!(encoded.data.times().unwrap().is_sorted());
    assert_eq!(encoded.data.times().unwrap()[2], encoded.data.times().unwrap()[3]);
    assert_eq!(times(&encoded), ["-2.5", "-1", "0", "0", "0.25", "2019"]);
    assert_refused(encode(with_x(&["soon", "late"]), &roles), &["`soon` is not a date"]);
}

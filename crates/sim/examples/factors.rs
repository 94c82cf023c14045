//! Prints a CSV panel of 150 stocks over 600 weekdays: five weak factors with gaps, and the return of the next 20 days, which the last
//! 20 dates do not have yet.

use sim::{FactorPanel, Random};

const PANEL: FactorPanel = FactorPanel {
    assets: 150,
    dates: 600,
    factors: 5,
    horizon: 20,
    ic: 0.1,
};
const MISSING: f64 = 0.05;

/// Each weekday from Monday 4 January 2021.
fn weekdays() -> impl Iterator<Item = String> {
    let days_in = |year: u32, month: u32| match month {
        2 => 28 + u32::from(year.is_multiple_of(4)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    let months = (2021..).flat_map(|year| (1..=12).map(move |month| (year, month)));
    let days = months.flat_map(move |(year, month)| {
        (1..=days_in(year, month)).map(move |day| format!("{year}-{month:02}-{day:02}"))
    });
    days.skip(3)
        .enumerate()
        .filter(|(since_monday, _)| since_monday % 7 < 5)
        .map(|(_, date)| date)
}

fn main() {
    let mut random = Random::new(0, 0);
    let panel = PANEL.draw(&mut random);
    let dates: Vec<String> = weekdays().take(PANEL.dates).collect();
    let cell = |value: f64, is_known: bool| {
        if is_known {
            format!("{value:.5}")
        } else {
            String::new()
        }
    };
    println!("date,ticker,value,momentum,size,quality,volume,return");
    for (row, &date) in panel.times.iter().enumerate() {
        let factors: Vec<String> = panel
            .x
            .row(row)
            .into_iter()
            .map(|value| cell(value, random.uniform() >= MISSING))
            .collect();
        let label = cell(panel.y[row], date as usize + PANEL.horizon < PANEL.dates);
        println!(
            "{},S{:03},{},{label}",
            dates[date as usize],
            panel.assets[row],
            factors.join(",")
        );
    }
}

//! Ordinary tables on which a careless comparison finds skill in noise, each with or without a real signal. They go through
//! a whole job, since it is the table's reader that recognises most of them.

use std::sync::Arc;

use anyhow::Result;
use job::arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray, TimestampSecondArray};
use job::spec::Extent;
use job::{Action, Data, Job};
use outsample::sim::Random;

const DAY: i64 = 86_400;
/// Early in 2019.
const START: i64 = 17_900 * DAY;
const HORIZON: usize = 20;

type Columns = Vec<(&'static str, ArrayRef)>;

pub struct Trap {
    pub name: &'static str,
    /// The table, given the strength of its signal.
    draw: fn(f64, &mut Random) -> Columns,
    gap: Option<&'static str>,
}

pub const TRAPS: [Trap; 5] = [
    Trap {
        name: "cases numbered after controls",
        draw: numbered,
        gap: None,
    },
    Trap {
        name: "numbered copies of a minority",
        draw: copied,
        gap: None,
    },
    Trap {
        name: "repeated subjects",
        draw: subjects,
        gap: None,
    },
    Trap {
        name: "tomorrow's price",
        draw: price,
        gap: None,
    },
    Trap {
        name: "a panel stamped within the day",
        draw: stamped,
        gap: Some("20d"),
    },
];

impl Trap {
    /// 1 if `compare` claims skill on one draw, and otherwise 0.
    pub fn claims_skill(&self, signal: f64, random: &mut Random) -> Result<f64> {
        let mut job = Job::new(Action::Compare {
            models: Some(vec!["ridge".to_owned(), "knn".to_owned()]),
        });
        job.target.target = Some("y".to_owned());
        job.validation.gap = self.gap.map(|span| Extent::Span(span.to_owned()));
        let batch = RecordBatch::try_from_iter((self.draw)(signal, random))?;
        let outcome = job.run(Data::batches(self.name, vec![batch]), None)?;
        Ok(f64::from(outcome.result().to_json()["skill"] == true))
    }
}

fn numbers(values: impl IntoIterator<Item = f64>) -> ArrayRef {
    Arc::new(Float64Array::from_iter_values(values))
}

fn walk(steps: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut level = 0.0;
    steps
        .into_iter()
        .map(|step| {
            level += step;
            level
        })
        .collect()
}

fn shuffled(mut rows: Vec<usize>, random: &mut Random) -> Vec<usize> {
    rows.sort_by_cached_key(|_| random.uniform().to_bits());
    rows
}

/// Rows of these people, of whom those from `first_case` on are cases. Each measurement has this much `error`.
fn people(
    who: &[usize],
    first_case: usize,
    signal: f64,
    error: f64,
    random: &mut Random,
) -> Columns {
    let label = |person: usize| f64::from(person >= first_case);
    let mut columns = vec![("y", numbers(who.iter().map(|&person| label(person))))];
    for (name, effect) in [("a", signal), ("b", 0.0), ("c", 0.0), ("d", 0.0)] {
        let own = random.normals(who.len(), 1.0);
        columns.push((
            name,
            numbers(
                who.iter()
                    .map(|&person| own[person] + effect * label(person) + error * random.normal()),
            ),
        ));
    }
    columns
}

fn with_row_numbers(mut columns: Columns) -> Columns {
    columns.push((
        "record",
        numbers((1..=columns[0].1.len()).map(|row| row as f64)),
    ));
    columns
}

fn numbered(signal: f64, random: &mut Random) -> Columns {
    with_row_numbers(people(
        &(0..400).collect::<Vec<_>>(),
        200,
        signal,
        0.0,
        random,
    ))
}

fn copied(signal: f64, random: &mut Random) -> Columns {
    let who = shuffled(
        (0..300).chain((300..400).cycle().take(300)).collect(),
        random,
    );
    with_row_numbers(people(&who, 300, signal, 0.0, random))
}

fn subjects(signal: f64, random: &mut Random) -> Columns {
    let who = shuffled((0..200).cycle().take(600).collect(), random);
    let mut columns = people(&who, 100, signal, 0.2, random);
    columns.push(("case", numbers(who.iter().map(|&person| person as f64))));
    columns
}

fn price(signal: f64, random: &mut Random) -> Columns {
    let news = random.normals(800, 1.0);
    let prices = walk(
        [100.0].into_iter().chain(
            news.iter()
                .map(|news| signal * news / 2.0 + random.normal()),
        ),
    );
    vec![
        (
            "date",
            Arc::new(TimestampSecondArray::from_iter_values(
                (0..800).map(|day| START + day * DAY),
            )),
        ),
        ("close", numbers(prices[..800].to_vec())),
        ("news", numbers(news)),
        ("y", numbers(prices[1..].to_vec())),
    ]
}

/// Four assets, whose label is the market's move over the horizon.
fn stamped(signal: f64, random: &mut Random) -> Columns {
    const DAYS: usize = 400;
    let market = walk(random.normals(DAYS + HORIZON, 1.0));
    let climate = walk(random.normals(DAYS, 1.0));
    let own = random.normals(4 * DAYS, 1.0);
    let rows = || 0..4 * DAYS;
    let stamp = |row: usize| START + (row / 4) as i64 * DAY + 15 * 3600 + (row * row % 3541) as i64;
    let label = |row: usize| market[row / 4 + HORIZON] - market[row / 4] + 4.0 * signal * own[row];
    vec![
        (
            "stamp",
            Arc::new(TimestampSecondArray::from_iter_values(rows().map(stamp))),
        ),
        (
            "ticker",
            Arc::new(StringArray::from_iter_values(
                rows().map(|row| ["A", "B", "C", "D"][row % 4]),
            )),
        ),
        ("climate", numbers(rows().map(|row| climate[row / 4]))),
        ("y", numbers(rows().map(label))),
        ("own", numbers(own)),
    ]
}

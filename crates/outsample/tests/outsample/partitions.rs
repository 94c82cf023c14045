//! Rows in partitions, against the same rows in memory. The Python tests have the whole jobs, on a real cluster.

use outsample::linear::Ridge;
use outsample::risk::authoring::wire;
use outsample::risk::parts::Held;
use outsample::risk::{Dataset, Error, KFold, Matrix, Model, Splitter};
use outsample::{AnyLearner, Protocol, Reserved};

/// Just too many rows for their folds to be listed.
const MANY: usize = (1 << 20) + 1000;

fn rows(count: usize, response: impl Fn(f64, f64) -> f64) -> Dataset<'static> {
    let noise = |row: usize, salt: f64| ((row as f64 * salt).sin() * 43_758.545).fract();
    let x = Matrix::fill_columns(count, 1, |_, column| {
        column
            .iter_mut()
            .enumerate()
            .for_each(|(row, value)| *value = noise(row, 12.9898));
    });
    let y: Vec<f64> = (0..count)
        .map(|row| response(x[(row, 0)], noise(row, 78.233)))
        .collect();
    Dataset::new(x, &y).unwrap()
}

#[test]
fn very_many_rows_are_dealt_evenly_and_alike_in_any_partitions() {
    let classes = vec!["no".to_owned(), "yes".to_owned()];
    let data = rows(MANY, |x, noise| f64::from(x + noise > 1.0))
        .with_classes(classes)
        .unwrap();
    let splitter = KFold::new(5);
    let splits = splitter.split(&data).unwrap();

    let mut counts = [[0_usize; 5]; 2];
    for (&fold, &class) in splits.block_of_row().iter().zip(data.y().unwrap()) {
        counts[class as usize][fold as usize] += 1;
    }
    for of_class in counts {
        assert!(
            of_class.iter().max().unwrap() - of_class.iter().min().unwrap() <= 1,
            "{counts:?}"
        );
    }
    // Shuffled neighbours share a fold one time in five.
    let shared = splits
        .block_of_row()
        .windows(2)
        .filter(|pair| pair[0] == pair[1])
        .count();
    assert!((shared as f64 / MANY as f64 - 0.2).abs() < 0.005);

    let folded = splitter
        .split_parts(&Held::parts(&data, 300_007).unwrap())
        .unwrap();
    let expected: Vec<usize> = (0..MANY)
        .filter(|&row| splits.block_of_row()[row] == 3)
        .collect();
    assert!(folded.parts.select(&[3]).head(MANY).unwrap().positions == expected);
}

#[test]
fn a_tuned_fit_does_not_depend_on_the_partitions() {
    let data = rows(700, |x, noise| x + noise);
    let learner = AnyLearner::new(Ridge::default());
    let protocol = Protocol::default();
    let plan = protocol
        .plan(&learner, &data, Reserved::Fraction(0.2))
        .unwrap();
    let expected = protocol
        .assess_on(&learner, &plan)
        .unwrap()
        .model
        .forecast_for(&data)
        .unwrap();

    for partition_rows in [1, 97, 700] {
        let parts = Held::parts(&data, partition_rows).unwrap();
        let plan = protocol.plan_parts(&learner, &parts, Some(0.2)).unwrap();
        let found = protocol
            .assess_parts(&learner, &plan, false)
            .unwrap()
            .model
            .forecast_for(&data)
            .unwrap();
        assert!(
            found
                .values
                .iter()
                .zip(&expected.values)
                .all(|(a, b)| (a - b).abs() < 1e-10)
        );
    }
}

#[test]
fn a_message_keeps_every_bit_and_is_read_by_its_own_release_alone() {
    let values = [0.1 + 0.2, -0.0, f64::MIN_POSITIVE / 4.0, f64::INFINITY];
    let mut message = wire::encode(&values).unwrap();
    assert_eq!(
        wire::decode::<[f64; 4]>(&message)
            .unwrap()
            .map(f64::to_bits),
        values.map(f64::to_bits)
    );

    message["outsample ".len()] = b'9';
    assert!(matches!(
        wire::decode::<[f64; 4]>(&message),
        Err(Error::OtherVersion { .. })
    ));
}

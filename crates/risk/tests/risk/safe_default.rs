use rand_distr::{Distribution, StandardNormal};
use risk::Scheme;
use risk::authoring::random_stream;
use risk::prelude::*;

use crate::outcomes;

fn noise(length: usize, seed: u64) -> Vec<f64> {
    StandardNormal
        .sample_iter(random_stream(seed, 0))
        .take(length)
        .collect()
}

/// Each value is the sum of the next `horizon` independent returns.
fn overlapping_labels(length: usize, horizon: usize, seed: u64) -> Vec<f64> {
    noise(length + horizon - 1, seed)
        .windows(horizon)
        .map(|returns| returns.iter().sum())
        .collect()
}

fn scheme_for(data: &Dataset<'_>) -> Scheme {
    SafeDefault::default().choose(data).unwrap().scheme
}

#[test]
fn overlapping_labels_get_a_gap_that_covers_them() {
    for seed in 0..20 {
        let series = outcomes(&overlapping_labels(3000, 20, seed));
        let dated = series
            .clone()
            .with_times(&(0..3000).collect::<Vec<_>>())
            .unwrap();
        for (data, name) in [(series, "purged"), (dated, "walk-forward")] {
            let scheme = scheme_for(&data);
            assert!(
                scheme.name() == name && scheme.gap() >= Some(19),
                "seed {seed}: {scheme:?}"
            );
        }
    }
}

#[test]
fn an_undated_panel_in_date_order_gets_a_gap_of_whole_dates() {
    let assets: Vec<Vec<f64>> = (0..15)
        .map(|asset| overlapping_labels(400, 10, asset))
        .collect();
    let y: Vec<f64> = (0..400)
        .flat_map(|date| assets.iter().map(move |labels| labels[date]))
        .collect();
    let gap = scheme_for(&outcomes(&y)).gap().expect("an ordered scheme");
    assert!(gap >= 9 * 15 && gap.is_multiple_of(15), "gap {gap}");
}

#[test]
fn independent_rows_are_shuffled_however_they_are_sorted() {
    for seed in 0..20 {
        let y = noise(500, seed);
        let mut by_target = y.clone();
        by_target.sort_by(f64::total_cmp);
        let by_predictor: Vec<f64> = by_target
            .iter()
            .zip(noise(500, seed + 100))
            .map(|(x, error)| 2.0 * x + error)
            .collect();
        let by_class = outcomes(
            &(0..500)
                .map(|row| f64::from([2, 0, 1][row / 170]))
                .collect::<Vec<_>>(),
        )
        .into_classes()
        .unwrap();
        for data in [
            outcomes(&y),
            outcomes(&by_target),
            outcomes(&by_predictor),
            by_class,
        ] {
            assert_eq!(scheme_for(&data).name(), "kfold", "seed {seed}");
        }
    }
}

#[test]
fn the_default_number_of_folds_shrinks_to_fit_but_a_given_one_does_not() {
    let few = outcomes(&[1.0, 3.0, 2.0, 5.0]);
    assert_eq!(SafeDefault::default().split(&few).unwrap().count(), 4);
    assert_eq!(
        SafeDefault::default()
            .split(&few.clone().with_times(&[1, 2, 3, 4]).unwrap())
            .unwrap()
            .count(),
        3
    );
    assert!(matches!(
        SafeDefault::default().folds(10).split(&few),
        Err(Error::TooManyFolds { .. })
    ));
}

#[test]
fn a_default_walk_skips_the_fold_that_its_gap_starves() {
    let data = outcomes(&noise(110, 0))
        .with_times(&(0..110).collect::<Vec<_>>())
        .unwrap();
    assert_eq!(
        [5, 6].map(|gap| SafeDefault::default()
            .gap(gap)
            .split(&data)
            .unwrap()
            .count()),
        [10, 9]
    );
}

#[test]
fn groups_do_not_hide_a_series_and_their_own_levels_are_not_one() {
    let groups: Vec<usize> = (0..2000).map(|row| row % 10).collect();
    let levels = noise(10, 1);
    let market = overlapping_labels(200, 10, 2);
    let with = |shared: &dyn Fn(usize) -> f64| {
        let y: Vec<f64> = noise(2000, 0)
            .iter()
            .enumerate()
            .map(|(row, noise)| noise + 2.0 * shared(row))
            .collect();
        scheme_for(&outcomes(&y).with_groups(&groups).unwrap()).name()
    };
    assert_eq!(
        [with(&|row| levels[row % 10]), with(&|row| market[row / 10])],
        ["kfold", "purged"]
    );
}

/// Rows of (asset, date), with the asset as a categorical term if `is_named`.
fn panel(rows: &[(usize, usize)], is_named: bool, seed: u64) -> Dataset<'static> {
    let assets = rows.iter().map(|row| row.0).max().unwrap() + 1;
    let labels: Vec<Vec<f64>> = (0..assets)
        .map(|asset| overlapping_labels(200, 10, 1000 * seed + asset as u64))
        .collect();
    let y: Vec<f64> = rows
        .iter()
        .map(|&(asset, date)| labels[asset][date])
        .collect();
    let x = Matrix::from_fn(y.len(), assets - 1, |row, j| {
        f64::from(rows[row].0 == j + 1)
    });
    let schema = Schema::new(vec![risk::Term::categorical(
        "ticker",
        (0..assets).map(|asset| asset.to_string()),
    )]);
    if is_named {
        Dataset::from_schema(schema, x, Some(&y)).unwrap()
    } else {
        outcomes(&y)
    }
}

#[test]
fn an_unbalanced_panel_in_date_order_is_not_shuffled() {
    for seed in 0..10 {
        let all = || (0..100).flat_map(|date| (0..50).map(move |asset| (asset, date)));
        let with_holes: Vec<_> = all()
            .zip(noise(5000, seed))
            .filter(|(_, z)| *z < 0.67)
            .map(|(row, _)| row)
            .collect();
        let entering: Vec<_> = all()
            .filter(|&(asset, date)| 2 * asset < date + 20)
            .collect();
        for data in [
            panel(&with_holes, false, seed),
            panel(&with_holes, true, seed),
            panel(&entering, true, seed),
        ] {
            assert!(
                scheme_for(&data).gap() >= Some(data.nrows() / 15),
                "seed {seed}: {:?}",
                scheme_for(&data)
            );
        }
    }
}

#[test]
fn a_ticker_dates_a_stacked_panel_or_asks_for_the_time() {
    let stacked = |length: fn(usize) -> usize| {
        let rows: Vec<_> = (0..12)
            .flat_map(|asset| (0..length(asset)).map(move |date| (asset, date)))
            .collect();
        SafeDefault::default().choose(&panel(&rows, true, 0))
    };
    assert_eq!(stacked(|_| 200).unwrap().scheme.name(), "walk-forward");
    assert!(matches!(
        stacked(|asset| 200 - 3 * asset),
        Err(Error::UndatedPanel { .. })
    ));
}

#[test]
fn copies_and_repeated_subjects_stay_together_but_coincidences_do_not() {
    let twice = |values: Vec<f64>| [values.clone(), values].concat();
    let linked = |x: &[f64], y: &[f64]| {
        let data = Dataset::new(Matrix::from_fn(x.len(), 1, |row, _| x[row]), y).unwrap();
        let choice = SafeDefault::default().choose(&data).unwrap();
        assert_eq!(choice.scheme.name(), "kfold");
        choice.link(&data).unwrap().groups().map(<[usize]>::to_vec)
    };
    let adjacent = |values: Vec<f64>| {
        (0..600)
            .map(|row| values[row * row % 601 % 300])
            .collect::<Vec<_>>()
    };
    let copies = linked(&adjacent(noise(300, 0)), &adjacent(noise(300, 1))).unwrap();
    assert!((1..300).all(|row| copies[row + 1] == copies[600 - row]));
    let subjects = linked(&twice(noise(300, 0)), &noise(600, 1)).unwrap();
    assert_eq!(subjects[..300], subjects[300..]);
    let coarse = |seed| {
        noise(600, seed)
            .iter()
            .map(|value| (2.0 * value).round())
            .collect::<Vec<_>>()
    };
    assert_eq!(linked(&coarse(0), &coarse(1)), None);
}

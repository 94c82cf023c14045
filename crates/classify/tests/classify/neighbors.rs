use classify::prelude::*;
use proptest::prelude::*;
use sim::Random;

use crate::{I, assert_near, classes, numbers, probabilities, random_data};

proptest! {
    #[test]
    fn the_search_equals_sorting_every_distance(
        columns in prop::sample::select(vec![1, 2, 4, 12]),
        count in 1..40usize,
        is_grid: bool,
        seed: u64,
    ) {
        let mut random = Random::new(seed, 0);
        let x = Matrix::from_fn(730, columns, |_, _| {
            if is_grid {
                (3.0 * random.normal()).round()
            } else {
                random.normal()
            }
        });
        let y = random.normals(700, 1.0);
        let training = x.as_ref().subrows(0, 700);
        let queries = x.as_ref().subrows(700, 30);
        let plain = |query: usize| {
            let distances: Vec<f64> = (0..700)
                .map(|row| {
                    (0..columns)
                        .map(|j| (x[(row, j)] - queries[(query, j)]).powi(2))
                        .sum()
                })
                .collect();
            let mut sorted = distances.clone();
            sorted.sort_by(f64::total_cmp);
            let near: Vec<f64> = (0..700)
                .filter(|&row| distances[row] <= sorted[count - 1])
                .map(|row| y[row])
                .collect();
            near.iter().sum::<f64>() / near.len() as f64
        };
        let model = Knn::default()
            .standardize(false)
            .neighbors(count)
            .fit(&Dataset::new(training, &y)?)?;
        assert_near(
            &model.predict(queries)?,
            &(0..30).map(plain).collect::<Vec<_>>(),
            1e-12,
        );
    }
}

#[test]
fn one_search_gives_the_curve_of_separate_fits() {
    let data = random_data(3, (200, 2), 0);
    let knn = Knn::default().neighbor_grid([8, 1, 30]);
    let splits = KFold::new(4).split(&data).unwrap();
    let grid = knn.grid(&data).unwrap();
    for metric in [Metric::ErrorRate, Metric::Brier] {
        assert_eq!(
            knn.losses(&data, &splits, &grid, metric),
            classify::risk::authoring::losses_by_refitting(&knn, &data, &splits, &grid, metric)
        );
    }
}

#[test]
fn a_large_offset_loses_no_neighbour() {
    for (zeros, standardize) in [(0, false), (15, false), (0, true)] {
        let columns =
            |shift: f64| [vec![I.map(|i| 1.7e9 + i + shift)], vec![[0.0; 8]; zeros]].concat();

        let model = Knn::default()
            .standardize(standardize)
            .neighbors(1)
            .fit(&numbers(&columns(0.0), &I))
            .unwrap();
        assert_eq!(
            model
                .predict(Matrix::from_columns(&columns(0.25)).as_ref())
                .unwrap(),
            I
        );
    }
}

#[test]
fn tied_rows_all_vote_and_the_seed_settles_it_whatever_their_order() {
    let choices = (0..20).map(|seed| {
        let fit = |x: [f64; 2], y: [f64; 2]| {
            Knn::default()
                .neighbors(1)
                .seed(seed)
                .fit(&classes(&[x], &y))
                .unwrap()
        };
        let model = fit([-1.0, 1.0], [0.0, 1.0]);
        let swapped = fit([1.0, -1.0], [1.0, 0.0]);
        let origin = Matrix::zeros(1, 1);
        assert_eq!(probabilities(&model, &[0.0]), [0.5, 0.5]);
        assert_eq!(
            model.predict(origin.as_ref()),
            swapped.predict(origin.as_ref())
        );
        model.predict(origin.as_ref()).unwrap()[0]
    });
    assert!((1.0..20.0).contains(&choices.sum::<f64>()));
}

#[test]
fn more_neighbours_than_rows_is_an_error() {
    assert!(matches!(
        Knn::default().neighbors(9).fit(&numbers(&[I], &I)),
        Err(Error::InvalidParameter {
            name: "neighbors",
            ..
        })
    ));
}

#[test]
fn a_large_offset_loses_no_neighbour_among_rows_enough_for_the_tree() {
    let rows = 500;
    let at = |shift: f64| Matrix::from_fn(500, 1, |i, _| 1.7e9 + i as f64 + shift);
    let y: Vec<f64> = (0..rows).map(f64::from).collect();
    let model = Knn::default()
        .standardize(false)
        .neighbors(1)
        .fit(&Dataset::new(at(0.0), &y).unwrap())
        .unwrap();
    assert_eq!(model.predict(at(0.25).as_ref()).unwrap(), y);
}

#[test]
fn a_tied_vote_follows_the_querys_own_values_and_not_its_batch() {
    let model = Knn::default()
        .neighbors(2)
        .fit(&classes(&[[-1.0, 1.0]], &[0.0, 1.0]))
        .unwrap();
    let queries = Matrix::from_fn(40, 1, |i, _| i as f64 / 10.0);
    let together = model.predict(queries.as_ref()).unwrap();
    assert!(together.contains(&0.0) && together.contains(&1.0));
    assert!(
        (0..40).all(|i| model.predict(queries.as_ref().subrows(i, 1)).unwrap() == [together[i]])
    );
}

#[test]
fn relative_weights_weigh_the_neighbours_mean() {
    let data = numbers(&[[0.0, 1.0, 9.0]], &[10.0, 20.0, 90.0])
        .with_weights(&[3.0, 1.0, 5.0])
        .unwrap();
    assert_near(
        &Knn::default()
            .neighbors(2)
            .fit(&data)
            .unwrap()
            .predict(Matrix::zeros(1, 1).as_ref())
            .unwrap(),
        &[12.5],
        1e-12,
    );
}

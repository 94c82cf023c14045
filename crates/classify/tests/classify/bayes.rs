use classify::BayesRule;
use classify::prelude::*;
use proptest::prelude::*;

use crate::{SEPARABLE, assert_near, classes, levels, probabilities, random_data};

proptest! {
    #[test]
    fn a_rule_exceeds_the_bayes_risk_by_the_margins_where_it_differs(
        cells in prop::collection::vec((0.01..1.0f64, 0.01..1.0f64, any::<bool>()), 1..12),
        prior in 0.05..0.95f64,
    ) {
        let totals = cells
            .iter()
            .fold([0.0; 2], |sums, cell| [sums[0] + cell.0, sums[1] + cell.1]);
        let density = |class: usize, at: usize| [cells[at].0, cells[at].1][class] / totals[class];
        let schema =
            Schema::new(vec![Term::numeric("x")]).with_classes(vec!["0".into(), "1".into()]);
        let rule = BayesRule::new(schema, &[1.0 - prior, prior], |class, x: &[f64]| {
            density(class, x[0] as usize).ln()
        })
        .unwrap();
        let best = rule
            .forecast(Matrix::from_fn(cells.len(), 1, |at, _| at as f64).as_ref())
            .unwrap();
        let joint = |class: usize, at: usize| [1.0 - prior, prior][class] * density(class, at);
        let risk = |choice: &dyn Fn(usize) -> usize| {
            (0..cells.len())
                .map(|at| joint(1 - choice(at), at))
                .sum::<f64>()
        };
        let bayes = |at: usize| best.values[at] as usize;
        let other = |at: usize| usize::from(cells[at].2);
        let margin = |at: usize| {
            (2.0 * best.probabilities.as_ref().unwrap()[(at, 1)] - 1.0).abs()
                * (joint(0, at) + joint(1, at))
        };
        let excess: f64 = (0..cells.len())
            .filter(|&at| bayes(at) != other(at))
            .map(margin)
            .sum();
        prop_assert!((risk(&other) - risk(&bayes) - excess).abs() < 1e-12);
    }

    #[test]
    fn two_costs_are_a_threshold_on_the_probability(
        false_alarm in 0.1..10.0f64,
        miss in 0.1..10.0f64,
        seed: u64,
    ) {
        let data = random_data(2, (60, 2), seed);
        let forecast = Costs::of_two(false_alarm, miss)
            .unwrap()
            .over(Lda::default())
            .fit(&data)
            .unwrap()
            .forecast(data.x())
            .unwrap();
        let chances = forecast.probabilities.unwrap();
        let expected: Vec<f64> = chances
            .column(1)
            .iter()
            .map(|&p| f64::from(p > false_alarm / (false_alarm + miss)))
            .collect();
        prop_assert_eq!(forecast.values, expected);
    }
}

#[test]
fn a_cost_matrix_can_make_the_middle_class_the_safe_choice() {
    let data = random_data(3, (90, 2), 0);
    let costs = Costs::new(Matrix::from_fn(3, 3, |truth, choice| {
        [0.0, 1.0, 1e12][truth.abs_diff(choice)]
    }))
    .unwrap();
    assert_eq!(
        costs
            .clone()
            .over(Lda::default())
            .fit(&data)
            .unwrap()
            .predict(data.x())
            .unwrap(),
        [1.0; 90]
    );
    assert!(matches!(
        costs.clone().over(Svm::default().cost(1.0)).fit(&data),
        Err(Error::NoProbabilities { .. })
    ));
    assert!(matches!(
        costs.over(Lda::default()).fit(&random_data(2, (20, 1), 0)),
        Err(Error::InvalidParameter { .. })
    ));
}

#[test]
fn a_variance_floor_is_relative_to_its_own_column() {
    for unit in [1.0, 8.64e7] {
        let columns = [
            [0.0, 1.0, 2.0, 3.0, 10.0, 11.0, 12.0, 13.0],
            [0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0].map(|x| unit * x),
        ];
        let model = NaiveBayes::default()
            .fit(&classes(&columns, &SEPARABLE))
            .unwrap();
        assert!(probabilities(&model, &[1.0, 1.5 * unit])[0] > 1.0 - 1e-12);
    }
}

#[test]
fn a_class_or_column_without_spread_gives_finite_probabilities() {
    for density in [Density::Gaussian, Density::Kernel] {
        let fit = |x: [f64; 4], y: [f64; 4]| {
            NaiveBayes::default()
                .density(density)
                .fit(&classes(&[x], &y))
                .unwrap()
        };
        assert!(probabilities(&fit([0.0, 1.0, 2.0, 9.0], [0.0, 0.0, 0.0, 1.0]), &[9.0])[1] > 0.99);
        assert_near(
            &probabilities(&fit([1.0; 4], [0.0, 1.0, 1.0, 1.0]), &[1.0]),
            &[0.25, 0.75],
            1e-15,
        );
    }
}

#[test]
fn densities_that_underflow_still_compare() {
    let model = NaiveBayes::default()
        .fit(&classes(
            &[[-1.0, 1.0, 0.0, 2.0]; 2000],
            &[0.0, 0.0, 1.0, 1.0],
        ))
        .unwrap();
    assert_near(&probabilities(&model, &[0.5; 2000]), &[0.5, 0.5], 1e-9);
}

#[test]
fn levels_and_counts_are_smoothed_by_one() {
    let data = levels(&[0, 0, 1, 2, 2], 3, &[0.0, 0.0, 0.0, 1.0, 1.0])
        .into_classes()
        .unwrap();
    let first = 0.6 * 1.0 / 6.0;
    let second = 0.4 * 3.0 / 5.0;
    assert_near(
        &probabilities(&NaiveBayes::default().fit(&data).unwrap(), &[0.0, 1.0])[1..],
        &[second / (first + second)],
        1e-14,
    );

    let data = classes(&[[3.0, 0.0], [1.0, 2.0], [0.3, 0.3]], &[0.0, 1.0]);
    let bayes = NaiveBayes::default();
    let model = bayes
        .density_of(["x0", "x1"], Density::Multinomial)
        .fit(&data)
        .unwrap();
    let first = 4.0 / 6.0 * (2.0f64 / 6.0).powi(2);
    let second = 0.25 * 0.75f64.powi(2);
    assert_near(
        &probabilities(&model, &[1.0, 2.0, 0.3])[1..],
        &[second / (first + second)],
        1e-14,
    );
    assert!(matches!(
        model.predict(Matrix::from_columns(&[[1.0], [-1.0], [0.0]]).as_ref()),
        Err(Error::InvalidValue { .. })
    ));
}

#[test]
fn the_kernel_density_is_the_sum_over_every_row() {
    let data = random_data(2, (402, 1), 0);
    let density = |class: f64, at: f64| {
        let mut members: Vec<f64> = (0..402)
            .filter(|&row| data.y().unwrap()[row] == class)
            .map(|row| data.x()[(row, 0)])
            .collect();
        members.sort_by(f64::total_cmp);
        let mean = members.iter().sum::<f64>() / 201.0;
        let sd = (members.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 201.0).sqrt();
        let h = 0.9 * sd.min((members[150] - members[50]) / 1.34) * 201f64.powf(-0.2);
        members
            .iter()
            .map(|x| (-((at - x) / h).powi(2) / 2.0).exp() / h)
            .sum::<f64>()
    };
    let model = NaiveBayes::default()
        .density(Density::Kernel)
        .fit(&data)
        .unwrap();
    for at in [-2.0, -0.3, 0.0, 1.1] {
        assert_near(
            &probabilities(&model, &[at])[1..],
            &[density(1.0, at) / (density(0.0, at) + density(1.0, at))],
            1e-3,
        );
    }
}

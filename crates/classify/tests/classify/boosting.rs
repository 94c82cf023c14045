use classify::prelude::*;
use classify::risk::Scheme;
use classify::risk::authoring::Rule;
use proptest::prelude::*;
use sim::{OverlappingLabels, Random};

use crate::{
    I, SEPARABLE, assert_near, at_any_thread_count, levels, numbers, random_data, training_loss,
};

fn one_step() -> Boosting {
    Boosting::default().rounds(1).learning_rate(1.0).min_leaf(1)
}

proptest! {
    #[test]
    fn boosting_a_number_equals_fitting_exact_trees_to_residuals(seed: u64) {
        let data = random_data(0, (200, 6), seed);
        let mut fitted = vec![0.0; 200];
        fitted.fill(data.response_mean()?);
        for _ in 0..3 {
            let residuals: Vec<f64> = data
                .y()?
                .iter()
                .zip(&fitted)
                .map(|(y, fitted)| y - fitted)
                .collect();
            let tree = Tree::default()
                .min_leaf(20)
                .unpruned()
                .fit(&data.clone().with_response(&residuals)?)?;
            fitted
                .iter_mut()
                .zip(tree.predict(data.x())?)
                .for_each(|(fitted, step)| *fitted += 0.1 * step);
        }
        assert_near(
            &Boosting::default()
                .rounds(3)
                .fit(&data)?
                .predict(data.x())?,
            &fitted,
            1e-9,
        );
    }
}

#[test]
fn one_full_step_predicts_a_response_of_any_scale_or_offset() {
    for y in [SEPARABLE.map(|s| 1e-9 * s), SEPARABLE.map(|s| 1e9 + s)] {
        let data = numbers(&[I], &y);
        assert_near(
            &one_step().fit(&data).unwrap().predict(data.x()).unwrap(),
            &y,
            1e-15 * y[7],
        );
        assert_near(
            &one_step()
                .fit(&data)
                .unwrap()
                .predict(Matrix::from_columns(&[[3.49, 3.51]]).as_ref())
                .unwrap(),
            &y[3..5],
            1e-15 * y[7],
        );
    }
}

#[test]
fn the_probabilities_tend_to_each_levels_class_shares() {
    for count in [2, 3] {
        let (of_row, y): (Vec<usize>, Vec<f64>) = (0..240)
            .map(|row| (row % 4, (row * row * row / 7 % 11 % count) as f64))
            .unzip();
        let data = levels(&of_row, 4, &y).into_classes().unwrap();
        let shares = Tree::default()
            .unpruned()
            .fit(&data)
            .unwrap()
            .forecast(data.x())
            .unwrap()
            .probabilities
            .unwrap();
        let found = Boosting::default()
            .rounds(200)
            .fit(&data)
            .unwrap()
            .forecast(data.x())
            .unwrap()
            .probabilities
            .unwrap();
        assert_near(found.values(), shares.values(), 1e-6);
    }
}

#[test]
fn more_levels_or_values_than_bins_are_still_learned() {
    let of_row: Vec<usize> = (0..3000)
        .map(|row| if row < 2800 { row % 200 } else { row - 2600 })
        .collect();
    let data = levels(
        &of_row,
        400,
        &of_row
            .iter()
            .map(|&level| f64::from(level < 200 && level % 2 == 1))
            .collect::<Vec<_>>(),
    );
    assert!(training_loss(&one_step().fit(&data).unwrap(), &data) < 1e-20);
    let x: Vec<f64> = (0..5000).map(|row| f64::from(row).powi(3)).collect();
    let data = numbers(&[&x], &(0..5000).map(f64::from).collect::<Vec<_>>());
    // 256 even steps over a range of 5000 leave a variance of (5000/256)²/12.
    assert_near(
        &[training_loss(
            &one_step().leaves(256).fit(&data).unwrap(),
            &data,
        )],
        &[31.8],
        0.5,
    );
}

#[test]
fn early_stopping_is_not_fooled_by_overlapping_labels() {
    let mut safe = 0;
    let mut shuffled = 0;
    for seed in 0..3 {
        let sample = OverlappingLabels {
            features: 3,
            horizon: 20,
        }
        .draw(1500, &mut Random::new(seed, 0));
        let data = Dataset::new(&sample.x, &sample.y).unwrap();
        safe += Boosting::default().fit(&data).unwrap().rounds();
        shuffled += Boosting::default()
            .stopping_on(KFold::new(5))
            .fit(&data)
            .unwrap()
            .rounds();
    }
    assert!(10 * safe < shuffled, "{safe} rounds against {shuffled}");
}

#[test]
fn early_stopping_repeats_its_bits_at_any_thread_count() {
    let data = random_data(2, (20_000, 9), 0);
    let model = at_any_thread_count(|| Boosting::default().learning_rate(0.3).fit(&data).unwrap());
    let losses = model.held_out_losses();
    assert!(
        losses[model.rounds()] < 0.7 * losses[0]
            && losses.iter().all(|&loss| loss >= losses[model.rounds()])
    );
}

#[test]
fn a_round_on_classes_is_a_newton_step_from_their_log_odds() {
    // From p = 1/4, each side's step is Σ(y − p)/Σp(1 − p) = ∓1/(4·3/16).
    let data = crate::classes(&[SEPARABLE], &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0]);
    let model = one_step().fit(&data).unwrap();
    let log_odds = [0.0, 1.0]
        .map(|x| crate::probabilities(&model, &[x]))
        .map(|p| (p[1] / p[0]).ln());
    assert_near(
        &log_odds,
        &[-4.0 / 3.0 - 3_f64.ln(), 4.0 / 3.0 - 3_f64.ln()],
        1e-9,
    );
}

/// Twenty rows on each of these many dates.
fn dated(dates: usize) -> Dataset<'static> {
    let times: Vec<i64> = (0..20 * dates as i64).map(|row| row / 20).collect();
    random_data(0, (20 * dates, 3), 0)
        .with_times(&times)
        .unwrap()
}

#[test]
fn early_stopping_uses_the_folds_that_a_window_allows() {
    let data = dated(60);
    let stopping_on = |folds| Scheme::WalkForward(WalkForward::new(folds).gap(20).window(60));
    let model = Boosting::default()
        .stopping_on(stopping_on(100))
        .fit(&data)
        .unwrap();
    // Sixty dates allow 59 folds of one date.
    assert_eq!(
        model,
        Boosting::default()
            .stopping_on(stopping_on(59))
            .fit(&data)
            .unwrap()
    );
    assert!(model.rounds() > 0 && !model.held_out_losses().is_empty());
}

#[test]
fn without_a_fold_it_runs_a_fixed_number_of_rounds_and_says_so() {
    let data = dated(20);
    for (rate, rounds) in [(0.3, 100), (0.05, 200)] {
        let boosting = Boosting::default().learning_rate(rate);
        let model = boosting
            .clone()
            .stopping_on(SafeDefault::default().gap(20).window(60))
            .fit(&data)
            .unwrap();
        assert_eq!(
            model.predict(data.x()),
            boosting
                .regularized()
                .rounds(rounds)
                .fit(&data)
                .unwrap()
                .predict(data.x())
        );
        assert!(model.summary().notes[0].contains(&format!("a fixed {rounds} rounds")));
    }
    assert!(
        Boosting::default()
            .stopping_on(GivenFolds)
            .fit(&data)
            .is_err(),
        "a splitter's other faults are errors"
    );
}

#[test]
fn a_leaf_is_shrunk_by_its_penalty() {
    // Each side has four rows, ½ from the mean, so it moves by 4·½/(4 + 4).
    let data = numbers(&[I], &SEPARABLE);
    let fitted = one_step()
        .leaves(2)
        .l2(4.0)
        .fit(&data)
        .unwrap()
        .predict(data.x())
        .unwrap();
    assert_near(&[fitted[0], fitted[7]], &[0.25, 0.75], 1e-12);
}

#[test]
fn sampled_rows_give_an_unbiased_step() {
    let y: Vec<f64> = (0..4000)
        .map(|row| f64::from(row % 2) + f64::from(row % 7 == 0) * 5.0)
        .collect();
    let data = numbers(
        &[(0..4000).map(|row| f64::from(row % 2)).collect::<Vec<_>>()],
        &y,
    );
    let at = |boosting: Boosting| boosting.fit(&data).unwrap().predict(data.x()).unwrap()[0];
    let sampled: Vec<f64> = (0..20)
        .map(|seed| at(one_step().row_share(0.3).seed(seed)))
        .collect();
    assert!(sampled[0] != sampled[1]);
    assert_near(
        &[sampled.iter().sum::<f64>() / 20.0],
        &[at(one_step())],
        0.02,
    );
}

/// A curve in one number, with this `spread` of effects among 400 shops, and gaps in a second number.
fn shops(rows: usize, spread: f64, seed: u64) -> Dataset<'static> {
    let effects = Random::new(0, 1).normals(400, spread);
    let mut random = Random::new(seed, 0);
    let codes = Matrix::from_fn(rows, 3, |_, j| match j {
        1 => (400.0 * random.uniform()).floor(),
        2 if random.uniform() < 0.2 => f64::NAN,
        _ => random.normal(),
    });
    let y: Vec<f64> = (0..rows)
        .map(|row| {
            (2.0 * codes[(row, 0)]).sin()
                + effects[codes[(row, 1)] as usize]
                + 0.5 * random.normal()
        })
        .collect();
    let terms = vec![
        Term::numeric("x"),
        Term::categorical("shop", (0..400).map(|shop| shop.to_string())),
        Term::numeric("z"),
    ];
    Dataset::coded(Schema::new(terms), codes, Some(&y)).unwrap()
}

#[test]
fn a_trial_forecasts_each_fold_as_a_plain_refit_at_its_setting_would() {
    let dated = |data: Dataset<'static>| {
        let mut codes = Matrix::from_view(data.codes().unwrap().view());
        (0..900).for_each(|row| codes[(row, 2)] = (row / 30) as f64);
        let data = Dataset::coded(Schema::clone(data.schema()), codes, data.y().ok()).unwrap();
        data.with_times(&(0..900).map(|row| row / 30).collect::<Vec<_>>())
            .unwrap()
    };
    for data in [
        shops(900, 1.0, 0),
        dated(shops(900, 1.0, 0)),
        random_data(3, (200, 3), 0),
    ] {
        let splits = KFold::new(2).split(&data).unwrap();
        let boosting = Boosting::default().learning_rate(0.3);
        let trial = boosting.trial(&data, &splits, Rule::default()).unwrap();
        let refitted = boosting
            .held_out_at(&data, &splits, trial.tuning.unwrap().chosen())
            .unwrap();
        for (own, plain) in trial.forecasts.into_iter().zip(refitted) {
            let classes = data.schema().classes().len();
            assert_near(
                own.into_outputs(classes).values(),
                plain.into_outputs(classes).values(),
                1e-9,
            );
        }
    }
}

#[test]
fn many_levels_cost_nothing_if_they_are_noise_and_are_learned_if_they_are_not() {
    let loss = |learner: &AnyLearner, spread: f64, terms: &[usize]| {
        let [training, test] = [0, 1].map(|seed| shops(2400, spread, seed).select_terms(terms));
        evaluate(&learner.fit(&training).unwrap(), &training, &test)
            .unwrap()
            .loss()
    };
    let boosting = AnyLearner::new(Boosting::default().regularized().leaves(6).rounds(80));
    let trees = [
        AnyLearner::new(Tree::default().min_leaf(5).leaves(20)),
        AnyLearner::new(Forest::default().candidates(2).trees(15)),
    ];
    for learner in trees.iter().chain([&boosting]) {
        let [with, without] = [&[0, 1, 2][..], &[0, 2]].map(|terms| loss(learner, 0.0, terms));
        assert!(with < 1.05 * without, "{with} against {without}");
    }
    // The noise is ¼, and six rows leave about 1/25 of a shop's effect unknown. Ignoring the shops would add 1.
    assert!(loss(&boosting, 1.0, &[0, 1, 2]) < 0.42);
}

#[test]
fn on_dated_rows_it_carries_a_trend_past_them() {
    let years: Vec<f64> = (0..200).map(|row| f64::from(row / 20)).collect();
    let data = numbers(
        &[&years],
        &years.iter().map(|year| 3.0 * year).collect::<Vec<_>>(),
    );
    let dated = data
        .clone()
        .with_times(&(0..200).map(|row| row / 20).collect::<Vec<_>>())
        .unwrap();
    let in_year_20 = |data: &Dataset<'_>| {
        Boosting::default()
            .regularized()
            .rounds(30)
            .fit(data)
            .unwrap()
            .predict(Matrix::from_columns(&[[20.0]]).as_ref())
            .unwrap()[0]
    };
    assert_near(&[in_year_20(&dated)], &[60.0], 1e-9);
    assert!(in_year_20(&data) <= 27.0);
}

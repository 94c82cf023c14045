//! Standard errors and models that are asked for by name, each against its textbook formula or a plain fit.

use outsample::prelude::*;
use outsample::risk::{INTERCEPT, Inference};
use outsample::sim::Random;

const FIRMS: usize = 12;
const YEARS: usize = 9;

/// An unbalanced panel with firm and year effects, as (firm, year, x, y).
fn rows() -> Vec<(usize, usize, f64, f64)> {
    let mut random = Random::new(3, 0);
    let effects = random.normals(FIRMS + YEARS, 1.0);
    let mut row = |at: usize| {
        let firm = at % FIRMS;
        let year = at / FIRMS;
        let x = effects[firm] + random.normal();
        (
            firm,
            year,
            x,
            0.5 * x + effects[firm] + effects[FIRMS + year] + random.normal(),
        )
    };
    (0..FIRMS * YEARS)
        .filter(|at| at % 7 != 3)
        .map(&mut row)
        .collect()
}

fn column<T>(read: impl Fn(&(usize, usize, f64, f64)) -> T) -> Vec<T> {
    rows().iter().map(read).collect()
}

fn plain(y: &[f64]) -> Dataset<'static> {
    Dataset::new(Matrix::from_columns(&[column(|row| row.2)]), y).unwrap()
}

fn test_of(model: &impl Model, term: &str) -> Inference {
    model
        .summary()
        .coefficient(term)
        .unwrap()
        .inference
        .unwrap()
}

#[track_caller]
fn assert_close(found: impl Into<Option<f64>>, expected: f64) {
    let found = found.into().unwrap();
    assert!(
        (found - expected).abs() <= 1e-7 * expected.abs(),
        "{found} is not {expected}"
    );
}

/// Σᵢⱼ tie(i, j)·ψᵢψⱼ for the slope of one predictor, given each row's score and information.
fn sandwich(scores: &[f64], information: &[f64], tie: impl Fn(usize, usize) -> f64) -> f64 {
    let x = column(|row| row.2);
    let centre = x
        .iter()
        .zip(information)
        .map(|(x, weight)| x * weight)
        .sum::<f64>()
        / information.iter().sum::<f64>();
    let squares: f64 = x
        .iter()
        .zip(information)
        .map(|(x, weight)| weight * (x - centre).powi(2))
        .sum();
    let influence = |row: usize| (x[row] - centre) * scores[row] / squares;
    (0..x.len())
        .flat_map(|i| (0..x.len()).map(move |j| (i, j)))
        .map(|(i, j)| tie(i, j) * influence(i) * influence(j))
        .sum()
}

/// Each requested method for one learner, whose rows have these scores and this information.
fn meets_the_formulas<L: Learner>(
    with: impl Fn(Option<Robust>) -> L,
    data: &Dataset<'_>,
    scores: &[f64],
    information: &[f64],
) {
    let firm = column(|row| row.0);
    let year = column(|row| row.1 as i64);
    let n = firm.len() as f64;
    let error =
        |robust, data: &Dataset<'_>| test_of(&with(robust).fit(data).unwrap(), "x0").std_error;
    let clustered = |count: f64, tie: &dyn Fn(usize, usize) -> bool| {
        count / (count - 1.0) * (n - 1.0) / (n - 2.0)
            * sandwich(scores, information, |i, j| f64::from(tie(i, j)))
    };
    let by_firm = clustered(FIRMS as f64, &|i, j| firm[i] == firm[j]);
    let by_year = clustered(YEARS as f64, &|i, j| year[i] == year[j]);
    let one_way = data.clone().clustered_by("firm", &firm).unwrap();
    assert_close(error(None, &one_way), by_firm.sqrt());
    let two_way = one_way.clustered_by("year", &year).unwrap();
    assert_close(
        error(None, &two_way),
        (by_firm + by_year - clustered(n, &|i, j| i == j)).sqrt(),
    );
    assert!(
        with(None)
            .fit(&two_way)
            .unwrap()
            .summary()
            .title
            .contains("clustered by firm and year")
    );

    let hac = Some(Robust::Hac { lags: Some(2) });
    let bartlett = |distance: u64| (1.0 - distance as f64 / 3.0).max(0.0);
    assert_close(
        error(hac, data),
        sandwich(scores, information, |i, j| bartlett(i.abs_diff(j) as u64)).sqrt(),
    );
    let dated = data.clone().with_times(&year).unwrap();
    assert_close(
        error(hac, &dated),
        sandwich(scores, information, |i, j| {
            bartlett(year[i].abs_diff(year[j]))
        })
        .sqrt(),
    );
    assert!(
        with(hac)
            .fit(&dated)
            .unwrap()
            .summary()
            .title
            .contains("Driscoll–Kraay, with 2 lags")
    );
    // The dates refute these errors, and change nothing.
    assert_close(
        error(Some(Robust::Hc1), &dated),
        (n / (n - 2.0) * sandwich(scores, information, |i, j| f64::from(i == j))).sqrt(),
    );
}

#[test]
fn least_squares_gives_exactly_the_errors_that_are_asked_for() {
    let y = column(|row| row.3);
    let data = plain(&y);
    let fitted = Ols::default()
        .fit(&data)
        .unwrap()
        .predict(data.x())
        .unwrap();
    let residuals: Vec<f64> = y.iter().zip(fitted).map(|(y, fitted)| y - fitted).collect();
    let with = |robust: Option<Robust>| {
        robust.map_or(Ols::default(), |robust| Ols::default().robust(robust))
    };
    meets_the_formulas(with, &data, &residuals, &vec![1.0; y.len()]);
}

#[test]
fn so_does_logistic_regression() {
    let y = column(|row| f64::from(row.3 > 0.0));
    let data = plain(&y).into_classes().unwrap();
    let forecast = Logistic::default()
        .fit(&data)
        .unwrap()
        .forecast(data.x())
        .unwrap();
    let chances: Vec<f64> = (0..y.len())
        .map(|row| forecast.probability(row, 1))
        .collect();
    let scores: Vec<f64> = y
        .iter()
        .zip(&chances)
        .map(|(y, chance)| y - chance)
        .collect();
    let with = |robust: Option<Robust>| {
        robust.map_or(Logistic::default(), |robust| {
            Logistic::default().robust(robust)
        })
    };
    meets_the_formulas(
        with,
        &data,
        &scores,
        &chances
            .iter()
            .map(|chance| chance * (1.0 - chance))
            .collect::<Vec<_>>(),
    );
}

fn with_levels(firm: impl Fn(usize, usize) -> usize) -> Dataset<'static> {
    let levels = |name: &str, count: usize| {
        Term::categorical(name, (0..count).map(|level| level.to_string()))
    };
    let schema = Schema::new(vec![
        levels("firm", 2 * FIRMS),
        Term::numeric("x"),
        levels("year", YEARS),
        Term::numeric("age"),
    ]);
    let columns = [
        column(|row| firm(row.0, row.1) as f64),
        column(|row| row.2),
        column(|row| row.1 as f64),
        column(|row| (row.0 + row.1) as f64),
    ];
    Dataset::coded(
        schema,
        Matrix::from_columns(&columns),
        Some(&column(|row| row.3)),
    )
    .unwrap()
}

#[test]
fn absorbing_fixed_effects_is_fitting_a_column_for_each_level() {
    let weights = column(|row| 1.0 + (row.0 % 3) as f64);
    // In the second table no firm is there both early and late, which costs one more degree of freedom.
    let apart = with_levels(|firm, year| if year < 4 { firm } else { firm + FIRMS });
    for data in [
        with_levels(|firm, _| firm),
        apart.with_weights(&weights).unwrap(),
    ] {
        let ols = Ols::default().classical_errors(true);
        let dummies = ols.fit(&data).unwrap();
        let absorbed = ols.absorb(["firm", "year"]).fit(&data).unwrap();
        assert_close(
            test_of(&absorbed, "x").std_error,
            test_of(&dummies, "x").std_error.unwrap(),
        );
        assert_close(
            test_of(&absorbed, "x").p_value,
            test_of(&dummies, "x").p_value.unwrap(),
        );
        for name in ["residual_df", "r_squared", "adj_r_squared", "aic"] {
            assert_close(
                absorbed.summary().statistic(name),
                dummies.summary().statistic(name).unwrap(),
            );
        }
        let forecasts = absorbed.forecast_for(&data).unwrap().values;
        forecasts
            .into_iter()
            .zip(dummies.forecast_for(&data).unwrap().values)
            .for_each(|(found, expected)| assert_close(found, expected));
        // Age is the firm's effect plus the year's.
        assert_eq!(
            absorbed.summary().coefficient("age").unwrap().estimate,
            None
        );
    }
}

#[test]
fn effects_that_lie_within_clusters_cost_clustered_errors_nothing() {
    let data = with_levels(|firm, _| firm)
        .select_terms(&[0, 1])
        .clustered_by("firm", &column(|row| row.0))
        .unwrap();
    let error = |model: AnyModel| test_of(&model, "x").std_error.unwrap();
    let n = data.nrows() as f64;
    let uncounted = error(Ols::default().fit(&data).unwrap().into())
        * ((n - FIRMS as f64 - 1.0) / (n - 2.0)).sqrt();
    assert_close(
        error(Ols::default().absorb(["firm"]).fit(&data).unwrap().into()),
        uncounted,
    );
}

#[test]
fn fama_macbeth_is_the_mean_of_each_dates_slope() {
    let years = column(|row| row.1 as i64);
    let data = plain(&column(|row| row.3)).with_times(&years).unwrap();
    let slope = |year: i64| {
        Ols::default()
            .fit(
                &data.select(
                    &(0..years.len())
                        .filter(|&row| years[row] == year)
                        .collect::<Vec<_>>(),
                ),
            )
            .unwrap()
            .slopes()[0]
    };
    let slopes: Vec<f64> = (0..YEARS as i64).map(slope).collect();
    let count = YEARS as f64;
    let mean = slopes.iter().sum::<f64>() / count;
    let product = |lag: usize| {
        (lag..YEARS)
            .map(|at| (slopes[at] - mean) * (slopes[at - lag] - mean))
            .sum::<f64>()
    };
    for (lags, variance) in [(0, product(0)), (1, product(0) + product(1))] {
        let model = FamaMacBeth::default().lags(lags).fit(&data).unwrap();
        assert_close(model.slopes()[0], mean);
        assert_close(
            test_of(&model, "x0").std_error,
            (variance / count / (count - 1.0)).sqrt(),
        );
    }
    assert!(matches!(
        FamaMacBeth::default().fit(&plain(&column(|row| row.3))),
        Err(Error::Lacks { what: "dates", .. })
    ));
}

/// Two arms, each of two rows.
fn counted(counts: [f64; 4], sizes: [f64; 4]) -> Dataset<'static> {
    Dataset::new(
        Matrix::from_columns(&[[0.0, 0.0, 1.0, 1.0], sizes]),
        &counts,
    )
    .unwrap()
    .with_names(["arm", "size"])
    .unwrap()
}

#[test]
fn counts_over_exposures_have_their_closed_forms() {
    let data = counted([1.0, 3.0, 4.0, 5.0], [0.5, 1.5, 1.0, 2.0]);
    let model = Poisson::default().out_of("size").fit(&data).unwrap();
    // The rates are 4/2 and 9/3.
    assert_close(
        model.summary().coefficient("arm").unwrap().estimate,
        1.5_f64.ln(),
    );
    assert_close(
        test_of(&model, "arm").std_error,
        (1.0 / 4.0 + 1.0 / 9.0_f64).sqrt(),
    );
    let means = [1.0, 3.0, 3.0, 6.0_f64];
    model
        .predict(data.x())
        .unwrap()
        .into_iter()
        .zip(means)
        .for_each(|(found, mean)| assert_close(found, mean));
    let chances = [(1, 1.0), (3, 6.0), (4, 24.0), (5, 120.0)]
        .into_iter()
        .zip(means)
        .map(|((count, factorial), mean)| mean.powi(count) * (-mean).exp() / factorial);
    assert_close(
        model.summary().statistic("log_likelihood"),
        chances.product::<f64>().ln(),
    );
    assert!(matches!(
        Poisson::default()
            .out_of("size")
            .fit(&counted([1.0; 4], [1.0, 0.0, 1.0, 1.0])),
        Err(Error::InvalidValue { row: 1, .. })
    ));
}

#[test]
fn successes_out_of_trials_have_theirs() {
    let data = counted([1.0, 1.0, 3.0, 3.0], [2.0, 6.0, 4.0, 4.0]);
    let model = Logistic::default().out_of("size").fit(&data).unwrap();
    // The chances are 2/8 and 6/8.
    assert_close(
        model.summary().coefficient(INTERCEPT).unwrap().estimate,
        -(3.0_f64.ln()),
    );
    assert_close(
        test_of(&model, "arm").std_error,
        (1.0 + 1.0 / 3.0_f64).sqrt(),
    );
    let binomial = |ways: f64, successes: i32, trials: i32, chance: f64| {
        (ways * chance.powi(successes) * (1.0 - chance).powi(trials - successes)).ln()
    };
    let first_arm =
        |chances: [f64; 2]| binomial(2.0, 1, 2, chances[0]) + binomial(6.0, 1, 6, chances[1]);
    assert_close(
        model.summary().statistic("log_likelihood"),
        first_arm([0.25; 2]) + 2.0 * binomial(4.0, 3, 4, 0.75),
    );
    assert_close(
        model.summary().statistic("deviance"),
        2.0 * (first_arm([0.5, 1.0 / 6.0]) - first_arm([0.25; 2])),
    );
    assert_close(model.predict(data.x()).unwrap()[1], 1.5);
    assert!(matches!(
        Logistic::default()
            .out_of("size")
            .fit(&counted([0.5; 4], [2.0; 4])),
        Err(Error::InvalidValue { row: 0, .. })
    ));
}

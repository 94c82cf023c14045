//! A total that differs from its parts by anything from rounding error to a millionth, with a real signal after it.

use linear::prelude::*;
use proptest::prelude::*;
use sim::Random;

/// The columns are two parts, their total and the signal.
fn table(rows: usize, gap: f64, seed: u64) -> Dataset<'static> {
    let draws = Random::new(seed, 0).normal_matrix(rows, 5);
    let x = Matrix::from_fn(rows, 4, |i, j| match j {
        2 => draws[(i, 0)] + draws[(i, 1)] + gap * draws[(i, 2)],
        _ => draws[(i, j)],
    });
    let y: Vec<f64> = (0..rows)
        .map(|i| draws[(i, 0)] + 3.0 * draws[(i, 3)] + draws[(i, 4)])
        .collect();
    Dataset::new(x, &y).unwrap()
}

/// From the forecasts, so that wild slopes cannot hide behind a reported figure.
fn rss(model: &impl Model, data: &Dataset<'_>) -> f64 {
    Metric::Mspe
        .total(&model.forecast_for(data).unwrap(), data)
        .unwrap()
}

proptest! {
    #[test]
    fn a_near_total_never_raises_the_rss_or_costs_the_signal(
        rows in prop::sample::select(vec![30, 300, 1000, 2000]),
        offset in 0.0..0.5f64,
        seed: u64,
    ) {
        for step in 0..23 {
            let gap = 10f64.powf(-17.0 + offset + f64::from(step) / 2.0);
            let data = table(rows, gap, seed);
            let without = Ols::default().fit(&data.select_terms(&[0, 1, 3]))?;
            let full = Ols::default().fit(&data)?;
            prop_assert!(full.rss() <= without.rss() * (1.0 + 1e-12), "gap {gap}");
            // Slopes of up to 10¹⁰ round each forecast by about 10⁻⁶.
            prop_assert!(
                (rss(&full, &data) / full.rss() - 1.0).abs() < 1e-5,
                "gap {gap}"
            );
            // One more column moves an estimate by at most √(the fall in RSS)/σ̂ of its standard errors.
            let reach = (without.rss() - full.rss()).max(0.0).sqrt() / full.sigma()?
                * full.std_errors()?[4].unwrap();
            prop_assert!(
                (full.slopes()[3] - without.slopes()[2]).abs() <= reach + 1e-9,
                "gap {gap}"
            );
            prop_assert!(gap > 1e-11 || full.rank() == 4, "gap {gap}");
            prop_assert!(gap < 1e-9 || full.rank() == 5, "gap {gap}");
        }
    }

    #[test]
    fn every_search_keeps_the_signal_beside_a_near_total(
        rows in prop::sample::select(vec![100, 1000, 2000]),
        offset in 0.0..0.5f64,
        seed: u64,
    ) {
        for step in 0..23 {
            let gap = 10f64.powf(-17.0 + offset + f64::from(step) / 2.0);
            let data = table(rows, gap, seed);
            let truth = Ols::default().fit(&data.select_terms(&[0, 3]))?.rss();
            for method in [
                SearchMethod::Best,
                SearchMethod::Forward,
                SearchMethod::Backward,
                SearchMethod::Both,
            ] {
                let model = Search::new(Ols::default()).method(method).fit(&data)?;
                prop_assert!(
                    (model.inner().slopes().last().unwrap() - 3.0).abs() < 0.6,
                    "gap {gap}"
                );
                prop_assert!(rss(&model, &data) < 1.2 * truth, "gap {gap}");
            }
        }
    }
}

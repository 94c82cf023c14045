//! A total that differs from its parts by anything from rounding error to a millionth, with a real signal after it.

use glm::prelude::*;
use glm::{Family, GlmModel};
use sim::Random;

use crate::{deviance, outcomes};

/// The columns are two parts, their total and the signal.
fn table(family: Family, rows: usize, gap: f64, seed: u64) -> Dataset<'static> {
    let draws = Random::new(seed, 0).normal_matrix(rows, 5);
    let x = Matrix::from_fn(rows, 4, |i, j| match j {
        2 => draws[(i, 0)] + draws[(i, 1)] + gap * draws[(i, 2)],
        _ => draws[(i, j)],
    });
    let latent: Vec<f64> = (0..rows)
        .map(|i| 0.5 * draws[(i, 0)] + draws[(i, 3)] + draws[(i, 4)])
        .collect();
    let data = Dataset::new(x, &outcomes(family, &latent)).unwrap();
    if family == Family::Poisson {
        data
    } else {
        data.into_classes().unwrap()
    }
}

fn check_band(
    learner: impl Learner<Model = GlmModel> + Copy,
    family: Family,
    rows: usize,
    offset: f64,
    seed: u64,
) {
    let signal = |model: &GlmModel| *model.equations()[0].slopes().last().unwrap();
    for step in 0..23 {
        let gap = 10f64.powf(-17.0 + offset + f64::from(step) / 2.0);
        let data = table(family, rows, gap, seed);
        let without = learner.fit(&data.select_terms(&[0, 1, 3])).unwrap();
        let full = learner
            .fit(&data)
            .unwrap_or_else(|error| panic!("gap {gap}: {error}"));
        // Slopes of up to 10¹⁰ round each η by about 10⁻⁶.
        assert!(
            deviance(&full) <= deviance(&without) * (1.0 + 1e-6),
            "gap {gap}"
        );
        let std_error = without.std_errors().unwrap()[0][3].unwrap();
        assert!(
            (signal(&full) - signal(&without)).abs() < std_error,
            "gap {gap}"
        );
        for method in [SearchMethod::Best, SearchMethod::Backward] {
            let found = Search::new(learner)
                .method(method)
                .fit(&data)
                .unwrap_or_else(|error| panic!("gap {gap}: {error}"));
            assert!(
                (signal(found.inner()) - signal(&without)).abs() < 3.0 * std_error,
                "gap {gap}"
            );
        }
    }
}

#[test]
fn a_near_total_never_raises_the_deviance_or_costs_the_signal() {
    for (seed, rows) in (0..).zip([200, 200, 500, 2000]) {
        let offset = seed as f64 / 8.0;
        check_band(Logistic::default(), Family::Logistic, rows, offset, seed);
        check_band(Poisson::default(), Family::Poisson, rows, offset, seed);
    }
}

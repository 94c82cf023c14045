use glm::prelude::*;
use proptest::prelude::*;
use sim::Random;

use crate::{I, OVERLAPPING, SEPARABLE, Z, assert_each_near, classes};

/// The columns that are blamed, sorted, and whether the separation is complete.
#[track_caller]
fn verdict(learner: impl Learner, data: &Dataset<'_>) -> (Vec<String>, bool) {
    let Some(Error::Separation {
        mut columns,
        complete,
        ..
    }) = learner.fit(data).err()
    else {
        panic!(
            "not called separated: {:?}",
            learner.fit(data).map(|model| model.summary())
        );
    };
    columns.sort();
    (columns, complete)
}

fn blames(names: &[&str], complete: bool) -> (Vec<String>, bool) {
    (names.iter().map(ToString::to_string).collect(), complete)
}

#[test]
fn complete_separation_names_its_columns_and_the_remedies() {
    assert_eq!(
        verdict(Logistic::default(), &classes(&[Z, I], SEPARABLE)),
        blames(&["x1"], true)
    );
    assert_eq!(
        verdict(Probit::default(), &classes(&[I], SEPARABLE)),
        blames(&["x0"], true)
    );
    assert_eq!(
        verdict(Logistic::default(), &classes(&[I], SEPARABLE)),
        blames(&["x0"], true)
    );
    let jointly = classes(&[I, std::array::from_fn(|row| I[row] + Z[row])], Z);
    assert_eq!(
        verdict(Logistic::default(), &jointly),
        blames(&["x0", "x1"], true)
    );
    let message = Logistic::default().fit(&jointly).unwrap_err().to_string();
    assert!(
        message.contains("Firth") && message.contains("penalty"),
        "{message}"
    );
}

#[test]
fn quasi_separation_is_caught_although_the_deviance_settles() {
    let late = I.map(|i| f64::from(i >= 6.0));
    let data = classes(&[I, late], OVERLAPPING);
    assert_eq!(verdict(Logistic::default(), &data), blames(&["x1"], false));
    assert_eq!(verdict(Probit::default(), &data), blames(&["x1"], false));
    assert_eq!(
        verdict(
            Logistic::default().lasso().lambda(1.0).unpenalized(["x1"]),
            &data
        ),
        blames(&["x1"], false)
    );
    let counts = Dataset::new(data.x(), &[1.0, 3.0, 0.0, 2.0, 5.0, 1.0, 0.0, 0.0]).unwrap();
    assert_eq!(verdict(Poisson::default(), &counts), blames(&["x1"], false));
    assert_eq!(
        verdict(
            Logistic::default(),
            &classes(&[I], [0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 2.0, 2.0])
        ),
        blames(&["x0"], false)
    );
}

#[test]
fn a_far_outlier_on_the_right_side_is_not_separation() {
    for outlier in [1e3, 1e6, 1e10] {
        let column: [f64; 9] = std::array::from_fn(|row| I.get(row).copied().unwrap_or(outlier));
        let model = Logistic::default()
            .fit(&classes(
                &[column],
                std::array::from_fn(|row| OVERLAPPING.get(row).copied().unwrap_or(1.0)),
            ))
            .unwrap();
        assert_each_near(
            &[model.equations()[0].slopes()[0], crate::deviance(&model)],
            &[0.594084360, 8.449581075],
            1e-6,
        );
        assert_each_near(
            &[
                model.equations()[0].intercept(),
                model.std_errors().unwrap()[0][1].unwrap(),
            ],
            &[-2.079295261, 0.43224158],
            1e-6,
        );
    }
}

#[test]
fn classes_that_overlap_by_a_hair_have_an_estimate() {
    let column = [0.0, 1.0, 2.0, 3.0001, 3.0, 5.0, 6.0, 7.0];
    let data = classes(&[column], SEPARABLE);
    assert!(
        crate::scores(&Logistic::default().fit(&data).unwrap(), &data, 1)
            .iter()
            .all(|score| score.abs() < 1e-10)
    );
}

/// Whether some line has no row on the wrong side of it. If one does, one through two of the rows does.
fn can_be_separated(points: &[(i32, i32, bool)]) -> bool {
    let lines = points
        .iter()
        .flat_map(|a| points.iter().map(move |b| (a, b)));
    lines.into_iter().any(|(a, b)| {
        let margins = || {
            points.iter().map(|p| {
                ((b.0 - a.0) * (p.1 - a.1) - (b.1 - a.1) * (p.0 - a.0)) * if p.2 { 1 } else { -1 }
            })
        };
        margins().all(|margin| margin >= 0) && margins().any(|margin| margin > 0)
    })
}

#[test]
fn firth_reaches_the_top_of_a_flat_ridge() {
    let x = Matrix::from_columns(&[
        [1.0, 3.0, 0.0, 2.0, 2.0, 1.0, 0.0, 0.0, 3.0, 0.0],
        [2.0, 1.0, 0.0, 2.0, 3.0, 0.0, 2.0, 3.0, 0.0, 0.0],
    ]);
    let y = [0, 1, 0, 1, 0, 1, 0, 0, 1, 0].map(|label| label == 1);
    let model = Logistic::default()
        .firth(true)
        .fit(&Dataset::classified(&x, &y).unwrap())
        .unwrap();
    // From 400 plain scoring steps in NumPy.
    let expected = [-1.454_011_62, 2.569_251_01, -1.508_636_5];
    for (found, expected) in model.summary().coefficients.iter().zip(expected) {
        assert!(
            (found.estimate.unwrap() - expected).abs() < 1e-6,
            "{found:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(400))]

    #[test]
    fn the_verdict_equals_an_exact_geometric_test(
        rows in 4..16usize,
        noise in 0.0..3.0,
        seed: u64,
    ) {
        // A coarse grid puts many rows exactly on the boundary, at any angle.
        let mut random = Random::new(seed, 0);
        let mut point = |_| {
            let a = (4.0 * random.uniform()) as i32;
            let b = (4.0 * random.uniform()) as i32;
            (
                a,
                b,
                f64::from(a - b) + (0.01 + noise) * random.normal() > 0.0,
            )
        };
        let points: Vec<(i32, i32, bool)> = (0..rows)
            .map(&mut point)
            .chain([(0, 3, false), (3, 0, true), (0, 0, false)])
            .collect();
        let x = Matrix::from_fn(points.len(), 2, |i, j| {
            f64::from(if j == 0 { points[i].0 } else { points[i].1 })
        });
        let data = Dataset::classified(&x, &points.iter().map(|point| point.2).collect::<Vec<_>>())
            .unwrap();
        for result in [Logistic::default().fit(&data), Probit::default().fit(&data)] {
            let is_right = if can_be_separated(&points) {
                matches!(result, Err(Error::Separation { .. }))
            } else {
                result.is_ok()
            };
            prop_assert!(is_right, "{points:?}: {result:?}");
        }
        prop_assert!(Logistic::default().firth(true).fit(&data).is_ok());
    }
}

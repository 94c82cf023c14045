use classify::SvmModel;
use classify::prelude::*;
use proptest::prelude::*;
use sim::Random;

use crate::{I, OVERLAPPING, SEPARABLE, assert_near, at_any_thread_count, classes, random_data};

const SQUARE: Kernel = Kernel::Polynomial {
    degree: 2,
    offset: 0.0,
};

fn plain(kernel: Kernel) -> Svm {
    Svm::default().kernel(kernel).standardize(false)
}

fn decisions(model: &SvmModel, data: &Dataset<'_>) -> Vec<f64> {
    model.decision_values(data.x()).unwrap().values().to_vec()
}

#[track_caller]
fn assert_optimal(model: &SvmModel, data: &Dataset<'_>, cost: f64) {
    let machine = &model.machines()[0];
    let mut beta = vec![0.0; data.nrows()];
    machine
        .support()
        .iter()
        .zip(machine.dual_coefficients())
        .for_each(|(&row, &dual)| beta[row] = dual);
    assert!(beta.iter().sum::<f64>().abs() < 1e-4 * cost);
    for (row, value) in decisions(model, data)
        .into_iter()
        .enumerate()
        .filter(|&(row, _)| data.weight(row) > 0.0)
    {
        let sign = 2.0 * data.y().unwrap()[row] - 1.0;
        let limit = cost * data.weight(row);
        let alpha = sign * beta[row];
        let margin = sign * value;
        assert!(
            (0.0..=limit * (1.0 + 1e-9)).contains(&alpha),
            "row {row} has α = {alpha}"
        );
        assert!(
            (alpha == 0.0 || margin < 1.0 + 1e-3) && (alpha >= limit || margin > 1.0 - 1e-3),
            "row {row}: α = {alpha}, margin {margin}"
        );
    }
}

fn kernels() -> impl Strategy<Value = Kernel> {
    prop::sample::select(vec![
        Kernel::Linear,
        Kernel::Rbf,
        Kernel::Polynomial {
            degree: 3,
            offset: 1.0,
        },
        Kernel::Sigmoid { offset: -1.0 },
    ])
}

proptest! {
    #[test]
    fn a_solution_meets_its_kkt_conditions(
        kernel in kernels(),
        cost in prop::sample::select(vec![0.01, 1.0, 30.0]),
        columns in prop::sample::select(vec![2, 80]),
        seed: u64,
    ) {
        let data = random_data(2, (70, columns), seed)
            .with_weights(&(0..70).map(|row| f64::from(row % 4)).collect::<Vec<_>>())?;
        assert_optimal(
            &Svm::default().kernel(kernel).cost(cost).fit(&data)?,
            &data,
            cost,
        );
    }

    #[test]
    fn only_the_support_vectors_matter(seed: u64) {
        let kernel = [
            Kernel::Rbf,
            Kernel::Linear,
            Kernel::Polynomial {
                degree: 2,
                offset: 1.0,
            },
        ][seed as usize % 3]
            .clone();
        let data = random_data(2, (60, 2), seed);
        let svm = plain(kernel).gamma(0.5).cost(2.0);
        let model = svm.fit(&data)?;
        assert_near(
            &decisions(
                &svm.fit(&data.select(model.machines()[0].support()))?,
                &data,
            ),
            &decisions(&model, &data),
            0.02,
        );
    }

    #[test]
    fn the_square_kernel_is_a_product_of_three_features(seed: u64) {
        let x = Random::new(seed, 0).normal_matrix(40, 2);
        let features = Matrix::from_fn(40, 3, |i, j| {
            [
                x[(i, 0)].powi(2),
                2f64.sqrt() * x[(i, 0)] * x[(i, 1)],
                x[(i, 1)].powi(2),
            ][j]
        });
        assert_near(
            SQUARE.gram(1.0, x.as_ref())?.values(),
            Kernel::Linear.gram(1.0, features.as_ref())?.values(),
            1e-11,
        );
    }

    #[test]
    fn rbf_and_polynomial_gram_matrices_are_positive_semidefinite(
        degree in 0..5u8,
        offset in 0.0..2.0f64,
        gamma in 0.05..2.0f64,
        seed: u64,
    ) {
        let kernel = if degree == 0 {
            Kernel::Rbf
        } else {
            Kernel::Polynomial { degree, offset }
        };
        let gram = kernel.gram(gamma, Random::new(seed, 0).normal_matrix(40, 3).as_ref())?;
        prop_assert!(
            core_linalg::Cholesky::new(gram.as_ref(), 1e-9 * gram.diagonal().iter().sum::<f64>())
                .is_ok()
        );
    }
}

#[test]
fn a_problem_larger_than_the_working_set_is_solved_alike_at_any_thread_count() {
    let data = random_data(2, (5000, 3), 0);
    for (kernel, cost) in [(Kernel::Rbf, 5.0), (Kernel::Linear, 1.0)] {
        assert_optimal(
            &at_any_thread_count(|| plain(kernel.clone()).cost(cost).fit(&data).unwrap()),
            &data,
            cost,
        );
    }
}

#[test]
fn a_custom_kernel_equals_the_one_that_it_spells_out() {
    let data = random_data(2, (80, 3), 0);
    let rbf = Kernel::custom(|a, b| {
        (-0.3 * a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>()).exp()
    });
    let linear = Kernel::custom(|a, b| a.iter().zip(b).map(|(a, b)| a * b).sum());
    for (custom, built_in) in [(rbf, Kernel::Rbf), (linear, Kernel::Linear)] {
        let [custom, built_in] =
            [custom, built_in].map(|kernel| plain(kernel).gamma(0.3).cost(1.0).fit(&data).unwrap());
        assert_near(
            &decisions(&custom, &data),
            &decisions(&built_in, &data),
            0.01,
        );
        assert!(serde_json::to_string(&custom).is_err());
    }
}

#[test]
fn an_offset_or_a_unit_changes_no_linear_decision() {
    for column in [
        I,
        I.map(|i| 1e5 + i),
        I.map(|i| 1.7e9 + i),
        I.map(|i| 1e5 * i),
    ] {
        let data = classes(&[column], &OVERLAPPING);
        assert_near(
            &decisions(&plain(Kernel::Linear).cost(1.0).fit(&data).unwrap(), &data),
            &I.map(|i| 0.4 * i - 1.4),
            1e-3,
        );
    }
}

#[test]
fn a_hard_margin_exists_only_between_separable_classes() {
    let model = plain(Kernel::Linear)
        .hard_margin()
        .fit(&classes(&[I], &SEPARABLE))
        .unwrap();
    assert_near(&[model.machines()[0].margin().unwrap()], &[0.5], 1e-3);
    for data in [
        classes(&[I], &OVERLAPPING),
        classes(&[[1.0, 1.0]], &[0.0, 1.0]),
        random_data(2, (3000, 3), 0),
    ] {
        assert_eq!(
            plain(Kernel::Linear).hard_margin().fit(&data).unwrap_err(),
            Error::Inseparable
        );
    }
}

#[test]
fn a_solver_out_of_steps_is_an_error() {
    let data = classes(&[I.map(|i| 1e3 * i)], &OVERLAPPING);
    assert!(matches!(
        plain(SQUARE).gamma(1.0).cost(1e6).fit(&data),
        Err(Error::NotConverged { .. })
    ));
}

#[test]
fn probabilities_rise_with_the_decision_value_and_choose_the_class() {
    let svm = Svm::default().cost(1.0).probabilities();
    assert!(
        svm.fit(&classes(&[[-1.0, 1.0]], &[0.0, 1.0]))
            .unwrap_err()
            .to_string()
            .contains("calibrate")
    );
    for data in [classes(&[I], &OVERLAPPING), random_data(2, (400, 2), 0)] {
        let model = svm.fit(&data).unwrap();
        let forecast = model.forecast(data.x()).unwrap();
        let chances = forecast.probabilities.unwrap().column(1).to_vec();
        assert_eq!(
            forecast.values,
            chances
                .iter()
                .map(|&p| f64::from(p > 0.5))
                .collect::<Vec<_>>()
        );
        assert_near(
            &[chances.iter().sum::<f64>() / chances.len() as f64],
            &[0.5],
            0.03,
        );
        let mut pairs: Vec<(f64, f64)> =
            decisions(&model, &data).into_iter().zip(chances).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert!(pairs.is_sorted_by(|a, b| a.1 <= b.1 + 1e-15));
    }
}

#[test]
fn each_kernel_follows_its_formula_and_gamma_is_one_over_the_columns() {
    // The two rows have product 1 and squared distance 13.
    let x = Matrix::from_columns(&[[1.0, 3.0], [2.0, -1.0]]);
    let kernels = [
        Kernel::Rbf,
        Kernel::Polynomial {
            degree: 3,
            offset: 2.0,
        },
        Kernel::Sigmoid { offset: 0.5 },
    ];
    let found = kernels.map(|kernel| kernel.gram(0.25, x.as_ref()).unwrap()[(0, 1)]);
    assert_near(
        &found,
        &[(-3.25_f64).exp(), 2.25_f64.powi(3), 0.75_f64.tanh()],
        1e-12,
    );

    let data = random_data(2, (40, 4), 0);
    let svm = Svm::default().cost(1.0);
    assert_eq!(svm.fit(&data), svm.clone().gamma(0.25).fit(&data));
}

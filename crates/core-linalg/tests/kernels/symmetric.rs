use core_linalg::{
    Cholesky, Failure, Matrix, Moments, Preparation, Problem, Sample, as_column, dot, gram,
    product, symmetric_eigen,
};
use proptest::prelude::*;

use crate::{assert_close, normals, regression};

proptest! {
    #[test]
    fn eigenpairs_are_orthonormal_ordered_and_exact(
        side in 1..150usize,
        exponent in -150..150,
        seed: u64,
    ) {
        let mut matrix = gram(normals(side / 2 + 1, side, seed).as_ref());
        matrix
            .values_mut()
            .iter_mut()
            .for_each(|entry| *entry *= 10f64.powi(exponent));
        let eigen = symmetric_eigen(matrix.as_ref(), side).unwrap();
        prop_assert!(eigen.values.is_sorted_by(|a, b| a >= b));
        let stretched = Matrix::from_fn(side, side, |i, j| eigen.vectors[(i, j)] * eigen.values[j]);
        assert_close(
            product(matrix.as_ref(), eigen.vectors.as_ref()).values(),
            stretched.values(),
            1e-11,
        );
        assert_close(
            gram(eigen.vectors.as_ref()).values(),
            Matrix::from_fn(side, side, |i, j| f64::from(i == j)).values(),
            1e-12,
        );
    }

    #[test]
    fn a_cholesky_solve_inverts_the_product(side in 1..60usize, seed: u64) {
        let matrix = gram(normals(3 * side, side, seed).as_ref());
        let solution = normals(side, 1, seed ^ 1);
        let b = product(matrix.as_ref(), solution.as_ref());
        assert_close(
            &Cholesky::new(matrix.as_ref(), 0.0)
                .unwrap()
                .solve(b.values()),
            solution.values(),
            1e-10,
        );
    }

    #[test]
    fn the_primal_and_dual_forms_of_ridge_agree(
        rows in 6..40usize,
        columns in 3..40usize,
        intercept: bool,
        free in 0..3usize,
        seed: u64,
    ) {
        let (x, y) = regression(rows, columns, 0.5, seed);
        let weights: Vec<f64> = (0..rows).map(|i| 0.5 + (i % 3) as f64).collect();
        let sample = Sample::new(x.as_ref(), Some(&y), Some(&weights));
        let preparation = Preparation {
            intercept,
            standardize: true,
            unpenalized: (0..free).collect(),
        };
        let primal =
            Problem::from_moments(&Moments::of(sample).unwrap(), columns, &preparation).unwrap();
        let dual = Problem::from_rows(sample, &preparation).unwrap();
        // Six values go through the tridiagonal form, and one alone through Cholesky.
        let lambdas = [0.1, 1.0, 3.0, 10.0, 100.0, 1e4];
        for (path, single) in [(&primal, &dual), (&dual, &primal)] {
            for (on_path, lambda) in path.ridge(&lambdas).unwrap().iter().zip(lambdas) {
                let alone = single.ridge(&[lambda]).unwrap().remove(0);
                assert_close(&on_path.predictor.slopes(), &alone.predictor.slopes(), 1e-9);
                let trace = single
                    .ridge_hat_values(sample.into(), lambda)
                    .unwrap()
                    .iter()
                    .sum();
                assert_close(
                    &[on_path.effective_df, alone.effective_df],
                    &[trace, trace],
                    1e-9,
                );
            }
        }
    }
}

#[test]
fn products_that_are_split_between_threads_equal_plain_sums() {
    let a = normals(500, 420, 0);
    let b = normals(500, 300, 1);
    let plain = |a: &Matrix, b: &Matrix| {
        Matrix::from_fn(a.ncols(), b.ncols(), |i, j| dot(a.column(i), b.column(j)))
    };
    assert_close(gram(a.as_ref()).values(), plain(&a, &a).values(), 1e-13);
    assert_close(
        product(a.as_ref().transpose(), b.as_ref()).values(),
        plain(&a, &b).values(),
        1e-13,
    );
    assert_close(
        product(b.as_ref().transpose(), a.as_ref()).values(),
        plain(&b, &a).values(),
        1e-13,
    );
}

#[test]
fn a_singular_matrix_names_its_first_dependent_row() {
    let matrix = gram(as_column(&[0.1, 0.3, 0.7]).transpose());
    assert_eq!(
        Cholesky::new(matrix.as_ref(), 0.0).unwrap_err(),
        Failure::Singular { pivot: 1 }
    );
}

//! Principal components of a prepared problem, and the regression on the first p of them.
//!
//! With ZᵀZ = VDVᵀ, that regression is b(p) = Σⱼ≤ₚ vⱼ(vⱼᵀZᵀy)/dⱼ. A wide Z goes through ZZᵀ.
//! Cost: one O(m³) eigendecomposition, m the smaller side, serves every p.
//! Invariant: the largest entry of each vⱼ is positive.

use crate::problem::Form;
use crate::tridiagonal::leading_eigen;
use crate::{
    Eigen, Failure, LinearPredictor, MatRef, Matrix, Problem, add_scaled, dot, product,
    symmetric_eigen,
};

/// Entries this close in size count as tied, so that rounding cannot choose a component's sign.
const TIE: f64 = 1e-9;

impl Problem {
    /// The eigenvalues of ZᵀZ that stand clear of rounding error, and the eigenvectors of at most
    /// the first `wanted` of them.
    ///
    /// # Errors
    /// [`Failure::NotConverged`] or [`Failure::TooLarge`].
    pub fn components(&self, wanted: usize) -> Result<Eigen, Failure> {
        self.components_by(symmetric_eigen, wanted)
    }

    fn components_by(
        &self,
        solve: fn(MatRef<'_, f64>, usize) -> Result<Eigen, Failure>,
        wanted: usize,
    ) -> Result<Eigen, Failure> {
        let Eigen {
            mut values,
            vectors,
        } = match self.form {
            Form::Gram(_) => solve(self.matrix(), wanted)?,
            Form::Rows(_) => solve(self.kernel()?.as_ref(), wanted)?,
        };
        let noise = values.first().map_or(0.0, |largest| {
            largest * f64::EPSILON * (vectors.nrows() as f64 + 8.0)
        });
        values.retain(|&value| value > noise);
        let leading = vectors.as_ref().subcols(0, wanted.min(values.len()));
        let mut vectors = match self.form {
            Form::Gram(_) => Matrix::from_view(leading),
            Form::Rows(_) => product(self.matrix().transpose(), leading),
        };
        (0..vectors.ncols()).for_each(|j| orient(vectors.column_mut(j)));
        Ok(Eigen { values, vectors })
    }

    /// Least squares on the first p components, for each p, and how many the largest p really uses: those
    /// past the rank add nothing.
    ///
    /// # Errors
    /// As [`Problem::components`].
    pub fn component_regressions(
        &self,
        counts: &[usize],
    ) -> Result<(Vec<LinearPredictor>, usize), Failure> {
        let Eigen { values, vectors } =
            self.components_by(leading_eigen, counts.iter().copied().max().unwrap_or(0))?;
        let cross = self.cross();
        let mut coefficients = vec![0.0; cross.len()];
        let mut running = Matrix::zeros(cross.len(), 1);
        for (j, value) in values.iter().enumerate().take(vectors.ncols()) {
            add_scaled(
                &mut coefficients,
                dot(vectors.column(j), &cross) / value,
                vectors.column(j),
            );
            running.push_column(&coefficients);
        }
        let predictor = |&count: &usize| {
            self.predictor(
                running
                    .column(count.min(vectors.ncols()))
                    .iter()
                    .copied()
                    .enumerate(),
            )
        };
        Ok((counts.iter().map(predictor).collect(), vectors.ncols()))
    }
}

/// Scales a vector to length 1, with its first largest entry positive.
fn orient(vector: &mut [f64]) {
    let largest = crate::kernels::largest_magnitude(vector);
    let sign = vector
        .iter()
        .find(|entry| entry.abs() >= largest * (1.0 - TIE))
        .map_or(1.0, |entry| entry.signum());
    let length = crate::as_column(vector).norm_l2();
    vector.iter_mut().for_each(|entry| *entry *= sign / length);
}

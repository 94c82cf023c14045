//! Roughly how long each usual model takes.
//!
//! Costs are formulas in the data's shape, not timings, so the same data always meet the same models.

use super::candidates::boosting_leaves;

pub(super) fn duration(seconds: f64) -> String {
    match seconds {
        ..100.0 => format!("{seconds:.0} seconds"),
        ..6000.0 => format!("{:.0} minutes", seconds / 60.0),
        _ => format!("{:.0} hours", seconds / 3600.0),
    }
}

pub(super) struct Shape {
    pub rows: f64,
    pub columns: f64,
    /// What a tree can split on.
    pub terms: f64,
    pub classes: f64,
    /// The rows fitted over all the folds and the refit, as a multiple of `rows`.
    pub fits: f64,
    pub folds: f64,
}

impl Shape {
    /// The time on one core to tune and refit, from each method's cost and its measured nanoseconds for a unit of work.
    pub fn seconds(&self, name: &str) -> f64 {
        let &Self { rows: n, columns: k, terms, classes, fits, folds } = self;
        let (side, depth, equations) = (n.min(k), n.log2().max(1.0), if classes > 2.0 { classes } else { 1.0 });
        let (products, factors, lookups) = (n * k * side, folds * side.powi(3), (k - terms) * n);
        let nanoseconds = match name {
            "ols" => 0.05 * fits * products,
            "ridge" | "pcr" | "lasso" if classes == 0.0 => {
                0.1 * products + 0.2 * factors + 50.0 * fits * n * k * f64::from(k > n)
            }
            "ridge" | "lasso" => {
                let (dense, m) = (if name == "ridge" { side } else { side.min(500.0) } * equations, equations * k);
                fits * (n * (250.0 * m + 10_000.0 + 0.5 * dense * dense)) + folds * 4.0 * dense.powi(3)
            }
            "logistic" => fits * (products * equations * equations + 10.0 * n * k * equations),
            "lda" | "qda" => 0.15 * fits * n * k * k + 0.1 * folds * classes * k.powi(3),
            "naive-bayes" => 10.0 * fits * n * k,
            "tree" => (fits + 1.0) * (10.0 * n * terms * depth + 20.0 * lookups),
            "knn" if k <= 6.0 => 60_000.0 * fits * n,
            "knn" => 2.0 * n * (n * (0.08 * k + 0.5) + 30_000.0),
            "forest" => 200.0 * (fits * n * depth * (10.0 * terms.sqrt() + 20.0) + 10.0 * lookups),
            "boosting" => {
                let bins = folds * boosting_leaves(n as usize) as f64 * terms * 1000.0;
                300.0 * equations * (fits * n * (1.5 * terms + 30.0) + bins + 2.0 * lookups)
            }
            _ => unreachable!("`{name}` is tried unasked, and so needs a cost"),
        };
        nanoseconds / 1e9
    }
}

//! Roughly how long each usual model takes on one core, to tune and refit.
//!
//! Each is the method's cost times its measured nanoseconds for a unit of work. They are formulas in the data's shape, not
//! timings, so the same data always meet the same models.

use risk::Schema;

/// The size of a job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub(crate) rows: f64,
    /// With a column for each level.
    pub(crate) columns: f64,
    /// Those of the columns that a penalised model takes as codes.
    level_columns: f64,
    /// What a tree can split on.
    pub(crate) terms: f64,
    pub(crate) classes: f64,
    /// The rows fitted over all the folds and the refit, as a multiple of `rows`.
    pub(crate) fits: f64,
    folds: f64,
}

impl Shape {
    /// For this many rows, which the `folds` and the refit together fit `fits` times over.
    pub fn new(schema: &Schema, rows: usize, fits: f64, folds: usize) -> Self {
        let layout = risk::authoring::layout(schema);
        Self {
            rows: rows as f64,
            columns: schema.width() as f64,
            level_columns: if layout.has_many_levels() {
                layout.factor_columns() as f64
            } else {
                0.0
            },
            terms: schema.terms().len() as f64,
            classes: schema.classes().len() as f64,
            fits,
            folds: folds as f64,
        }
    }

    /// The same with this many more 0/1 columns, which mark gaps for all but the trees.
    pub(crate) fn with_markers(self, markers: usize) -> Self {
        Self {
            columns: self.columns + markers as f64,
            ..self
        }
    }

    fn side(&self) -> f64 {
        self.rows.min(self.columns)
    }

    fn cross_products(&self) -> f64 {
        self.rows * self.columns * self.side()
    }

    fn depth(&self) -> f64 {
        self.rows.log2().max(1.0)
    }

    fn equations(&self) -> f64 {
        if self.classes > 2.0 {
            self.classes
        } else {
            1.0
        }
    }
}

/// Among many levels, some are absent from every fold, and aliased columns need a slower factorisation.
pub(super) fn ols(shape: &Shape) -> f64 {
    let per_product = if shape.level_columns > 0.0 { 1.0 } else { 0.05 };
    per_product * shape.fits * shape.cross_products()
}

pub(super) fn pcr(shape: &Shape) -> f64 {
    let copies = if shape.columns > shape.rows {
        50.0 * shape.fits * shape.rows * shape.columns
    } else {
        0.0
    };
    0.1 * shape.cross_products() + 0.2 * shape.folds * shape.side().powi(3) + copies
}

pub(super) fn ridge(shape: &Shape) -> f64 {
    penalized(shape, f64::INFINITY)
}

/// The lasso's path seldom has over 500 columns in play.
pub(super) fn lasso(shape: &Shape) -> f64 {
    penalized(shape, 500.0)
}

fn penalized(shape: &Shape, most_active: f64) -> f64 {
    if shape.level_columns > 0.0 && shape.classes <= 2.0 {
        let rest = Shape {
            columns: shape.columns - shape.level_columns,
            level_columns: 0.0,
            ..*shape
        };
        return penalized(&rest, most_active)
            + 3000.0 * shape.folds * shape.level_columns * (rest.columns + 10.0);
    }
    if shape.classes == 0.0 {
        return pcr(shape);
    }
    let active = shape.side().min(most_active) * shape.equations();
    let per_row = 250.0 * shape.equations() * shape.columns + 10_000.0 + 0.5 * active * active;
    shape.fits * shape.rows * per_row + shape.folds * 4.0 * active.powi(3)
}

pub(super) fn logistic(shape: &Shape) -> f64 {
    let equations = shape.equations();
    shape.fits
        * (shape.cross_products() * equations * equations
            + 10.0 * shape.rows * shape.columns * equations)
}

pub(super) fn discriminant(shape: &Shape) -> f64 {
    0.15 * shape.fits * shape.rows * shape.columns.powi(2)
        + 0.1 * shape.folds * shape.classes * shape.columns.powi(3)
}

pub(super) fn naive_bayes(shape: &Shape) -> f64 {
    10.0 * shape.fits * shape.rows * shape.columns
}

pub(super) fn tree(shape: &Shape) -> f64 {
    (shape.fits + 1.0) * 10.0 * shape.rows * shape.terms * shape.depth()
}

/// Up to six columns, neighbours are found in a tree.
pub(super) fn knn(shape: &Shape) -> f64 {
    match shape.columns {
        ..=6.0 => 60_000.0 * shape.fits * shape.rows,
        columns => 2.0 * shape.rows * (shape.rows * (0.08 * columns + 0.5) + 30_000.0),
    }
}

pub(super) fn forest(shape: &Shape) -> f64 {
    let candidates = if shape.classes == 0.0 {
        shape.terms / 2.0
    } else {
        shape.terms.sqrt()
    };
    100.0 * shape.fits * shape.rows * shape.depth() * (7.0 * candidates + 20.0)
}

/// About 600 rounds, with two more fits' worth spent on choosing the size.
pub(super) fn boosting(shape: &Shape) -> f64 {
    let leaves = shape.rows.sqrt() / 3.0;
    let bins = (3.0 * shape.rows.sqrt()).min(256.0);
    600.0
        * shape.equations()
        * (shape.fits + 2.0)
        * (shape.rows * (shape.terms + 25.0) + 2.0 * leaves * bins * shape.terms)
}

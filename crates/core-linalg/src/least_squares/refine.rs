//! Iterative refinement: b ← b + (RᵀR)⁻¹XᵀW(y − Xb), with the residuals and their products compensated.
//!
//! Cost: O(nk) a step. Each step multiplies the error by about ε times the condition number, so
//! the result is the exact solution of the data as stored, rounded.

use super::Design;
use super::compensated::{Compensated, compensated_dot};
use crate::{Failure, InverseGram, Rows, Sample, chunk_rows, vectorized};

/// At the worst conditioning that is not aliased a step gains about five digits, so this many leave room to spare.
const MAX_STEPS: usize = 6;

pub(super) struct Refined {
    pub intercept: f64,
    pub slopes: Vec<f64>,
    pub rss: f64,
}

pub(super) fn refine(
    sample: Rows<'_>,
    design: &Design,
    inverse: &InverseGram,
    mut slopes: Vec<f64>,
) -> Result<Refined, Failure> {
    let columns = inverse.columns();
    let centre = |j: usize| design.marginals.centre(j, design.intercept).value();
    // The intercept must take up a change in the slopes exactly, or a large centre would swamp the residuals.
    let less_centres = |start: Compensated, slopes: &[f64]| {
        columns.iter().zip(slopes).fold(start, |sum, (&j, &slope)| {
            sum.plus(Compensated::new(centre(j)).times(-slope))
        })
    };
    let mut intercept = less_centres(Compensated::new(centre(sample.predictors())), &slopes);
    let mut reported_intercept = intercept.value();
    let mut rss = 0.0;
    let mut last_gain = f64::INFINITY;
    for _ in 0..MAX_STEPS {
        let sums = residual_sums(sample, columns, intercept, &slopes)?;
        let about_centre = |(&j, product): (&usize, &Compensated)| {
            product.plus(sums.total.times(-centre(j))).value()
        };
        let products: Vec<f64> = columns
            .iter()
            .zip(&sums.products)
            .map(about_centre)
            .collect();
        let (level_step, slope_steps) = inverse.solve(sums.total.value(), &products);
        let gain = level_step * sums.total.value() + crate::dot(&slope_steps, &products);
        rss = (sums.squares - gain).max(0.0);
        let level = intercept.plus(Compensated::new(level_step));
        reported_intercept = less_centres(level, &slope_steps).value();
        let stepped: Vec<f64> = slopes
            .iter()
            .zip(&slope_steps)
            .map(|(slope, step)| slope + step)
            .collect();
        let moves: Vec<f64> = stepped
            .iter()
            .zip(&slopes)
            .map(|(new, old)| new - old)
            .collect();
        (intercept, slopes) = (less_centres(level, &moves), stepped);
        let is_settled = moves
            .iter()
            .zip(&slopes)
            .all(|(change, slope)| change.abs() <= 1e-13 * slope.abs());
        if is_settled || gain >= last_gain / 4.0 {
            break;
        }
        last_gain = gain;
    }
    Ok(Refined {
        intercept: reported_intercept,
        slopes,
        rss,
    })
}

/// Σwr, Σwr·xⱼ and Σwr².
struct ResidualSums {
    total: Compensated,
    products: Vec<Compensated>,
    squares: f64,
}

fn residual_sums(
    sample: Rows<'_>,
    columns: &[usize],
    intercept: Compensated,
    slopes: &[f64],
) -> Result<ResidualSums, Failure> {
    let chunks = sample.map_chunks(chunk_rows(columns.len()), |chunk, _| {
        vectorized(
            #[inline(always)]
            || chunk_sums(chunk, columns, intercept, slopes),
        )
    })?;
    let zero = Compensated::default();
    let mut all = ResidualSums {
        total: zero,
        products: vec![zero; columns.len()],
        squares: 0.0,
    };
    for chunk in chunks {
        all.total = all.total.plus(chunk.total);
        all.squares += chunk.squares;
        all.products
            .iter_mut()
            .zip(chunk.products)
            .for_each(|(sum, part)| *sum = sum.plus(part));
    }
    Ok(all)
}

#[inline(always)]
fn chunk_sums(
    chunk: Sample<'_>,
    columns: &[usize],
    intercept: Compensated,
    slopes: &[f64],
) -> ResidualSums {
    let mut high = vec![-intercept.high; chunk.nrows()];
    let mut low = vec![-intercept.low; chunk.nrows()];
    let mut scratch = Vec::new();
    let terms = columns
        .iter()
        .zip(slopes)
        .map(|(&j, slope)| (j, -slope))
        .chain([(chunk.predictors(), 1.0)]);
    for (j, factor) in terms {
        for ((high, low), &value) in high
            .iter_mut()
            .zip(&mut low)
            .zip(chunk.column(j, &mut scratch))
        {
            let sum = Compensated {
                high: *high,
                low: *low,
            }
            .plus(Compensated::new(value).times(factor));
            (*high, *low) = (sum.high, sum.low);
        }
    }
    let mut total = Compensated::default();
    let mut squares = 0.0;
    for ((high, low), weight) in high.iter_mut().zip(&mut low).zip(chunk.weights()) {
        let residual = Compensated::new(*high).plus(Compensated::new(*low));
        let weighted = residual.times(weight);
        (*high, *low) = (weighted.high, weighted.low);
        total = total.plus(weighted);
        squares += weighted.high * residual.high;
    }
    let mut products = Vec::with_capacity(columns.len());
    for &j in columns {
        products.push(compensated_dot(&high, &low, chunk.column(j, &mut scratch)));
    }
    ResidualSums {
        total,
        products,
        squares,
    }
}

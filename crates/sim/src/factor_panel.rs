//! A panel of assets with weak, slow factors and a forward return as the label.
//!
//! Each factor is an asset's own AR(1) plus one that all assets share. A period's return is a market move, the asset's own noise and
//! a little of its first three own factors. The label sums the next h returns. Invariant: with an IC of 0, no factor knows anything.

use crate::{Matrix, Random};

/// A factor keeps this much of itself from one date to the next, a half-life of about a month of trading days.
const PERSISTENCE: f64 = 0.97;
/// The shared part of a factor, against 1 for an asset's own.
const DRIFT: f64 = 0.7;
/// The weights of the factors that matter.
const SIGNAL: [f64; 3] = [0.7, 0.5, -0.5];
/// The standard deviations of a period's market move and of an asset's own, as for daily stock returns.
const MARKET: f64 = 0.015;
const NOISE: f64 = 0.02;

/// The design of a panel.
///
/// ```
/// use sim::{FactorPanel, Random};
///
/// let panel = FactorPanel { assets: 3, dates: 2, factors: 4, horizon: 5, ic: 0.05 }.draw(&mut Random::new(0, 0));
/// assert_eq!((panel.times, panel.assets), (vec![0, 0, 0, 1, 1, 1], vec![0, 1, 2, 0, 1, 2]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FactorPanel {
    /// The number of assets.
    pub assets: usize,
    /// The number of dates.
    pub dates: usize,
    /// The number of factors, of which the first three matter.
    pub factors: usize,
    /// The periods that a label sums.
    pub horizon: usize,
    /// About the correlation, among the assets of a date, of the best forecast and the label.
    pub ic: f64,
}

/// A drawn panel, date by date.
#[derive(Clone, Debug, PartialEq)]
pub struct PanelSample {
    /// The factors.
    pub x: Matrix,
    /// The labels.
    pub y: Vec<f64>,
    /// Each row's date, from 0.
    pub times: Vec<i64>,
    /// Each row's asset, from 0.
    pub assets: Vec<u64>,
    /// The best score for ranking a date's rows.
    pub truth: Vec<f64>,
}

impl FactorPanel {
    /// One panel.
    pub fn draw(&self, random: &mut Random) -> PanelSample {
        let Self {
            assets,
            dates,
            factors,
            horizon,
            ic,
        } = *self;
        let periods = dates + horizon;
        let mut x = Matrix::zeros(dates * assets, factors);
        let mut truth = vec![0.0; periods * assets];
        for j in 0..factors {
            let own = wandering(periods, assets, random);
            let shared = wandering(dates, 1, random);
            x.column_mut(j)
                .iter_mut()
                .enumerate()
                .for_each(|(row, value)| *value = own[row] + DRIFT * shared[row / assets]);
            core_linalg::add_scaled(&mut truth, *SIGNAL.get(j).unwrap_or(&0.0), &own);
        }
        let lasting: f64 = (0..horizon).map(|lag| PERSISTENCE.powi(lag as i32)).sum();
        let strength = ic * NOISE * (horizon as f64).sqrt() / lasting;
        let market = random.normals(periods, MARKET);
        let returns: Vec<f64> = truth
            .iter()
            .enumerate()
            .map(|(row, score)| strength * score + market[row / assets] + NOISE * random.normal())
            .collect();
        let rows = 0..dates * assets;
        truth.truncate(rows.end);
        PanelSample {
            x,
            y: rows
                .clone()
                .map(|row| {
                    (0..horizon)
                        .map(|ahead| returns[row + ahead * assets])
                        .sum()
                })
                .collect(),
            times: rows.clone().map(|row| (row / assets) as i64).collect(),
            assets: rows.map(|row| (row % assets) as u64).collect(),
            truth,
        }
    }
}

/// `width` stationary AR(1) series of variance 1, date by date.
fn wandering(dates: usize, width: usize, random: &mut Random) -> Vec<f64> {
    let mut values = random.normals(dates * width, 1.0);
    for at in width..values.len() {
        values[at] = PERSISTENCE * values[at - width]
            + (1.0 - PERSISTENCE * PERSISTENCE).sqrt() * values[at];
    }
    values
}

//! Prints a CSV panel with nothing to predict: 8 assets over 30 months of 28 days, whose returns look 20 days ahead.

use sim::{OverlappingLabels, Random};

const ASSETS: usize = 8;
const DAYS: usize = 30 * 28;

fn main() {
    let panel = OverlappingLabels {
        features: 3,
        horizon: 20,
    }
    .draw_panel(ASSETS, DAYS, &mut Random::new(0, 0));
    println!("date,rates,spread,momentum,return");
    for (row, y) in panel.y.iter().enumerate() {
        let month = row % DAYS / 28;
        let day = row % 28;
        let [rates, spread, momentum] = [0, 1, 2].map(|j| panel.x[(row, j)]);
        println!(
            "{}-{:02}-{:02},{rates},{spread},{momentum},{y}",
            2020 + month / 12,
            month % 12 + 1,
            day + 1
        );
    }
}

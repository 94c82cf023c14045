//! Figures as a reader sees them.

use outsample::risk::{Estimate, format_number};

/// To this many decimals. Rounding first, and adding zero, keeps a tiny negative figure from showing as −0.000.
pub(super) fn rounded(value: f64, decimals: usize) -> String {
    let scale = 10_f64.powi(decimals as i32);
    format!("{:.decimals$}", (value * scale).round() / scale + 0.0)
}

/// To the decimals that show two digits of the standard error of `like`, so that a column lines up.
pub(super) fn with_error(estimate: Option<Estimate>, like: Option<Estimate>) -> String {
    let Some(Estimate { mean, std_error }) = estimate else {
        return String::new();
    };
    match 1.0
        - like
            .map_or(std_error, |like| like.std_error)
            .log10()
            .floor()
    {
        decimals @ -5.0..=7.0 if mean.abs() < 1e9 => {
            format!("{mean:.0$} ± {std_error:.0$}", decimals.max(0.0) as usize)
        }
        _ if std_error == 0.0 => format_number(mean),
        _ => format!("{mean:.3e} ± {std_error:.1e}"),
    }
}

//! Places values along one axis and chooses its ticks.
//!
//! A value v sits at (t(v) − low)/(high − low), where t is the identity or log₁₀. Ticks are multiples of 1, 2 or 5
//! times a power of ten. Cost: one pass over the values. Invariant: low < high, and their difference is finite.

/// The share of the data's range left clear at each end.
const MARGIN: f64 = 0.04;
/// More labels than this would crowd an axis on a narrow screen.
pub(super) const MOST_TICKS: usize = 8;
/// Beyond these magnitudes the arithmetic of ranges and ticks would overflow or underflow.
const LARGEST: f64 = 1e300;
const LEAST_RANGE: f64 = 1e-290;
/// Values that agree to this relative precision are drawn as one.
const RESOLUTION: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Scale {
    #[default]
    Linear,
    Log,
    /// Linear, in days since 1970.
    Dates,
}

impl Scale {
    /// t(value), if the value has a place on this scale.
    pub(super) fn transform(self, value: f64) -> Option<f64> {
        let transformed = if self == Self::Log {
            value.log10()
        } else {
            value
        };
        (value.abs() <= LARGEST && transformed.is_finite()).then_some(transformed)
    }

    pub(super) fn invert(self, transformed: f64) -> f64 {
        if self == Self::Log {
            10f64.powf(transformed)
        } else {
            transformed
        }
    }
}

pub(super) struct Axis {
    scale: Scale,
    low: f64,
    high: f64,
    /// Counts, such as numbers of components, get no fractional ticks.
    whole_numbers: bool,
}

pub(super) struct Tick {
    pub(super) position: f64,
    pub(super) label: String,
}

impl Axis {
    /// The axis that holds every one of `values` that has a place on the scale.
    pub(super) fn spanning(
        scale: Scale,
        values: impl Iterator<Item = f64>,
        whole_numbers: bool,
    ) -> Self {
        let range = values
            .filter_map(|value| scale.transform(value))
            .map(|t| (t, t));
        let (low, high) = range
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((0.0, 1.0));
        let size = if scale == Scale::Log {
            1.0
        } else {
            low.abs().max(high.abs())
        };
        let margin = if high - low > (RESOLUTION * size).max(LEAST_RANGE) {
            MARGIN * (high - low)
        } else if size > LEAST_RANGE {
            size / 2.0
        } else {
            1.0
        };
        Self {
            scale,
            low: low - margin,
            high: high + margin,
            whole_numbers,
        }
    }

    /// Where a value lies, from 0 at the low end to 1 at the high end.
    pub(super) fn position(&self, value: f64) -> Option<f64> {
        self.scale
            .transform(value)
            .map(|t| (t - self.low) / (self.high - self.low))
    }

    /// As [`Axis::position`], but a value without a place goes to the end that it lies beyond.
    pub(super) fn position_or_end(&self, value: f64) -> f64 {
        self.position(value)
            .unwrap_or(if value > 0.0 { 1.0 } else { 0.0 })
    }

    pub(super) fn ticks(&self) -> Vec<Tick> {
        // Within one decade a log axis has too few round values of its own.
        let labelled = if self.scale == Scale::Log && self.high - self.low > 1.0 {
            self.log_ticks()
        } else if self.scale == Scale::Dates {
            super::calendar::ticks(self.low, self.high).unwrap_or_else(|| self.linear_ticks())
        } else {
            self.linear_ticks()
        };
        let placed = labelled.into_iter().filter_map(|(value, label)| {
            Some(Tick {
                position: self.position(value)?,
                label,
            })
        });
        placed
            .filter(|tick| (0.0..=1.0).contains(&tick.position))
            .collect()
    }

    fn linear_ticks(&self) -> Vec<(f64, String)> {
        let low = self.scale.invert(self.low);
        let high = self.scale.invert(self.high);
        let least_step = ((high - low) / MOST_TICKS as f64).max(if self.whole_numbers {
            1.0
        } else {
            LEAST_RANGE / 10.0
        });
        let exponent = least_step.log10().floor() as i32;
        let fits = |&(digit, exponent): &(f64, i32)| digit * 10f64.powi(exponent) >= least_step;
        let (digit, exponent) = [1.0, 2.0, 5.0]
            .map(|digit| (digit, exponent))
            .into_iter()
            .find(fits)
            .unwrap_or((1.0, exponent + 1));
        let step = digit * 10f64.powi(exponent);
        // Outside this range, plain labels are mostly zeros.
        let scientific = !(1e-3..1e6).contains(&low.abs().max(high.abs()));
        let values =
            ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|i| i as f64 * step);
        values
            .map(|value| (value, label(value, exponent, scientific)))
            .collect()
    }

    fn log_ticks(&self) -> Vec<(f64, String)> {
        let decades = self.high - self.low;
        let digits: &[f64] = if decades <= 2.6 {
            &[1.0, 2.0, 5.0]
        } else {
            &[1.0]
        };
        let stride = (decades / MOST_TICKS as f64).ceil() as i32;
        // Outside this range, plain labels are mostly zeros.
        let scientific = self.low <= -4.0 || self.high >= 6.0;
        let exponents = (self.low.floor() as i32..=self.high.floor() as i32)
            .filter(|exponent| exponent % stride == 0);
        let values = exponents.flat_map(|exponent| {
            digits
                .iter()
                .map(move |digit| (digit * 10f64.powi(exponent), exponent))
        });
        let representable = values.filter(|(value, _)| value.is_normal());
        representable
            .map(|(value, exponent)| (value, label(value, exponent, scientific)))
            .collect()
    }
}

/// Writes a value whose last meaningful digit is in the place of 10^`last_place`.
fn label(value: f64, last_place: i32, scientific: bool) -> String {
    let text = if value == 0.0 {
        "0".to_owned()
    } else if scientific {
        // The nudge keeps a power of ten that was rounded down in its own decade.
        let first_place = (value.abs().log10() + 1e-12).floor() as i32;
        format!("{value:.*e}", (first_place - last_place).max(0) as usize)
    } else {
        format!("{value:.*}", (-last_place).max(0) as usize)
    };
    text.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, low: f64, high: f64, whole_numbers: bool) -> Vec<String> {
        Axis::spanning(scale, [low, high].into_iter(), whole_numbers)
            .ticks()
            .into_iter()
            .map(|tick| tick.label)
            .collect()
    }

    #[test]
    fn ticks_are_round_numbers() {
        assert_eq!(
            labels(Scale::Linear, -0.1, 0.3, false),
            ["−0.1", "0", "0.1", "0.2", "0.3"]
        );
        assert_eq!(
            labels(Scale::Linear, 0.0, 2e7, false),
            ["0", "5e6", "1.0e7", "1.5e7", "2.0e7"]
        );
        assert_eq!(labels(Scale::Linear, 1.0, 3.0, true), ["1", "2", "3"]);
        assert_eq!(
            labels(Scale::Log, 0.01, 100.0, false),
            ["0.01", "0.1", "1", "10", "100"]
        );
        assert_eq!(
            labels(Scale::Log, 1.0, 20.0, false),
            ["1", "2", "5", "10", "20"]
        );
        assert_eq!(
            labels(Scale::Log, 1e-14, 1e-11, false),
            ["1e−14", "1e−13", "1e−12", "1e−11"]
        );
    }

    #[test]
    fn every_range_has_a_few_distinct_ticks() {
        let ends = [
            -1e299,
            -3.0,
            0.0,
            1e-200,
            1e-9,
            0.3,
            1.0,
            1.0 + 1e-15,
            1.0 + 1e-7,
            7.0,
            39.5,
            1e12,
            1e299,
        ];
        for scale in [Scale::Linear, Scale::Log] {
            for (low, high) in ends.iter().flat_map(|&low| ends.map(|high| (low, high))) {
                let labels = labels(scale, low, high, false);
                assert!(
                    (2..=MOST_TICKS + 1).contains(&labels.len()),
                    "{scale:?} {low} {high}: {labels:?}"
                );
                assert!(
                    labels.windows(2).all(|pair| pair[0] != pair[1]),
                    "{scale:?} {low} {high}: {labels:?}"
                );
            }
        }
    }
}

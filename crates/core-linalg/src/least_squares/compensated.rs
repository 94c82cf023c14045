//! Sums of products carried to twice the working precision, as a value and its rounding error.
//!
//! Cost: about ten operations a product. Invariant: high + low is the exact sum to about 2⁻¹⁰⁰ of
//! the terms' size.

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Compensated {
    pub high: f64,
    pub low: f64,
}

impl Compensated {
    #[inline(always)]
    pub fn new(value: f64) -> Self {
        Self {
            high: value,
            low: 0.0,
        }
    }

    #[inline(always)]
    pub fn value(self) -> f64 {
        self.high + self.low
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let high = self.high + other.high;
        let absorbed = high - self.high;
        let lost = (self.high - (high - absorbed)) + (other.high - absorbed);
        Self {
            high,
            low: self.low + other.low + lost,
        }
    }

    #[inline(always)]
    pub fn times(self, factor: f64) -> Self {
        let high = self.high * factor;
        Self {
            high,
            low: self.high.mul_add(factor, -high) + self.low * factor,
        }
    }
}

/// Σ aᵢbᵢ, with a given as its high and low parts.
#[inline(always)]
pub(super) fn compensated_dot(high: &[f64], low: &[f64], b: &[f64]) -> Compensated {
    const LANES: usize = 8;
    let mut sum_high = [0.0; LANES];
    let mut sum_low = [0.0; LANES];
    let (highs, high_tail) = high.as_chunks::<LANES>();
    let (lows, low_tail) = low.as_chunks::<LANES>();
    let (factors, factor_tail) = b.as_chunks::<LANES>();
    for ((high, low), factor) in highs.iter().zip(lows).zip(factors) {
        for lane in 0..LANES {
            let term = Compensated {
                high: high[lane],
                low: low[lane],
            }
            .times(factor[lane]);
            let sum = Compensated {
                high: sum_high[lane],
                low: sum_low[lane],
            }
            .plus(term);
            (sum_high[lane], sum_low[lane]) = (sum.high, sum.low);
        }
    }
    let mut total = Compensated::default();
    for (high, low) in sum_high.into_iter().zip(sum_low) {
        total = total.plus(Compensated { high, low });
    }
    for ((&high, &low), &factor) in high_tail.iter().zip(low_tail).zip(factor_tail) {
        total = total.plus(Compensated { high, low }.times(factor));
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_that_cancels_equals_integer_arithmetic() {
        let a: Vec<i128> = (0..21).map(|i| (1 << 40) + i * i).collect();
        let b: Vec<i128> = (0..21).map(|i| (i - 10) * ((1 << 35) + 1)).collect();
        let exact: i128 = a.iter().zip(&b).map(|(a, b)| a * b).sum();
        let floats = |values: &[i128]| values.iter().map(|&value| value as f64).collect::<Vec<_>>();
        assert_eq!(
            compensated_dot(&floats(&a), &[0.0; 21], &floats(&b)).value(),
            exact as f64
        );
    }
}

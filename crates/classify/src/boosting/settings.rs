//! How each tree is grown and added.

use risk::{Dataset, Error};

use super::bins::BINS;
use crate::checks::{count, non_negative};

/// Leaves × features, each of which holds up to 8 kB while a tree grows, so this many take 8 GB.
const MAX_HISTOGRAMS: usize = 1 << 20;

/// See the methods of [`Boosting`](crate::Boosting).
#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub learning_rate: f64,
    pub leaves: usize,
    pub min_leaf: usize,
    pub row_share: f64,
    pub column_share: f64,
    pub l2: f64,
    pub split_noise: f64,
    pub starts_from_trend: bool,
    pub seed: u64,
}

impl Settings {
    /// The textbook method, at LightGBM's and scikit-learn's defaults.
    pub const PLAIN: Self = Self {
        learning_rate: 0.1,
        leaves: 31,
        min_leaf: 20,
        row_share: 1.0,
        column_share: 1.0,
        l2: 0.0,
        split_noise: 0.0,
        starts_from_trend: false,
        seed: 0,
    };

    /// Chosen on two dozen real and simulated tables, on which halving or doubling any one moved the mean loss by about 1%.
    pub const REGULARIZED: Self = Self {
        min_leaf: 5,
        row_share: 0.6,
        column_share: 0.7,
        l2: 1.0,
        split_noise: 1.0,
        starts_from_trend: true,
        ..Self::PLAIN
    };

    /// The most bins for a column of numbers. Noise blurs a threshold by about √n rows, so finer bins would only cost time.
    pub fn bins(&self, rows: f64) -> usize {
        if self.split_noise > 0.0 {
            ((3.0 * rows.sqrt()) as usize).clamp(32, BINS)
        } else {
            BINS
        }
    }

    /// The most leaves that these data could fill, and that memory allows.
    pub fn most_leaves(&self, data: &Dataset<'_>) -> usize {
        (data.observations() as usize / self.min_leaf)
            .min(MAX_HISTOGRAMS / data.schema().coded_width().max(1))
    }

    pub fn check(&self, data: &Dataset<'_>) -> Result<(), Error> {
        data.check_outcomes()?;
        count("min_leaf", self.min_leaf, usize::MAX)?;
        non_negative("l2", self.l2)?;
        non_negative("split_noise", self.split_noise)?;
        for (name, share) in [
            ("row_share", self.row_share),
            ("column_share", self.column_share),
        ] {
            if !(share > 0.0 && share <= 1.0) {
                return Err(Error::parameter(name, share, "above 0, and at most 1"));
            }
        }
        if !(1e-4..=1.0).contains(&self.learning_rate) {
            return Err(Error::parameter(
                "the learning rate",
                self.learning_rate,
                "between 0.0001 and 1",
            ));
        }
        if self.leaves < 2 {
            return Err(Error::parameter("leaves", self.leaves, "at least 2"));
        }
        match self
            .leaves
            .min(data.nrows() / self.min_leaf)
            .saturating_mul(data.schema().coded_width())
        {
            ..=MAX_HISTOGRAMS => Ok(()),
            size => Err(Error::TooLarge {
                what: "histograms",
                size,
                limit: MAX_HISTOGRAMS,
                remedy: "use fewer leaves or columns",
            }),
        }
    }
}

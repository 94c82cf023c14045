//! What some nodes know of their training rows: their weight and mean, or the weight of each class.
//!
//! Invariant: a node lists only the classes that it holds, so a pure leaf takes the same room however many there are.

use core_linalg::expect_length;
use serde::{Deserialize, Serialize};

use crate::packed::Numbers;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Tallies {
    Means {
        weights: Vec<f64>,
        means: Vec<f64>,
    },
    Classes {
        /// Where each tally starts in `entries`, and then their number.
        starts: Vec<usize>,
        /// (class, weight), ascending by class within a tally.
        entries: Vec<(usize, f64)>,
    },
}

impl Tallies {
    /// No tallies yet, of a response with this many classes; none makes it a number.
    pub fn new(classes: usize) -> Self {
        match classes {
            0 => Self::Means {
                weights: Vec::new(),
                means: Vec::new(),
            },
            _ => Self::Classes {
                starts: vec![0],
                entries: Vec::new(),
            },
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Means { means, .. } => means.len(),
            Self::Classes { starts, .. } => starts.len() - 1,
        }
    }

    /// Adds the tally that has this weight and mean, or this weight for every class.
    pub fn push(&mut self, tally: &[f64]) {
        match self {
            Self::Means { weights, means } => {
                weights.push(tally[0]);
                means.push(tally[1]);
            }
            Self::Classes { starts, entries } => {
                entries.extend(
                    tally
                        .iter()
                        .copied()
                        .enumerate()
                        .filter(|&(_, weight)| weight != 0.0),
                );
                starts.push(entries.len());
            }
        }
    }

    /// Adds the tally of the rows of two others.
    pub fn push_sum(&mut self, first: usize, second: usize) {
        let mut merged = [self.class_weights(first), self.class_weights(second)].concat();
        match self {
            Self::Means { weights, means } => {
                let weight = weights[first] + weights[second];
                let mean = weights[first] / weight * means[first]
                    + weights[second] / weight * means[second];
                // Rounding must not take it outside the two, so that the mean of equal values stays exact.
                means.push(
                    mean.max(means[first].min(means[second]))
                        .min(means[first].max(means[second])),
                );
                weights.push(weight);
            }
            Self::Classes { starts, entries } => {
                merged.sort_by_key(|&(class, _)| class);
                let runs = merged.chunk_by(|a, b| a.0 == b.0);
                entries.extend(
                    runs.map(|run| (run[0].0, run.iter().map(|&(_, weight)| weight).sum::<f64>())),
                );
                starts.push(entries.len());
            }
        }
    }

    /// A copy of the tallies at these positions, with no room to spare.
    pub fn select(&self, chosen: &[usize]) -> Self {
        if let Self::Means { weights, means } = self {
            let pick = |values: &[f64]| chosen.iter().map(|&at| values[at]).collect();
            return Self::Means {
                weights: pick(weights),
                means: pick(means),
            };
        }
        let mut starts = Vec::with_capacity(chosen.len() + 1);
        let mut entries =
            Vec::with_capacity(chosen.iter().map(|&at| self.class_weights(at).len()).sum());
        starts.push(0);
        for &at in chosen {
            entries.extend_from_slice(self.class_weights(at));
            starts.push(entries.len());
        }
        Self::Classes { starts, entries }
    }

    /// The classes that a tally holds, with their weights; none for a number.
    #[inline]
    pub fn class_weights(&self, at: usize) -> &[(usize, f64)] {
        match self {
            Self::Means { .. } => &[],
            Self::Classes { starts, entries } => &entries[starts[at]..starts[at + 1]],
        }
    }

    #[inline]
    pub fn weight(&self, at: usize) -> f64 {
        match self {
            Self::Means { weights, .. } => weights[at],
            Self::Classes { .. } => self
                .class_weights(at)
                .iter()
                .map(|&(_, weight)| weight)
                .sum(),
        }
    }

    /// The mean, or the first of the commonest classes.
    #[inline]
    pub fn prediction(&self, at: usize) -> f64 {
        if let Self::Means { means, .. } = self {
            return means[at];
        }
        let mut commonest = (0, 0.0);
        for &entry in self.class_weights(at) {
            if entry.1 > commonest.1 {
                commonest = entry;
            }
        }
        commonest.0 as f64
    }

    /// Checks that they are of a response with this many classes, and that every weight is positive.
    pub fn validate(&self, classes: usize) -> Result<(), String> {
        let is_sound = match self {
            Self::Means { weights, .. } => {
                classes == 0 && weights.iter().all(|&weight| weight > 0.0)
            }
            Self::Classes { .. } => {
                (0..self.count())
                    .map(|at| self.class_weights(at))
                    .all(|entries| {
                        entries.is_sorted_by(|a, b| a.0 < b.0)
                            && entries.last().is_some_and(|&(class, _)| class < classes)
                            && entries.iter().all(|&(_, weight)| weight > 0.0)
                    })
            }
        };
        if is_sound {
            Ok(())
        } else {
            Err("a node has an unknown class, or a weight that is not positive".to_owned())
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum PackedTallies {
    Means {
        weights: Numbers,
        means: Numbers,
    },
    Classes {
        sizes: Vec<u32>,
        classes: Vec<usize>,
        weights: Numbers,
    },
}

impl PackedTallies {
    pub fn pack(tallies: &Tallies) -> Self {
        match tallies {
            Tallies::Means { weights, means } => Self::Means {
                weights: Numbers::pack(weights),
                means: Numbers::pack(means),
            },
            Tallies::Classes { starts, entries } => {
                let (classes, weights): (Vec<usize>, Vec<f64>) = entries.iter().copied().unzip();
                let sizes = starts
                    .windows(2)
                    .map(|pair| (pair[1] - pair[0]) as u32)
                    .collect();
                Self::Classes {
                    sizes,
                    classes,
                    weights: Numbers::pack(&weights),
                }
            }
        }
    }

    /// The tallies, whose lists fit together. They still need [`Tallies::validate`].
    pub fn unpack(self) -> Result<Tallies, String> {
        match self {
            Self::Means { weights, means } => {
                let weights = weights.unpack()?;
                let means = means.unpack()?;
                expect_length("weights of leaves", weights.len(), means.len())?;
                Ok(Tallies::Means { weights, means })
            }
            Self::Classes {
                sizes,
                classes,
                weights,
            } => {
                let weights = weights.unpack()?;
                let mut starts = Vec::with_capacity(sizes.len() + 1);
                let mut end: usize = 0;
                starts.push(end);
                for size in sizes {
                    end = end.saturating_add(size as usize);
                    starts.push(end);
                }
                expect_length("classes in leaves", classes.len(), end)?;
                expect_length("weights of classes", weights.len(), end)?;
                Ok(Tallies::Classes {
                    starts,
                    entries: classes.into_iter().zip(weights).collect(),
                })
            }
        }
    }
}

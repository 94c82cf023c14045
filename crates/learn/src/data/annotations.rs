//! All that rows carry besides their values, which follows them into a fold.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What the order of some rows means. It is settled once, and follows the rows into every fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RowOrder {
    /// Nothing, so they may be shuffled.
    Unordered,
    /// They have no dates, but follow one another in time.
    Series {
        /// The number of rows over which the target resembles itself.
        gap: usize,
    },
    /// They have dates.
    Dated {
        /// The number of dates over which the target resembles itself.
        gap: usize,
    },
}

impl RowOrder {
    /// How far apart two rows must be to have nothing in common; `None` if they are unordered.
    pub fn gap(self) -> Option<usize> {
        match self {
            Self::Unordered => None,
            Self::Series { gap } | Self::Dated { gap } => Some(gap),
        }
    }
}

/// A division of the rows into clusters that err independently of one another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clustering {
    /// What the clusters are, such as a column's name.
    pub name: String,
    /// Each row's cluster.
    pub of_row: Arc<[u32]>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Annotations {
    pub weights: Option<Arc<[f64]>>,
    pub weights_are_relative: bool,
    pub weight_unit: Option<f64>,
    pub times: Option<Arc<[i64]>>,
    pub label_ends: Option<Arc<[i64]>>,
    pub horizon: Option<usize>,
    pub groups: Option<Arc<[usize]>>,
    pub groups_are_copies: bool,
    pub clusterings: Vec<Clustering>,
    pub folds: Option<Arc<[u32]>>,
    pub entities: Option<Arc<[u64]>>,
    /// For each row, the names of the terms in which it has a level that the schema lacks.
    pub unseen_levels: Option<Arc<[Vec<Arc<str>>]>>,
    pub order: Option<RowOrder>,
    pub means_removed: usize,
    pub sizes: Option<Arc<[usize]>>,
}

impl Annotations {
    pub fn select(&self, rows: &[usize]) -> Self {
        let clustering = |Clustering { name, of_row }: &Clustering| Clustering {
            name: name.clone(),
            of_row: pick(of_row, rows),
        };
        Self {
            weights: self.weights.as_ref().map(|all| pick(all, rows)),
            times: self.times.as_ref().map(|all| pick(all, rows)),
            label_ends: self.label_ends.as_ref().map(|all| pick(all, rows)),
            groups: self.groups.as_ref().map(|all| pick(all, rows)),
            clusterings: self.clusterings.iter().map(clustering).collect(),
            folds: self.folds.as_ref().map(|all| pick(all, rows)),
            entities: self.entities.as_ref().map(|all| pick(all, rows)),
            unseen_levels: self.unseen_levels.as_ref().map(|all| pick(all, rows)),
            sizes: self.sizes.as_ref().map(|all| pick(all, rows)),
            means_removed: 0,
            ..*self
        }
    }

    /// Those of the partitions of one table. Their groups, folds and clusters are numbered apart, and so are left out.
    pub fn concat(all: &[&Self]) -> Self {
        Self {
            weights: join(all.iter().map(|own| &own.weights)),
            times: join(all.iter().map(|own| &own.times)),
            label_ends: join(all.iter().map(|own| &own.label_ends)),
            entities: join(all.iter().map(|own| &own.entities)),
            unseen_levels: join(all.iter().map(|own| &own.unseen_levels)),
            groups: None,
            clusterings: Vec::new(),
            folds: None,
            sizes: None,
            ..*all[0]
        }
    }
}

pub(super) fn pick<T: Clone>(values: &[T], rows: &[usize]) -> Arc<[T]> {
    rows.iter().map(|&row| values[row].clone()).collect()
}

/// The lists end to end, if none is lacking.
pub(super) fn join<'l, T: Clone + 'l>(
    lists: impl Iterator<Item = &'l Option<Arc<[T]>>>,
) -> Option<Arc<[T]>> {
    let lists: Vec<&[T]> = lists.map(Option::as_deref).collect::<Option<_>>()?;
    Some(lists.concat().into())
}

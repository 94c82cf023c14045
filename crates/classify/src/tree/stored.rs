//! A tree's shape in saved files: packed in format 2, and as a list of nodes in format 1.
//!
//! Invariant: whatever is read back is a tree whose tests suit the schema's columns, so no walk can panic or loop.

use std::ops::Range;

use risk::Schema;
use serde::{Deserialize, Serialize};

use super::nodes::{Missing, Nodes, Test};
use crate::codes::{code_of_indicator, level_counts, term_of_code};
use crate::packed::Numbers;

const NOT_A_TREE: &str = "the nodes do not form a tree";

/// The kinds of test: a threshold with each of [`Missing::ALL`], and then a set of levels.
const KINDS: usize = Missing::ALL.len() + 1;

/// The nodes in preorder, which leaves no child to be named.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedNodes {
    /// A bit for each node, the lowest first.
    is_split: Vec<u8>,
    /// For each split, its column × [`KINDS`] + its kind.
    tests: Vec<usize>,
    thresholds: Numbers,
    sets: Vec<Vec<u32>>,
}

impl PackedNodes {
    pub fn pack(nodes: &Nodes) -> Self {
        let mut is_split = vec![0; nodes.count().div_ceil(8)];
        let mut tests = Vec::new();
        let mut thresholds = Vec::new();
        let mut sets = Vec::new();
        for (at, node) in nodes.preorder(|_| false).into_iter().enumerate() {
            let Some(test) = nodes.test(node) else {
                continue;
            };
            is_split[at / 8] |= 1 << (at % 8);
            match test {
                Test::Above {
                    column,
                    threshold,
                    missing,
                } => {
                    tests.push(column * KINDS + missing as usize);
                    thresholds.push(threshold);
                }
                Test::Among { column, levels } => {
                    tests.push(column * KINDS + KINDS - 1);
                    sets.push(levels.into_owned());
                }
            }
        }
        Self {
            is_split,
            tests,
            thresholds: Numbers::pack(&thresholds),
            sets,
        }
    }

    /// The tree, over coded columns that have these [`level_counts`].
    pub fn unpack(self, level_counts: &[Option<usize>]) -> Result<Nodes, String> {
        let count = 2 * self.tests.len() + 1;
        if self.is_split.len() != count.div_ceil(8) {
            return Err(NOT_A_TREE.to_owned());
        }
        let mut tests = self.tests.iter();
        let mut thresholds = self.thresholds.unpack()?.into_iter();
        let mut sets = self.sets.iter();
        let mut next_test = || {
            let code = tests.next()?;
            let column = code / KINDS;
            let test = match Missing::ALL.get(code % KINDS) {
                Some(&missing) => Test::Above {
                    column,
                    threshold: thresholds.next()?,
                    missing,
                },
                None => Test::Among {
                    column,
                    levels: sets.next()?.into(),
                },
            };
            suits_columns(&test, level_counts).then_some(test)
        };
        // A faulty test ends the list early, which leaves the tree unfinished.
        let preorder = (0..count).map_while(|at| {
            if self.is_split[at / 8] >> (at % 8) & 1 == 1 {
                next_test().map(Some)
            } else {
                Some(None)
            }
        });
        Nodes::from_preorder(count, preorder).ok_or_else(|| NOT_A_TREE.to_owned())
    }
}

#[inline]
fn suits_columns(test: &Test<'_>, level_counts: &[Option<usize>]) -> bool {
    match test {
        Test::Above { column, .. } => level_counts.get(*column) == Some(&None),
        Test::Among { column, levels } => {
            let Some(&Some(count)) = level_counts.get(*column) else {
                return false;
            };
            levels.is_sorted() && levels.last().is_some_and(|&last| (last as usize) < count)
        }
    }
}

/// Format 1's nodes, which name indicator columns and say nothing of missing numbers.
#[derive(Deserialize)]
pub(crate) struct ListedNodes {
    /// (column, left child, threshold). The right child follows the left, and a leaf is its own left child.
    list: Vec<(u32, u32, f64)>,
    sets: Vec<Option<ListedSet>>,
}

#[derive(Deserialize)]
struct ListedSet {
    columns: Range<usize>,
    levels: Vec<u32>,
}

/// A listed "column" from here on is the position of a set.
const FIRST_SET: u32 = 1 << 31;

impl ListedNodes {
    /// The same tree over coded columns, and where each of its nodes was in the list.
    pub fn migrate(mut self, schema: &Schema) -> Result<(Nodes, Vec<usize>), String> {
        let order = self.preorder().ok_or(NOT_A_TREE)?;
        let level_counts = level_counts(schema);
        let tests = order.iter().map_while(|&node| {
            if self.list[node].1 as usize == node {
                return Some(None);
            }
            self.take_test(node, schema)
                .filter(|test| suits_columns(test, &level_counts))
                .map(Some)
        });
        let nodes = Nodes::from_preorder(order.len(), tests).ok_or(NOT_A_TREE)?;
        let mut listed_at = vec![0; order.len()];
        nodes
            .preorder(|_| false)
            .into_iter()
            .zip(order)
            .for_each(|(node, listed)| listed_at[node] = listed);
        Ok((nodes, listed_at))
    }

    /// Every node, if each is reached exactly once.
    fn preorder(&self) -> Option<Vec<usize>> {
        let mut is_reached = vec![false; self.list.len()];
        let mut order = Vec::new();
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            if std::mem::replace(is_reached.get_mut(node)?, true) {
                return None;
            }
            order.push(node);
            let left = self.list[node].1 as usize;
            if left != node {
                pending.extend([left + 1, left]);
            }
        }
        (order.len() == self.list.len()).then_some(order)
    }

    /// A set can be taken only once, so that a small file cannot ask for many copies of one.
    fn take_test(&mut self, node: usize, schema: &Schema) -> Option<Test<'static>> {
        let (column, _, threshold) = self.list[node];
        let Some(set) = column.checked_sub(FIRST_SET) else {
            let column = code_of_indicator(schema, column as usize)?;
            return Some(Test::Above {
                column,
                threshold,
                missing: Missing::DefaultLeft,
            });
        };
        let ListedSet { columns, levels } = self.sets.get_mut(set as usize)?.take()?;
        let column = code_of_indicator(schema, columns.start)?;
        let is_whole_term = schema.columns_of(term_of_code(schema, column)) == columns;
        is_whole_term.then(|| Test::Among {
            column,
            levels: levels.into(),
        })
    }
}

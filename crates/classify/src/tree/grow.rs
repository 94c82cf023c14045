//! Growing a tree greedily: a level at a time while nodes are large, and depth first below that.
//!
//! Cost: O(n · candidates) a level. Invariant: a node's draw of candidates depends on the seed and its path from
//! the root alone, so the thread count changes nothing.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use risk::{Dataset, Error, MatRef};

use super::impurity::{Impurity, Measure, Row, Tally};
use super::nodes::{ALL_PRESENT, Missing, Nodes, Test, threshold_between};
use super::ranks::{Features, Ranked};
use super::split::{Cut, Node, SearchBuffers, Split};
use super::tallied::TalliedTree;
use super::tallies::Tallies;

/// Rows × features below which sharing work between threads costs more than it saves.
const PARALLEL_CELLS: usize = 1 << 18;

/// A node with no more rows than this is grown to its leaves at once, while those rows are in cache.
const CACHED_ROWS: usize = 1024;

/// How a tree is grown; see the methods of [`Tree`](crate::Tree).
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Growth {
    pub impurity: Impurity,
    pub max_depth: Option<usize>,
    pub min_leaf: Option<usize>,
    pub min_split: usize,
    pub min_gain: f64,
    /// The features drawn at each split; `None` tries them all.
    pub candidates: Option<usize>,
}

struct Grower<'a> {
    settings: &'a Growth,
    data: &'a Dataset<'a>,
    codes: MatRef<'a, f64>,
    y: &'a [f64],
    features: &'a [Ranked],
    observations: &'a [f64],
    measure: Measure,
    /// A power of two near the size of a numeric response, so that its squares neither overflow nor vanish.
    unit: f64,
}

/// A node that has yet to be examined.
struct OpenNode<'a> {
    rows: &'a mut [u32],
    depth: usize,
    seed: u64,
}

#[derive(Default)]
struct Scratch {
    values: Vec<Row>,
    pairs: Vec<[f64; 2]>,
    search: SearchBuffers,
    features: Vec<usize>,
    right_rows: Vec<u32>,
}

/// What a node turned out to be.
struct Outcome {
    /// Its class weights, or its weight and mean.
    stored: Vec<f64>,
    weighted_impurity: f64,
    /// Its test, and the number of rows that go left.
    split: Option<(Test<'static>, usize)>,
}

/// Grows a tree on the rows that the `features` were ranked for, under the weights that `data` gives them.
pub(super) fn grow(
    settings: &Growth,
    data: &Dataset<'_>,
    features: &Features,
    seed: u64,
) -> Result<TalliedTree, Error> {
    let y = data.y()?;
    let classes = data.schema().classes().len();
    let mut rows: Vec<u32> = (0..y.len() as u32).collect();
    let weighted = move_right(&mut rows, &mut Vec::new(), |row| {
        data.weight(row as usize) == 0.0
    });
    rows.truncate(weighted);
    let numbers = if classes == 0 { &rows[..] } else { &[] };
    let largest = numbers
        .iter()
        .map(|&row| y[row as usize].abs())
        .fold(f64::MIN_POSITIVE, f64::max);
    let codes = features.codes(data)?;
    let grower = Grower {
        settings,
        data,
        codes: codes.view(),
        y,
        features: &features.ranked,
        observations: &features.observations,
        measure: (classes > 0).then_some(settings.impurity),
        unit: largest.log2().floor().min(1023.0).exp2(),
    };
    Ok(grower.grow(
        OpenNode {
            rows: &mut rows,
            depth: 0,
            seed,
        },
        Tallies::new(classes),
    ))
}

impl OpenNode<'_> {
    fn children(self, on_left: usize) -> [Self; 2] {
        let depth = self.depth + 1;
        let (left, right) = self.rows.split_at_mut(on_left);
        let seed =
            |side: u64| (self.seed.rotate_left(29) ^ side).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        [
            Self {
                rows: left,
                depth,
                seed: seed(1),
            },
            Self {
                rows: right,
                depth,
                seed: seed(2),
            },
        ]
    }
}

impl Grower<'_> {
    fn grow(&self, root: OpenNode<'_>, tallies: Tallies) -> TalliedTree {
        let mut tree = TalliedTree {
            nodes: Nodes::root(),
            tallies,
            tally_of: vec![0],
        };
        let mut root_impurity = None;
        let mut scratch = Scratch::default();
        let mut level = vec![(0, root)];
        while !level.is_empty() {
            core_linalg::checkpoint();
            let examine = |scratch: &mut Scratch, (_, open): &mut (usize, OpenNode<'_>)| {
                self.examine_subtree(open, root_impurity, scratch)
            };
            let splitting = level.iter().filter(|(_, open)| self.may_split(open));
            let cells =
                splitting.map(|(_, open)| open.rows.len()).sum::<usize>() * self.candidates();
            let subtrees: Vec<Vec<Outcome>> = if cells >= PARALLEL_CELLS && level.len() > 1 {
                level
                    .par_iter_mut()
                    .map_init(Scratch::default, examine)
                    .collect()
            } else {
                level
                    .iter_mut()
                    .map(|node| examine(&mut scratch, node))
                    .collect()
            };
            root_impurity.get_or_insert(subtrees[0][0].weighted_impurity);
            for ((node, open), outcomes) in std::mem::take(&mut level).into_iter().zip(subtrees) {
                let mut waiting = vec![node];
                let mut unfinished = (open.rows.len() > CACHED_ROWS).then_some(open);
                for Outcome { stored, split, .. } in outcomes {
                    let node = waiting.pop().expect("each outcome has its node");
                    tree.tally_of[node] = tree.tallies.count();
                    tree.tallies.push(&stored);
                    let Some((test, on_left)) = split else {
                        continue;
                    };
                    let children = tree.nodes.split(node, &test);
                    tree.tally_of.extend([0, 0]);
                    match unfinished.take() {
                        Some(open) => {
                            level.extend(children.into_iter().zip(open.children(on_left)))
                        }
                        None => waiting.extend(children),
                    }
                }
            }
        }
        tree
    }

    fn candidates(&self) -> usize {
        self.settings
            .candidates
            .unwrap_or(usize::MAX)
            .min(self.features.len())
    }

    fn may_split(&self, open: &OpenNode<'_>) -> bool {
        self.settings.max_depth.is_none_or(|most| open.depth < most)
    }

    /// A large node's outcome, or those of a small node's whole subtree: each node's, then its right side's, then its left's.
    fn examine_subtree(
        &self,
        top: &mut OpenNode<'_>,
        mut root_impurity: Option<f64>,
        scratch: &mut Scratch,
    ) -> Vec<Outcome> {
        let is_small = top.rows.len() <= CACHED_ROWS;
        let mut outcomes = Vec::new();
        let mut waiting = vec![OpenNode {
            rows: &mut *top.rows,
            ..*top
        }];
        while let Some(mut open) = waiting.pop() {
            core_linalg::checkpoint();
            let outcome = self.examine(&mut open, root_impurity, scratch);
            root_impurity.get_or_insert(outcome.weighted_impurity);
            if is_small && let Some((_, on_left)) = outcome.split {
                waiting.extend(open.children(on_left));
            }
            outcomes.push(outcome);
        }
        outcomes
    }

    /// Describes a node and, if it splits, moves its left rows to the front.
    fn examine(
        &self,
        open: &mut OpenNode<'_>,
        root_impurity: Option<f64>,
        scratch: &mut Scratch,
    ) -> Outcome {
        let may_split = self.may_split(open);
        let rows = &mut *open.rows;
        let Scratch {
            values,
            pairs,
            search,
            features,
            right_rows,
        } = scratch;
        let (total, stored, weighted_impurity) = self.gather(rows, values);
        let mut outcome = Outcome {
            stored,
            weighted_impurity,
            split: None,
        };
        let min_leaf = self.settings.min_leaf.unwrap_or(1) as f64;
        let is_large_enough = total.copies >= (self.settings.min_split as f64).max(2.0 * min_leaf);
        let is_pure = rows
            .iter()
            .all(|&row| self.y[row as usize] == self.y[rows[0] as usize]);
        if !may_split || !is_large_enough || is_pure {
            return outcome;
        }
        pairs.clear();
        pairs.extend(
            values
                .iter()
                .map(|row| [row.weight, row.weight * row.value]),
        );
        let node = Node {
            rows,
            values,
            pairs,
            observations: self.observations,
            total: &total,
            weighted_impurity,
            measure: self.measure,
            min_leaf,
        };
        // A split that gains nothing can still open the way to one that does, so only a stated minimum stops it.
        let least = self.settings.min_gain * root_impurity.unwrap_or(weighted_impurity);
        if let Some((column, split)) = self.best_split(&node, open.seed, features, search)
            && (least == 0.0 || split.gain >= least)
        {
            outcome.split = Some(self.partition(rows, column, split.cut, right_rows));
        }
        outcome
    }

    /// Fills `values`, and returns the node's tally, what the model stores of it, and its weight × impurity.
    fn gather(&self, rows: &[u32], values: &mut Vec<Row>) -> (Tally, Vec<f64>, f64) {
        let row = |&row: &u32| {
            let row = row as usize;
            Row {
                copies: self.data.copies(row),
                weight: self.data.weight(row),
                value: self.y[row],
            }
        };
        values.clear();
        values.extend(rows.iter().map(row));
        let mut total = Tally::empty(self.data.schema().classes().len());
        if let Some(impurity) = self.measure {
            total.add_rows(values);
            let stored = total.sums.clone();
            let weighted_impurity = total.weight * impurity.of(&total.sums);
            return (total, stored, weighted_impurity);
        }
        // Sums about one of the node's values make the mean of equal values exact.
        let origin = values[0].value / self.unit;
        let weight: f64 = values.iter().map(|row| row.weight).sum();
        let mean = origin
            + values
                .iter()
                .map(|row| row.weight * (row.value / self.unit - origin))
                .sum::<f64>()
                / weight;
        values
            .iter_mut()
            .for_each(|row| row.value = row.value / self.unit - mean);
        total.add_rows(values);
        (
            total,
            vec![weight, mean * self.unit],
            values
                .iter()
                .map(|row| row.weight * row.value * row.value)
                .sum(),
        )
    }

    /// The best column among those drawn, and its split.
    fn best_split(
        &self,
        node: &Node<'_>,
        seed: u64,
        order: &mut Vec<usize>,
        buffers: &mut SearchBuffers,
    ) -> Option<(usize, Split)> {
        let count = self.features.len();
        let wanted = self.candidates();
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut draw =
            |order: &mut [usize], at: usize| order.swap(at, generator.random_range(at..count));
        order.clear();
        order.extend(0..count);
        if wanted < count {
            (0..wanted).for_each(|at| draw(order, at));
        }
        let search = |buffers: &mut SearchBuffers, &column: &usize| {
            Some((column, node.best_on(&self.features[column], buffers)?))
        };
        let better = |best: (_, Split), next: (_, Split)| {
            if node.beats(next.1.gain, Some(best.1.gain)) {
                next
            } else {
                best
            }
        };
        let best = if node.rows.len() * wanted >= PARALLEL_CELLS {
            // Each job fills buffers as long as the node, so there are no more than eight.
            let jobs = order[..wanted].par_iter().with_min_len(wanted.div_ceil(8));
            let splits: Vec<_> = jobs.map_init(SearchBuffers::default, search).collect();
            splits.into_iter().flatten().reduce(better)
        } else {
            order[..wanted]
                .iter()
                .filter_map(|column| search(buffers, column))
                .reduce(better)
        };
        // If no candidate can split the node, more are drawn until one does.
        best.or_else(|| {
            (wanted..count).find_map(|at| {
                draw(order, at);
                search(buffers, &order[at])
            })
        })
    }

    /// Moves the rows that go left to the front, and returns the test and their number.
    fn partition(
        &self,
        rows: &mut [u32],
        column: usize,
        cut: Cut,
        spare: &mut Vec<u32>,
    ) -> (Test<'static>, usize) {
        let ranked = &self.features[column];
        let rank = |row: u32| ranked.ranks[row as usize];
        let is_missing = |row: u32| Some(rank(row)) == ranked.missing_rank;
        match cut {
            Cut::Between {
                below,
                above,
                missing,
            } => {
                let value = |row: u32| self.codes[(row as usize, column)];
                let test = Test::Above {
                    column,
                    threshold: threshold_between(value(below), value(above)),
                    missing,
                };
                let last = rank(below);
                // Missing numbers have the highest rank, which sends them right unless they are excepted.
                let on_left = match missing {
                    Missing::LearnedLeft => {
                        move_right(rows, spare, |row| rank(row) > last && !is_missing(row))
                    }
                    _ => move_right(rows, spare, |row| rank(row) > last),
                };
                (test, on_left)
            }
            Cut::Presence => {
                let test = Test::Above {
                    column,
                    threshold: ALL_PRESENT,
                    missing: Missing::LearnedRight,
                };
                (test, move_right(rows, spare, is_missing))
            }
            Cut::Levels(levels) => {
                let on_left =
                    move_right(rows, spare, |row| levels.binary_search(&rank(row)).is_ok());
                (
                    Test::Among {
                        column,
                        levels: levels.into(),
                    },
                    on_left,
                )
            }
        }
    }
}

/// Moves the rows that go right to the end, keeping each side in order, and returns the number on the left.
/// `spare` is left starting with those rows.
pub(crate) fn move_right(
    rows: &mut [u32],
    spare: &mut Vec<u32>,
    goes_right: impl Fn(u32) -> bool,
) -> usize {
    spare.resize(spare.len().max(rows.len()), 0);
    let spare = &mut spare[..rows.len()];
    let mut on_right = 0;
    for at in 0..rows.len() {
        // Writing to both sides avoids a branch that cannot be predicted.
        let row = rows[at];
        rows[at - on_right] = row;
        spare[on_right] = row;
        on_right += usize::from(goes_right(row));
    }
    let on_left = rows.len() - on_right;
    rows[on_left..].copy_from_slice(&spare[..on_right]);
    on_left
}

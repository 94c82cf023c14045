//! Growing a tree greedily: a level at a time while nodes are large, and depth first below that.
//!
//! Cost: O(n · candidates) a level. Invariant: a node's draw of candidates depends on the seed and its path from
//! the root alone, so the thread count changes nothing.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use risk::{Dataset, Error, MatRef};

use super::impurity::{Measure, Row, Tally};
use super::nodes::{Feature, LevelSet, Nodes, Test, threshold_between};
use super::ranks::Ranked;
use super::split::{Cut, Node, Sorting, Split};
use super::{Tree, TreeModel};

/// Rows × features below which sharing work between threads costs more than it saves.
const PARALLEL_CELLS: usize = 1 << 18;

/// A node with no more rows than this is grown to its leaves at once, while those rows are in cache.
const CACHED_ROWS: usize = 1024;

struct Grower<'a> {
    settings: &'a Tree,
    data: &'a Dataset<'a>,
    x: MatRef<'a, f64>,
    y: &'a [f64],
    features: &'a [Ranked],
    measure: Measure,
    /// A power of two near the size of a numeric response, so that its squares neither overflow nor vanish.
    unit: f64,
}

/// A node that has yet to be examined.
struct Bud<'a> {
    rows: &'a mut [u32],
    depth: usize,
    seed: u64,
}

#[derive(Default)]
struct Scratch {
    values: Vec<Row>,
    pairs: Vec<[f64; 2]>,
    sorting: Sorting,
    features: Vec<usize>,
    right_rows: Vec<u32>,
}

/// What a node turned out to be.
struct Outcome {
    /// Its class weights, or its weight and mean.
    stored: Vec<f64>,
    mass: f64,
    /// Its test, and the number of rows that go left.
    split: Option<(Test, usize)>,
}

pub(super) fn grow(settings: &Tree, data: &Dataset<'_>, features: &[Ranked], seed: u64) -> Result<TreeModel, Error> {
    let (y, measure) = (data.y()?, (!data.schema().classes().is_empty()).then_some(settings.impurity));
    let mut rows: Vec<u32> = (0..y.len() as u32).collect();
    let weighted = move_right(&mut rows, &mut Vec::new(), |row| data.weight(row as usize) == 0.0);
    rows.truncate(weighted);
    let numbers = if measure.is_none() { &rows[..] } else { &[] };
    let largest = numbers.iter().map(|&row| y[row as usize].abs()).fold(f64::MIN_POSITIVE, f64::max);
    let grower =
        Grower { settings, data, x: data.x(), y, features, measure, unit: largest.log2().floor().min(1023.0).exp2() };

    let (mut nodes, mut tallies, mut root_mass, mut scratch) = (Nodes::root(), Vec::new(), None, Scratch::default());
    let mut level = vec![(0, Bud { rows: &mut rows, depth: 0, seed })];
    while !level.is_empty() {
        let examine = |scratch: &mut Scratch, (_, bud): &mut (usize, Bud<'_>)| grower.develop(bud, root_mass, scratch);
        let splitting = level.iter().filter(|(_, bud)| grower.may_split(bud));
        let cells = splitting.map(|(_, bud)| bud.rows.len()).sum::<usize>() * grower.candidates();
        let shoots: Vec<Vec<Outcome>> = match cells >= PARALLEL_CELLS && level.len() > 1 {
            true => level.par_iter_mut().map_init(Scratch::default, examine).collect(),
            false => level.iter_mut().map(|node| examine(&mut scratch, node)).collect(),
        };
        root_mass.get_or_insert(shoots[0][0].mass);
        for ((node, bud), outcomes) in std::mem::take(&mut level).into_iter().zip(shoots) {
            let (mut waiting, mut unfinished) = (vec![node], (bud.rows.len() > CACHED_ROWS).then_some(bud));
            for Outcome { stored, split, .. } in outcomes {
                let node = waiting.pop().expect("each outcome has its node");
                tallies.resize(nodes.count() * stored.len(), 0.0);
                tallies[node * stored.len()..][..stored.len()].copy_from_slice(&stored);
                let Some((test, on_left)) = split else { continue };
                let children = nodes.split(node, test);
                match unfinished.take() {
                    Some(bud) => level.extend(children.into_iter().zip(bud.children(on_left))),
                    None => waiting.extend(children),
                }
            }
        }
    }
    Ok(TreeModel { schema: Arc::clone(data.schema()), nodes, tallies })
}

impl Bud<'_> {
    fn children(self, on_left: usize) -> [Self; 2] {
        let (depth, (left, right)) = (self.depth + 1, self.rows.split_at_mut(on_left));
        let seed = |side: u64| (self.seed.rotate_left(29) ^ side).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        [Self { rows: left, depth, seed: seed(1) }, Self { rows: right, depth, seed: seed(2) }]
    }
}

impl Grower<'_> {
    fn candidates(&self) -> usize {
        self.settings.candidates.unwrap_or(usize::MAX).min(self.features.len())
    }

    fn may_split(&self, bud: &Bud<'_>) -> bool {
        self.settings.max_depth.is_none_or(|most| bud.depth < most)
    }

    /// A large node's outcome, or those of a small node's whole subtree: each node's, then its right side's, then its left's.
    fn develop(&self, bud: &mut Bud<'_>, mut root_mass: Option<f64>, scratch: &mut Scratch) -> Vec<Outcome> {
        let (is_small, mut outcomes) = (bud.rows.len() <= CACHED_ROWS, Vec::new());
        let mut waiting = vec![Bud { rows: &mut *bud.rows, ..*bud }];
        while let Some(mut bud) = waiting.pop() {
            let outcome = self.examine(&mut bud, root_mass, scratch);
            root_mass.get_or_insert(outcome.mass);
            if let (Some((_, on_left)), true) = (&outcome.split, is_small) {
                waiting.extend(bud.children(*on_left));
            }
            outcomes.push(outcome);
        }
        outcomes
    }

    /// Describes a node and, if it splits, moves its left rows to the front.
    fn examine(&self, bud: &mut Bud<'_>, root_mass: Option<f64>, scratch: &mut Scratch) -> Outcome {
        let (may_split, seed, rows) = (self.may_split(bud), bud.seed, &mut *bud.rows);
        let Scratch { values, pairs, sorting, features, right_rows } = scratch;
        let (total, stored, mass) = self.gather(rows, values);
        let min_leaf = self.settings.min_leaf as f64;
        let is_large_enough = total.copies >= (self.settings.min_split as f64).max(2.0 * min_leaf);
        let is_pure = rows.iter().all(|&row| self.y[row as usize] == self.y[rows[0] as usize]);
        if !may_split || !is_large_enough || is_pure {
            return Outcome { stored, mass, split: None };
        }
        pairs.clear();
        pairs.extend(values.iter().map(|row| [row.weight, row.weight * row.value]));
        let node = Node { rows, values, pairs, total: &total, mass, measure: self.measure, min_leaf };
        // A split that gains nothing can still open the way to one that does, so only a stated minimum stops it.
        let least = self.settings.min_gain * root_mass.unwrap_or(mass);
        let best =
            self.best_split(&node, seed, features, sorting).filter(|(_, split)| least == 0.0 || split.gain >= least);
        Outcome { stored, mass, split: best.map(|(ranked, split)| self.partition(rows, ranked, split.cut, right_rows)) }
    }

    /// Fills `values`, and returns the node's tally, what the model stores of it, and its weight × impurity.
    fn gather(&self, rows: &[u32], values: &mut Vec<Row>) -> (Tally, Vec<f64>, f64) {
        let row = |&row: &u32| {
            let row = row as usize;
            Row { copies: self.data.copies(row), weight: self.data.weight(row), value: self.y[row] }
        };
        values.clear();
        values.extend(rows.iter().map(row));
        let mut total = Tally::empty(self.data.schema().classes().len());
        if let Some(impurity) = self.measure {
            total.add_rows(values);
            let (stored, mass) = (total.sums.clone(), total.weight * impurity.of(&total.sums));
            return (total, stored, mass);
        }
        // Sums about a value of the node's own make the mean of equal values exact.
        let (origin, weight) = (values[0].value / self.unit, values.iter().map(|row| row.weight).sum::<f64>());
        let mean =
            origin + values.iter().map(|row| row.weight * (row.value / self.unit - origin)).sum::<f64>() / weight;
        values.iter_mut().for_each(|row| row.value = row.value / self.unit - mean);
        total.add_rows(values);
        (total, vec![weight, mean * self.unit], values.iter().map(|row| row.weight * row.value * row.value).sum())
    }

    fn best_split(
        &self,
        node: &Node<'_>,
        seed: u64,
        order: &mut Vec<usize>,
        sorting: &mut Sorting,
    ) -> Option<(&Ranked, Split)> {
        let (count, wanted) = (self.features.len(), self.candidates());
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut draw = |order: &mut [usize], at: usize| order.swap(at, generator.random_range(at..count));
        order.clear();
        order.extend(0..count);
        if wanted < count {
            (0..wanted).for_each(|at| draw(order, at));
        }
        let on = |sorting: &mut Sorting, &feature: &usize| {
            Some((&self.features[feature], node.best_on(&self.features[feature], sorting)?))
        };
        let better =
            |best: (_, Split), next: (_, Split)| if node.beats(next.1.gain, Some(best.1.gain)) { next } else { best };
        let best = if node.rows.len() * wanted >= PARALLEL_CELLS {
            let splits: Vec<_> =
                order[..wanted].par_iter().with_min_len(wanted.div_ceil(8)).map_init(Sorting::default, on).collect();
            splits.into_iter().flatten().reduce(better)
        } else {
            order[..wanted].iter().filter_map(|feature| on(sorting, feature)).reduce(better)
        };
        // If no candidate can split the node, more are drawn until one does.
        best.or_else(|| {
            (wanted..count).find_map(|at| {
                draw(order, at);
                on(sorting, &order[at])
            })
        })
    }

    fn partition(&self, rows: &mut [u32], ranked: &Ranked, cut: Cut, right_rows: &mut Vec<u32>) -> (Test, usize) {
        let rank = |row: u32| ranked.ranks[row as usize];
        match (&ranked.feature, cut) {
            (&Feature::Number(column), Cut::Between(below, above)) => {
                let [low, high] = [below, above].map(|row| self.x[(row as usize, column)]);
                let (test, last) = (Test::Above { column, threshold: threshold_between(low, high) }, rank(below));
                (test, move_right(rows, right_rows, |row| rank(row) > last))
            }
            (Feature::Levels(columns), Cut::Levels(levels)) => {
                let on_left = move_right(rows, right_rows, |row| levels.binary_search(&rank(row)).is_ok());
                (Test::Among(LevelSet { columns: columns.clone(), levels }), on_left)
            }
            _ => unreachable!("a feature gives its own kind of cut"),
        }
    }
}

/// Moves the rows that go right to the end, keeping each side in order, and returns the number on the left.
/// `spare` is left starting with those rows.
pub(crate) fn move_right(rows: &mut [u32], spare: &mut Vec<u32>, goes_right: impl Fn(u32) -> bool) -> usize {
    spare.resize(spare.len().max(rows.len()), 0);
    let (spare, mut on_right) = (&mut spare[..rows.len()], 0);
    for at in 0..rows.len() {
        // Writing to both sides avoids a branch that cannot be predicted.
        let row = rows[at];
        (rows[at - on_right], spare[on_right]) = (row, row);
        on_right += usize::from(goes_right(row));
    }
    let on_left = rows.len() - on_right;
    rows[on_left..].copy_from_slice(&spare[..on_right]);
    on_left
}

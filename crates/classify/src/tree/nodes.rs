//! A tree's shape as one flat array, and the walk from its root to a leaf.
//!
//! Cost: O(depth) a row. Invariant: children come after their parent, so no walk can loop and nothing needs recursion.

use std::ops::Range;

use core_linalg::MatRef;
use risk::{Kind, Schema};
use serde::{Deserialize, Serialize};

/// Rows that walk a tree together. Their steps do not depend on each other, so they overlap in the processor.
pub(crate) const WALKING_ROWS: usize = 1024;

const STEPS_BETWEEN_WEEDING: u32 = 2;

/// What a tree can split on: one numeric column, or the 0/1 columns of a categorical term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Feature {
    Number(usize),
    Levels(Range<usize>),
}

impl Feature {
    pub fn all(schema: &Schema) -> Vec<Self> {
        let mut features = Vec::new();
        for (index, term) in schema.terms().iter().enumerate() {
            match term.kind {
                Kind::Categorical { .. } => features.push(Self::Levels(schema.columns_of(index))),
                _ => features.extend(schema.columns_of(index).map(Self::Number)),
            }
        }
        features
    }
}

/// A row's level, given its term's columns; 0 is the baseline.
pub(crate) fn level(x: MatRef<'_, f64>, row: usize, columns: &Range<usize>) -> u32 {
    columns.clone().position(|j| x[(row, j)] > 0.5).map_or(0, |at| at as u32 + 1)
}

/// A threshold that has `below` on its left and `above` on its right: their midpoint, unless that rounds up.
pub(crate) fn threshold_between(below: f64, above: f64) -> f64 {
    Some(below.midpoint(above)).filter(|&middle| middle < above).unwrap_or(below)
}

/// The test that sends a row to the right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Test {
    Above { column: usize, threshold: f64 },
    Among(LevelSet),
}

/// The ascending levels that go right. They are the lighter side, so a level that a node never saw follows the majority.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LevelSet {
    pub columns: Range<usize>,
    pub levels: Vec<u32>,
}

/// (column, left child, threshold). The right child follows the left, and a leaf is its own left child.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Node(u32, u32, f64);

/// A "column" from here on is the position of a [`LevelSet`].
const FIRST_SET: u32 = 1 << 31;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Nodes {
    list: Vec<Node>,
    sets: Vec<LevelSet>,
}

impl Node {
    /// No finite value passes this threshold, so a walk stays at a leaf without a branch.
    fn leaf(index: usize) -> Self {
        Self(0, index as u32, f64::MAX)
    }
}

impl Nodes {
    pub fn root() -> Self {
        Self { list: vec![Node::leaf(0)], sets: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn leaves(&self) -> usize {
        self.count().div_ceil(2)
    }

    /// Gives a leaf two children, and returns them.
    pub fn split(&mut self, leaf: usize, test: Test) -> [usize; 2] {
        let left = self.count();
        self.list[leaf] = match test {
            Test::Above { column, threshold } => Node(column as u32, left as u32, threshold),
            Test::Among(set) => {
                self.sets.push(set);
                Node(FIRST_SET + self.sets.len() as u32 - 1, left as u32, 0.0)
            }
        };
        self.list.extend([Node::leaf(left), Node::leaf(left + 1)]);
        [left, left + 1]
    }

    pub fn children(&self, node: usize) -> Option<[usize; 2]> {
        let left = self.list[node].1 as usize;
        (left != node).then_some([left, left + 1])
    }

    /// The test of a node that has children.
    pub fn test(&self, node: usize) -> Test {
        let Node(column, _, threshold) = self.list[node];
        match column.checked_sub(FIRST_SET) {
            None => Test::Above { column: column as usize, threshold },
            Some(set) => Test::Among(self.sets[set as usize].clone()),
        }
    }

    /// The leaf that the first row of `x` reaches.
    pub fn leaf_of(&self, x: MatRef<'_, f64>) -> usize {
        let mut place = 0;
        while let Some([left, _]) = self.children(place) {
            place = left + usize::from(self.goes_right(self.list[place], x, 0));
        }
        place
    }

    #[inline(always)]
    fn goes_right(&self, Node(column, _, threshold): Node, x: MatRef<'_, f64>, row: usize) -> bool {
        match column.checked_sub(FIRST_SET) {
            None => x[(row, column as usize)] > threshold,
            Some(set) => self.sets[set as usize].holds(x, row),
        }
    }

    /// Calls `arrive(row, leaf)` for each row of `x`.
    pub fn walk(&self, x: MatRef<'_, f64>, mut arrive: impl FnMut(usize, usize)) {
        for start in (0..x.nrows()).step_by(WALKING_ROWS) {
            let block = x.subrows(start, WALKING_ROWS.min(x.nrows() - start));
            let mut leaves = [0; WALKING_ROWS];
            if self.count() > 1 {
                self.walk_block(block, &mut leaves);
            }
            (0..block.nrows()).for_each(|row| arrive(start + row, leaves[row] as usize));
        }
    }

    fn walk_block(&self, x: MatRef<'_, f64>, places: &mut [u32; WALKING_ROWS]) {
        match x.try_as_col_major().filter(|_| self.sets.is_empty()) {
            Some(x) => self.walk_by(x.nrows(), places, |Node(j, _, threshold), row| x[(row, j as usize)] > threshold),
            None => self.walk_by(x.nrows(), places, |node, row| self.goes_right(node, x, row)),
        }
    }

    /// Rows step without a branch. Those that have arrived are weeded out every few steps, and not at each, since a
    /// step that must wait to learn its place in the list cannot overlap the others.
    #[inline(always)]
    fn walk_by(&self, rows: usize, places: &mut [u32; WALKING_ROWS], goes_right: impl Fn(Node, usize) -> bool) {
        let (nodes, mut list) = (&self.list[..], [(0_u32, 0_u32); WALKING_ROWS]);
        let step = |node: Node, row: u32| node.1 + u32::from(goes_right(node, row as usize));
        if nodes.len() == 3 {
            return (0..).zip(&mut places[..rows]).for_each(|(row, place)| *place = step(nodes[0], row));
        }
        let mut walking = &mut list[..rows];
        (0..).zip(&mut *walking).for_each(|(row, own)| *own = (row, step(nodes[0], row)));
        // Few rows arrive sooner than they would in a balanced tree.
        let mut steps = self.leaves().ilog2().saturating_sub(1);
        while !walking.is_empty() {
            for _ in 0..std::mem::replace(&mut steps, STEPS_BETWEEN_WEEDING) {
                walking.iter_mut().for_each(|(row, place)| *place = step(nodes[*place as usize], *row));
            }
            let mut kept = 0;
            for at in 0..walking.len() {
                let (row, place) = walking[at];
                let next = step(nodes[place as usize], row);
                (places[row as usize % WALKING_ROWS], walking[kept]) = (next, (row, next));
                kept += usize::from(nodes[place as usize].1 != place);
            }
            walking = &mut walking[..kept];
        }
    }

    /// Checks that this is a tree over `width` columns.
    pub fn validate(&self, width: usize) -> Result<(), String> {
        let mut has_parent = vec![false; self.count()];
        let is_sound = |(index, &node): (usize, &Node)| {
            let Some([left, right]) = self.children(index) else { return node == Node::leaf(index) };
            let reads_a_column = match node.0.checked_sub(FIRST_SET) {
                None => (node.0 as usize) < width,
                Some(set) => self.sets.get(set as usize).is_some_and(|set| set.is_within(width)),
            };
            let mut adopt = |child: usize| !std::mem::replace(&mut has_parent[child], true);
            reads_a_column && index < left && right < self.count() && adopt(left) && adopt(right)
        };
        let is_tree = self.list.iter().enumerate().all(is_sound) && has_parent.iter().skip(1).all(|&has| has);
        if is_tree && !self.list.is_empty() { Ok(()) } else { Err("the nodes do not form a tree".to_owned()) }
    }
}

impl LevelSet {
    #[inline(never)]
    fn holds(&self, x: MatRef<'_, f64>, row: usize) -> bool {
        self.levels.binary_search(&level(x, row, &self.columns)).is_ok()
    }

    fn is_within(&self, width: usize) -> bool {
        let fits = |&level: &u32| level as usize <= self.columns.len();
        !self.columns.is_empty() && self.columns.end <= width && self.levels.iter().all(fits)
    }
}

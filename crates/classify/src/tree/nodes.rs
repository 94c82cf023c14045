//! A tree's shape as one flat array, and the walk from its root to a leaf. Its columns are coded ones.
//!
//! Cost: O(depth) a row. Invariant: children come after their parent, so no walk can loop and nothing needs recursion.

use std::borrow::Cow;

use core_linalg::MatRef;

/// Rows that walk a tree together. Their steps do not depend on each other, so they overlap in the processor, and this
/// many keep their places in the fastest cache.
pub(crate) const WALKING_ROWS: usize = 1024;

/// Steps between removals of the rows that have arrived. A step that must wait to learn its place in the list cannot
/// overlap the others, while each step without a removal is wasted on those rows.
const STEPS_BETWEEN_REMOVALS: u32 = 2;

/// No number is above this threshold, so it parts the rows that have one from those that do not.
pub(crate) const ALL_PRESENT: f64 = f64::MAX;

/// A threshold that has `below` on its left and `above` on its right: their midpoint, unless that rounds up.
pub(crate) fn threshold_between(below: f64, above: f64) -> f64 {
    let middle = below.midpoint(above);
    if middle < above { middle } else { below }
}

/// The side that a missing number takes, and why. The order is that of saved files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Missing {
    /// The node saw none, and its left side is at least as heavy.
    DefaultLeft,
    DefaultRight,
    /// The node saw some, and they fitted better on the left.
    LearnedLeft,
    LearnedRight,
}

impl Missing {
    pub const ALL: [Self; 4] = [
        Self::DefaultLeft,
        Self::DefaultRight,
        Self::LearnedLeft,
        Self::LearnedRight,
    ];

    pub fn to_heavier(left_weight: f64, right_weight: f64) -> Self {
        if right_weight > left_weight {
            Self::DefaultRight
        } else {
            Self::DefaultLeft
        }
    }

    #[inline(always)]
    pub fn goes_right(self) -> bool {
        matches!(self, Self::DefaultRight | Self::LearnedRight)
    }

    pub fn is_learned(self) -> bool {
        matches!(self, Self::LearnedLeft | Self::LearnedRight)
    }
}

/// The test that sends a row to the right.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test<'a> {
    Above {
        column: usize,
        threshold: f64,
        missing: Missing,
    },
    /// The ascending levels that go right. They are the lighter side, so a level that the node never saw follows the
    /// majority, and the sets of a whole tree hold O(n log n) levels.
    Among {
        column: usize,
        levels: Cow<'a, [u32]>,
    },
}

/// The right child follows the left, and a leaf is its own left child.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Node {
    /// With [`BY_LEVEL`] added for a set of levels.
    column: u32,
    left: u32,
    /// A threshold's bits; or a set's start and length in the list of levels; or a leaf's number added to [`LEAF`].
    operand: u64,
}

const BY_LEVEL: u32 = 1 << 31;

/// Read as a threshold this is NaN, whatever its low half. Nothing is above it, so a walk stays at a leaf without a branch.
const LEAF: u64 = 0x7ff8 << 48;

impl Node {
    fn leaf(index: usize) -> Self {
        Self {
            column: 0,
            left: index as u32,
            operand: LEAF,
        }
    }

    #[inline(always)]
    fn threshold(self) -> f64 {
        f64::from_bits(self.operand)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Nodes {
    list: Vec<Node>,
    /// For each node. It is kept apart so that complete rows never load it.
    missing: Vec<Missing>,
    /// All the sets of levels, end to end.
    levels: Vec<u32>,
}

impl Nodes {
    pub fn root() -> Self {
        Self {
            list: vec![Node::leaf(0)],
            missing: vec![Missing::DefaultLeft],
            levels: Vec::new(),
        }
    }

    /// The tree of `count` nodes that has these tests in [preorder](Self::preorder), with `None` for a leaf, if they make
    /// one. Its leaves are numbered in that order, and equal trees get equal arrays.
    pub fn from_preorder<'a>(
        count: usize,
        tests: impl IntoIterator<Item = Option<Test<'a>>>,
    ) -> Option<Self> {
        let mut nodes = Self::root();
        nodes.list.reserve_exact(count.saturating_sub(1));
        nodes.missing.reserve_exact(count.saturating_sub(1));
        let mut pending = vec![0];
        let mut leaves = 0;
        for test in tests {
            let node = pending.pop()?;
            if let Some(test) = test {
                let [left, right] = nodes.split(node, &test);
                pending.extend([right, left]);
            } else {
                nodes.list[node].operand = LEAF + leaves;
                leaves += 1;
            }
        }
        nodes.levels.shrink_to_fit();
        (pending.is_empty() && nodes.count() == count).then_some(nodes)
    }

    /// Each node, then those on its left, then those on its right; but none below a node that `is_cut`.
    pub fn preorder(&self, is_cut: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut order = Vec::new();
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            order.push(node);
            if let Some([left, right]) = self.children(node)
                && !is_cut(node)
            {
                pending.extend([right, left]);
            }
        }
        order
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn leaves(&self) -> usize {
        self.count().div_ceil(2)
    }

    /// Gives a leaf two children, and returns them.
    #[inline(always)]
    pub fn split(&mut self, leaf: usize, test: &Test<'_>) -> [usize; 2] {
        let left = self.count();
        self.list[leaf] = match test {
            &Test::Above {
                column,
                threshold,
                missing,
            } => {
                self.missing[leaf] = missing;
                Node {
                    column: column as u32,
                    left: left as u32,
                    operand: threshold.to_bits(),
                }
            }
            Test::Among { column, levels } => {
                let operand = (self.levels.len() as u64) << 32 | levels.len() as u64;
                self.levels.extend_from_slice(levels);
                Node {
                    column: BY_LEVEL | *column as u32,
                    left: left as u32,
                    operand,
                }
            }
        };
        self.list.extend([Node::leaf(left), Node::leaf(left + 1)]);
        self.missing.extend([Missing::DefaultLeft; 2]);
        [left, left + 1]
    }

    #[inline]
    pub fn children(&self, node: usize) -> Option<[usize; 2]> {
        let left = self.list[node].left as usize;
        (left != node).then_some([left, left + 1])
    }

    /// A leaf's place among the leaves of a tree made by [`Nodes::from_preorder`].
    #[inline]
    pub fn leaf_number(&self, leaf: usize) -> usize {
        self.list[leaf].operand as u32 as usize
    }

    /// A node's test; a leaf has none.
    #[inline]
    pub fn test(&self, index: usize) -> Option<Test<'_>> {
        self.children(index)?;
        let node = self.list[index];
        Some(match node.column.checked_sub(BY_LEVEL) {
            Some(column) => Test::Among {
                column: column as usize,
                levels: self.levels_of(node).into(),
            },
            None => Test::Above {
                column: node.column as usize,
                threshold: node.threshold(),
                missing: self.missing[index],
            },
        })
    }

    /// Whether any split saw missing numbers in training.
    pub fn saw_missing(&self) -> bool {
        self.missing.iter().any(|missing| missing.is_learned())
    }

    fn levels_of(&self, node: Node) -> &[u32] {
        &self.levels[(node.operand >> 32) as usize..][..node.operand as u32 as usize]
    }

    #[inline(never)]
    fn lists_level(&self, node: Node, level: f64) -> bool {
        self.levels_of(node).binary_search(&(level as u32)).is_ok()
    }

    /// The leaf that one complete row reaches, given the `code` in each of its columns.
    #[inline]
    pub fn leaf_of(&self, code: impl Fn(usize) -> f64) -> usize {
        let mut place = 0;
        while let Some([left, _]) = self.children(place) {
            place = left + usize::from(self.goes_right(self.list[place], &code, || false));
        }
        place
    }

    #[inline(always)]
    fn goes_right(
        &self,
        node: Node,
        code: impl Fn(usize) -> f64,
        is_gap_right: impl Fn() -> bool,
    ) -> bool {
        if let Some(column) = node.column.checked_sub(BY_LEVEL) {
            return self.lists_level(node, code(column as usize));
        }
        let value = code(node.column as usize);
        (value > node.threshold()) | (value.is_nan() & is_gap_right())
    }

    /// Calls `arrive(row, leaf)` for each row of `codes`, which may hold NaN only if it `has_missing`.
    pub fn walk(
        &self,
        codes: MatRef<'_, f64>,
        has_missing: bool,
        mut arrive: impl FnMut(usize, usize),
    ) {
        for start in (0..codes.nrows()).step_by(WALKING_ROWS) {
            let block = codes.subrows(start, WALKING_ROWS.min(codes.nrows() - start));
            let mut leaves = [0; WALKING_ROWS];
            if self.count() > 1 {
                self.walk_block(block, has_missing, &mut leaves);
            }
            (0..block.nrows()).for_each(|row| arrive(start + row, leaves[row] as usize));
        }
    }

    fn walk_block(
        &self,
        codes: MatRef<'_, f64>,
        has_missing: bool,
        places: &mut [u32; WALKING_ROWS],
    ) {
        let rows = codes.nrows();
        if has_missing {
            self.walk_by(rows, places, |node, place, row| {
                self.goes_right(
                    node,
                    |column| codes[(row, column)],
                    || self.missing[place].goes_right(),
                )
            });
        } else if let Some(x) = codes.try_as_col_major()
            && self.levels.is_empty()
        {
            self.walk_by(rows, places, |node, _, row| {
                x[(row, node.column as usize)] > node.threshold()
            });
        } else {
            self.walk_by(rows, places, |node, _, row| {
                self.goes_right(node, |column| codes[(row, column)], || false)
            });
        }
    }

    /// Steps every row without a branch, by `goes_right(node, its index, row)`, until all have reached a leaf.
    #[inline(always)]
    fn walk_by(
        &self,
        rows: usize,
        places: &mut [u32; WALKING_ROWS],
        goes_right: impl Fn(Node, usize, usize) -> bool,
    ) {
        let nodes = &self.list[..];
        let step = |place: u32, row: u32| {
            let node = nodes[place as usize];
            node.left + u32::from(goes_right(node, place as usize, row as usize))
        };
        let root = nodes[0];
        let first_step = |row: u32| root.left + u32::from(goes_right(root, 0, row as usize));
        if nodes.len() == 3 {
            return (0..)
                .zip(&mut places[..rows])
                .for_each(|(row, place)| *place = first_step(row));
        }
        let mut walkers = [(0_u32, 0_u32); WALKING_ROWS];
        let mut walking = &mut walkers[..rows];
        (0..)
            .zip(&mut *walking)
            .for_each(|(row, walker)| *walker = (row, first_step(row)));
        // Few rows arrive sooner than they would in a balanced tree.
        let mut steps = self.leaves().ilog2().saturating_sub(1);
        while !walking.is_empty() {
            for _ in 0..std::mem::replace(&mut steps, STEPS_BETWEEN_REMOVALS) {
                walking
                    .iter_mut()
                    .for_each(|(row, place)| *place = step(*place, *row));
            }
            let mut kept = 0;
            for at in 0..walking.len() {
                let (row, place) = walking[at];
                let next = step(place, row);
                places[row as usize % WALKING_ROWS] = next;
                walking[kept] = (row, next);
                kept += usize::from(nodes[place as usize].left != place);
            }
            walking = &mut walking[..kept];
        }
    }
}

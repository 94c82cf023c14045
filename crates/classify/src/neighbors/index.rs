//! Exact search for near points: a k-d tree in few dimensions, and otherwise a scan shared by a batch of queries.
//!
//! Cost: about O(log n) a query in the tree, O(nk) in the scan. Invariant: both find the same points at the same distances.

use std::ops::Range;

use core_linalg::{MatRef, Matrix, vectorized};

use super::nearest::Nearest;
use super::screen::{ABREAST, Probes, Screen};
use crate::points::{LANES, Points, Queries, squared_distance, squared_distances};

/// The tree pays only with this many points for each corner of the space.
const POINTS_PER_CORNER: usize = 16;

/// Scanning this many blocks costs less than choosing among them.
const LEAF_BLOCKS: usize = 2;

/// Blocks of points that a batch of queries scans while they are in the fastest cache.
const TILE_VALUES: usize = 4096;

#[derive(Clone, Debug)]
pub(super) struct Index {
    points: Points,
    /// For each block after the first: the cut that parts it from the one before. Empty without a tree.
    cuts: Vec<Cut>,
    /// `None` with a tree.
    screen: Option<Screen>,
    width: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Cut {
    column: usize,
    /// The highest value on the left, and the lowest on the right.
    edges: [f64; 2],
}

fn uses_tree(x: MatRef<'_, f64>) -> bool {
    (1..32).contains(&x.ncols()) && x.nrows() >> x.ncols() >= POINTS_PER_CORNER
}

/// An order of the rows in which each half of the blocks lies on one side of some column, and so on down.
pub(super) fn arrange(x: &Matrix, rows: &mut [usize]) {
    if rows.len() <= LANES || !uses_tree(x.as_ref()) {
        return;
    }
    let spread = |j: usize| {
        let [low, high] = span(
            rows.iter()
                .step_by(rows.len() / 64 + 1)
                .map(|&row| x[(row, j)]),
        );
        high - low
    };
    let widest = (0..x.ncols())
        .map(|j| (spread(j), j))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(0, |(_, j)| j);
    let column = x.column(widest);
    let middle = rows.len().div_ceil(LANES) / 2 * LANES;
    rows.select_nth_unstable_by(middle, |&a, &b| column[a].total_cmp(&column[b]));
    let (left, right) = rows.split_at_mut(middle);
    rayon::join(|| arrange(x, left), || arrange(x, right));
}

fn span(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
        [low.min(value), high.max(value)]
    })
}

impl Index {
    /// The cuts are measured from the rows, so the search is exact in any order; [`arrange`] only makes it fast.
    pub fn new(x: &Matrix) -> Self {
        let points = Points::all(x.as_ref());
        let mut index = Self {
            cuts: Vec::new(),
            screen: None,
            points,
            width: x.ncols(),
        };
        if uses_tree(x.as_ref()) {
            index.cuts.resize(index.points.blocks(), Cut::default());
            index.measure(x, 0..index.points.blocks());
        } else {
            index.screen = Screen::new(x);
        }
        index
    }

    /// Sets the cuts among these blocks, and returns each column's span.
    fn measure(&mut self, x: &Matrix, blocks: Range<usize>) -> Vec<[f64; 2]> {
        if blocks.len() == 1 {
            let rows = blocks.start * LANES..x.nrows().min(blocks.end * LANES);
            return (0..x.ncols())
                .map(|j| span(x.column(j)[rows.clone()].iter().copied()))
                .collect();
        }
        let middle = blocks.start + blocks.len() / 2;
        let left = self.measure(x, blocks.start..middle);
        let right = self.measure(x, middle..blocks.end);
        let merit = |j: usize| (left[j][1] <= right[j][0], right[j][1] - left[j][0]);
        let column =
            (1..x.ncols()).fold(0, |best, j| if merit(j) > merit(best) { j } else { best });
        self.cuts[middle] = Cut {
            column,
            edges: [left[column][1], right[column][0]],
        };
        left.iter()
            .zip(right)
            .map(|(left, right)| [left[0].min(right[0]), left[1].max(right[1])])
            .collect()
    }

    /// The block where a query's search starts. Queries in this order share their memory.
    pub fn home(&self, x: &Matrix, row: usize) -> usize {
        let mut blocks = 0..self.cuts.len();
        while blocks.len() > 1 {
            let middle = blocks.start + blocks.len() / 2;
            let cut = self.cuts[middle];
            blocks = if x[(row, cut.column)] < cut.edges[1] {
                blocks.start..middle
            } else {
                middle..blocks.end
            };
        }
        blocks.start
    }

    /// Fills one `Nearest` for each query.
    pub fn search(&self, queries: &Queries, found: &mut [Nearest]) {
        let mut gaps = vec![0.0; self.width];
        let last = found.len().saturating_sub(1);
        if let Some(screen) = &self.screen {
            let probe = |first: usize| {
                screen.probe(std::array::from_fn(|at| queries.row(last.min(first + at))))
            };
            if let Some(probes) = (0..found.len())
                .step_by(ABREAST)
                .map(probe)
                .collect::<Option<Vec<_>>>()
            {
                return self.scan(screen, &probes, queries, found);
            }
        }
        for (at, found) in found.iter_mut().enumerate() {
            self.descend(
                0..self.points.blocks(),
                queries.row(at),
                &mut gaps,
                0.0,
                found,
            );
        }
    }

    /// Finds candidates by their bounds, and then measures only those.
    fn scan(&self, screen: &Screen, probes: &[Probes], queries: &Queries, found: &mut [Nearest]) {
        let blocks = self.points.blocks();
        let tile = TILE_VALUES.div_ceil(LANES * self.width.max(1));
        found.iter_mut().enumerate().for_each(|(at, nearest)| {
            nearest.slack = screen.slack(&probes[at / ABREAST], at % ABREAST)
        });
        vectorized(
            #[inline(always)]
            || {
                for first in (0..blocks).step_by(tile) {
                    for (found, probes) in found.chunks_mut(ABREAST).zip(probes) {
                        for block in first..blocks.min(first + tile) {
                            let limits = std::array::from_fn(|at| {
                                found.get(at).map_or(f64::NAN, |nearest| nearest.bound)
                            });
                            screen.scan(
                                block,
                                probes,
                                limits,
                                #[inline(always)]
                                |at, bounds| found[at].offer(bounds, block, self.points.count()),
                            );
                        }
                    }
                }
                for (at, found) in found.iter_mut().enumerate() {
                    found.settle(
                        #[inline(always)]
                        |point| {
                            squared_distance(
                                self.points.block(point / LANES),
                                point % LANES,
                                queries.row(at),
                            )
                        },
                    );
                }
            },
        );
    }

    /// `gaps` holds the least squared distance, along each column, from the query to these blocks, and `least` their sum.
    fn descend(
        &self,
        blocks: Range<usize>,
        query: &[f64],
        gaps: &mut [f64],
        least: f64,
        found: &mut Nearest,
    ) {
        if blocks.len() <= LEAF_BLOCKS || self.cuts.is_empty() {
            return vectorized(
                #[inline(always)]
                || {
                    for block in blocks {
                        found.offer(
                            &squared_distances(self.points.block(block), query),
                            block,
                            self.points.count(),
                        );
                    }
                },
            );
        }
        let middle = blocks.start + blocks.len() / 2;
        let Cut { column, edges } = self.cuts[middle];
        let left = (query[column] - edges[0], blocks.start..middle);
        let right = (edges[1] - query[column], middle..blocks.end);
        let (near, (gap, far)) = std::hint::select_unpredictable(
            left.0 < right.0,
            (left.1.clone(), right.clone()),
            (right.1, left),
        );
        self.descend(near, query, gaps, least, found);
        let before = gaps[column];
        let gap = gaps[column].max(gap.max(0.0).powi(2));
        if least + (gap - before) <= found.bound {
            gaps[column] = gap;
            self.descend(far, query, gaps, least + (gap - before), found);
            gaps[column] = before;
        }
    }
}

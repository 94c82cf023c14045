//! A list of ascending numbers, one for each row, that costs memory only where it skips.

use std::ops::Range;

/// The numbers of some rows, such as their lines in a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RowNumbers {
    /// The (position, number) at which each run of consecutive numbers starts.
    runs: Vec<(usize, usize)>,
    count: usize,
}

impl RowNumbers {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The number at a position.
    pub fn get(&self, position: usize) -> Option<usize> {
        let (start, number) = self.runs[self
            .runs
            .partition_point(|run| run.0 <= position)
            .checked_sub(1)?];
        (position < self.count).then_some(number + position - start)
    }

    /// The numbers, in order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        let ends = self
            .runs
            .iter()
            .skip(1)
            .map(|run| run.0)
            .chain([self.count]);
        self.runs
            .iter()
            .zip(ends)
            .flat_map(|(&(start, number), end)| number..number + end - start)
    }

    /// The positions whose number is more than one above the number before.
    pub(crate) fn skips(&self) -> impl Iterator<Item = usize> + '_ {
        self.runs.iter().skip(1).map(|run| run.0)
    }

    /// For each of some ascending `others`, how many of these numbers are below it.
    pub(crate) fn counts_below(&self, others: &[usize]) -> Vec<usize> {
        let mut numbers = self.iter().peekable();
        let mut count = 0;
        let below = |other: &usize| {
            count += std::iter::from_fn(|| numbers.next_if(|number| number < other)).count();
            count
        };
        others.iter().map(below).collect()
    }

    /// The numbers at these ascending positions.
    pub(crate) fn pick(&self, positions: &[usize]) -> Self {
        if positions.len() == self.count {
            return self.clone();
        }
        positions
            .iter()
            .filter_map(|&position| self.get(position))
            .collect()
    }
}

impl From<Range<usize>> for RowNumbers {
    fn from(numbers: Range<usize>) -> Self {
        let first = numbers.clone().next();
        Self {
            runs: first.map(|number| (0, number)).into_iter().collect(),
            count: numbers.len(),
        }
    }
}

impl Extend<usize> for RowNumbers {
    fn extend<I: IntoIterator<Item = usize>>(&mut self, numbers: I) {
        for number in numbers {
            if self
                .runs
                .last()
                .is_none_or(|&(start, first)| first + self.count - start != number)
            {
                self.runs.push((self.count, number));
            }
            self.count += 1;
        }
    }
}

impl FromIterator<usize> for RowNumbers {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Self {
        let mut all = Self::default();
        all.extend(numbers);
        all
    }
}

impl<const N: usize> PartialEq<[usize; N]> for RowNumbers {
    fn eq(&self, other: &[usize; N]) -> bool {
        self.iter().eq(other.iter().copied())
    }
}

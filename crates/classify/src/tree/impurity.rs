//! How mixed a node is, and what a split gains: the fall in weight × impurity.
//!
//! Gini is 1 − Σp², entropy −Σp·log p, and for a number the impurity is the variance.
//! Cost: O(classes) a split. Invariant: except under the unweighted Gini, no gain is negative beyond rounding.

/// What a tree's splits minimise when it predicts classes. For a number they minimise the squared error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Impurity {
    /// The children's Gini indices, each weighted by its size.
    #[default]
    Gini,
    /// The children's entropies, each weighted by its size.
    Entropy,
    /// The plain sum of the children's Gini indices, as in Wasserman's *All of Statistics*. It favours tiny pure leaves.
    UnweightedGini,
}

impl Impurity {
    /// The impurity of a node with these class weights.
    ///
    /// ```
    /// assert!((classify::Impurity::Gini.of(&[90.0, 10.0]) - 0.18).abs() < 1e-15);
    /// ```
    pub fn of(self, class_weights: &[f64]) -> f64 {
        let total: f64 = class_weights.iter().sum();
        self.weighted(class_weights.iter().copied(), total) / total
    }

    /// Weight × impurity.
    fn weighted(self, class_weights: impl Iterator<Item = f64>, total: f64) -> f64 {
        match self {
            Self::Entropy => class_weights
                .filter(|&weight| weight > 0.0)
                .map(|weight| weight * (total / weight).ln())
                .sum(),
            _ => {
                class_weights
                    .map(|weight| weight * (total - weight))
                    .sum::<f64>()
                    / total
            }
        }
    }
}

/// One row of a node.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The observations that it stands for, which is what the leaf minima count.
    pub copies: f64,
    pub weight: f64,
    /// Its class, or its response less the node's mean.
    pub value: f64,
}

/// The totals of some rows.
#[derive(Clone, Debug)]
pub(super) struct Tally {
    pub copies: f64,
    pub weight: f64,
    /// Each class's weight, or the weighted sum of the values.
    pub sums: Vec<f64>,
}

/// `Some` impurity for classes, and `None` for a number.
pub(super) type Measure = Option<Impurity>;

impl Tally {
    pub fn empty(classes: usize) -> Self {
        Self {
            copies: 0.0,
            weight: 0.0,
            sums: vec![0.0; classes.max(1)],
        }
    }

    pub fn clear(&mut self) {
        self.copies = 0.0;
        self.weight = 0.0;
        self.sums.fill(0.0);
    }

    pub fn add_row(&mut self, row: Row) {
        self.copies += row.copies;
        self.weight += row.weight;
        match &mut self.sums[..] {
            [sum] => *sum += row.weight * row.value,
            classes => classes[row.value as usize] += row.weight,
        }
    }

    pub fn add_rows(&mut self, rows: &[Row]) {
        let [first, second] = &mut self.sums[..] else {
            return rows.iter().for_each(|&row| self.add_row(row));
        };
        // With two classes the sums can stay in registers.
        let add = |sums: [f64; 3], row: &Row| {
            [
                sums[0] + row.copies,
                sums[1] + row.weight * (1.0 - row.value),
                sums[2] + row.weight * row.value,
            ]
        };
        [self.copies, *first, *second] = rows.iter().fold([self.copies, *first, *second], add);
        self.weight = *first + *second;
    }

    pub fn add(&mut self, other: &Self) {
        self.copies += other.copies;
        self.weight += other.weight;
        self.sums
            .iter_mut()
            .zip(&other.sums)
            .for_each(|(sum, other)| *sum += other);
    }

    /// The gain from parting `left` from the rest of these rows.
    pub fn gain(&self, left: &Self, measure: Measure) -> f64 {
        let left_weight = left.weight;
        let right_weight = self.weight - left.weight;
        let Some(impurity) = measure else {
            let excess = left.sums[0] * self.weight - self.sums[0] * left_weight;
            return excess * excess / (left_weight * right_weight * self.weight);
        };
        let whole = impurity.weighted(self.sums.iter().copied(), self.weight);
        let on_left = impurity.weighted(left.sums.iter().copied(), left_weight);
        let on_right = impurity.weighted(
            self.sums
                .iter()
                .zip(&left.sums)
                .map(|(all, left)| all - left),
            right_weight,
        );
        match impurity {
            Impurity::UnweightedGini => {
                whole - self.weight * (on_left / left_weight + on_right / right_weight) / 2.0
            }
            _ => whole - on_left - on_right,
        }
    }
}

//! The options of trees and their ensembles.

use clap::{Args, ValueEnum};
use outsample::AnyLearner;
use outsample::classify::{AdaBoost, Bagging, Boosting, Forest, Impurity, Tree};
use outsample::risk::Simpler::{Larger, Smaller};

use super::knobs::{Knob, count, positive, share, turn};
use crate::fit::FitOptions;

#[derive(Args)]
struct GrowthOptions {
    /// What the splits minimise, for classes
    #[arg(long, value_name = "KIND", default_value = "gini")]
    impurity: ImpurityName,

    /// The most splits from the root to a leaf [default: no limit; 1 for adaboost]
    #[arg(long, value_name = "D,…", value_delimiter = ',', value_parser = count)]
    max_depth: Vec<usize>,

    /// The fewest rows in a leaf [default: 1]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = count)]
    min_leaf: Vec<usize>,

    /// The fewest rows in a node that is split [default: 2]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = count)]
    min_split: Vec<usize>,

    /// The least that a split must gain, as a share of the root's impurity [default: 0]
    #[arg(long, value_name = "X,…", value_delimiter = ',', value_parser = share)]
    min_gain: Vec<f64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ImpurityName {
    Gini,
    Entropy,
    UnweightedGini,
}

impl GrowthOptions {
    fn each(&self, tree: Tree, finish: &dyn Fn(Tree) -> AnyLearner) -> AnyLearner {
        let impurity = match self.impurity {
            ImpurityName::Gini => Impurity::Gini,
            ImpurityName::Entropy => Impurity::Entropy,
            ImpurityName::UnweightedGini => Impurity::UnweightedGini,
        };
        let knobs = [
            Knob::count("max-depth", &self.max_depth, Smaller, Tree::max_depth),
            Knob::count("min-leaf", &self.min_leaf, Larger, Tree::min_leaf),
            Knob::count("min-split", &self.min_split, Larger, Tree::min_split),
            Knob::number("min-gain", &self.min_gain, Larger, Tree::min_gain),
        ];
        turn(tree.impurity(impurity), &knobs, finish)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct TreeOptions {
    /// Prune to at most this many leaves [default: tuned]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = count)]
    leaves: Option<Vec<usize>>,

    /// Keep every leaf
    #[arg(long, conflicts_with = "leaves")]
    no_prune: bool,

    #[command(flatten)]
    growth: GrowthOptions,
}

impl TreeOptions {
    pub fn learner(&self) -> AnyLearner {
        let tree = if self.no_prune { Tree::default().unpruned() } else { Tree::default() };
        self.growth.each(self.leaves.clone().into_iter().fold(tree, Tree::leaf_grid), &AnyLearner::new)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ForestOptions {
    /// The number of trees
    #[arg(long, value_name = "B,…", value_delimiter = ',', value_parser = count, default_value = "200")]
    trees: Vec<usize>,

    /// The columns drawn at each split [default: √k for forest; all for bagging]
    #[arg(long, value_name = "M,…", value_delimiter = ',', value_parser = count)]
    candidates: Vec<usize>,

    /// Measure how much each column matters, by shuffling it among the out-of-bag rows
    #[arg(long)]
    pub importance: bool,

    #[command(flatten)]
    growth: GrowthOptions,
}

impl ForestOptions {
    pub fn forest(&self, seed: u64) -> AnyLearner {
        let knobs = [
            Knob::count("trees", &self.trees, Smaller, Forest::trees),
            Knob::count("candidates", &self.candidates, Smaller, Forest::candidates),
        ];
        self.growth.each(Tree::default(), &|tree| turn(Forest::new(tree).seed(seed), &knobs, &AnyLearner::new))
    }

    pub fn bagging(&self, seed: u64) -> AnyLearner {
        if !self.candidates.is_empty() {
            return self.forest(seed);
        }
        let knobs = [Knob::count("trees", &self.trees, Smaller, Bagging::bags)];
        self.growth
            .each(Tree::default().unpruned(), &|tree| turn(Bagging::new(tree).seed(seed), &knobs, &AnyLearner::new))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct AdaBoostOptions {
    /// The most rounds [default: 200]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = count)]
    rounds: Vec<usize>,

    /// The factor on each round's say [default: 1]
    #[arg(long, value_name = "X,…", value_delimiter = ',', value_parser = positive)]
    learning_rate: Vec<f64>,

    #[command(flatten)]
    growth: GrowthOptions,
}

impl AdaBoostOptions {
    pub fn learner(&self) -> AnyLearner {
        let knobs = [
            Knob::count("rounds", &self.rounds, Smaller, AdaBoost::rounds),
            Knob::number("learning-rate", &self.learning_rate, Smaller, AdaBoost::learning_rate),
        ];
        self.growth
            .each(Tree::default().max_depth(1).unpruned(), &|tree| turn(AdaBoost::new(tree), &knobs, &AnyLearner::new))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct BoostingOptions {
    /// The number of rounds [default: found by early stopping on the folds]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = count)]
    rounds: Option<Vec<usize>>,

    /// The share of each tree's step that is taken [default: 0.1]
    #[arg(long, value_name = "X,…", value_delimiter = ',', value_parser = positive)]
    learning_rate: Vec<f64>,

    /// The most leaves in a tree [default: 31]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = count)]
    leaves: Vec<usize>,

    /// The fewest rows in a leaf [default: 20]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = count)]
    min_leaf: Vec<usize>,
}

impl BoostingOptions {
    pub fn stops_early(&self) -> bool {
        self.rounds.is_none()
    }

    pub fn learner(&self, options: &FitOptions, seed: u64) -> AnyLearner {
        let knobs = [
            Knob::number("learning-rate", &self.learning_rate, Smaller, Boosting::learning_rate),
            Knob::count("leaves", &self.leaves, Smaller, Boosting::leaves),
            Knob::count("min-leaf", &self.min_leaf, Larger, Boosting::min_leaf),
        ];
        let boosting = Boosting::default().stopping_on(options.folding(seed));
        turn(self.rounds.clone().into_iter().fold(boosting, Boosting::round_grid), &knobs, &AnyLearner::new)
    }
}

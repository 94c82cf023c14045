//! The options of trees and their ensembles.

use clap::{Args, ValueEnum};
use outsample::AnyLearner;
use outsample::classify::{AdaBoost, Bagging, Boosting, Forest, Impurity, Tree};
use outsample::risk::Simpler::{Larger, Smaller};

use super::knobs::{Knob, count, positive, share, turn};
use crate::Usage;
use crate::fit::{FitOptions, Recipe};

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

pub fn tree(own: &TreeOptions, _: &FitOptions) -> Result<Recipe, Usage> {
    let tree = if own.no_prune { Tree::default().unpruned() } else { Tree::default() };
    Ok(Recipe::new(own.growth.each(own.leaves.clone().into_iter().fold(tree, Tree::leaf_grid), &AnyLearner::new)))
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

    /// Measure how much each column matters, by shuffling it among rows that were left out
    #[arg(long)]
    importance: bool,

    #[command(flatten)]
    growth: GrowthOptions,
}

pub fn forest(own: &ForestOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    let knobs = [
        Knob::count("trees", &own.trees, Smaller, Forest::trees),
        Knob::count("candidates", &own.candidates, Smaller, Forest::candidates),
    ];
    let of = |tree| turn(Forest::new(tree).seed(common.seed), &knobs, &AnyLearner::new);
    Ok(Recipe { importances: own.importance, ..Recipe::new(own.growth.each(Tree::default(), &of)) })
}

pub fn bagging(own: &ForestOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    if !own.candidates.is_empty() {
        return forest(own, common);
    }
    let knobs = [Knob::count("trees", &own.trees, Smaller, Bagging::bags)];
    let of = |tree| turn(Bagging::new(tree).seed(common.seed), &knobs, &AnyLearner::new);
    Ok(Recipe { importances: own.importance, ..Recipe::new(own.growth.each(Tree::default().unpruned(), &of)) })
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

pub fn adaboost(own: &AdaBoostOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    let knobs = [
        Knob::count("rounds", &own.rounds, Smaller, AdaBoost::rounds),
        Knob::number("learning-rate", &own.learning_rate, Smaller, AdaBoost::learning_rate),
    ];
    let of = |tree| turn(AdaBoost::new(tree).calibrated_on(common.folding()), &knobs, &AnyLearner::new);
    Ok(Recipe::new(own.growth.each(Tree::default().max_depth(1).unpruned(), &of)))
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

pub fn boosting(own: &BoostingOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    let knobs = [
        Knob::number("learning-rate", &own.learning_rate, Smaller, Boosting::learning_rate),
        Knob::count("leaves", &own.leaves, Smaller, Boosting::leaves),
        Knob::count("min-leaf", &own.min_leaf, Larger, Boosting::min_leaf),
    ];
    let boosting =
        own.rounds.clone().into_iter().fold(Boosting::default().stopping_on(common.folding()), Boosting::round_grid);
    Ok(Recipe { learner_splits: own.rounds.is_none(), ..Recipe::new(turn(boosting, &knobs, &AnyLearner::new)) })
}

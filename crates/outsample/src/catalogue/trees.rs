//! Trees and their ensembles.

use classify::{AdaBoost, Bagging, Boosting, Forest, Impurity, PruneBy, Tree};
use risk::Simpler::{Larger, Smaller};
use risk::{AnyLearner, Task};
use serde_json::Value;

use super::Domain::{self, Choice, NonNegative, Positive, Share};
use super::arguments::Setter;
use super::entry::any;
use super::{Arguments, Context, Entry, Parameter, Recipe, Usage, cost};

const COUNT: Domain = Domain::COUNT;
/// A comparison's forest. Twice as many trees lower its loss by under 1%, and it is fitted many times.
const COMPARED_TREES: usize = 100;

const GROWTH: &[Parameter] = &[
    Parameter::one(
        "impurity",
        "KIND",
        Choice(&["gini", "entropy", "unweighted-gini"]),
        "What the splits minimise, for classes",
    )
    .or("gini"),
    Parameter::list(
        "max-depth",
        "D,…",
        COUNT,
        "The most splits from the root to a leaf (default: no limit; 1 for adaboost)",
    ),
    Parameter::list(
        "min-leaf",
        "N,…",
        COUNT,
        "The fewest rows in a leaf (default: 1; 5 in a forest for a number)",
    ),
    Parameter::list(
        "min-split",
        "N,…",
        COUNT,
        "The fewest rows in a node that is split (default: 2)",
    ),
    Parameter::list(
        "min-gain",
        "X,…",
        Share,
        "The least that a split must gain, as a share of the root's impurity (default: 0)",
    ),
];
const BAGS: &[Parameter] = &[
    Parameter::list("trees", "B,…", COUNT, "The number of trees").or("200"),
    Parameter::list(
        "candidates",
        "M,…",
        COUNT,
        "The columns drawn at each split (default: for a forest √k, or k/2 for a number; all for bagging)",
    ),
];

pub(super) const TREE: Entry = Entry::new(
    "tree",
    "A decision tree, pruned by cross-validation",
    &[
        &[
            Parameter::list(
                "leaves",
                "N,…",
                COUNT,
                "Prune to at most this many leaves (default: tuned)",
            ),
            Parameter::one("prune-by", "LOSS", Choice(&["brier", "error-rate"]), "The loss that classes are pruned by (default: brier; error-rate if ⟨leaves⟩ is given)"),
Parameter::flag("no-prune", "Keep every leaf"),
        ],
        GROWTH,
    ],
    |arguments, _| {
        Usage::refuse(
            arguments.has("no-prune") && (arguments.has("leaves") || arguments.has("prune-by")),
"⟨no-prune⟩ cannot be used with ⟨leaves⟩ or ⟨prune-by⟩",
)?;
let tree = match arguments.word("prune-by") {
Some("brier") => Tree::default().prune_by(PruneBy::Brier),
Some(_) => Tree::default().prune_by(PruneBy::ErrorRate),
None if arguments.has("no-prune") => Tree::default().unpruned(),
None => Tree::default(),
};
Ok(Recipe::of_trees(
            Task::Either,
            grown(
                arguments,
                arguments.with_counts("leaves", tree, Tree::leaf_grid),
                &any,
            ),
        ))
    },
)
.compared_with(|rows, for_classes| larger_leaves(rows).into_iter().chain(for_classes.then(|| ("prune-by", "brier".into()))).collect())
.costing(cost::tree);

pub(super) const FOREST: Entry = Entry::new("forest", "A random forest", &[BAGS, GROWTH], forest)
    .compared_with(|rows, for_classes| {
        let leaves = if for_classes {
            Vec::new()
        } else {
            larger_leaves(rows)
        };
        leaves
            .into_iter()
            .chain([("trees", COMPARED_TREES.into())])
            .collect()
    })
    .costing(cost::forest);

pub(super) const BAGGING: Entry = Entry::new(
    "bagging",
    "Trees on bootstrap samples",
    &[BAGS, GROWTH],
    |arguments, context| {
        if arguments.has("candidates") {
            return forest(arguments, context);
        }
        let setters: [Setter<Bagging<Tree>>; 1] = [("trees", Smaller, |bagging, trees| {
            bagging.bags(trees as usize)
        })];
        let of = |tree| arguments.grid(Bagging::new(tree).seed(context.seed), &setters, &any);
        let learner = grown(arguments, Tree::default().unpruned(), &of);
        Ok(Recipe::of_trees(Task::Either, learner))
    },
);

pub(super) const ADABOOST: Entry = Entry::new(
    "adaboost",
    "AdaBoost on stumps, or on deeper trees",
    &[
        &[
            Parameter::list("rounds", "N,…", COUNT, "The most rounds (default: 200)"),
            Parameter::list(
                "learning-rate",
                "X,…",
                Positive,
                "The factor on each round's weight in the vote (default: 1)",
            ),
        ],
        GROWTH,
    ],
    |arguments, context| {
        let setters: [Setter<AdaBoost<Tree>>; 2] = [
            ("rounds", Smaller, |boost, rounds| {
                boost.rounds(rounds as usize)
            }),
            ("learning-rate", Smaller, AdaBoost::learning_rate),
        ];
        let of = |tree| {
            arguments.grid(
                AdaBoost::new(tree).calibrated_on(context.folds),
                &setters,
                &any,
            )
        };
        Ok(Recipe::of_trees(
            Task::Classification,
            grown(arguments, Tree::default().max_depth(1).unpruned(), &of),
        ))
    },
);

pub(super) const BOOSTING: Entry = Entry::new(
    "boosting",
    "Gradient-boosted trees, with early stopping",
    &[&[
        Parameter::list(
            "rounds",
            "N,…",
            COUNT,
            "The number of rounds (default: found by early stopping on the folds). Given this, nothing else is tuned, and it is not regularised",
),
Parameter::flag("regularized", "Keep the default's sampling, penalty and noise although ⟨rounds⟩ is given"),
Parameter::list("learning-rate", "X,…", Positive, "The share of each tree's step that is taken (default: tuned; 0.1 with ⟨rounds⟩)"),
Parameter::list("leaves", "N,…", COUNT, "The most leaves in a tree (default: tuned; 31 with ⟨rounds⟩)"),
Parameter::list("min-leaf", "N,…", COUNT, "The fewest rows in a leaf (default: 5 if regularised, otherwise 20)"),
Parameter::list("row-share", "X,…", Share, "About the share of the rows that each tree sees (default: 0.6 if regularised, otherwise 1)"),
Parameter::list("column-share", "X,…", Share, "The share of the columns that each split chooses among (default: 0.7 if regularised, otherwise 1)"),
Parameter::list("l2", "X,…", NonNegative, "The penalty on each leaf's squared value (default: 1 if regularised, otherwise 0)"),
Parameter::list("split-noise", "X,…", NonNegative, "The noise on each split's t statistic (default: 1 if regularised, otherwise 0)"),
]],
|arguments, context| {
let setters: [Setter<Boosting>; 7] = [
("learning-rate", Smaller, Boosting::learning_rate),
("leaves", Smaller, |boosting, leaves| boosting.leaves(leaves as usize)),
("min-leaf", Larger, |boosting, rows| boosting.min_leaf(rows as usize)),
("row-share", Smaller, Boosting::row_share),
("column-share", Smaller, Boosting::column_share),
("l2", Larger, Boosting::l2),
("split-noise", Larger, Boosting::split_noise),
];
let mut boosting = Boosting::default().seed(context.seed).stopping_on(context.folds);
if arguments.has("regularized") {
boosting = boosting.regularized();
}
let boosting = arguments.with_counts("rounds", boosting, Boosting::round_grid);
let learner = arguments.grid(boosting, &setters, &any);
        Ok(Recipe {
            learner_splits: !arguments.has("rounds"),
            ..Recipe::of_trees(Task::Either, learner)
        })
    },
)
.compared_with(|_, _| vec![("regularized", true.into())])
.costing(cost::boosting);

/// Leaves of a few rows give poor probabilities and noisy means, and on many rows they are most of the work.
fn larger_leaves(rows: usize) -> Vec<(&'static str, Value)> {
    vec![("min-leaf", 5.max(rows / 2000).into())]
}

fn forest(arguments: &Arguments, context: &Context) -> Result<Recipe, Usage> {
    let setters: [Setter<Forest>; 2] = [
        ("trees", Smaller, |forest, trees| {
            forest.trees(trees as usize)
        }),
        ("candidates", Smaller, |forest, candidates| {
            forest.candidates(candidates as usize)
        }),
    ];
    let of = |tree| arguments.grid(Forest::new(tree).seed(context.seed), &setters, &any);
    let learner = grown(arguments, Tree::default(), &of);
    Ok(Recipe::of_trees(Task::Either, learner))
}

/// `finish` of the tree at each way of growing it.
fn grown(arguments: &Arguments, tree: Tree, finish: &dyn Fn(Tree) -> AnyLearner) -> AnyLearner {
    let impurity = match arguments.word("impurity") {
        Some("entropy") => Impurity::Entropy,
        Some("unweighted-gini") => Impurity::UnweightedGini,
        _ => Impurity::Gini,
    };
    let setters: [Setter<Tree>; 4] = [
        ("max-depth", Smaller, |tree, depth| {
            tree.max_depth(depth as usize)
        }),
        ("min-leaf", Larger, |tree, rows| {
            tree.min_leaf(rows as usize)
        }),
        ("min-split", Larger, |tree, rows| {
            tree.min_split(rows as usize)
        }),
        ("min-gain", Larger, Tree::min_gain),
    ];
    arguments.grid(tree.impurity(impurity), &setters, finish)
}

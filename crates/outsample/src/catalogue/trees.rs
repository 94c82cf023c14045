//! Trees and their ensembles.

use classify::{AdaBoost, Bagging, Boosting, Forest, Impurity, Tree};
use risk::Simpler::{Larger, Smaller};
use risk::{AnyLearner, Task};
use serde_json::Value;

use super::Domain::{self, Choice, Positive, Share};
use super::arguments::Setter;
use super::entry::any;
use super::{Arguments, Context, Entry, Parameter, Recipe, Usage, cost};

const COUNT: Domain = Domain::COUNT;
/// The rounds that a comparison tunes over, in steps of about a half.
const COMPARED_ROUNDS: [usize; 12] = [3, 6, 10, 15, 22, 33, 50, 75, 110, 160, 230, 300];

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
        "The fewest rows in a leaf (default: 1)",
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
        "The columns drawn at each split (default: √k for forest; all for bagging)",
    ),
    Parameter::flag(
        "importance",
        "Measure how much each column matters, by shuffling it among rows that were left out",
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
            Parameter::flag("no-prune", "Keep every leaf"),
        ],
        GROWTH,
    ],
    |arguments, _| {
        Usage::refuse(
            arguments.has("no-prune") && arguments.has("leaves"),
            "⟨no-prune⟩ cannot be used with ⟨leaves⟩",
        )?;
        let tree = if arguments.has("no-prune") {
            Tree::default().unpruned()
        } else {
            Tree::default()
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
.compared_with(|rows, _| larger_leaves(rows))
.costing(cost::tree);

pub(super) const FOREST: Entry = Entry::new("forest", "A random forest", &[BAGS, GROWTH], forest)
    .compared_with(|rows, for_classes| {
        if for_classes {
            Vec::new()
        } else {
            larger_leaves(rows)
        }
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
        Ok(Recipe {
            importances: arguments.has("importance"),
            ..Recipe::of_trees(Task::Either, learner)
        })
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
            "The number of rounds (default: found by early stopping on the folds)",
        ),
        Parameter::list(
            "learning-rate",
            "X,…",
            Positive,
            "The share of each tree's step that is taken (default: 0.1)",
        ),
        Parameter::list(
            "leaves",
            "N,…",
            COUNT,
            "The most leaves in a tree (default: 31)",
        ),
        Parameter::list(
            "min-leaf",
            "N,…",
            COUNT,
            "The fewest rows in a leaf (default: 20)",
        ),
    ]],
    |arguments, context| {
        let setters: [Setter<Boosting>; 3] = [
            ("learning-rate", Smaller, Boosting::learning_rate),
            ("leaves", Smaller, |boosting, leaves| {
                boosting.leaves(leaves as usize)
            }),
            ("min-leaf", Larger, |boosting, rows| {
                boosting.min_leaf(rows as usize)
            }),
        ];
        let boosting = arguments.with_counts(
            "rounds",
            Boosting::default().stopping_on(context.folds),
            Boosting::round_grid,
        );
        let learner = arguments.grid(boosting, &setters, &any);
        Ok(Recipe {
            learner_splits: !arguments.has("rounds"),
            ..Recipe::of_trees(Task::Either, learner)
        })
    },
)
.compared_with(|rows, _| {
    vec![
        ("rounds", COMPARED_ROUNDS.to_vec().into()),
        ("leaves", cost::boosting_leaves(rows).into()),
        // A tiny table must still be able to split.
        ("min-leaf", (rows / 10).clamp(1, 20).into()),
    ]
})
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
    Ok(Recipe {
        importances: arguments.has("importance"),
        ..Recipe::of_trees(Task::Either, learner)
    })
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

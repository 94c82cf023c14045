//! The classifiers that model each class: the discriminants and naive Bayes.

use classify::{Density, Fisher, Lda, NaiveBayes, Qda, Shrinkage};
use risk::Simpler::Larger;
use risk::{AnyLearner, AnyModel, Task, Tunable};
use serde_json::Value;

use super::Domain::{Choice, NonNegativeOrAuto, Positive};
use super::entry::any;
use super::{Arguments, Entry, Parameter, Recipe, Usage, cost};

pub(super) const PRIORS: &[Parameter] = &[Parameter::list(
    "priors",
    "P0,P1,…",
    Positive,
    "A prior for each class, in their order (default: their shares of the rows; equal for Fisher's rules)",
)];
const DISCRIMINANT: &[&[Parameter]] = &[
    PRIORS,
    &[Parameter::list(
        "shrinkage",
        "auto|X,…",
        NonNegativeOrAuto,
        "Shrink the covariance: by a share from 0 to 1, or by Ledoit and Wolf's estimate",
    )],
];

pub(super) const LDA: Entry = Entry::new(
    "lda",
    "Linear discriminant analysis",
    DISCRIMINANT,
    |arguments, _| discriminant(arguments, Lda::shrinkage, Lda::priors),
)
.compared_with(shrunk)
.costing(cost::discriminant);

pub(super) const QDA: Entry = Entry::new(
    "qda",
    "Quadratic discriminant analysis",
    DISCRIMINANT,
    |arguments, _| discriminant(arguments, Qda::shrinkage, Qda::priors),
)
.compared_with(shrunk)
.costing(cost::discriminant);

pub(super) const FISHER: Entry = Entry::new(
    "fisher",
    "Fisher's discriminant, for two classes",
    DISCRIMINANT,
    |arguments, _| {
        discriminant(arguments, Fisher::shrinkage, Fisher::priors).map(Recipe::of_fisher)
    },
);

pub(super) const NAIVE_BAYES: Entry = Entry::new(
    "naive-bayes",
    "Naive Bayes: columns taken to be independent within each class",
    &[
        &[
            Parameter::one(
                "density",
                "KIND",
                Choice(&["gaussian", "kernel", "multinomial"]),
                "How a numeric column is distributed within a class",
            )
            .or("gaussian"),
            Parameter::list(
                "smoothing",
                "X,…",
                Positive,
                "What is added to the count of each level or multinomial column (default: 1)",
            ),
        ],
        PRIORS,
    ],
    |arguments, _| {
        let bayes = NaiveBayes::default().density(match arguments.word("density") {
            Some("kernel") => Density::Kernel,
            Some("multinomial") => Density::Multinomial,
            _ => Density::Gaussian,
        });
        let bayes = arguments.with_numbers("priors", bayes, NaiveBayes::priors);
        Ok(Recipe::new(
            Task::Classification,
            arguments.grid(bayes, &[("smoothing", Larger, NaiveBayes::smoothing)], &any),
        ))
    },
)
.costing(cost::naive_bayes);

/// Without shrinkage, one column that is constant in a class would cost a comparison the model.
fn shrunk(_: usize, _: bool) -> Vec<(&'static str, Value)> {
    vec![("shrinkage", "auto".into())]
}

/// Whether the shrinkage is `auto`, and not a list of numbers.
pub(super) fn shrinks_automatically(arguments: &Arguments) -> Result<bool, Usage> {
    let is_auto = arguments.word("shrinkage").is_some();
    Usage::refuse(
        is_auto && !arguments.numbers("shrinkage").is_empty(),
        "⟨shrinkage⟩ takes `auto` or numbers, not both",
    )?;
    Ok(is_auto)
}

/// The recipe of the learner that has these two setters.
fn discriminant<L: Default + Tunable<Model: Into<AnyModel>> + 'static>(
    arguments: &Arguments,
    shrink: fn(L, Shrinkage) -> L,
    priors: fn(L, Vec<f64>) -> L,
) -> Result<Recipe, Usage> {
    let usual = if shrinks_automatically(arguments)? {
        Shrinkage::Auto
    } else {
        Shrinkage::None
    };
    Usage::refuse(
        arguments
            .numbers("shrinkage")
            .iter()
            .any(|&share| share > 1.0),
        "⟨shrinkage⟩ is a share, from 0 to 1",
    )?;
    let make = |shrinkage| -> AnyLearner {
        any(arguments.with_numbers("priors", shrink(L::default(), shrinkage), priors))
    };
    let learner = arguments.grid(
        usual,
        &[("shrinkage", Larger, |_, share| Shrinkage::Fixed(share))],
        &make,
    );
    Ok(Recipe::new(Task::Classification, learner))
}

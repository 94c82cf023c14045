//! The options that choose a regression's standard errors, and Fama and MacBeth's regression.

use linear::FamaMacBeth;
use risk::{Robust, Task};

use super::Domain::{self, Choice, Text};
use super::entry::any;
use super::{Arguments, Entry, NamedColumns, Parameter, Recipe, Usage};

pub(super) const ERRORS: &[Parameter] = &[
    Parameter::one(
        "robust",
        "KIND",
        Choice(&["hc1", "hc3", "hac"]),
        "Standard errors that allow each row its own variance; hac is Newey–West's, or in a panel Driscoll–Kraay's",
    ),
    Parameter::one(
        "lags",
        "L",
        Domain::NATURAL,
        "The lags of ⟨robust hac⟩ (default: 1.3 times the root of the number of dates, or twice the label's horizon)",
    ),
    Parameter::list(
        "cluster",
        "A[,B]",
        Text,
        "Cluster the standard errors by one column, or by two",
    ),
    Parameter::flag(
        "classical-errors",
        "Keep R's standard errors even where weights, dates, groups or overdispersion show them to be too small",
    ),
];

/// The mean of each date's least-squares slopes. It needs a panel, so no comparison tries it.
pub const FAMA_MACBETH: Entry = Entry::new(
    "fama-macbeth",
    "Least squares on each date of a panel, with the slopes averaged over time",
    &[&[Parameter::one(
        "lags",
        "L",
        Domain::NATURAL,
        "Give Newey–West errors with this many lags (default: errors that allow for the labels' overlap)",
    )]],
    |arguments, _| {
        let learner = arguments
            .count("lags")
            .map_or_else(FamaMacBeth::default, |lags| {
                FamaMacBeth::default().lags(lags)
            });
        Ok(Recipe {
            is_for_inference: true,
            columns: NamedColumns {
                spares_entities: true,
                ..NamedColumns::default()
            },
            ..Recipe::new(Task::Regression, any(learner))
        })
    },
);

/// Whether any option names a kind of standard error.
pub(super) fn names_errors(arguments: &Arguments) -> bool {
    ERRORS.iter().any(|option| arguments.has(&option.name()))
}

pub(super) fn robust(arguments: &Arguments) -> Result<Option<Robust>, Usage> {
    let kinds = ["robust", "cluster", "classical-errors"]
        .into_iter()
        .filter(|name| arguments.has(name));
    Usage::refuse(
        kinds.count() > 1,
        "give only one of ⟨robust⟩, ⟨cluster⟩ and ⟨classical-errors⟩",
    )?;
    Usage::refuse(
        arguments.has("lags") && arguments.word("robust") != Some("hac"),
        "⟨lags⟩ needs ⟨robust hac⟩",
    )?;
    Usage::refuse(
        arguments.words("cluster").len() > 2,
        "⟨cluster⟩ takes one column or two",
    )?;
    Ok(arguments.word("robust").map(|kind| match kind {
        "hc1" => Robust::Hc1,
        "hc3" => Robust::Hc3,
        _ => Robust::Hac {
            lags: arguments.count("lags"),
        },
    }))
}

pub(super) fn named_columns(arguments: &Arguments) -> NamedColumns {
    let names = |option: &str| {
        arguments
            .words(option)
            .into_iter()
            .map(str::to_owned)
            .collect()
    };
    NamedColumns {
        spares_entities: false,
        clusters: names("cluster"),
        absorbed: names("absorb"),
        size: arguments
            .word("exposure")
            .or(arguments.word("trials"))
            .map(str::to_owned),
    }
}

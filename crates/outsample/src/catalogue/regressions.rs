//! The linear and generalised linear models.

use glm::link::Link;
use glm::{Glm, Logistic, PenalizedGlm, Poisson, Probit};
use linear::{ElasticNet, Ols, Pcr, Robust};
use risk::{AnyLearner, EveryLevel, Simpler, Task};

use super::Domain::{self, Choice, NonNegative, Share, Text};
use super::entry::any;
use super::{Arguments, Context, Entry, Parameter, Recipe, Usage, cost};

/// The elastic net's share of the lasso, unless told.
const ALPHA: f64 = 0.5;

const ERRORS: &[Parameter] = &[Parameter::flag(
    "classical-errors",
    "Keep R's standard errors even where dates, groups or overdispersion show them to be too small",
)];
const STRENGTH: &[Parameter] = &[
    Parameter::list(
        "lambda",
        "X,…",
        NonNegative,
        "The penalty's strength, or a list to tune over (default: tuned over 100 values)",
    ),
    Parameter::list(
        "unpenalized",
        "A,B",
        Text,
        "Predictors to leave out of the penalty",
    ),
];
const MIXTURE: &[Parameter] = &[Parameter::list(
    "alpha",
    "X,…",
    Share,
    "The lasso's share of the elastic net, or a list to tune over (default: 0.5)",
)];
const PENALTY: &[Parameter] = &[Parameter::one(
    "penalty",
    "KIND",
    Choice(&["ridge", "lasso", "elastic-net"]),
    "Shrink the slopes",
)];

pub(super) const OLS: Entry = Entry::new(
    "ols",
    "Least squares, with standard errors and tests",
    &[
        &[Parameter::one(
            "robust",
            "KIND",
            Choice(&["hc1", "hc3"]),
            "Standard errors that allow each row its own variance",
        )],
        ERRORS,
    ],
    |arguments, context| {
        let ols = Ols::default()
            .intercept(context.intercept)
            .classical_errors(arguments.has("classical-errors"));
        let ols = match arguments.word("robust") {
            Some("hc1") => ols.robust(Robust::Hc1),
            Some(_) => ols.robust(Robust::Hc3),
            None => ols,
        };
        Ok(Recipe::for_inference(Task::Regression, any(ols)))
    },
)
.costing(cost::ols);

pub(super) const RIDGE: Entry = Entry::new(
    "ridge",
    "Ridge regression, which shrinks every slope; logistic for classes",
    &[STRENGTH],
    |arguments, context| Ok(penalized(0.0, arguments, context)),
)
.costing(cost::ridge);

pub(super) const LASSO: Entry = Entry::new(
    "lasso",
    "The lasso, which shrinks and sets many slopes to zero; logistic for classes",
    &[STRENGTH],
    |arguments, context| Ok(penalized(1.0, arguments, context)),
)
.costing(cost::lasso);

pub(super) const ELASTIC_NET: Entry = Entry::new(
    "elastic-net",
    "The elastic net, a mixture of ridge and the lasso; logistic for classes",
    &[MIXTURE, STRENGTH],
    |arguments, context| Ok(penalized(ALPHA, arguments, context)),
);

pub(super) const PCR: Entry = Entry::new(
    "pcr",
    "Regression on the leading principal components",
    &[&[Parameter::list(
        "components",
        "P,…",
        Domain::NATURAL,
        "The number of components, or a list to tune over (default: tuned)",
    )]],
    |arguments, context| {
        let pcr = Pcr::default()
            .intercept(context.intercept)
            .standardize(context.standardize);
        Ok(Recipe::linear(
            Task::Regression,
            any(arguments.with_counts("components", pcr, Pcr::component_grid)),
        ))
    },
)
.costing(cost::pcr);

pub(super) const LOGISTIC: Entry = Entry::new(
    "logistic",
    "Logistic regression, with odds ratios; multinomial for more than two classes",
    &[
        &[Parameter::flag(
            "firth",
            "Firth's correction, which gives finite estimates even when the classes are separated",
), Parameter::flag("ridge-if-separated", "If the classes are separated, add a slight ridge penalty and give no standard errors")],
        PENALTY,
        MIXTURE,
        STRENGTH,
        ERRORS,
    ],
    |arguments, context| {
        Usage::refuse(
            ["firth", "penalty", "ridge-if-separated"].into_iter().filter(|name| arguments.has(name)).count() > 1,
"give only one of ⟨firth⟩, ⟨penalty⟩ and ⟨ridge-if-separated⟩",
        )?;
        generalized(
            Logistic::default().firth(arguments.has("firth")).ridge_if_separated(arguments.has("ridge-if-separated")),
            Task::Classification,
            arguments,
            context,
        )
    },
)
// One reserved row of a rare level can separate all the rows, to which the chosen model is fitted in the end.
.compared_with(|_, _| vec![("ridge-if-separated", true.into())])
.costing(cost::logistic);

pub(super) const PROBIT: Entry = Entry::new(
    "probit",
    "Probit regression, for two classes",
    &[PENALTY, MIXTURE, STRENGTH, ERRORS],
    |arguments, context| generalized(Probit::default(), Task::Classification, arguments, context),
);

pub(super) const POISSON: Entry = Entry::new(
    "poisson",
    "Poisson regression, for counts",
    &[PENALTY, MIXTURE, STRENGTH, ERRORS],
    |arguments, context| generalized(Poisson::default(), Task::Regression, arguments, context),
);

/// `make` at the given values of α, or else at the usual one.
fn at_each_alpha(
    usual: f64,
    arguments: &Arguments,
    make: &dyn Fn(f64) -> AnyLearner,
) -> AnyLearner {
    arguments.grid(usual, &[("alpha", Simpler::Larger, |_, alpha| alpha)], make)
}

fn penalized(alpha: f64, arguments: &Arguments, context: &Context) -> Recipe {
    let least_squares = |alpha: f64| {
        let net = ElasticNet::default()
            .alpha(alpha)
            .intercept(context.intercept)
            .standardize(context.standardize);
        any(arguments.with_numbers(
            "lambda",
            net.unpenalized(arguments.words("unpenalized")),
            ElasticNet::lambda_grid,
        ))
    };
    let logistic = |alpha: f64| {
        penalized_glm(
            Logistic::default()
                .intercept(context.intercept)
                .elastic_net(alpha),
            arguments,
            context,
        )
    };
    let make: &dyn Fn(f64) -> AnyLearner = if context.for_classes {
        &logistic
    } else {
        &least_squares
    };
    with_penalty(
        Task::Either,
        at_each_alpha(alpha, arguments, make),
        arguments,
        context,
    )
}

fn with_penalty(
    task: Task,
    learner: AnyLearner,
    arguments: &Arguments,
    context: &Context,
) -> Recipe {
    let every_level = EveryLevel {
        unpenalized: arguments
            .words("unpenalized")
            .into_iter()
            .map(str::to_owned)
            .collect(),
        lacks_intercept: !context.intercept,
    };
    Recipe {
        every_level: Some(every_level),
        ..Recipe::linear(task, learner)
    }
}

fn penalized_glm(glm: PenalizedGlm, arguments: &Arguments, context: &Context) -> AnyLearner {
    let glm = glm
        .standardize(context.standardize)
        .unpenalized(arguments.words("unpenalized"));
    any(arguments.with_numbers("lambda", glm, PenalizedGlm::lambda_grid))
}

fn generalized<L: Link + Copy + 'static>(
    glm: Glm<L>,
    task: Task,
    arguments: &Arguments,
    context: &Context,
) -> Result<Recipe, Usage> {
    let penalty = arguments.word("penalty");
    let has_strength = arguments.has("lambda") || arguments.has("unpenalized");
    Usage::refuse(
        penalty.is_none() && has_strength,
        "⟨lambda⟩ and ⟨unpenalized⟩ need ⟨penalty⟩",
    )?;
    Usage::refuse(
        arguments.has("alpha") && penalty != Some("elastic-net"),
        "⟨alpha⟩ needs ⟨penalty elastic-net⟩",
    )?;
    Usage::refuse(
        arguments.has("classical-errors") && penalty.is_some(),
        "a penalised model has no standard errors; drop ⟨classical-errors⟩",
    )?;
    let glm = glm
        .intercept(context.intercept)
        .classical_errors(arguments.has("classical-errors"));
    let alpha = match penalty {
        None => return Ok(Recipe::for_inference(task, any(glm))),
        Some("ridge") => 0.0,
        Some("lasso") => 1.0,
        Some(_) => ALPHA,
    };
    let make = |alpha| penalized_glm(glm.elastic_net(alpha), arguments, context);
    Ok(with_penalty(
        task,
        at_each_alpha(alpha, arguments, &make),
        arguments,
        context,
    ))
}

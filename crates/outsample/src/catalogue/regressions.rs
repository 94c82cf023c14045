//! The linear and generalised linear models.

use glm::link::Link;
use glm::{Glm, Logistic, PenalizedGlm, Poisson, Probit};
use linear::{ElasticNet, Ols, Pcr};
use risk::{AnyLearner, EveryLevel, Simpler, Task};

use super::Domain::{self, Choice, NonNegative, Share, Text};
use super::entry::any;
use super::inference::{ERRORS, named_columns, names_errors, robust};
use super::{Arguments, Context, Entry, Parameter, Recipe, Targets, Usage, cost};

/// The elastic net's share of the lasso, unless told.
const ALPHA: f64 = 0.5;

pub(super) const IF_SEPARATED: &[Parameter] = &[Parameter::flag(
    "ridge-if-separated",
    "If the classes are separated, add a slight ridge penalty and give no standard errors",
)];

const TRIALS: &[Parameter] = &[Parameter::one(
    "trials",
    "COL",
    Text,
    "The column of trials, of which the target counts the successes",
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
    &[ERRORS, &[Parameter::list("absorb", "A,B", Text, "Give each level of these columns a fixed effect, which forecasts use but which is not listed")]],
|arguments, context| {
let ols = Ols::default().intercept(context.intercept).classical_errors(arguments.has("classical-errors"));
let ols = robust(arguments)?.map_or(ols, |robust| ols.robust(robust));
let recipe = if arguments.has("absorb") {
Usage::refuse(!context.intercept, "fixed effects take the intercept's place; drop ⟨no-intercept⟩")?;
Usage::refuse(arguments.word("robust") == Some("hc3"), "⟨robust hc3⟩ cannot be used with ⟨absorb⟩; use hc1, or ⟨cluster⟩")?;
Recipe::for_inference(Task::Regression, any(ols.absorb(arguments.words("absorb"))))
} else {
Recipe::for_inference(Task::Regression, any(ols)).by_least_squares()
};
Ok(Recipe { columns: named_columns(arguments), ..recipe })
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
        )
        .by_least_squares())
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
        )],
        IF_SEPARATED,
        TRIALS,
        PENALTY,
        MIXTURE,
        STRENGTH,
        ERRORS,
    ],
    |arguments, context| {
        generalized(
            Logistic::default().firth(arguments.has("firth")),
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
    &[IF_SEPARATED, TRIALS, PENALTY, MIXTURE, STRENGTH, ERRORS],
    |arguments, context| {
        generalized(Probit::default(), Task::Classification, arguments, context)
            .map(|recipe| recipe.limited_to(Targets::TwoClasses))
    },
);

pub(super) const POISSON: Entry = Entry::new(
    "poisson",
    "Poisson regression, for counts",
    &[
        &[Parameter::one(
            "exposure",
            "COL",
            Text,
            "The column of exposures, such as years insured, over which the target counts events",
        )],
        PENALTY,
        MIXTURE,
        STRENGTH,
        ERRORS,
    ],
    |arguments, context| {
        generalized(Poisson::default(), Task::Regression, arguments, context)
            .map(|recipe| recipe.limited_to(Targets::Counts))
    },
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
    Recipe {
        is_least_squares: !context.for_classes,
        ..with_penalty(
            Task::Either,
            at_each_alpha(alpha, arguments, make),
            arguments,
            context,
        )
    }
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
    let glm = arguments.with_numbers("lambda", glm, PenalizedGlm::lambda_grid);
    match named_columns(arguments).size {
        Some(size) => any(glm.out_of(size)),
        None => any(glm),
    }
}

fn generalized<L: Link + Copy + 'static>(
    glm: Glm<L>,
    task: Task,
    arguments: &Arguments,
    context: &Context,
) -> Result<Recipe, Usage> {
    let cures = ["firth", "penalty", "ridge-if-separated"].map(|name| arguments.has(name));
    Usage::refuse(
        cures.into_iter().filter(|&is_given| is_given).count() > 1,
        "give only one of ⟨firth⟩, ⟨penalty⟩ and ⟨ridge-if-separated⟩",
    )?;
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
        names_errors(arguments) && penalty.is_some(),
        "a penalised model has no standard errors; drop ⟨robust⟩, ⟨lags⟩, ⟨cluster⟩ and ⟨classical-errors⟩",
    )?;
    let glm = glm
        .intercept(context.intercept)
        .ridge_if_separated(arguments.has("ridge-if-separated"))
        .classical_errors(arguments.has("classical-errors"));
    let glm = robust(arguments)?.map_or(glm, |robust| glm.robust(robust));
    let columns = named_columns(arguments);
    // Successes are read as a number, and not as a class.
    let task = if columns.size.is_some() {
        Task::Regression
    } else {
        task
    };
    let alpha = match penalty {
        None => {
            let learner = columns
                .size
                .as_ref()
                .map_or_else(|| any(glm), |size| any(glm.out_of(size)));
            return Ok(Recipe {
                columns,
                ..Recipe::for_inference(task, learner)
            });
        }
        Some("ridge") => 0.0,
        Some("lasso") => 1.0,
        Some(_) => ALPHA,
    };
    let make = |alpha| penalized_glm(glm.elastic_net(alpha), arguments, context);
    Ok(Recipe {
        columns,
        ..with_penalty(
            task,
            at_each_alpha(alpha, arguments, &make),
            arguments,
            context,
        )
    })
}

//! The search over subsets of the columns, which is built like any other model.

use glm::{Logistic, Poisson, Probit};
use linear::{Ols, ZhengLoh};
use risk::{AnyLearner, Criterion, DEFAULT_WORK_LIMIT, Search, SearchMethod, Task};

use super::Domain::{self, Choice, Text, Whole};
use super::entry::any;
use super::regressions::IF_SEPARATED;
use super::{Arguments, Context, Entry, Parameter, Recipe, Usage};

const RANDOM_STARTS: usize = 50;

/// The entry of `select`.
pub const SELECT: Entry = Entry::new(
    "select",
    "Choose which columns to keep, by a search over subsets",
    &[&[
        Parameter::one("model", "MODEL", Choice(&["ols", "logistic", "probit", "poisson"]), "The model whose columns are chosen").or("ols"),
        Parameter::one("search", "SEARCH", Choice(&["best", "forward", "backward", "both", "random", "zheng-loh"]), "How to explore the subsets").or("best"),
        Parameter::one("criterion", "CRITERION", Choice(&["bic", "aic", "cp", "loo", "cv"]), "The score to minimise").or("bic"),
        Parameter::list("force", "A,B", Text, "Columns to keep in every subset"),
        Parameter::one("max-size", "K", Domain::NATURAL, "The most columns to keep, forced ones included"),
        Parameter::one("starts", "N", Whole(1, 1_000_000), "The number of random subsets that ⟨search random⟩ sets out from (default: 50)"),
        Parameter::one(
            "average",
            "N",
            Whole(1, 100_000),
            "Average this many of the best subsets by their BIC weights, and give each column's probability of belonging",
        )
        .bare("1024"),
        Parameter::one("patience", "FACTOR", Whole(1, 1_000_000), "Let an exact search work this many times longer before it gives up").or("1"),
        Parameter::flag("firth", "With ⟨model logistic⟩: Firth's correction, which stays finite when the classes are separated"),
    ], IF_SEPARATED],
    build,
);

fn build(arguments: &Arguments, context: &Context) -> Result<Recipe, Usage> {
    check(arguments)?;
    let intercept = context.intercept;
    let ols = Ols::default().intercept(intercept);
    let if_separated = arguments.has("ridge-if-separated");
    let (task, model) = match arguments.word("model") {
        Some("logistic") => (
            Task::Classification,
            any(Logistic::default()
                .firth(arguments.has("firth"))
                .ridge_if_separated(if_separated)
                .intercept(intercept)),
        ),
        Some("probit") => (
            Task::Classification,
            any(Probit::default()
                .ridge_if_separated(if_separated)
                .intercept(intercept)),
        ),
        Some("poisson") => (
            Task::Regression,
            any(Poisson::default().intercept(intercept)),
        ),
        _ => (Task::Regression, any(ols)),
    };
    let learner = if arguments.word("search") == Some("zheng-loh") {
        let ordering = ZhengLoh::new(ols).force(arguments.words("force"));
        any(match arguments.count("max-size") {
            Some(size) => ordering.max_size(size),
            None => ordering,
        })
    } else {
        search(model, arguments, context)
    };
    Ok(Recipe {
        learner_splits: arguments.word("criterion") == Some("cv"),
        ..Recipe::for_inference(task, learner)
    })
}

fn search(model: AnyLearner, arguments: &Arguments, context: &Context) -> AnyLearner {
    let criterion = match arguments.word("criterion") {
        Some("aic") => Criterion::Aic,
        Some("cp") => Criterion::Cp,
        Some("loo") => Criterion::LeaveOneOut,
        Some("cv") => Criterion::cross_validation(context.folds),
        _ => Criterion::Bic,
    };
    let method = match arguments.word("search") {
        Some("forward") => SearchMethod::Forward,
        Some("backward") => SearchMethod::Backward,
        Some("both") => SearchMethod::Both,
        Some("random") => SearchMethod::Random {
            starts: arguments.count("starts").unwrap_or(RANDOM_STARTS),
            seed: context.seed,
        },
        _ => SearchMethod::Best,
    };
    let limit = arguments.count("patience").unwrap_or(1) as u64 * DEFAULT_WORK_LIMIT;
    let mut search = Search::new(model)
        .method(method)
        .criterion(criterion)
        .force(arguments.words("force"))
        .work_limit(limit);
    if let Some(size) = arguments.count("max-size") {
        search = search.max_size(size);
    }
    match arguments.count("average") {
        Some(models) => any(search.averaged().models(models)),
        None => any(search),
    }
}

fn check(arguments: &Arguments) -> Result<(), Usage> {
    let model = arguments.word("model");
    let search = arguments.word("search");
    let is_bic = arguments.word("criterion") == Some("bic");
    Usage::refuse(
        arguments.has("firth") && model != Some("logistic"),
        "⟨firth⟩ is for ⟨model logistic⟩",
    )?;
    Usage::refuse(
        arguments.has("ridge-if-separated")
            && (arguments.has("firth") || !matches!(model, Some("logistic" | "probit"))),
        "⟨ridge-if-separated⟩ is for ⟨model logistic⟩ or probit, without ⟨firth⟩",
    )?;
    Usage::refuse(
        search == Some("zheng-loh") && model != Some("ols"),
        "⟨search zheng-loh⟩ is for ⟨model ols⟩",
    )?;
    Usage::refuse(
        search == Some("zheng-loh") && !is_bic,
        "⟨search zheng-loh⟩ has its own criterion; drop ⟨criterion⟩",
    )?;
    Usage::refuse(
        arguments.has("average") && (search != Some("best") || !is_bic),
        "⟨average⟩ needs ⟨search best⟩ and ⟨criterion bic⟩",
    )?;
    Usage::refuse(
        arguments.has("starts") && search != Some("random"),
        "⟨starts⟩ needs ⟨search random⟩",
    )
}

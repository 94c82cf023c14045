//! `outsample select`: a search over the columns, run like any other learner.

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};
use outsample::AnyLearner;
use outsample::glm::{Logistic, Poisson, Probit};
use outsample::linear::{Ols, ZhengLoh};
use outsample::risk::{Criterion, DEFAULT_WORK_LIMIT, Search, SearchMethod};
use table::Task;

use crate::Usage;
use crate::fit::FitOptions;

const RANDOM_STARTS: usize = 50;

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct SelectCommand {
    /// The model whose columns are chosen
    #[arg(long, default_value = "ols")]
    model: ModelName,

    /// How to explore the subsets
    #[arg(long, default_value = "best")]
    search: SearchName,

    /// The score to minimise [default: bic]
    #[arg(long)]
    criterion: Option<CriterionName>,

    /// Columns to keep in every subset
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    force: Vec<String>,

    /// The most columns to keep, forced ones included
    #[arg(long, value_name = "K")]
    max_size: Option<usize>,

    /// The number of random subsets that `--search random` sets out from [default: 50]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1_000_000))]
    starts: Option<usize>,

    /// Average this many of the best subsets by their BIC weights, and give each column's probability of belonging
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "1024", value_parser = RangedU64ValueParser::<usize>::new().range(1..=100_000))]
    average: Option<usize>,

    /// Let an exact search work this many times longer before it gives up
    #[arg(long, value_name = "FACTOR", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    patience: u64,

    /// With `--model logistic`: Firth's correction, which stays finite when the classes are separated
    #[arg(long)]
    firth: bool,

    #[command(flatten)]
    options: FitOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ModelName {
    Ols,
    Logistic,
    Probit,
    Poisson,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SearchName {
    Best,
    Forward,
    Backward,
    Both,
    Random,
    ZhengLoh,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum CriterionName {
    Bic,
    Aic,
    Cp,
    Loo,
    Cv,
}

impl SelectCommand {
    pub fn run(self) -> anyhow::Result<()> {
        self.check()?;
        let intercept = self.options.intercept();
        let ols = Ols::default().intercept(intercept);
        let (task, model) = match self.model {
            ModelName::Ols => (Task::Regression, AnyLearner::new(ols)),
            ModelName::Logistic => {
                (Task::Classification, AnyLearner::new(Logistic::default().firth(self.firth).intercept(intercept)))
            }
            ModelName::Probit => (Task::Classification, AnyLearner::new(Probit::default().intercept(intercept))),
            ModelName::Poisson => (Task::Regression, AnyLearner::new(Poisson::default().intercept(intercept))),
        };
        let mut protocol = self.options.protocol(false)?;
        // Without --nested, only this criterion has a use for folds.
        protocol.cross_validate = self.criterion == Some(CriterionName::Cv);
        let criterion = match self.criterion {
            None | Some(CriterionName::Bic) => Criterion::Bic,
            Some(CriterionName::Aic) => Criterion::Aic,
            Some(CriterionName::Cp) => Criterion::Cp,
            Some(CriterionName::Loo) => Criterion::LeaveOneOut,
            Some(CriterionName::Cv) => Criterion::cross_validation(protocol.folds),
        };
        let search = self.max_size.into_iter().fold(
            Search::new(model).criterion(criterion).force(&self.force).work_limit(self.patience * DEFAULT_WORK_LIMIT),
            Search::max_size,
        );
        let by = |method| AnyLearner::new(search.clone().method(method));
        let learner = match self.search {
            SearchName::Best => match self.average {
                Some(models) => AnyLearner::new(search.averaged().models(models)),
                None => by(SearchMethod::Best),
            },
            SearchName::Forward => by(SearchMethod::Forward),
            SearchName::Backward => by(SearchMethod::Backward),
            SearchName::Both => by(SearchMethod::Both),
            SearchName::Random => {
                by(SearchMethod::Random { starts: self.starts.unwrap_or(RANDOM_STARTS), seed: self.options.seed })
            }
            SearchName::ZhengLoh => AnyLearner::new(
                self.max_size.into_iter().fold(ZhengLoh::new(ols).force(&self.force), ZhengLoh::max_size),
            ),
        };
        self.options.run(learner, task, &protocol)
    }

    fn check(&self) -> Result<(), Usage> {
        let (is_zheng_loh, is_bic) =
            (self.search == SearchName::ZhengLoh, self.criterion.is_none_or(|own| own == CriterionName::Bic));
        Usage::first_of([
            (self.firth && self.model != ModelName::Logistic, "--firth is for --model logistic"),
            (is_zheng_loh && self.model != ModelName::Ols, "--search zheng-loh is for --model ols"),
            (is_zheng_loh && !is_bic, "--search zheng-loh has its own criterion; drop --criterion"),
            (
                self.average.is_some() && (self.search != SearchName::Best || !is_bic),
                "--average needs --search best and --criterion bic",
            ),
            (self.starts.is_some() && self.search != SearchName::Random, "--starts needs --search random"),
        ])
    }
}

//! `outsample compare`: several models on the same folds, and an honest verdict on the one that they choose.

use clap::Args;
use clap::builder::PossibleValuesParser;
use outsample::{Candidate, Comparison};
use table::Task;

use crate::Usage;
use crate::fit::FitOptions;
use crate::models::MODELS;
use crate::render::CompareResult;

#[derive(Args)]
#[command(next_help_heading = "Models")]
pub struct CompareCommand {
    /// The models to try, however slow [default: those that suit the target and the size]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = PossibleValuesParser::new(MODELS.iter().map(|(name, _)| name)))]
    models: Option<Vec<String>>,

    #[command(flatten)]
    options: FitOptions,
}

impl CompareCommand {
    pub fn run(self) -> anyhow::Result<()> {
        let (options, seed) = (&self.options, self.options.seed);
        let is_plain = options.intercept() && options.standardize() && !options.has_costs();
        Usage::first_of([(
            !is_plain,
            "--no-intercept, --no-standardize and --costs suit only some models; give them to `fit`",
        )])?;
        let protocol = options.protocol(true)?;
        let input = options.read(Task::Either)?;
        let asked = MODELS.iter().filter(|(name, _)| self.models.iter().flatten().any(|asked| asked == name));
        let named =
            asked.map(|(name, recipe)| match Candidate::named(name, &input.training.data, protocol.folds, seed) {
                Some(candidate) => Ok(candidate),
                None => recipe(options).map(|recipe| Candidate::new(*name, recipe.learner)),
            });
        let comparison = Comparison {
            candidates: self.models.is_some().then(|| named.collect()).transpose()?,
            preprocessing: options.preprocessing(),
            folds: protocol.folds,
            nested: protocol.nested,
            one_se: protocol.one_se,
            metric: protocol.metric,
            seed,
        };
        input.work_on(|data, bar| {
            let compared = comparison.run(data, input.reserved()).map_err(|error| input.locate(&error))?;
            let result = CompareResult { input: &input, compared: &compared };
            options.deliver(&compared.chosen().assessment.model, bar, &result.json(), |view| result.document(view))
        })
    }
}

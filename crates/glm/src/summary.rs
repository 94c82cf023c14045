//! The coefficient table and fit statistics of a generalised linear model.

use risk::authoring::{WaldTest, list_names};
use risk::{Coefficient, Equation, Schema, Statistic, Summary, format_number};

use crate::Family;
use crate::inference::{Estimation, LikelihoodFit};

/// What a summary shows of a model.
pub(crate) struct Fitted<'a> {
    pub family: Family,
    pub classes: &'a [usize],
    pub equations: &'a [Equation],
    pub estimation: &'a Estimation,
    /// For each equation; empty for a penalised model.
    pub std_errors: Vec<Vec<Option<f64>>>,
}

impl Fitted<'_> {
    fn schema(&self) -> &Schema {
        self.equations[0].schema()
    }

    /// The class that each equation is for.
    fn equation_classes(&self) -> &[usize] {
        &self.classes[self.classes.len().saturating_sub(self.equations.len())..]
    }
}

pub(crate) fn summarize(model: &Fitted<'_>) -> Summary {
    let name = if model.classes.len() > 2 {
        "Multinomial logistic regression"
    } else {
        model.family.name()
    };
    let mut notes: Vec<String> = meaning(model)
        .into_iter()
        .chain(model.equations[0].notes())
        .collect();
    let (title, statistics) = match model.estimation {
        Estimation::Likelihood(inference) => {
            notes.extend(model.equations[0].aliasing_note(&inference.columns));
            notes.extend(inference.note(model.family));
            (
                format!(
                    "{name}{}{}",
                    if inference.firth {
                        ", with Firth's correction"
                    } else {
                        ""
                    },
                    inference.dependence.title()
                ),
                statistics(inference),
            )
        }
        Estimation::Penalized {
            lambda,
            alpha,
            unpenalized,
        } => {
            notes.extend(list_names(unpenalized).map(|names| format!("Not penalised: {names}.")));
            let penalty = match alpha {
                0.0 => "ridge".to_owned(),
                1.0 => "lasso".to_owned(),
                _ => format!("elastic net with alpha = {alpha}"),
            };
            let nonzero: usize = model
                .equations
                .iter()
                .map(|equation| equation.support().len())
                .sum();
            let statistics = vec![Statistic::new("nonzero", "non-zero slopes", nonzero as f64)];
            (
                format!("{name}, {penalty}, lambda = {}", format_number(*lambda)),
                statistics,
            )
        }
    };
    let dependence = match model.estimation {
        Estimation::Likelihood(inference) => Some(&inference.dependence),
        Estimation::Penalized { .. } => None,
    };
    Summary {
        title,
        coefficients: coefficients(model),
        statistics,
        notes,
        allows_for_dependence: dependence.is_some_and(|dependence| dependence.is_allowed_for()),
        untested: dependence.and_then(|dependence| dependence.untested()),
        ..Summary::default()
    }
}

/// What the coefficients are coefficients of.
fn meaning(model: &Fitted<'_>) -> Option<String> {
    let name = |class: &usize| &model.schema().classes()[*class];
    let first = name(model.classes.first()?);
    let scale = if model.family == Family::Probit {
        "probit"
    } else {
        "log odds"
    };
    let intervals = match (model.estimation, model.family) {
        (Estimation::Likelihood(_), Family::Logistic) => {
            " The printed intervals are for the odds ratios."
        }
        _ => "",
    };
    match model.equation_classes() {
        [class] => Some(format!(
            "The coefficients are for the {scale} of `{}` against `{first}`.{intervals}",
            name(class)
        )),
        classes if classes == model.classes => {
            Some("Each class has its own equation, and only their differences matter.".to_owned())
        }
        _ => Some(format!(
            "The coefficients are for each class's log odds against `{first}`.{intervals}"
        )),
    }
}

fn coefficients(model: &Fitted<'_>) -> Vec<Coefficient> {
    let errors = &model.std_errors;
    let mut all = Vec::new();
    for (index, equation) in model.equations.iter().enumerate() {
        let class = (model.equations.len() > 1)
            .then(|| model.schema().classes()[model.equation_classes()[index]].clone());
        let rows = match model.estimation {
            Estimation::Likelihood(inference) => {
                let mut rows = equation.tested_coefficients(
                    &inference.columns,
                    &errors[index],
                    Some(WaldTest::new(inference.test_df())),
                );
                inference
                    .dependence
                    .retest(index, equation.has_intercept(), &mut rows);
                rows
            }
            Estimation::Penalized { .. } => equation.coefficients(),
        };
        let has_odds = model.family == Family::Logistic && !errors.is_empty();
        all.extend(rows.into_iter().map(|row| Coefficient {
            class: class.clone(),
            ..if has_odds { row.with_odds_ratio() } else { row }
        }));
    }
    all
}

fn statistics(inference: &LikelihoodFit) -> Vec<Statistic> {
    let LikelihoodFit {
        firth,
        fit,
        null,
        steps,
        dispersion,
        dependence,
        ..
    } = inference;
    // The test assumes the maximum, which Firth's estimate is not, and the model's own variance.
    let test = null
        .test_against(fit)
        .ok()
        .filter(|_| !firth && dispersion.is_none() && !dependence.changes_errors());
    let dispersion =
        dispersion.map(|dispersion| Statistic::new("dispersion", "dispersion", dispersion));
    let usual = [
        Statistic::new("rank", "rank", fit.rank as f64),
        Statistic::new("deviance", "deviance", fit.deviance),
        Statistic::new("null_deviance", "null deviance", null.deviance),
        Statistic::new("iterations", "iterations", *steps as f64),
        Statistic::new("log_likelihood", "log-likelihood", fit.log_likelihood),
        Statistic::new("aic", "AIC", fit.aic().0),
        Statistic::new("bic", "BIC", fit.bic().0),
        Statistic::new(
            "lr_statistic",
            "likelihood ratio",
            test.map(|test| test.statistic),
        ),
        Statistic::new(
            "lr_p_value",
            "p-value of the likelihood ratio",
            test.map(|test| test.p_value),
        ),
    ];
    usual
        .into_iter()
        .chain(dispersion)
        .chain(dependence.statistic())
        .collect()
}

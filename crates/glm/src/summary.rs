//! The coefficient table and fit statistics of a generalised linear model.

use risk::{
    Coefficient, Likelihood, Model, Statistic, Summary, WaldTest, chi_squared_upper_tail, format_number, list_names,
};

use crate::model::{Estimation, Inference};
use crate::{Family, GlmModel};

pub(crate) fn summarize(model: &GlmModel) -> Summary {
    let name = if model.classes.len() > 2 { "Multinomial logistic regression" } else { model.family.name() };
    let mut notes: Vec<String> = meaning(model).into_iter().chain(model.equations[0].notes()).collect();
    let (title, statistics) = match &model.estimation {
        Estimation::Likelihood(inference) => {
            notes.extend(model.equations[0].aliasing_note(&inference.columns));
            notes.extend(overdispersion(&inference.fit).filter(|_| model.family == Family::Poisson));
            (format!("{name}{}", if inference.firth { ", with Firth's correction" } else { "" }), statistics(inference))
        }
        Estimation::Penalized { lambda, alpha, unpenalized } => {
            notes.extend(list_names(unpenalized).map(|names| format!("Not penalised: {names}.")));
            let penalty = match alpha {
                0.0 => "ridge".to_owned(),
                1.0 => "lasso".to_owned(),
                _ => format!("elastic net with alpha = {alpha}"),
            };
            let nonzero: usize = model.equations.iter().map(|equation| equation.support().len()).sum();
            let statistics = vec![Statistic::new("nonzero", "non-zero slopes", nonzero as f64)];
            (format!("{name}, {penalty}, lambda = {}", format_number(*lambda)), statistics)
        }
    };
    Summary { title, coefficients: coefficients(model), statistics, notes, ..Summary::default() }
}

/// A sentence if the counts vary well beyond what a Poisson model allows.
fn overdispersion(fit: &Likelihood) -> Option<String> {
    let df = fit.observations - fit.rank as f64;
    let dispersion = fit.deviance / df;
    (df >= 1.0 && dispersion > 1.5 && chi_squared_upper_tail(fit.deviance, df) < 1e-3).then(|| {
        format!(
            "The counts are overdispersed: the deviance is {dispersion:.1} times its degrees of freedom. The standard errors are \
             about {:.1} times too small, and AIC and BIC keep too many terms.",
            dispersion.sqrt()
        )
    })
}

/// What the coefficients are coefficients of.
fn meaning(model: &GlmModel) -> Option<String> {
    let name = |class: &usize| &model.schema().classes()[*class];
    let first = name(model.classes.first()?);
    let scale = if model.family == Family::Probit { "probit" } else { "log odds" };
    let intervals = match (&model.estimation, model.family) {
        (Estimation::Likelihood(_), Family::Logistic) => " The printed intervals are for the odds ratios.",
        _ => "",
    };
    match model.equation_classes() {
        [class] => {
            Some(format!("The coefficients are for the {scale} of `{}` against `{first}`.{intervals}", name(class)))
        }
        classes if classes == model.classes => {
            Some("Each class has its own equation, and only their differences matter.".to_owned())
        }
        _ => Some(format!("The coefficients are for each class's log odds against `{first}`.{intervals}")),
    }
}

fn coefficients(model: &GlmModel) -> Vec<Coefficient> {
    let (errors, test) = (model.std_errors().unwrap_or_default(), WaldTest::new(f64::INFINITY));
    let mut all = Vec::new();
    for (index, equation) in model.equations.iter().enumerate() {
        let class =
            (model.equations.len() > 1).then(|| model.schema().classes()[model.equation_classes()[index]].clone());
        let rows = match &model.estimation {
            Estimation::Likelihood(inference) => {
                equation.tested_coefficients(&inference.columns, &errors[index], Some(test))
            }
            Estimation::Penalized { .. } => equation.coefficients(),
        };
        let has_odds = model.family == Family::Logistic && !errors.is_empty();
        all.extend(
            rows.into_iter()
                .map(|row| Coefficient { class: class.clone(), ..if has_odds { row.with_odds_ratio() } else { row } }),
        );
    }
    all
}

fn statistics(Inference { firth, fit, null, steps, .. }: &Inference) -> Vec<Statistic> {
    // Firth's estimate is not the maximum that the test assumes.
    let test = null.test_against(fit).ok().filter(|_| !firth);
    vec![
        Statistic::new("rank", "rank", fit.rank as f64),
        Statistic::new("deviance", "deviance", fit.deviance),
        Statistic::new("null_deviance", "null deviance", null.deviance),
        Statistic::new("iterations", "iterations", *steps as f64),
        Statistic::new("log_likelihood", "log-likelihood", fit.log_likelihood),
        Statistic::new("aic", "AIC", fit.aic().0),
        Statistic::new("bic", "BIC", fit.bic().0),
        Statistic::new("lr_statistic", "likelihood ratio", test.map(|test| test.statistic)),
        Statistic::new("lr_p_value", "p-value of the likelihood ratio", test.map(|test| test.p_value)),
    ]
}

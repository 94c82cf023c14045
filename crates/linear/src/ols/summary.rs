//! The inference table and fit statistics of a least-squares model.

use risk::authoring::{WaldTest, f_upper_tail};
use risk::{Coefficient, Model, Robust, Statistic, Summary};

use super::OlsModel;

pub(super) fn summarize(model: &OlsModel) -> Summary {
    let title = match model.robust {
        Some(Robust::Hc1) => "Least squares, with HC1 standard errors",
        Some(Robust::Hc3) => "Least squares, with HC3 standard errors",
        _ => "Least squares",
    };
    Summary {
        title: format!("{title}{}", model.dependence.title()),
        coefficients: coefficients(model),
        statistics: statistics(model)
            .into_iter()
            .chain(model.dependence.statistic())
            .collect(),
        allows_for_dependence: model.dependence.is_allowed_for(),
        untested: model.dependence.untested(),
        notes: notes(model),
        ..Summary::default()
    }
}

fn coefficients(model: &OlsModel) -> Vec<Coefficient> {
    let errors = model.std_errors().ok();
    let test = errors
        .as_ref()
        .map(|_| WaldTest::new(model.dependence.df().unwrap_or(model.residual_df())));
    let mut rows =
        model.tested_coefficients(model.inverse.columns(), &errors.unwrap_or_default(), test);
    model.dependence.retest(0, model.has_intercept(), &mut rows);
    rows
}

fn statistics(model: &OlsModel) -> Vec<Statistic> {
    let slopes = model.inverse.columns().len() as f64;
    let df = model.residual_df();
    let sigma = model.sigma().ok();
    let likelihood = model.likelihood().ok().flatten();
    let adjusted = sigma
        .and(model.r_squared())
        .map(|r_squared| 1.0 - (1.0 - r_squared) * (df + slopes) / df);
    let f = likelihood
        .filter(|_| slopes > 0.0 && !model.dependence.changes_errors())
        .map(|_| (model.null_rss - model.rss()).max(0.0) / slopes / (model.rss() / df));
    vec![
        Statistic::new("rank", "rank", model.rank() as f64),
        Statistic::new("residual_df", "residual df", df),
        Statistic::new("rss", "RSS", model.rss()),
        Statistic::new("sigma", "sigma", sigma),
        Statistic::new("r_squared", "R²", model.r_squared()),
        Statistic::new("adj_r_squared", "adjusted R²", adjusted),
        Statistic::new("f_statistic", "F", f),
        Statistic::new(
            "f_p_value",
            "p-value of F",
            f.map(|f| f_upper_tail(f, slopes, df)),
        ),
        Statistic::new(
            "log_likelihood",
            "log-likelihood",
            likelihood.map(|fit| fit.log_likelihood),
        ),
        Statistic::new("aic", "AIC", likelihood.map(|fit| fit.aic().0)),
        Statistic::new("bic", "BIC", likelihood.map(|fit| fit.bic().0)),
    ]
}

fn notes(model: &OlsModel) -> Vec<String> {
    let mut notes = model.notes();
    notes.extend(model.aliasing_note(model.inverse.columns()));
    notes.extend(model.dependence.note());
    if !model.has_intercept() && model.absorbed == 0 {
        notes.push(
            "Without an intercept, the model's R² and F are about zero and not about the mean."
                .to_owned(),
        );
    }
    match model.likelihood() {
        Err(_) => notes.push(
            "There are as many coefficients as rows, so there are no standard errors or tests."
                .to_owned(),
        ),
        Ok(None) => {
            notes.push("The fit is exact to rounding error, so there are no tests.".to_owned())
        }
        Ok(Some(_)) => {}
    }
    notes
}

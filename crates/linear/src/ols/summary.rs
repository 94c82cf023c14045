//! The inference table and fit statistics of a least-squares model.

use risk::{Coefficient, Statistic, Summary, WaldTest, f_upper_tail, list_names};

use super::{OlsModel, Robust};

pub(super) fn summarize(model: &OlsModel) -> Summary {
    let title = match model.robust {
        None => "Least squares",
        Some((Robust::Hc1, _)) => "Least squares, with HC1 standard errors",
        Some((Robust::Hc3, _)) => "Least squares, with HC3 standard errors",
    };
    Summary {
        title: title.to_owned(),
        coefficients: coefficients(model),
        statistics: statistics(model),
        tuning: None,
        notes: notes(model),
    }
}

fn coefficients(model: &OlsModel) -> Vec<Coefficient> {
    let mut rows = model.coefficients();
    let first_slope = usize::from(model.has_intercept());
    let tests = model.std_errors().ok().map(|errors| (errors, WaldTest::new(model.residual_df())));
    for (position, row) in rows.iter_mut().enumerate() {
        if position >= first_slope && model.inverse.columns().binary_search(&(position - first_slope)).is_err() {
            (row.estimate, row.standardized) = (None, None);
        }
        let inference = tests.as_ref().and_then(|(errors, test)| Some(test.infer(row.estimate?, errors[position]?)));
        row.inference = Some(inference.unwrap_or_default());
    }
    rows
}

fn statistics(model: &OlsModel) -> Vec<Statistic> {
    let (slopes, df) = (model.inverse.columns().len() as f64, model.residual_df());
    let (sigma, likelihood) = (model.sigma().ok(), model.likelihood().ok().flatten());
    let adjusted = sigma.and(model.r_squared()).map(|r_squared| 1.0 - (1.0 - r_squared) * (df + slopes) / df);
    let f = likelihood
        .filter(|_| slopes > 0.0)
        .map(|_| (model.null_rss - model.rss()).max(0.0) / slopes / (model.rss() / df));
    vec![
        Statistic::new("rank", "rank", model.rank() as f64),
        Statistic::new("residual_df", "residual df", df),
        Statistic::new("rss", "RSS", model.rss()),
        Statistic::new("sigma", "sigma", sigma),
        Statistic::new("r_squared", "R²", model.r_squared()),
        Statistic::new("adj_r_squared", "adjusted R²", adjusted),
        Statistic::new("f_statistic", "F", f),
        Statistic::new("f_p_value", "p-value of F", f.map(|f| f_upper_tail(f, slopes, df))),
        Statistic::new("log_likelihood", "log-likelihood", likelihood.map(|fit| fit.log_likelihood)),
        Statistic::new("aic", "AIC", likelihood.map(|fit| fit.aic())),
        Statistic::new("bic", "BIC", likelihood.map(|fit| fit.bic())),
    ]
}

fn notes(model: &OlsModel) -> Vec<String> {
    let mut notes = model.notes();
    let dependent: Vec<&str> = model
        .aliased()
        .into_iter()
        .filter(|name| !model.constant_columns().iter().any(|constant| constant == name))
        .collect();
    notes.extend(
        list_names(&dependent)
            .map(|names| format!("Aliased, as combinations of earlier columns, and so left out: {names}.")),
    );
    if !model.has_intercept() {
        notes.push("Without an intercept, the model's R² and F are about zero and not about the mean.".to_owned());
    }
    match model.likelihood() {
        Err(_) => {
            notes.push("There are as many coefficients as rows, so there are no standard errors or tests.".to_owned())
        }
        Ok(None) => notes.push("The fit is exact to rounding error, so there are no tests.".to_owned()),
        Ok(Some(_)) => {}
    }
    notes
}

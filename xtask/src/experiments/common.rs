//! The data and checks that several experiments share.

use std::path::Path;

use anyhow::{Context, Result};
use outsample::prelude::*;
use outsample::risk::Tuning;
use report::Plot;
use table::{Format, Roles, Table};

use crate::frame::Check;

pub fn read(path: &Path, target: &str) -> Result<Dataset<'static>> {
    let roles = Roles {
        target: Some(target.into()),
        ..Roles::default()
    };
    Ok(Table::read(path, &Format::default())?.encode(&roles)?.data)
}

/// One of the files in `xtask/data`.
pub fn packaged(file: &str, target: &str) -> Result<Dataset<'static>> {
    read(
        &Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("data")
            .join(file),
        target,
    )
}

pub fn cv_curve(title: &str, tuning: &Tuning) -> Result<Plot> {
    Ok(figures::cv_curves(tuning)
        .pop()
        .context("nothing was tuned")?
        .titled(title))
}

pub fn lasso_path(training: &Dataset, tuning: &Tuning) -> Result<Plot> {
    figures::coefficient_path(&Lasso::default(), training, tuning).context("the lasso has no path")
}

pub fn same_terms(label: &str, expected: &[&str], ours: &[String]) -> Check {
    Check::claim(label, expected.join(" "), ours.join(" "), ours == expected)
}

/// With more coefficients than rows, least squares must say so and not pick one of its many solutions.
pub fn ols_refuses(data: &Dataset) -> Check {
    let (ours, holds) = match Ols::default().fit(data) {
        Err(Error::Underdetermined { .. }) => ("refused".to_owned(), true),
        Err(other) => (other.to_string(), false),
        Ok(_) => ("fitted".to_owned(), false),
    };
    Check::claim("OLS has no unique fit", "refused", ours, holds)
}

//! Classes that no line separates become separable once the columns are mapped, or a kernel maps them.

use std::f64::consts::{SQRT_2, TAU};

use anyhow::Result;
use outsample::classify::SvmModel;
use outsample::prelude::*;
use report::{Plot, Series};

use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "kernels",
    title: "Kernels",
    run,
};

fn hard_margin(kernel: Kernel) -> Svm {
    Svm::default()
        .kernel(kernel)
        .gamma(1.0)
        .standardize(false)
        .hard_margin()
}

fn separates(label: &str, expected: bool, svm: &Svm, data: &Dataset) -> Result<Check> {
    let ours = match svm.fit(data) {
        Err(Error::Inseparable) => false,
        fit => evaluate(&fit?, data, data)?.loss() == 0.0,
    };
    let word = |separates: bool| if separates { "separates" } else { "cannot" };
    Ok(Check::claim(
        label,
        word(expected),
        word(ours),
        ours == expected,
    ))
}

fn run(lab: &Lab) -> Result<Findings> {
    let line = hard_margin(Kernel::Linear);
    let square = hard_margin(Kernel::Polynomial {
        degree: 2,
        offset: 0.0,
    });
    let values: Vec<f64> = (-10..10)
        .map(|step| (f64::from(step) + 0.5) / 4.0)
        .collect();
    let mapped = Matrix::from_fn(values.len(), 2, |i, j| values[i].powi(j as i32 + 1));
    let parabola = Dataset::classified(
        mapped,
        &values
            .iter()
            .map(|x| u8::from(x.abs() <= 1.0))
            .collect::<Vec<_>>(),
    )?;
    let slope_and_level = line
        .fit(&parabola)?
        .decision_values(Matrix::from_columns(&[[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).as_ref())?;
    let [level, along, up] = [0, 1, 2].map(|at| slope_and_level[(at, 0)]);
    let cut = [-2.5, 2.5].map(|x| (x, -(level + (along - level) * x) / (up - level)));

    let mut random = lab.random("ellipse");
    let height = |[a, b]: [f64; 2]| a * a / 2.0 + b * b + 0.6 * a * b;
    let draws = std::iter::repeat_with(|| [random.normal(), random.normal()]);
    let points: Vec<[f64; 2]> = draws
        .filter(|&point| (height(point) - 1.0).abs() > 0.1)
        .take(300)
        .collect();
    let inside: Vec<u8> = points
        .iter()
        .map(|&point| u8::from(height(point) < 1.0))
        .collect();
    let ellipse = Dataset::classified(Matrix::from_fn(300, 2, |i, j| points[i][j]), &inside)?;
    let features = |i: usize, j: usize| {
        [
            points[i][0].powi(2),
            SQRT_2 * points[i][0] * points[i][1],
            points[i][1].powi(2),
        ][j]
    };
    let lifted = Dataset::classified(Matrix::from_fn(300, 3, features), &inside)?;
    let by_kernel = square.fit(&ellipse)?;
    let by_hand = line.fit(&lifted)?;
    let margin = |model: &SvmModel| model.machines()[0].margin().unwrap_or(f64::NAN);
    let smooth = Svm::default().cost(10.0).fit(&ellipse)?;

    Ok(Findings::new("Hard-margin machines on y = 1 when |x| ≤ 1, and on 300 points inside and outside an ellipse.")
        .checks(
            "|x| ≤ 1",
            [
                separates("a line in x", false, &line, &parabola.select_terms(&[0]))?,
                separates("a line in (x, x²)", true, &line, &parabola)?,
            ],
        )
        .checks(
            "The ellipse",
            [
                separates("a line", false, &line, &ellipse)?,
                separates("the kernel ⟨x, x′⟩²", true, &square, &ellipse)?,
                separates("a plane in (x₁², √2x₁x₂, x₂²)", true, &line, &lifted)?,
                Check::printed("ratio of those two margins", "1.00", margin(&by_kernel) / margin(&by_hand)),
            ],
        )
        .plots([
            scatter("A line separates (x, x²)", ["x", "x²"], &parabola)?.series(Series::line(cut).label("boundary")),
            scatter("Decision boundaries", ["x₁", "x₂"], &ellipse)?
                .series(boundary(&by_kernel)?.label("⟨x, x′⟩²"))
                .series(boundary(&smooth)?.label("RBF")),
        ]))
}

fn scatter(title: &str, [across, up]: [&str; 2], data: &Dataset) -> Result<Plot> {
    let x = data.x();
    let y = data.y()?;
    let class = |class: f64| {
        Series::points(
            (0..y.len())
                .filter(|&row| y[row] == class)
                .map(|row| (x[(row, 0)], x[(row, 1)])),
        )
        .label(format!("y = {class}"))
    };
    Ok(Plot::new(title)
        .x_label(across)
        .y_label(up)
        .all_series([0.0, 1.0].map(class)))
}

/// Where the decision value changes sign along each ray from the origin, by bisection.
fn boundary(model: &SvmModel) -> Result<Series> {
    let point = |ray: usize, radius: f64| {
        let (sin, cos) = (TAU * ray as f64 / 120.0).sin_cos();
        [radius * cos, radius * sin]
    };
    let mut radii = vec![1.5; 121];
    for halvings in 1..=12 {
        let values = model.decision_values(
            Matrix::from_fn(121, 2, |ray, j| point(ray, radii[ray])[j]).as_ref(),
        )?;
        radii
            .iter_mut()
            .zip(values.values())
            .for_each(|(radius, value)| *radius += value.signum() * 1.5 * 0.5_f64.powi(halvings));
    }
    Ok(Series::line(
        radii
            .iter()
            .enumerate()
            .map(|(ray, &radius)| point(ray, radius).into()),
    ))
}

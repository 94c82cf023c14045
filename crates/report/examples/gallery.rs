//! Shows every kind of block and series, with invented numbers, for judging a change to the layout by eye.
//!
//! `cargo run -p outsample-report --example gallery -- gallery.html`

use report::{Cell, Column, Document, Plot, Section, Series, Table, write_atomically};

fn main() -> std::io::Result<()> {
    let document = Document::new("A gallery of blocks and plots")
        .subtitle("1,966 rows · 817 predictors · invented numbers")
        .sections([summary(), tuning(), components(), predictions()]);
    print!("{}", document.to_terminal(72));
    match std::env::args_os().nth(1) {
        Some(path) => write_atomically(path, |file| file.write_all(document.to_html().as_bytes())),
        None => Ok(()),
    }
}

fn summary() -> Section {
    let numbers = ["CV root MSPE", "standard error", "test root MSPE"].map(Column::right);
    let row = |texts: [&str; 4], verdict| texts.map(Cell::new).into_iter().chain([verdict]);
    let ranking = Table::new(
        [Column::left("model")]
            .into_iter()
            .chain(numbers)
            .chain([Column::left("verdict")]),
    )
    .caption("Models, best first")
    .row(row(
        ["ridge", "39.54", "0.81", "38.85"],
        Cell::good("chosen"),
    ))
    .row(row(
        ["lasso", "39.69", "0.84", "39.11"],
        Cell::new("within one standard error of the best"),
    ))
    .row(row(
        ["OLS", "78.23", "4.10", "64.36"],
        Cell::bad("no better than the mean"),
    ))
    .row(row(["市盈率 <b>", "", "", ""], Cell::muted("not run")));
    Section::new("Summary")
        .paragraph(
            "Each model was tuned on the same folds, refitted on all the training rows and scored once on the rest.",
        )
        .facts([("Target", "testscore"), ("Validation", "10 shuffled folds"), ("Reserved rows", "1,966")])
        .table(ranking)
        .note("The cross-validated error at the chosen penalty is optimistic; quote the error on the test rows.")
        .preformatted("age ≤ 31.5: healthy\nage > 31.5\n  tobacco ≤ 7.6: healthy\n  tobacco > 7.6: ill")
}

fn tuning() -> Section {
    let penalties = || (0..60).map(|i| 10f64.powf(1.0 + f64::from(i) / 15.0));
    let curve = |best: f64, floor: f64| {
        penalties().map(move |l| (l, floor + 2.0 * (l / best).log10().powi(2)))
    };
    let path = |j: i32| {
        let entry = 1e5 * 0.92f64.powi(j);
        let size = (f64::from(j) * 2.4).cos() * 9.0 / f64::from(j + 3);
        Series::line(penalties().map(move |l| (l, size * (1.0 - (l / entry).sqrt()).max(0.0))))
    };
    let errors = Plot::new("Cross-validated error")
        .x_label("penalty λ")
        .y_label("root MSPE")
        .log_x()
        .series(
            Series::line(curve(2233.0, 39.5))
                .band([0.8; 60])
                .label("ridge"),
        )
        .series(
            Series::line(curve(600.0, 41.5).step_by(3))
                .error_bars([0.7; 20])
                .label("lasso"),
        )
        .vertical_line(2233.0, "minimum")
        .vertical_line(9000.0, "one standard error")
        .horizontal_line(38.0, "oracle");
    let paths = Plot::new("Coefficient paths")
        .x_label("penalty λ")
        .y_label("coefficient")
        .log_x();
    Section::new("Tuning").plot(errors).plot(
        paths
            .all_series((0..100).map(path))
            .vertical_line(4527.0, "chosen"),
    )
}

fn components() -> Section {
    let shares =
        |power: f64| (1..=12).map(move |j| (f64::from(j), 0.18 / f64::from(j).powf(power)));
    let scree = Plot::new("Scree")
        .x_label("component")
        .y_label("share of variance");
    Section::new("Principal components").plot(
        scree
            .series(Series::bars(shares(0.8)).label("training"))
            .series(Series::bars(shares(1.0)).label("test")),
    )
}

fn predictions() -> Section {
    let cloud = (0..600).map(f64::from).map(|i| {
        let predicted = 750.0 + 50.0 * (i * 1.7).sin() + 40.0 * (i * i * 0.37).sin();
        (
            predicted,
            predicted + 45.0 * (i * i * 0.91).sin() * (i * 2.9).cos(),
        )
    });
    let agreement = Plot::new("Actual against predicted")
        .x_label("predicted")
        .y_label("actual");
    let inflation = Plot::new("Error on a log axis")
        .x_label("predictors")
        .y_label("MSPE")
        .log_y()
        .series(
            Series::points([
                (0.0, 0.0),
                (10.0, 1.02),
                (100.0, 1.25),
                (400.0, 4.96),
                (480.0, 26.0),
            ])
            .label("$x$"),
        );
    Section::new("Predictions")
        .plot(
            agreement
                .series(Series::points(cloud))
                .series(Series::line([(660.0, 660.0), (840.0, 840.0)])),
        )
        .plot(inflation)
}

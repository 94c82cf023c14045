//! Models saved by released versions, which must keep loading and predicting the same. Never rewrite one.

use std::fs;
use std::path::PathBuf;

use outsample::FORMAT_VERSION;
use outsample::prelude::*;
use outsample::risk::authoring::Dependence;
use outsample::risk::{Action, AnyMapping, ByDate, DateStep, Fence, Kind, SideColumns};
use serde_json::{Value, json};

use crate::contract::{Task, example, numbers};

fn folder(version: u64) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{version}"))
}

fn files() -> Vec<PathBuf> {
    let folders = (1..=FORMAT_VERSION).flat_map(|version| fs::read_dir(folder(version)).unwrap());
    let all = folders.map(|entry| entry.unwrap().path());
    all.filter(|path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
    })
    .collect()
}

fn version_of(json: &str) -> u64 {
    serde_json::from_str::<Value>(json).unwrap()["version"]
        .as_u64()
        .unwrap()
}

/// A row for each level of the categorical term, twice over.
fn queries() -> Matrix {
    queries_of_width(5)
}

fn queries_of_width(width: usize) -> Matrix {
    let numeric = |i: usize, j: usize| ((3 * i + 5 * j) % 7) as f64 / 2.0 - 1.5;
    Matrix::from_fn(6, width, |i, j| {
        if j < 3 {
            numeric(i, j)
        } else {
            f64::from(i % 3 == j - 2)
        }
    })
}

/// With `WRITE_FIXTURE` set, saves the learner's model of a small table, unless it has been saved before in
/// the version that it takes.
pub fn write_if_asked(name: &str, learner: &AnyLearner, task: Task) {
    if std::env::var_os("WRITE_FIXTURE").is_none() {
        return;
    }
    let data = example(task).select(&(0..48).collect::<Vec<_>>());
    let level = |i: usize| [-0.5, 0.5].partition_point(|&cut| cut < data.x()[(i, 1)]);
    let x = Matrix::from_fn(48, 5, |i, j| {
        if j < 3 {
            data.x()[(i, [0, 2, 3][j])]
        } else {
            f64::from(level(i) == j - 2)
        }
    });
    let terms = ["x0", "x1", "x2"]
        .map(Term::numeric)
        .into_iter()
        .chain([Term::categorical("kind", ["a", "b", "c"])]);
    let table =
        Dataset::from_schema(data.schema().with_terms(terms.collect()), x, data.y().ok()).unwrap();
    let model = learner
        .fit(&table.with_folds(data.folds().unwrap()).unwrap())
        .unwrap();
    write_once(name, &model);
}

/// Boosting with a trend and a column of many levels, on a table that had a wild cell.
#[test]
fn the_parts_of_boosting_that_a_small_table_lacks_are_saved() {
    let level = |row: usize| (row * 7 % 260) as f64;
    let codes = Matrix::from_fn(780, 4, |row, j| {
        [
            (row / 100) as f64,
            (row % 5) as f64,
            (row % 3) as f64,
            level(row),
        ][j]
    });
    let y: Vec<f64> = (0..780)
        .map(|row| codes[(row, 0)] + level(row) % 2.0 * (1.0 + codes[(row, 1)]))
        .collect();
    let terms = ["x0", "x1", "x2"]
        .map(Term::numeric)
        .into_iter()
        .chain([Term::categorical(
            "kind",
            (0..260).map(|level| level.to_string()),
        )]);
    let fence = Fence {
        term: "x1".to_owned(),
        low: -50.0,
        high: 50.0,
    };
    let data = Dataset::coded(
        Schema::new(terms.collect()).with_fences(vec![fence]),
        codes,
        Some(&y),
    )
    .unwrap();
    let data = data
        .with_times(&(0..780).map(|row| row / 100).collect::<Vec<_>>())
        .unwrap();
    let model: AnyModel = Boosting::default()
        .regularized()
        .leaves(4)
        .rounds(3)
        .fit(&data)
        .unwrap()
        .into();
    let json = outsample::to_json(&model).unwrap();
    assert!(
        ["level_tables", "trend", "fences"]
            .iter()
            .all(|key| json.contains(key))
    );
    assert_eq!(outsample::from_json(json.as_bytes()).unwrap(), model);
    if std::env::var_os("WRITE_FIXTURE").is_some() {
        write_once("boosting_of_many_levels", &model);
    }
}

/// The models of a weighted panel.
#[test]
fn the_models_of_a_panel_are_saved() {
    let codes = Matrix::from_fn(60, 4, |row, j| {
        [
            (row as f64).sin(),
            (row * row % 7) as f64,
            2.0 + (row % 4) as f64,
            (row % 3) as f64,
        ][j]
    });
    let y: Vec<f64> = (0..60).map(|row| (row * row % 5 % 3) as f64).collect();
    let terms = ["x0", "x1", "x2"]
        .map(Term::numeric)
        .into_iter()
        .chain([Term::categorical("kind", ["a", "b", "c"])]);
    let sides = SideColumns {
        weights: Some("w".to_owned()),
        time: Some("date".to_owned()),
        counts_days: false,
    };
    let times: Vec<i64> = (0..60).map(|row| row / 12).collect();
    let weights: Vec<f64> = (0..60).map(|row| f64::from(1 + row % 2)).collect();
    let data = Dataset::coded(
        Schema::new(terms.collect()).with_side_columns(sides),
        codes,
        Some(&y),
    )
    .unwrap();
    let data = data
        .with_times(&times)
        .unwrap()
        .with_weights(&weights)
        .unwrap();
    let clustered = data.clone().clustered_by("date", &times).unwrap();
    let by_date = ByDate(vec![
        DateStep::Winsorize,
        DateStep::Zscore,
        DateStep::Demean,
        DateStep::Rank,
    ]);
    let models: [(&str, AnyModel); 5] = [
        (
            "fixed_effects",
            Ols::default()
                .absorb(["kind"])
                .fit(&clustered)
                .unwrap()
                .into(),
        ),
        (
            "newey_west",
            Ols::default()
                .robust(Robust::Hac { lags: Some(1) })
                .fit(&data)
                .unwrap()
                .into(),
        ),
        (
            "fama_macbeth",
            FamaMacBeth::default().fit(&data).unwrap().into(),
        ),
        (
            "trials",
            Logistic::default()
                .out_of("x3")
                .fit(&with_trials(&data))
                .unwrap()
                .into(),
        ),
        (
            "by_date",
            by_date
                .then(Ridge::default().lambda(1.0))
                .fit(&data)
                .unwrap()
                .into(),
        ),
    ];
    for (name, model) in models {
        let json = outsample::to_json(&model).unwrap();
        assert_eq!(
            (
                version_of(&json),
                outsample::from_json(json.as_bytes()).unwrap()
            ),
            (2, model.clone()),
            "{name}"
        );
        if std::env::var_os("WRITE_FIXTURE").is_some() {
            write_once(name, &model);
        }
    }
}

/// The numeric columns, and then a number of trials. The queries' fourth column is never negative.
fn with_trials<'a>(data: &Dataset<'a>) -> Dataset<'a> {
    let x = Matrix::from_fn(data.nrows(), 4, |row, j| {
        if j < 3 {
            data.x()[(row, j)]
        } else {
            5.0 + (row % 3) as f64
        }
    });
    Dataset::new(x, data.y().unwrap()).unwrap()
}

/// The model's forecast of the queries, which are all of one date.
fn forecast_of_queries(model: &AnyModel) -> Vec<f64> {
    let x = queries_of_width(model.schema().width());
    let dated = || Dataset::from_schema(model.schema().clone(), &x, None)?.with_times(&[0; 6]);
    numbers(
        &model
            .forecast(x.as_ref())
            .or_else(|_| model.forecast_for(&dated()?))
            .unwrap(),
    )
}

fn write_once(name: &str, model: &AnyModel) {
    let json = outsample::to_json(model).unwrap();
    let path = folder(version_of(&json)).join(format!("{name}.json"));
    if path.exists() {
        return;
    }
    fs::write(&path, json + "\n").unwrap();
    let forecast = forecast_of_queries(model);
    fs::write(path.with_extension("forecast"), format!("{forecast:?}\n")).unwrap();
}

#[test]
fn each_fixture_opens_whole_and_predicts_what_it_did() {
    for path in files() {
        let model = outsample::load(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let original = fs::read_to_string(&path).unwrap();
        let saved_again = outsample::to_json(&model).unwrap();
        assert_eq!(
            outsample::from_json(saved_again.as_bytes()).unwrap(),
            model,
            "{path:?}"
        );
        if version_of(&saved_again) == version_of(&original) {
            assert_eq!(saved_again, original.trim_end(), "{path:?}");
        }
        let expected: Vec<f64> =
            serde_json::from_slice(&fs::read(path.with_extension("forecast")).unwrap()).unwrap();
        let found = forecast_of_queries(&model);
        // Another processor may round an exponential the other way.
        let is_same = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * b.abs();
        assert!(
            found.len() == expected.len() && found.iter().zip(&expected).all(is_same),
            "{path:?}: {found:?}"
        );
    }
}

/// Format 1 kept a tally for every node, which is now summed from the leaves.
#[test]
fn a_migrated_tree_has_the_rules_that_its_file_lists() {
    let path = folder(1).join("regression_tree.json");
    let file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let listed: Vec<f64> =
        serde_json::from_value(file["model"]["tree"]["tallies"].clone()).unwrap();
    let rules = outsample::load(path).unwrap().summary().rules;
    assert_eq!(2 * rules.len(), listed.len());
    for tally in listed.chunks(2) {
        assert!(
            rules
                .iter()
                .any(|rule| rule.weight == tally[0] && (rule.value - tally[1]).abs() < 1e-14),
            "{tally:?}"
        );
    }
    assert!(rules.iter().any(|rule| rule.condition == "kind = c"));
}

#[test]
fn a_migrated_model_takes_missing_numbers_only_if_its_file_knew_the_heavier_sides() {
    let load = |name: &str| outsample::load(folder(1).join(name)).unwrap();
    let tree = load("regression_tree.json");
    let codes = Matrix::from_fn(1, 4, |_, j| if j < 3 { f64::NAN } else { 0.0 });
    let row = Dataset::coded(tree.schema().clone(), codes, None).unwrap();
    // The weights on the way are 48, 42, 36, 23, then 13 for the level, and 9.
    assert_eq!(
        tree.forecast_for(&row).unwrap().values,
        [0.9520872399655802]
    );
    let boosting = load("regression_boosting.json");
    assert!(
        !boosting.accepts_missing()
            && matches!(boosting.forecast_for(&row), Err(Error::Missing { .. }))
    );
}

#[test]
fn a_damaged_file_of_trees_in_format_1_is_refused_or_harmless() {
    let rows = Matrix::from_fn(12, 5, |i, j| queries()[(i % 6, j)]);
    for name in ["tree.json", "regression_tree.json", "boosting.json"] {
        crate::damage::is_refused_or_harmless(
            &fs::read_to_string(folder(1).join(name)).unwrap(),
            rows.as_ref(),
        );
    }
}

#[test]
fn each_damaged_byte_of_packed_trees_is_refused_or_harmless() {
    for name in ["tree.json", "regression_tree.json", "boosting.json"] {
        crate::damage::damage_each_packed_byte(
            &fs::read_to_string(folder(2).join(name)).unwrap(),
            queries().as_ref(),
        );
    }
}

#[test]
fn every_kind_of_model_and_transform_has_a_fixture() {
    let all: String = files()
        .iter()
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    // The error for an unknown kind lists the known ones.
    let unknown = r#"{"?": 0}"#;
    let errors = [
        serde_json::from_str::<AnyModel>(unknown).err(),
        serde_json::from_str::<AnyMapping>(unknown).err(),
    ];
    let lists = errors.map(|error| error.unwrap().to_string());
    let kinds: Vec<&str> = lists
        .iter()
        .flat_map(|list| list.split('`').skip(3).step_by(2))
        .collect();
    assert!(
        kinds.contains(&"ols") && kinds.contains(&"pca"),
        "{lists:?}"
    );
    for kind in kinds {
        let remedy = "WRITE_FIXTURE=1 cargo test -p outsample learners::NAME";
        assert!(
            all.contains(&format!(r#"{{"{kind}":{{"#)),
            "`{kind}` has no fixture; write one with {remedy}"
        );
    }
}

/// What format 1 calls the choices that no fixture happens to hold.
#[test]
fn the_names_of_saved_choices_do_not_change() {
    let counts = Dataset::classified(Matrix::from_columns(&[[1.0, 2.0]]), &[0, 1]).unwrap();
    let bayes = json!(
        NaiveBayes::default()
            .density(Density::Multinomial)
            .fit(&counts)
            .unwrap()
    );
    let found = json!([
        [
            Kernel::Polynomial {
                degree: 2,
                offset: 1.0
            },
            Kernel::Sigmoid { offset: 1.0 }
        ],
        [
            Dependence::Absent,
            Dependence::WithinGroups(5),
            Dependence::OverTime(6)
        ],
        [
            Metric::Mspe,
            Metric::Mae,
            Metric::ErrorRate,
            Metric::LogLoss,
            Metric::Brier
        ],
        [Action::Add, Action::Drop],
        [Density::Kernel, Density::Multinomial],
        (Robust::Hc1, Kind::TwoValued, &bayes["factors"][0][0]),
    ]);
    let expected = json!([
        [{"polynomial": {"degree": 2, "offset": 1.0}}, {"sigmoid": {"offset": 1.0}}],
        ["absent", {"within_groups": 5}, {"over_time": 6}],
        ["mspe", "mae", "error_rate", "log_loss", "brier"],
        ["add", "drop"],
        ["kernel", "multinomial"],
        ["hc1", "two_valued", {"count": {"column": 0, "log_share": 0.0}}],
    ]);
    assert_eq!(found, expected);
}

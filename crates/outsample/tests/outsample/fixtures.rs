//! Models saved by released versions, which must keep loading and predicting the same. Never rewrite one.

use std::fs;
use std::path::PathBuf;

use outsample::prelude::*;
use outsample::risk::authoring::Dependence;
use outsample::risk::{Action, AnyMapping, Kind};
use serde_json::json;

use crate::contract::{Task, example, numbers};

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1")
}

fn files() -> Vec<PathBuf> {
    let all = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    all.filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect()
}

/// A row for each level of the categorical term, twice over.
fn queries() -> Matrix {
    let numeric = |i: usize, j: usize| ((3 * i + 5 * j) % 7) as f64 / 2.0 - 1.5;
    Matrix::from_fn(6, 5, |i, j| if j < 3 { numeric(i, j) } else { f64::from(i % 3 == j - 2) })
}

/// With `WRITE_FIXTURE` set, saves the learner's model of a small table, unless it has been saved before.
pub fn write_if_asked(name: &str, learner: &AnyLearner, task: Task) {
    let path = folder().join(format!("{name}.json"));
    if std::env::var_os("WRITE_FIXTURE").is_none() || path.exists() {
        return;
    }
    let data = example(task).select(&(0..48).collect::<Vec<_>>());
    let level = |i: usize| [-0.5, 0.5].partition_point(|&cut| cut < data.x()[(i, 1)]);
    let x =
        Matrix::from_fn(48, 5, |i, j| if j < 3 { data.x()[(i, [0, 2, 3][j])] } else { f64::from(level(i) == j - 2) });
    let terms = ["x0", "x1", "x2"].map(Term::numeric).into_iter().chain([Term::categorical("kind", ["a", "b", "c"])]);
    let table = Dataset::from_schema(data.schema().with_terms(terms.collect()), x, data.y().ok()).unwrap();
    let model = learner.fit(&table.with_folds(data.folds().unwrap()).unwrap()).unwrap();
    fs::write(&path, outsample::to_json(&model).unwrap() + "\n").unwrap();
    let forecast = numbers(&model.forecast(queries().as_ref()).unwrap());
    fs::write(path.with_extension("forecast"), format!("{forecast:?}\n")).unwrap();
}

#[test]
fn each_fixture_opens_whole_and_predicts_what_it_did() {
    for path in files() {
        let model = outsample::load(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert_eq!(outsample::to_json(&model).unwrap(), fs::read_to_string(&path).unwrap().trim_end(), "{path:?}");
        let expected: Vec<f64> = serde_json::from_slice(&fs::read(path.with_extension("forecast")).unwrap()).unwrap();
        let found = numbers(&model.forecast(queries().as_ref()).unwrap());
        // Another processor may round an exponential the other way.
        let is_same = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * b.abs();
        assert!(found.len() == expected.len() && found.iter().zip(&expected).all(is_same), "{path:?}: {found:?}");
    }
}

#[test]
fn every_kind_of_model_and_transform_has_a_fixture() {
    let all: String = files().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    // The error for an unknown kind lists the known ones.
    let unknown = r#"{"?": 0}"#;
    let errors = [serde_json::from_str::<AnyModel>(unknown).err(), serde_json::from_str::<AnyMapping>(unknown).err()];
    let lists = errors.map(|error| error.unwrap().to_string());
    let kinds: Vec<&str> = lists.iter().flat_map(|list| list.split('`').skip(3).step_by(2)).collect();
    assert!(kinds.contains(&"ols") && kinds.contains(&"pca"), "{lists:?}");
    for kind in kinds {
        let remedy = "WRITE_FIXTURE=1 cargo test -p outsample learners::NAME";
        assert!(all.contains(&format!(r#"{{"{kind}":{{"#)), "`{kind}` has no fixture; write one with {remedy}");
    }
}

/// What format 1 calls the choices that no fixture happens to hold.
#[test]
fn the_names_of_saved_choices_do_not_change() {
    let counts = Dataset::classified(Matrix::from_columns(&[[1.0, 2.0]]), &[0, 1]).unwrap();
    let bayes = json!(NaiveBayes::default().density(Density::Multinomial).fit(&counts).unwrap());
    let found = json!([
        [Kernel::Polynomial { degree: 2, offset: 1.0 }, Kernel::Sigmoid { offset: 1.0 }],
        [Dependence::Absent, Dependence::WithinGroups(5), Dependence::OverTime(6)],
        [Metric::Mspe, Metric::Mae, Metric::ErrorRate, Metric::LogLoss, Metric::Brier],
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

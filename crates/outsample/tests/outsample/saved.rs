use outsample::classify::TreeModel;
use outsample::prelude::*;
use outsample::sim::Random;
use outsample::{FORMAT_VERSION, SavedModelError, from_json, to_json};
use serde::Deserialize;
use serde_json::Value;

use crate::contract::{Task, example};

fn aliased_model() -> AnyModel {
    let i = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
    let z = [1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0];
    let x = Matrix::from_columns(&[i, z, std::array::from_fn(|row| i[row] + z[row])]);
    Ols::default()
        .fit(&Dataset::new(&x, &[1.0, 3.0, 2.0, 5.0, 4.0, 7.0, 6.0, 9.0]).unwrap())
        .unwrap()
        .into()
}

fn saved() -> Value {
    serde_json::from_str(&to_json(&aliased_model()).unwrap()).unwrap()
}

fn load_edited(edit: impl FnOnce(&mut Value)) -> Result<AnyModel, SavedModelError> {
    let mut json = saved();
    edit(&mut json);
    from_json(json.to_string().as_bytes())
}

#[test]
fn an_aliased_column_is_still_aliased_after_loading() {
    assert_eq!(
        load_edited(|_| {})
            .unwrap()
            .summary()
            .coefficient("x2")
            .unwrap()
            .estimate,
        None
    );
}

#[test]
fn a_stored_eleventh_reads_back_to_the_bit() {
    let data = Dataset::new(Matrix::zeros(2, 0), &[1.0 / 11.0; 2]).unwrap();
    let json = to_json(&Ols::default().fit(&data).unwrap().into()).unwrap();
    assert_eq!(
        from_json(json.as_bytes())
            .unwrap()
            .predict(data.x())
            .unwrap(),
        [1.0 / 11.0; 2]
    );
}

#[test]
fn an_edited_newer_or_foreign_file_is_an_error_at_load() {
    let shorten = |json: &mut Value| {
        drop(
            json["model"]["ols"]["equation"]["predictor"]["slopes"]
                .as_array_mut()
                .unwrap()
                .pop(),
        )
    };
    let nudge = |json: &mut Value| {
        json["model"]["ols"]["rss"] = json["model"]["ols"]["rss"]
            .as_f64()
            .unwrap()
            .next_up()
            .into()
    };
    let rename = |json: &mut Value| json["schemas"][0]["response"] = "z".into();
    for edit in [shorten, nudge, rename] {
        assert!(matches!(load_edited(edit), Err(SavedModelError::Edited)));
    }
    let mut unsummed = saved();
    assert!(crate::damage::unsummed(&unsummed).is_some());
    shorten(&mut unsummed);
    assert!(
        crate::damage::unsummed(&unsummed).is_none(),
        "the shapes are checked too"
    );

    let newer = load_edited(|json| {
        (json["version"], json["model"]) = ((FORMAT_VERSION + 1).into(), "unknown".into())
    });
    assert!(matches!(newer, Err(SavedModelError::Newer { .. })));
    for foreign in ["", "a,b\n1,2\n", "{\"rows\": 3}", "[]"] {
        assert!(
            matches!(
                from_json(foreign.as_bytes()),
                Err(SavedModelError::NotAModel)
            ),
            "{foreign}"
        );
    }
}

#[test]
fn a_file_cut_anywhere_is_damaged() {
    let json = to_json(&aliased_model()).unwrap();
    assert!((1..json.len()).all(|length| matches!(
        from_json(&json.as_bytes()[..length]),
        Err(SavedModelError::Damaged(_))
    )));
}

#[test]
fn a_file_that_is_only_reformatted_is_the_same_model() {
    let mut json = saved();
    json.sort_all_objects();
    let pretty = format!("{json:#}")
        .replace(".0,\n", ",\n")
        .replace('\n', "\r\n");
    assert!(pretty.contains("\"observations\": 8,"));
    assert_eq!(from_json(pretty.as_bytes()).unwrap(), aliased_model());
}

#[test]
fn a_file_nested_without_end_or_past_the_size_limit_is_refused() {
    let deep = r#"{"tuned":{"model":"#.repeat(100_000);
    assert!(serde_json::from_str::<AnyModel>(&deep).is_err());
    let whole = format!(
        r#"{{"format":"outsample-model","version":1,"model":{deep}0{}}}"#,
        "}}".repeat(100_000)
    );
    assert!(matches!(
        from_json(whole.as_bytes()),
        Err(SavedModelError::Damaged(_))
    ));

    let sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.as_file().set_len(5 << 30).unwrap();
    assert!(matches!(
        outsample::load(sparse.path()),
        Err(SavedModelError::TooLarge)
    ));
}

#[test]
fn a_tree_thousands_deep_and_extreme_thresholds_survive_on_a_small_stack() {
    let round_trip = |x: Vec<f64>, labels: Vec<bool>| {
        let data = Dataset::classified(Matrix::from_columns(&[x]), &labels).unwrap();
        let json = to_json(&Tree::default().unpruned().fit(&data).unwrap().into()).unwrap();
        assert_eq!(
            from_json(json.as_bytes())
                .unwrap()
                .predict(data.x())
                .unwrap(),
            data.y().unwrap()
        );
    };
    let work = move || {
        round_trip(
            (0..3000).map(f64::from).collect(),
            (0..3000).map(|i| i % 2 == 1).collect(),
        );
        for pair in [
            [1.0, 1.0 + f64::EPSILON],
            [1.0 + f64::EPSILON, 1.0 + 2.0 * f64::EPSILON],
            [1e308, 1.7e308],
        ] {
            round_trip(pair.to_vec(), vec![false, true]);
        }
    };
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_custom_kernel_is_refused_when_it_is_saved() {
    let data = Dataset::classified(Matrix::from_columns(&[[0.0, 1.0]]), &[0, 1]).unwrap();
    let model = Svm::default()
        .kernel(Kernel::custom(|a, b| a[0] * b[0]))
        .cost(1.0)
        .fit(&data)
        .unwrap();
    assert!(matches!(
        to_json(&model.into()),
        Err(SavedModelError::Unsavable(_))
    ));
}

#[test]
fn a_model_is_written_in_the_lowest_version_that_holds_it() {
    let version = |model: AnyModel| {
        serde_json::from_str::<Value>(&to_json(&model).unwrap()).unwrap()["version"].clone()
    };
    let data = example(Task::TwoClasses);
    assert_eq!(
        version(
            Bagging::new(Lda::default())
                .bags(2)
                .fit(&data)
                .unwrap()
                .into()
        ),
        1
    );
    assert_eq!(
        version(
            Standardize
                .then(Forest::default().trees(2))
                .fit(&data)
                .unwrap()
                .into()
        ),
        2
    );
    assert_eq!(
        version(
            Lda::default()
                .fit(&data.with_names(["packed", "b", "c", "d"]).unwrap())
                .unwrap()
                .into()
        ),
        1
    );
}

#[test]
fn a_packed_file_may_be_reformatted_but_not_called_format_1() {
    let model: AnyModel = Forest::default()
        .trees(2)
        .fit(&example(Task::Regression))
        .unwrap()
        .into();
    let mut json: Value = serde_json::from_str(&to_json(&model).unwrap()).unwrap();
    json.sort_all_objects();
    assert_eq!(
        from_json(format!("{json:#}").replace('/', "\\/").as_bytes()).unwrap(),
        model
    );
    json["version"] = 1.into();
    assert!(matches!(
        from_json(json.to_string().as_bytes()),
        Err(SavedModelError::Edited)
    ));
}

#[test]
fn a_forest_of_five_digit_data_takes_under_16_bytes_a_leaf() {
    let five_digits = |value: f64| format!("{value:.4e}").parse::<f64>().unwrap();
    let normal = Random::new(0, 0).normal_matrix(2000, 21);
    let x = Matrix::from_fn(2000, 20, |i, j| five_digits(normal[(i, j)]));
    let y: Vec<f64> = normal.column(20).iter().copied().map(five_digits).collect();
    let forest = Forest::new(Tree::default().min_leaf(1))
        .trees(5)
        .fit(&Dataset::new(x, &y).unwrap())
        .unwrap();
    let leaves: usize = forest.members().iter().map(TreeModel::leaves).sum();
    let bytes = to_json(&forest.into()).unwrap().len();
    assert!(bytes < 16 * leaves, "{bytes} bytes for {leaves} leaves");
}

#[test]
fn where_missing_numbers_go_survives_saving() {
    let complete = example(Task::TwoClasses);
    let x = Matrix::from_fn(90, 4, |i, j| {
        if (i + j) % 5 == 0 {
            f64::NAN
        } else {
            complete.x()[(i, j)]
        }
    });
    let data = Dataset::incomplete(Schema::clone(complete.schema()), x, complete.y().ok()).unwrap();
    let boosting = Boosting::default().min_leaf(3).rounds(5);
    for learner in [
        AnyLearner::new(Forest::default().trees(5)),
        AnyLearner::new(boosting),
    ] {
        let model = learner.fit(&data).unwrap();
        let loaded = from_json(to_json(&model).unwrap().as_bytes()).unwrap();
        assert_eq!(loaded, model);
        assert_eq!(loaded.forecast_for(&data), model.forecast_for(&data));
    }
}

#[test]
fn an_ensemble_saves_its_schema_once() {
    let json = to_json(
        &Forest::default()
            .trees(20)
            .fit(&example(Task::TwoClasses))
            .unwrap()
            .into(),
    )
    .unwrap();
    assert_eq!(json.matches(r#""x3""#).count(), 1);
}

#[test]
fn a_model_with_its_own_type_is_checked_too() {
    let mut json = serde_json::to_value(
        Tree::default()
            .leaves(2)
            .fit(&example(Task::TwoClasses))
            .unwrap(),
    )
    .unwrap();
    assert!(TreeModel::deserialize(&json).is_ok());
    json["schema"]["terms"] = serde_json::json!([]);
    assert!(TreeModel::deserialize(&json).is_err());
}

use outsample::prelude::*;
use outsample::{FORMAT_VERSION, SavedModelError};
use serde_json::Value;

fn aliased_model() -> AnyModel {
    let (i, z) = ([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], [1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0]);
    let x = Matrix::from_columns(&[i, z, std::array::from_fn(|row| i[row] + z[row])]);
    Ols::default().fit(&Dataset::new(&x, &[1.0, 3.0, 2.0, 5.0, 4.0, 7.0, 6.0, 9.0]).unwrap()).unwrap().into()
}

fn load_edited(edit: impl FnOnce(&mut Value)) -> Result<AnyModel, SavedModelError> {
    let mut json = serde_json::from_str(&aliased_model().to_json().unwrap()).unwrap();
    edit(&mut json);
    AnyModel::from_json(json.to_string().as_bytes())
}

#[test]
fn an_aliased_column_is_still_aliased_after_loading() {
    assert_eq!(load_edited(|_| {}).unwrap().summary().coefficient("x2").unwrap().estimate, None);
}

#[test]
fn a_stored_eleventh_reads_back_to_the_bit() {
    let data = Dataset::new(Matrix::zeros(2, 0), &[1.0 / 11.0; 2]).unwrap();
    let json = AnyModel::from(Ols::default().fit(&data).unwrap()).to_json().unwrap();
    assert_eq!(AnyModel::from_json(json.as_bytes()).unwrap().predict(data.x()).unwrap(), [1.0 / 11.0; 2]);
}

#[test]
fn a_damaged_newer_or_foreign_file_is_an_error_at_load() {
    let shortened =
        load_edited(|json| drop(json["model"]["ols"]["equation"]["predictor"]["slopes"].as_array_mut().unwrap().pop()));
    assert!(matches!(shortened, Err(SavedModelError::Damaged(_))));
    let newer = load_edited(|json| (json["version"], json["model"]) = ((FORMAT_VERSION + 1).into(), "unknown".into()));
    assert!(matches!(newer, Err(SavedModelError::Newer { .. })));
    assert!(matches!(
        AnyModel::from_json(&aliased_model().to_json().unwrap().as_bytes()[..200]),
        Err(SavedModelError::Damaged(_))
    ));
    for foreign in ["", "a,b\n1,2\n", "{\"rows\": 3}", "[]"] {
        assert!(matches!(AnyModel::from_json(foreign.as_bytes()), Err(SavedModelError::NotAModel)), "{foreign}");
    }
}

use crate::{Workspace, assert_near};

#[test]
fn every_regression_recovers_the_slopes() {
    let shops = Workspace::new();
    for model in [
        "ols",
        "ridge",
        "lasso",
        "elastic-net --alpha 0.3,0.9",
        "pcr",
    ] {
        let result = shops.json(&format!("fit {model} shops.csv --target sales"));
        let expected = [
            ("(intercept)", 5.0),
            ("size", 2.0),
            ("staff", 0.0),
            ("region=coast", 3.0),
        ];
        for (row, (term, estimate)) in result["coefficients"]
            .as_array()
            .unwrap()
            .iter()
            .zip(expected)
        {
            assert_eq!(row["term"], term);
            assert_near(row["estimate"].as_f64().unwrap(), estimate, 0.2);
        }
        assert_eq!(result.get("tuning").is_some(), model != "ols");
    }
}

#[test]
fn only_the_sections_that_apply_are_printed() {
    let shops = Workspace::new();
    let has = |options: &str| {
        let result = shops.json(&format!("fit ridge shops.csv --target sales {options}"));
        ["validation", "tuning", "cv", "test"].map(|section| result.get(section).is_some())
    };
    assert_eq!(has("--lambda 1"), [false; 4]);
    assert_eq!(
        has("--lambda 1 --test shops.csv"),
        [false, false, false, true]
    );
    assert_eq!(has("--lambda 1 --cv loo"), [true, false, true, false]);
    assert_eq!(has("--lambda 1,2 --cv kfold"), [true, true, false, false]);
    assert_eq!(has("--lambda 1,2 --nested --test-fraction 0.25"), [true; 4]);
}

#[test]
fn results_depend_on_the_seed_and_not_on_the_threads() {
    let shops = Workspace::new();
    let curve = |options: &str| {
        shops.json(&format!("fit lasso shops.csv --target sales {options}"))["tuning"].clone()
    };
    assert_eq!(curve("--threads 1"), curve("--threads 7"));
    assert_ne!(curve("--seed 0"), curve("--seed 1"));
}

#[test]
fn a_long_summary_fits_one_screen_and_hides_optimistic_errors() {
    let shops = Workspace::new();
    let command = "fit ridge shops.csv --target sales --degree 12 --interactions";
    let text = shops.text(command);
    assert!(
        text.lines().count() <= 40 && text.lines().all(|line| line.chars().count() <= 100),
        "{text}"
    );
    assert!(
        !text.contains("leave-one-out")
            && shops
                .text(&format!("{command} --lambda 1"))
                .contains("leave-one-out")
    );
    assert!(shops.text(&format!("{command} --all")).contains("staff^12"));
}

#[test]
fn a_date_orders_the_rows_even_when_it_is_dropped() {
    let workspace = Workspace::new();
    let rows: String = (1..=28)
        .map(|day| format!("2024-02-{day:02},{},{}\n", day * 5 % 7, day * 3 % 11))
        .collect();
    workspace.write("dated.csv", &format!("date,x,y\n{rows}"));
    for options in [
        "--folds 3",
        "--folds 3 --drop date",
        "--folds 3 --features x",
    ] {
        assert_eq!(
            workspace.json(&format!("fit ols dated.csv --target y {options}"))["validation"]["scheme"],
            "walk-forward"
        );
    }
}

#[test]
fn a_dash_reads_standard_input() {
    let shops = Workspace::new();
    let input = std::fs::File::open(shops.0.path().join("shops.csv")).unwrap();
    let piped = shops
        .command("fit ols - --target sales")
        .stdin(input)
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8(piped.stdout).unwrap(),
        shops.text("fit ols shops.csv --target sales")
    );
}

#[test]
fn a_regression_can_classify() {
    let result = Workspace::new().json("fit ols shops.csv --target region --task classification");
    assert_eq!(
        result["train"]["confusion"],
        serde_json::json!([[18, 0], [0, 10]])
    );
}

#[test]
fn components_of_two_correlated_columns_have_known_variances() {
    let workspace = Workspace::new();
    workspace.write("pair.csv", "a,b\n1,1\n2,3\n3,2\n4,4\n");
    let components = &workspace.json("pca pair.csv")["components"];
    assert_near(components[0]["variance"].as_f64().unwrap(), 1.8, 1e-12);
    assert_near(
        components[1]["loadings"]["b"].as_f64().unwrap(),
        -(0.5_f64.sqrt()),
        1e-12,
    );
    assert!(workspace.text("pca pair.csv").contains("90.0%"));
}

#[test]
fn a_terminal_escape_in_a_name_stays_text() {
    let workspace = Workspace::new();
    workspace.write(
        "odd.csv",
        &workspace.read("shops.csv").replace("staff", "a\u{1b}[2Jb"),
    );
    assert!(
        !workspace
            .text("fit ols odd.csv --target sales")
            .contains('\u{1b}')
    );
}

#[test]
fn without_an_intercept_every_level_has_a_coefficient() {
    let result = Workspace::new()
        .json("fit ols shops.csv --target sales --features size,region --no-intercept");
    let rows = result["coefficients"].as_array().unwrap();
    assert_eq!(rows.len(), 3);
    for (row, (term, estimate)) in
        rows.iter()
            .zip([("size", 2.0), ("region=city", 5.0), ("region=coast", 8.0)])
    {
        assert_eq!(row["term"], term);
        assert_near(row["estimate"].as_f64().unwrap(), estimate, 0.1);
    }
}

#[test]
fn a_column_whose_name_has_a_comma_can_be_named_in_a_list() {
    let workspace = Workspace::new();
    workspace.write(
        "named.csv",
        "\"size,net\",b,c,y\n1,0,2,1\n2,1,7,3\n3,0,1,4\n4,2,8,6\n5,0,2,5\n",
    );
    let result = workspace.json("fit ols named.csv --target y --features size,net,b");
    let terms = result["coefficients"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| &row["term"]);
    assert!(terms.skip(1).eq(["size,net", "b"]));
}

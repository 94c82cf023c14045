use serde_json::json;

use crate::{Workspace, assert_near};

#[test]
fn every_search_and_criterion_keeps_the_columns_that_matter() {
    let shops = Workspace::new();
    let searches = ["best", "forward", "backward", "both", "random", "zheng-loh"]
        .map(|search| format!("--search {search}"));
    for options in searches.into_iter().chain(
        ["aic", "cp", "loo", "cv"].map(|criterion| format!("--criterion {criterion} --max-size 2")),
    ) {
        assert_eq!(
            shops.json(&format!("select shops.csv --target sales {options}"))["selected"],
            json!(["size", "region"]),
            "{options}"
        );
    }
    assert_eq!(
        shops.json("select shops.csv --target sales --force staff --max-size 2")["selected"],
        json!(["size", "staff"])
    );
}

#[test]
fn the_last_step_scores_the_chosen_model_and_only_nesting_validates_it() {
    let shops = Workspace::new();
    let result = shops.json("select shops.csv --target sales --search backward --folds 4");
    assert_eq!(
        (&result["steps"][0]["action"], &result["steps"][0]["term"]),
        (&json!("drop"), &json!("staff"))
    );
    assert_near(
        result["steps"][0]["score"].as_f64().unwrap(),
        result["statistics"]["bic"].as_f64().unwrap(),
        1e-8,
    );
    assert!(
        result.get("cv").is_none()
            && shops
                .json("select shops.csv --target sales --nested")
                .get("cv")
                .is_some()
    );
    let text = shops.text("select shops.csv --target sales");
    assert!(
        text.contains("post-selection") && !text.contains("leave-one-out"),
        "{text}"
    );
}

#[test]
fn an_averaged_model_reports_inclusion_and_predicts() {
    let shops = Workspace::new();
    let inclusion =
        &shops.json("select shops.csv --target sales --average --save model.json")["inclusion"];
    assert!(inclusion["size"].as_f64() > Some(0.999) && inclusion["staff"].as_f64() < Some(0.5));
    assert_eq!(
        shops.text("predict model.json shops.csv").lines().count(),
        29
    );
}

#[test]
fn separation_is_an_error_that_firth_or_a_penalty_cures() {
    let shops = Workspace::new();
    shops.fails("fit logistic shops.csv --target region", 1, "separated");
    shops.fails(
        "select shops.csv --target region --model logistic",
        1,
        "separated",
    );
    shops.fails(
        "fit logistic shops.csv --target region --lambda 1",
        2,
        "--penalty",
    );
    for remedy in [
        "--firth",
        "--penalty ridge",
        "--penalty elastic-net --lambda 0.01",
    ] {
        shops.text(&format!(
            "fit logistic shops.csv --target region {remedy} --save model.json"
        ));
        assert!(
            shops
                .text("predict model.json shops.csv")
                .starts_with("prediction,p_city,p_coast\ncoast,"),
            "{remedy}"
        );
    }
}

#[test]
fn a_negative_count_is_named_by_its_line() {
    let workspace = Workspace::new();
    workspace.write("counts.csv", "x,y\n1,2\n2,-1\n3,4\n");
    workspace.fails("fit poisson counts.csv --target y", 1, "line 3");
}

#[test]
fn a_measurement_is_not_taken_for_classes() {
    Workspace::new().fails(
        "fit logistic shops.csv --target sales",
        1,
        "28 numeric values",
    );
}

#[test]
fn only_overdispersed_counts_are_called_so() {
    let workspace = Workspace::new();
    for (spread, is_over) in [(1, false), (40, true)] {
        let rows: String = (0..40)
            .map(|row| format!("{},{}\n", row % 7, 5 + spread * (row * row % 3)))
            .collect();
        workspace.write("counts.csv", &format!("x,y\n{rows}"));
        assert_eq!(
            workspace
                .text("fit poisson counts.csv --target y")
                .contains("quasi-Poisson"),
            is_over
        );
        assert!(
            !workspace
                .text("fit poisson counts.csv --target y --classical-errors")
                .contains("quasi-Poisson")
        );
    }
}

#[test]
fn a_gap_in_a_column_that_was_not_chosen_costs_no_reserved_row() {
    let workspace = Workspace::new();
    workspace.write(
        "later.csv",
        "size,staff,region,sales\n1,,city,7\n2,3,coast,12\n3,,city,11\n4,1,city,13\n",
    );
    let result = workspace.json("select shops.csv --target sales --max-size 2 --test later.csv");
    assert_eq!(result["selected"], serde_json::json!(["size", "region"]));
    assert_eq!(result["test"]["rows"], 4);
}

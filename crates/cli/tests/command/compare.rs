use crate::Workspace;

/// `panel.csv`: 40 tickers over 60 months, with this much of `x` in the target.
fn panel(signal: f64) -> Workspace {
    let workspace = Workspace::new();
    let mut random = outsample::sim::Random::new(0, 0);
    let row = |row: usize| {
        let month = row % 60;
        let x = random.normal();
        format!(
            "{}{:02},T{},{x},{}\n",
            2000 + month / 12,
            month % 12 + 1,
            row / 60,
            signal * x + random.normal()
        )
    };
    workspace.write(
        "panel.csv",
        &("month,ticker,x,y\n".to_owned() + &(0..2400).map(row).collect::<String>()),
    );
    workspace
}

#[test]
fn a_panel_is_dated_by_its_months_and_loses_its_tickers() {
    let workspace = panel(0.5);
    let result =
        workspace.json("compare panel.csv --target y --models ridge,tree --save model.json");
    assert_eq!(
        (&result["chosen"], &result["skill"]),
        (&"ridge".into(), &true.into())
    );
    assert_eq!(
        (
            &result["validation"]["scheme"],
            &result["validation"]["reserved"]
        ),
        (&"walk-forward".into(), &"latest".into())
    );
    assert_eq!(
        (
            &result["models"][0]["test"]["ic_by_date"]["dates"],
            &result["models"][2]["model"]
        ),
        (&12.into(), &"baseline".into())
    );
    workspace.write("new.csv", "x\n1\n");
    assert_eq!(
        workspace.text("predict model.json new.csv").lines().count(),
        2
    );
}

#[test]
fn noise_is_said_plainly_to_be_noise() {
    assert!(
        panel(0.0)
            .text("compare panel.csv --target y --models ols,knn")
            .contains("Use the baseline")
    );
}

#[test]
fn a_model_that_cannot_be_fitted_is_listed_with_its_reason() {
    let result = Workspace::new()
        .json("compare shops.csv --target region --models logistic,ridge,fisher --folds 3");
    let skipped = result["models"].as_array().unwrap().last().unwrap();
    assert!(
        skipped["model"] == "logistic"
            && skipped["skipped"].as_str().unwrap().contains("separated"),
        "{result}"
    );
    assert_eq!(result["verdict"]["evidence"], "nested");
    Workspace::new().fails("compare shops.csv --target sales --models rige", 2, "ridge");
}

#[test]
fn a_selected_model_needs_only_the_columns_that_it_kept() {
    let shops = Workspace::new();
    shops.text("select shops.csv --target sales --max-size 1 --save model.json");
    shops.write("new.csv", "size\n3\n");
    assert_eq!(shops.text("predict model.json new.csv").lines().count(), 2);
}

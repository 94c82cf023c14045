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
        .json("compare shops.csv --target region --models probit,ridge,fisher --folds 3");
    let skipped = result["models"].as_array().unwrap().last().unwrap();
    assert!(
        skipped["model"] == "probit" && skipped["skipped"].as_str().unwrap().contains("separated"),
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

/// `loans.csv`, with a row number, gaps, a wild cell, a text column, weights, a number `y` and a class `late`.
fn loans() -> Workspace {
    let workspace = Workspace::new();
    let mut random = outsample::sim::Random::new(0, 0);
    let row = |row: usize| {
        let [x, z, noise] = [(); 3].map(|()| random.normal());
        let y = x + 2.0 * f64::from(z > 1.0) + f64::from(row.is_multiple_of(3)) + 0.5 * noise;
        let x = match row {
            5 => "9999".to_owned(),
            _ if row.is_multiple_of(11) => String::new(),
            _ => x.to_string(),
        };
        format!(
            "{row},{x},{z},{},{},{y},{}\n",
            ["a", "b", "c"][row % 3],
            1 + row % 4,
            y + random.normal() > 1.5
        )
    };
    workspace.write(
        "loans.csv",
        &("n,x,z,grade,w,y,late\n".to_owned() + &(0..300).map(row).collect::<String>()),
    );
    workspace.write("new.csv", "x,z,grade\n0.5,2,b\n,0,a\n9999,0,a\n1,,new\n");
    workspace
}

#[test]
fn the_refit_command_gives_the_saved_model_which_forecasts_every_row() {
    let loans = loans();
    let jobs = [
        "--target y --drop late,w --models ols",
        "--target y --drop late --weights w --models lasso,tree --folds 3",
        "--target y --drop late,w --models boosting --seed 3 --folds 2",
        "--target late --drop y,w --models logistic --costs 1,4",
        "--target late --drop y,w --models tree --metric auc --positive false --folds 3",
    ];
    for job in jobs {
        let result = loans.json(&format!("compare loans.csv {job} --save chosen.json"));
        let words: Vec<&str> = result["refit"]
            .as_array()
            .unwrap()
            .iter()
            .map(|word| word.as_str().unwrap())
            .collect();
        let refitted = loans.json(&format!("{} --save again.json", words[1..].join(" ")));
        let [saved, again] =
            ["chosen", "again"].map(|name| loans.text(&format!("predict {name}.json new.csv")));
        let lines: Vec<&str> = saved.lines().collect();
        assert_eq!(
            (&saved, &refitted["train"]["rows"]),
            (&again, &300.into()),
            "{job}"
        );
        assert!(
            lines[2] == lines[3] && lines.iter().all(|line| !line.starts_with([',', '"'])),
            "{saved}"
        );
    }
}

#[test]
fn a_model_is_explained_and_its_thresholds_are_those_of_its_confusion() {
    let result = loans().json("fit lda loans.csv --target late --drop y,w --extremes missing --test-fraction 0.5 --importance");
    let importances = &result["importances"];
    assert!(
        importances["x"].as_f64() > Some(0.01) && importances["n"].is_null(),
        "{importances}"
    );
    assert_eq!(
        result["partial_dependence"][0]["means"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    let positives: f64 = result["test"]["confusion"][1]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|count| count.as_f64())
        .sum();
    for row in result["thresholds"].as_array().unwrap() {
        let [flagged, precision, recall] =
            ["flagged", "precision", "recall"].map(|key| row[key].as_f64().unwrap());
        crate::assert_near(150.0 * flagged * precision, positives * recall, 1e-9);
    }
}

#[test]
fn a_span_of_time_is_counted_in_the_dates_that_it_covers() {
    let panel = panel(0.5);
    let validation =
        &panel.json("fit ols panel.csv --target y --gap 3mo --window 2y")["validation"];
    assert_eq!(
        (&validation["gap"], &validation["window"]),
        (&3.into(), &24.into())
    );
    panel.fails("fit ols shops.csv --target sales --gap 20d", 2, "no dates");
    panel.fails("fit ols panel.csv --target y --gap 3m", 2, "20d");
}

#[test]
fn a_past_year_is_filled_in_by_the_model_that_is_best_at_that() {
    // Each year has a shock of its own, which no forecast can know and which a year's other rows show.
    let workspace = Workspace::new();
    let mut random = outsample::sim::Random::new(0, 0);
    let row = |row: usize| {
        let x = random.normal();
        format!(
            "{},F{},{x},{}\n",
            2000 + row / 40,
            row % 40,
            5.0 * x + 2.0 * (row / 40 % 2) as f64 + 0.1 * random.normal()
        )
    };
    workspace.write(
        "firms.csv",
        &("year,firm,x,y\n".to_owned() + &(0..480).map(row).collect::<String>()),
    );
    let result = workspace
        .json("compare firms.csv --target y --models ols,boosting --folds 3 --save chosen.json");
    assert_eq!(result["validation"]["scheme"], "walk-forward");
    workspace.write("new.csv", "year,x\n2004,0\n2005,0\n");
    let saved = workspace.text("predict chosen.json new.csv");
    let forecasts: Vec<f64> = saved
        .lines()
        .skip(1)
        .map(|line| line.parse().unwrap())
        .collect();
    crate::assert_near(forecasts[1] - forecasts[0], 2.0, 0.5);
    let words: Vec<&str> = result["refit"]
        .as_array()
        .unwrap()
        .iter()
        .map(|word| word.as_str().unwrap())
        .collect();
    workspace.text(&format!("{} --save again.json", words[1..].join(" ")));
    assert_eq!(workspace.text("predict again.json new.csv"), saved);
}

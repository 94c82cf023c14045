use crate::Workspace;

/// `ring.csv`, whose class is `in` near the origin, but for a few rows.
fn ring() -> Workspace {
    let workspace = Workspace::new();
    let mut rows = "a,b,kind,ring\n".to_owned();
    for row in 0..200 {
        let a = f64::from(row * row).sin();
        let b = f64::from(row * row * 3 + 1).sin();
        let is_in = (a.hypot(b) < 0.9) != (row % 23 == 0);
        rows += &format!(
            "{a},{b},{},{}\n",
            ["p", "q", "r"][row as usize % 3],
            if is_in { "in" } else { "out" }
        );
    }
    workspace.write("ring.csv", &rows);
    workspace
}

#[test]
fn each_flexible_model_finds_the_ring_untouched_and_saves() {
    let workspace = ring();
    for model in [
        "qda",
        "kernel-fisher",
        "naive-bayes --density kernel",
        "tree",
        "knn",
        "svm",
        "bagging",
        "forest",
        "adaboost",
        "boosting",
        "network",
    ] {
        let result = workspace.json(&format!(
            "fit {model} ring.csv --target ring --drop kind --save model.json"
        ));
        assert!(
            result["train"]["error_rate"].as_f64().unwrap() < 0.25,
            "{model}: {}",
            result["train"]
        );
        assert_eq!(
            workspace
                .text("predict model.json ring.csv")
                .lines()
                .count(),
            201
        );
    }
}

#[test]
fn a_model_that_does_both_follows_its_target() {
    let workspace = ring();
    for model in [
        "tree",
        "knn",
        "forest --trees 10",
        "boosting",
        "network --hidden 2",
    ] {
        assert!(
            workspace.json(&format!("fit {model} ring.csv --target a"))["train"]["mspe"]
                .is_number(),
            "{model}"
        );
        assert!(
            workspace.json(&format!("fit {model} ring.csv --target kind"))["train"]["confusion"][2]
                .is_array(),
            "{model}"
        );
    }
}

#[test]
fn lists_are_tuned_over_under_their_options_names() {
    let result =
        ring().json("fit tree ring.csv --target ring --no-prune --max-depth 1,6 --min-leaf 2,5");
    assert_eq!(
        (
            result["tuning"]["curve"].as_array().unwrap().len(),
            &result["tuning"]["chosen"]["max-depth"]
        ),
        (4, &6.into())
    );
}

#[test]
fn costs_move_the_cut_and_are_saved() {
    let workspace = ring();
    workspace.text("fit lda ring.csv --target ring --costs 1000,1 --save model.json");
    assert!(
        workspace
            .text("predict model.json ring.csv")
            .lines()
            .skip(1)
            .all(|line| line.starts_with("in,"))
    );
    assert!(
        workspace.json("fit svm ring.csv --target ring --cost 1 --costs 1,2")["train"]["auc"]
            .is_number()
    );
    let train = &workspace.json("fit qda ring.csv --target ring --costs 1,3")["train"];
    let mistakes = |truth: usize| train["confusion"][truth][1 - truth].as_f64().unwrap();
    assert_eq!(
        train["mean_cost"],
        (mistakes(0) + 3.0 * mistakes(1)) / 200.0
    );
    workspace.fails(
        "fit fisher ring.csv --target ring --costs 1,2",
        1,
        "probabilities",
    );
    workspace.fails("fit ols ring.csv --target a --costs 1,2", 2, "--costs");
}

#[test]
fn the_out_of_bag_error_is_withheld_where_it_would_leak() {
    let workspace = ring();
    let result = workspace.json("fit forest ring.csv --target ring --importance");
    assert!(
        result["statistics"]["oob_error"].is_number()
            && result["importances"]["a"].as_f64() > result["importances"]["kind"].as_f64()
    );
    assert!(
        workspace.json("fit forest ring.csv --target ring --group kind")["statistics"]["oob_error"]
            .is_null()
    );
}

#[test]
fn a_tree_prints_its_rules_and_a_missing_margin_is_an_error() {
    let workspace = ring();
    assert!(
        workspace
            .text("fit tree shops.csv --target sales --leaves 2")
            .contains("├ size ≤")
    );
    workspace.fails(
        "fit svm ring.csv --target ring --kernel linear --hard-margin",
        1,
        "no hard margin",
    );
    workspace.fails(
        "fit tree ring.csv --target ring --no-intercept",
        2,
        "--no-intercept",
    );
}

#[test]
fn costs_change_no_probability_on_a_separated_fold() {
    let workspace = Workspace::new();
    // Until row 150 the rare level has been seen in one class only.
    let row = |t: usize| match t {
        5 | 160 => format!("{t},0.5,rare,1\n"),
        150 => format!("{t},0.5,rare,0\n"),
        _ => format!(
            "{t},{},{},{}\n",
            (t as f64).sin(),
            ["a", "b"][t % 2],
            t * t % 7 % 2
        ),
    };
    workspace.write(
        "rare.csv",
        &("t,x,level,y\n".to_owned() + &(0..200).map(row).collect::<String>()),
    );
    let command = "fit logistic rare.csv --target y --time t --folds 5";
    let plain = workspace.json(command);
    let costed = workspace.json(&format!("{command} --costs 1,4"));
    assert!(plain["cv"]["log_loss"].is_f64());
    assert_eq!(costed["cv"]["log_loss"], plain["cv"]["log_loss"]);
}

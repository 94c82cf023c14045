use crate::Workspace;

/// `odd.csv`, whose names and levels are markup, a formula and a terminal escape.
fn odd() -> Workspace {
    let workspace = Workspace::new();
    let levels = ["<script>", "=1+1", "\u{1b}[31m"];
    let row = |row: usize| {
        let x = ((row * row) as f64).sin();
        let z = (row as f64).cos();
        format!(
            "{x},{z},{},{}\n",
            levels[row * row / 7 % 3],
            levels[usize::from(x + 0.5 * ((row * row * 3) as f64).sin() > 0.0)]
        )
    };
    workspace.write(
        "odd.csv",
        &("<img/src=x>,$x$,\u{1b}[2Jkind,</svg><script>\n".to_owned()
            + &(0..300).map(row).collect::<String>()),
    );
    workspace
}

#[test]
fn each_report_has_its_plots_and_keeps_text_as_text() {
    let workspace = odd();
    let cases: [(&str, &[&str]); 7] = [
        (
            "compare odd.csv --target </svg><script> --models lasso,knn",
            &[
                "The ranking",
                "ROC curve",
                "Calibration",
                "Coefficient path",
                "Confusion",
            ],
        ),
        (
            "fit ols odd.csv --target <img/src=x> --cv walk-forward",
            &[
                "95% intervals",
                "The folds in time",
                "Predicted against actual",
            ],
        ),
        (
            "fit tree odd.csv --target </svg><script>",
            &["The tree", "Tuning leaves"],
        ),
        (
            "fit forest odd.csv --target </svg><script> --trees 20",
            &["Importance"],
        ),
        (
            "fit boosting odd.csv --target </svg><script>",
            &["round by round"],
        ),
        (
            "select odd.csv --target <img/src=x> --search forward",
            &["move by move"],
        ),
        ("pca odd.csv", &["Scree plot"]),
    ];
    for (command, plots) in cases {
        let text = workspace.text(&format!("{command} --report page.html"));
        let page = workspace.read("page.html");
        assert!(plots.iter().all(|title| page.contains(title)), "{command}");
        assert!(
            ["<script", "<img", "\u{1b}", "NaN", "://"]
                .iter()
                .all(|raw| !page.contains(raw)),
            "{command}"
        );
        assert!(!text.contains('\u{1b}'), "{command}");
    }
    workspace.text("fit lda odd.csv --target </svg><script> --save model.json");
    assert!(
        workspace
            .text("predict model.json odd.csv")
            .lines()
            .all(|line| !line.starts_with('='))
    );
}

#[test]
fn a_report_never_replaces_an_input_or_another_output_or_a_file_when_the_run_fails() {
    let shops = Workspace::new();
    shops.write("page.html", "kept");
    shops.fails("pca shops.csv --report shops.csv", 1, "also an input");
    shops.fails(
        "compare shops.csv --target sales --report out --save ./out",
        2,
        "two outputs",
    );
    shops.fails(
        "fit logistic shops.csv --target region --report page.html",
        1,
        "separated",
    );
    assert_eq!(
        (
            shops.read("page.html").as_str(),
            std::fs::read_dir(shops.0.path()).unwrap().count()
        ),
        ("kept", 2)
    );
}

use crate::Workspace;

#[test]
fn bad_usage_exits_with_2() {
    let shops = Workspace::new();
    shops.fails("fit ols shops.csv", 2, "--target");
    shops.fails("fit ols shops.csv --target sales --lambda 1", 2, "--lambda");
    shops.fails(
        "fit ridge shops.csv --target sales --lambda -1",
        2,
        "not negative",
    );
    shops.fails(
        "fit ridge shops.csv --target sales --cv none",
        2,
        "nothing to tune by",
    );
    shops.fails(
        "fit ols shops.csv --target sales --cv kfold --gap 3",
        2,
        "ordered folds",
    );
}

#[test]
fn bad_data_exit_with_1_and_name_the_place() {
    let shops = Workspace::new();
    shops.fails("fit ols nowhere.csv --target sales", 1, "nowhere.csv");
    shops.fails("fit ols shops.csv --target sale", 1, "`sales`");
    shops.fails(
        "fit ols shops.csv --target sales --folds 29",
        1,
        "there are 28",
    );
    shops.fails(
        "fit ols shops.csv --target sales --degree 20",
        1,
        "ridge or the lasso",
    );
    shops.write("infinite.csv", "x,y\n1,2\ninf,3\n2,5\n");
    shops.fails("fit ols infinite.csv --target y --missing error", 1, "`x`");
    shops.fails(
        "predict shops.csv infinite.csv",
        1,
        "not a saved outsample model",
    );
}

#[test]
fn an_error_about_a_row_gives_its_line_in_the_file() {
    let workspace = Workspace::new();
    workspace.write(
        "lone.csv",
        "x,d,y\n1,0,2\nNA,0,1\n2,0,5\n3,1,4\n4,0,9\n5,0,7\n",
    );
    workspace.fails("fit ols lone.csv --target y --robust hc3", 1, "line 5");
}

#[test]
fn no_file_is_lost() {
    let shops = Workspace::new();
    let before = shops.read("shops.csv");
    shops.fails(
        "fit ols shops.csv --target sales --save ./shops.csv",
        1,
        "also an input",
    );
    shops.write("model.json", "earlier");
    shops.fails(
        "fit ols shops.csv --target nothing --save model.json",
        1,
        "nothing",
    );
    assert_eq!(
        (shops.read("shops.csv"), shops.read("model.json")),
        (before, "earlier".to_owned())
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_job_too_large_is_refused_before_its_memory_is_asked_for() {
    let workspace = Workspace::new();
    let table = |rows: usize, columns: usize| {
        let line = |cell: &dyn Fn(usize) -> String| {
            (0..columns).map(cell).collect::<Vec<_>>().join(",") + "\n"
        };
        line(&|j| format!("x{j}"))
            + &(0..rows)
                .map(|i| line(&|j| (i * (j + 1) % 251).to_string()))
                .collect::<String>()
    };
    workspace.write("wide.csv", &table(50, 2000));
    workspace.write("long.csv", &table(15_000, 200));
    workspace.write(
        "levels.csv",
        &(0..60_000).fold("k,x0\n".to_owned(), |text, i| {
            text + &format!("a{},{}\n", i % 9000, i % 13)
        }),
    );
    let expanded = "ridge --degree 50 --interactions";
    let jobs = [
        ("wide", expanded, "limit of 50000"),
        ("long", expanded, "GB of memory"),
        ("levels", "knn", "GB of memory"),
    ];
    for (file, options, cause) in jobs {
        // Two gigabytes of address space.
        let script = format!(
            "ulimit -v 2000000; exec \"$0\" fit {options} {file}.csv --target x0 --threads 2"
        );
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_outsample")])
            .current_dir(workspace.0.path())
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains(cause),
            "{file}: {message}"
        );
    }
}

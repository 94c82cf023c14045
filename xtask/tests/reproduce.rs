//! The `reproduce` task, run as a user runs it.

use std::process::{Command, Output};

fn reproduce(arguments: &[&str], threads: usize) -> Output {
    let folder = tempfile::tempdir().unwrap();
    Command::new(env!("CARGO_BIN_EXE_xtask"))
        .args(["reproduce", "--report", "report.html"])
        .args(arguments)
        .current_dir(folder.path())
        .env("RAYON_NUM_THREADS", threads.to_string())
        .output()
        .unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn figures_depend_on_the_seed_and_not_on_threads_or_other_experiments() {
    let figures = |arguments: &[&str], threads| {
        let output = reproduce(arguments, threads);
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
        let printed = text(&output.stdout);
        printed[printed.find("(james-stein)").unwrap()..printed.find("Summary").unwrap()].to_owned()
    };
    let alone = figures(&["james-stein", "--seed", "7"], 1);
    assert_eq!(
        alone,
        figures(&["worked-examples", "james-stein", "--seed", "7"], 3)
    );
    assert_ne!(alone, figures(&["james-stein", "--seed", "8"], 1));
}

#[test]
fn an_unknown_name_lists_the_names() {
    let output = reproduce(&["stein"], 1);
    assert_eq!(output.status.code(), Some(2));
    assert!(
        text(&output.stderr).contains("`stein`") && text(&output.stderr).contains("james-stein"),
        "{output:?}"
    );
}

#[test]
fn schools_without_their_files_are_not_run() {
    let output = reproduce(&["schools"], 1);
    assert!(output.status.success());
    assert!(
        text(&output.stdout).contains("not run") && text(&output.stdout).contains("--data"),
        "{output:?}"
    );
}

#[test]
fn a_data_folder_that_is_wrong_fails_the_run() {
    let empty = reproduce(&["schools", "--data", "."], 1);
    assert_eq!(empty.status.code(), Some(1));
    assert!(
        text(&empty.stdout).contains("schools-train.csv"),
        "{empty:?}"
    );
    assert_eq!(
        reproduce(&["schools", "--data", "absent"], 1).status.code(),
        Some(2)
    );
}

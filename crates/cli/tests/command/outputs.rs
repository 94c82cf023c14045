//! Where results go, and that nothing there is lost.

use crate::Workspace;

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_data_are_read() {
    let workspace = Workspace::new();
    for option in ["--save", "--report"] {
        workspace.fails(
            &format!("fit ols shops.csv --target absent {option} nowhere/out"),
            1,
            "nowhere",
        );
    }
}

#[test]
fn a_dash_is_standard_output() {
    let workspace = Workspace::new();
    workspace.text("fit ols shops.csv --target sales --save model.json");
    assert_eq!(
        workspace.text("predict model.json shops.csv --output -"),
        workspace.text("predict model.json shops.csv")
    );
    assert!(!workspace.0.path().join("-").exists());
}

#[cfg(unix)]
#[test]
fn writing_to_standard_output_by_its_path_keeps_what_a_log_holds() {
    let workspace = Workspace::new();
    workspace.text("fit ols shops.csv --target sales --save model.json");
    workspace.write("log", "earlier\n");
    let log = std::fs::File::options()
        .append(true)
        .open(workspace.0.path().join("log"))
        .unwrap();
    let mut command = workspace.command("predict model.json shops.csv --output /dev/stdout");
    assert!(command.stdout(log).status().unwrap().success());
    assert_eq!(
        workspace.read("log"),
        format!(
            "earlier\n{}",
            workspace.text("predict model.json shops.csv")
        )
    );
}

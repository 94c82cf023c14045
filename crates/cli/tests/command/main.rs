//! The command as a user runs it.

mod classify;
mod compare;
mod errors;
mod fit;
mod job;
mod outputs;
mod panel;
mod predict;
mod report;
mod select;

use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A folder holding `shops.csv`, where sales = 5 + 2·size + 3 for the coast, plus a little noise.
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        let row = |row: i32| {
            let size = row * 7 % 23;
            let staff = row * 5 % 9;
            let is_coast = row % 3 == 0;
            let sales = f64::from(5 + 2 * size + 3 * i32::from(is_coast))
                + 0.1 * f64::from(row * row).sin();
            format!(
                "{size},{staff},{},{sales}\n",
                if is_coast { "coast" } else { "city" }
            )
        };
        workspace.write(
            "shops.csv",
            &("size,staff,region,sales\n".to_owned() + &(0..28).map(row).collect::<String>()),
        );
        workspace
    }

    fn write(&self, name: &str, contents: &str) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_outsample"));
        command
            .args(arguments.split(' '))
            .current_dir(self.0.path());
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    #[track_caller]
    fn text(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    /// Checks the exit status, that the message has these words, and that nothing else was printed.
    #[track_caller]
    fn fails(&self, arguments: &str, status: i32, words: &str) {
        let output = self.run(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status)
                && message.contains(words)
                && output.stdout.is_empty(),
            "{message}"
        );
    }
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected}"
    );
}

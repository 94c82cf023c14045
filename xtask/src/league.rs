//! `cargo xtask league`: builds the command, installs the peers once, and runs the scripts in `benches/league`.

use std::path::PathBuf;
use std::process::Command;

use clap::Args;

use crate::process::{built_command, python_with, root, succeed};

#[derive(Args)]
pub struct Options {
    /// Tables to predict, such as `ames` or `churn` [default: all]
    tables: Vec<String>,
    /// Where the peers are kept
    #[arg(long, value_name = "DIR", default_value = "target/league")]
    home: PathBuf,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let scripts = root().join("benches/league");
    let binary = built_command()?;
    let python = python_with(
        &scripts.join("requirements.txt"),
        &std::path::absolute(&options.home)?,
    )?;
    succeed(
        Command::new(python)
            .arg("-B")
            .arg(scripts.join("standings.py"))
            .arg(binary)
            .args(&options.tables),
    )
}

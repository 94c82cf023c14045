//! `cargo xtask race`: builds the command, installs the peers once, and runs the scripts in `benches/race`.

use std::path::PathBuf;
use std::process::Command;

use clap::Args;

use crate::process::{built_command, pip, python_with, root, succeed};

#[derive(Args)]
pub struct Options {
    /// Jobs to race, such as `lasso` or `knn` [default: all]; or `growth`, `files` or `panels`, for the measurements of scale; or `python`, to time the package beside the command; or `cluster`, to time it on Dask
    words: Vec<String>,

    /// The folder of the schools' files, without which their three jobs are not run
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// Each side's best lap counts
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    laps: u32,

    /// Where the peers and the tables are kept, about 12 GB in all and 25 GB more for `cluster`
    #[arg(long, value_name = "DIR", default_value = "target/race")]
    home: PathBuf,
}

/// Whether every target was met.
pub fn run(options: &Options) -> anyhow::Result<bool> {
    let root = root();
    let scripts = root.join("benches/race");
    let home = std::path::absolute(&options.home)?;
    let binary = built_command()?;
    let python = python_with(&scripts.join("requirements.txt"), &home)?;
    let first = options.words.first().map(String::as_str);
    if matches!(first, Some("python" | "cluster")) {
        let mut install = pip(&python, "install");
        succeed(
            install
                .args(["--force-reinstall", "--no-deps"])
                .arg(root.join("crates/python")),
        )?;
    } else if !matches!(first, Some("growth" | "files" | "panels")) {
        if !home.join("r/bin/Rscript").exists() {
            let packages = [
                "-c",
                "conda-forge",
                "r-base",
                "r-glmnet",
                "r-domc",
                "r-leaps",
            ];
            succeed(
                Command::new("micromamba")
                    .args(["create", "-y", "-q", "-p"])
                    .arg(home.join("r"))
                    .args(packages),
            )?;
        }
        succeed(
            Command::new(env!("CARGO"))
                .args(["build", "--release"])
                .current_dir(scripts.join("rust"))
                .arg("--target-dir")
                .arg(home.join("rust")),
        )?;
    }
    let mut race = Command::new(python);
    race.arg("-B").args([
        scripts.join("race.py"),
        home,
        binary,
        options.data.clone().unwrap_or_default(),
    ]);
    // These would hold the peers to slower kernels.
    race.env_remove("OPENBLAS_CORETYPE")
        .env_remove("OPENBLAS_L2_SIZE");
    Ok(race
        .arg(options.laps.to_string())
        .args(&options.words)
        .status()?
        .success())
}

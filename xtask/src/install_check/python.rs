//! The Python package, in a fresh environment for each way of getting it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::{environment, output, outside_cargo, pip, root, succeed};

const COMPARE: &str = r#"
import importlib.resources, sys, outsample, pandas
assert importlib.resources.files("outsample").joinpath("py.typed").is_file()
result = outsample.compare(pandas.read_csv(sys.argv[1]), target="chd", models=["logistic", "tree"])
assert result.skill, "it finds no skill in the heart data"
"#;

/// `settings` is a file of cargo's, for the builds that the stranger makes.
pub fn check(home: &Path, git_url: &str, settings: &Path) -> Result<()> {
    let [wheel, sdist] = distributions(home)?;
    ensure!(
        wheel.contains("-cp310-abi3-"),
        "{wheel} is not for every Python from 3.10"
    );
    let sources = [
        ("a wheel", wheel),
        ("an sdist", sdist),
        ("Git", format!("git+{git_url}#subdirectory=crates/python")),
    ];
    for (index, (source, place)) in sources.iter().enumerate() {
        install_and_use(&home.join(format!("environment-{index}")), place, settings)
            .with_context(|| format!("the Python package, from {source}"))?;
        println!(
            "the Python package, from {source}: it installs, compares a frame and has the command"
        );
    }
    Ok(())
}

/// The paths of a wheel and an sdist of the checkout.
fn distributions(home: &Path) -> Result<[String; 2]> {
    let python = environment(&home.join("builder"))?;
    succeed(pip(&python, "install").arg("maturin"))?;
    let make = |words: &[&str]| {
        let folder = home.join(words[0]);
        let mut maturin = outside_cargo(python.with_file_name("maturin"));
        maturin.args(words).arg("--out").arg(&folder);
        succeed(maturin.current_dir(root().join("crates/python")))?;
        let made = fs::read_dir(folder)?
            .next()
            .context("maturin made nothing")??;
        anyhow::Ok(made.path().display().to_string())
    };
    Ok([
        make(&["build", "--release", "--locked", "--quiet"])?,
        make(&["sdist"])?,
    ])
}

fn install_and_use(folder: &Path, place: &str, settings: &Path) -> Result<()> {
    let python = environment(folder)?;
    let unoptimised = format!("--profile dev --config {}", settings.display());
    let mut install = pip(&python, "install");
    install.args(["--no-compile", place, "pandas", "pyarrow"]);
    install.env("MATURIN_PEP517_ARGS", unoptimised);
    install.env("CARGO_TARGET_DIR", root().join("target/install-check"));
    succeed(install.current_dir(folder))?;
    let table = root().join("xtask/data/coris.csv");
    succeed(
        Command::new(&python)
            .args(["-c", COMPARE])
            .arg(&table)
            .current_dir(folder),
    )?;
    let mut command = Command::new(python.with_file_name("outsample"));
    command
        .args(["fit", "logistic"])
        .arg(table)
        .args(["--target", "chd"]);
    ensure!(
        output(&mut command)?.contains("tobacco"),
        "the command prints no coefficients"
    );
    Ok(())
}

//! Running other programs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask lies in the workspace")
}

/// A command without what cargo tells a running program, which would make an inner cargo rebuild whatever watches it.
pub fn outside_cargo(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars() {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

/// An interpreter's `pip`, with this verb.
pub fn pip(python: &Path, verb: &str) -> Command {
    let mut pip = outside_cargo(python);
    pip.args(["-m", "pip", verb, "--quiet", "--disable-pip-version-check"]);
    pip
}

/// The interpreter of the virtual environment in `folder`, which is made if it is not there.
pub fn environment(folder: &Path) -> Result<PathBuf> {
    let python = folder.join("bin/python");
    if !python.exists() {
        succeed(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
    }
    Ok(python)
}

/// Runs a command, showing what it prints.
pub fn succeed(command: &mut Command) -> Result<()> {
    output(command.stdout(Stdio::inherit())).map(drop)
}

/// Runs a command, and returns its standard output.
pub fn output(command: &mut Command) -> Result<String> {
    let result = command.stderr(Stdio::inherit()).output();
    let result = result
        .with_context(|| format!("cannot run {}; install it", command.get_program().display()))?;
    ensure!(result.status.success(), "{command:?} failed");
    Ok(String::from_utf8(result.stdout)?)
}

/// Builds the command, optimised, and gives its path.
pub fn built_command() -> Result<PathBuf> {
    succeed(
        Command::new(env!("CARGO"))
            .args(["build", "--release"])
            .current_dir(root()),
    )?;
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    Ok(root().join(target).join("release/outsample"))
}

/// The interpreter of an environment under `home` that has these requirements.
pub fn python_with(requirements: &Path, home: &Path) -> Result<PathBuf> {
    let python = environment(&home.join("python"))?;
    succeed(pip(&python, "install").arg("-r").arg(requirements))?;
    Ok(python)
}

//! Runs the package's Python tests on the extension that `cargo test` has just built, in an environment of their own.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

#[test]
fn the_python_tests_pass() -> Outcome {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let python = environment(&package.join("tests/requirements.txt"))?;
    install(&package.join("python/outsample"), &python)?;
    let pytest = ["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"];
    succeed(Command::new(python).args(pytest).current_dir(package))
}

/// Its interpreter.
fn environment(requirements: &Path) -> Outcome<PathBuf> {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python");
    let (system, python) = if cfg!(windows) {
        ("python", home.join("Scripts/python.exe"))
    } else {
        ("python3", home.join("bin/python"))
    };
    if !python.exists() {
        succeed(Command::new(system).args(["-m", "venv"]).arg(&home))?;
    }
    let install = ["-m", "pip", "install", "-q", "--no-compile", "-r"];
    succeed(Command::new(&python).args(install).arg(requirements))?;
    Ok(python)
}

/// A wheel would be built with other features, and so would compile every crate again.
fn install(source: &Path, python: &Path) -> Outcome {
    let query = "import sysconfig; print(sysconfig.get_path('platlib'))";
    let libraries = Command::new(python).args(["-c", query]).output()?.stdout;
    let installed = Path::new(str::from_utf8(&libraries)?.trim()).join("outsample");
    if installed.exists() {
        fs::remove_dir_all(&installed)?;
    }
    for entry in WalkDir::new(source) {
        let entry = entry?;
        let copy = installed.join(entry.path().strip_prefix(source)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else {
            fs::copy(entry.path(), copy)?;
        }
    }
    let built = format!("{DLL_PREFIX}outsample_python{DLL_SUFFIX}");
    let name = if cfg!(windows) {
        "_native.pyd"
    } else {
        "_native.abi3.so"
    };
    fs::copy(
        std::env::current_exe()?.with_file_name(built),
        installed.join(name),
    )?;
    Ok(())
}

fn succeed(command: &mut Command) -> Outcome {
    let status = command.status().map_err(|cause| {
        format!("cannot run {command:?} ({cause}); install Python 3.10 or later, or add `--exclude outsample-python`")
    })?;
    if status.success() {
        Ok(())
    } else {
        Err(format!("{command:?} failed").into())
    }
}

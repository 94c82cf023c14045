//! `cargo xtask install-check`: what a stranger does, from projects outside the checkout, on the minimum Rust version.
//!
//! The git URL and the packages both give the working tree. Only the wheel is optimised, to keep the check short.

mod python;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::{output, root, succeed};
use crate::snippets::blocks;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MINIMUM_RUST: &str = env!("CARGO_PKG_RUST_VERSION");
const COMMAND: &str = "outsample-cli";
/// The packages that may compile a file reader, a plotter or C.
const AT_THE_EDGE: [&str; 5] = [
    COMMAND,
    "outsample-figures",
    "outsample-job",
    "outsample-report",
    "outsample-table",
];
const HEAVY: [&str; 7] = ["calamine", "cc", "clap", "cmake", "csv", "maud", "parquet"];

/// Features of faer's dependencies that only some of our libraries bring in. With them in every project, the projects share
/// their build of faer. That hides nothing, since no library of ours names these crates.
const SHARED_FEATURES: &str = r#"bitflags = { version = "2", features = ["std"] }
libc = { version = "0.2", features = ["extra_traits"] }
num-traits = { version = "0.2", features = ["libm"] }
[build-dependencies]
syn = { version = "2", features = ["extra-traits", "visit"] }
"#;

/// It names no model, so this shows that the linker keeps every kind.
const LOADER: &str = r#"fn main() {
    for path in std::env::args().skip(1) {
        outsample::load(&path).expect(&path);
    }
}"#;

#[derive(Clone, Copy, Debug)]
enum Source {
    Git,
    Packages,
}

struct Stranger {
    home: tempfile::TempDir,
    /// Each published package's name, and where its archive is unpacked.
    packages: Vec<(String, PathBuf)>,
    git_url: String,
    is_on_minimum: bool,
}

pub fn run() -> Result<()> {
    let stranger = Stranger::new()?;
    let libraries: Vec<_> = stranger
        .packages
        .iter()
        .filter(|(name, _)| name != COMMAND)
        .collect();
    for (name, unpacked) in &libraries {
        stranger
            .use_alone(name, unpacked)
            .with_context(|| format!("{name}, from its package"))?;
        println!("{name}, alone from its package: its example runs");
    }
    stranger.use_from_git(&libraries)?;
    for source in [Source::Packages, Source::Git] {
        stranger
            .use_command(source)
            .with_context(|| format!("{COMMAND}, from {source:?}"))?;
        println!("{COMMAND}, from {source:?}: it installs and compares");
    }
    let unoptimised = stranger.home.path().join("Git.toml");
    python::check(stranger.home.path(), &stranger.git_url, &unoptimised)
}

/// `cargo install --git` takes an earlier run's build of a crate for current, whatever has changed. Other people's crates stay built.
fn forget_our_builds(target: &Path) -> Result<()> {
    let Ok(fingerprints) = fs::read_dir(target.join("debug/.fingerprint")) else {
        return Ok(());
    };
    for entry in fingerprints {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with("outsample") {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}

impl Stranger {
    fn new() -> Result<Self> {
        let home = tempfile::tempdir()?;
        let target = root().join("target/install-check");
        forget_our_builds(&target)?;
        let package = [
            "package",
            "--quiet",
            "--workspace",
            "--no-verify",
            "--allow-dirty",
            "--target-dir",
        ];
        succeed(
            Command::new(env!("CARGO"))
                .args(package)
                .arg(&target)
                .current_dir(root()),
        )?;
        let mut packages = Vec::new();
        for folder in fs::read_dir(root().join("crates"))? {
            let folder = folder?.file_name().display().to_string();
            if folder == "python" {
                continue;
            }
            let name = if folder == "outsample" {
                folder
            } else {
                format!("outsample-{folder}")
            };
            let archive = target.join(format!("package/{name}-{VERSION}.crate"));
            succeed(
                Command::new("tar")
                    .arg("-xzmf")
                    .arg(archive)
                    .current_dir(&home),
            )?;
            let unpacked = home.path().join(format!("{name}-{VERSION}"));
            for file in ["LICENSE-APACHE", "LICENSE-MIT"] {
                ensure!(
                    fs::read(unpacked.join(file))? == fs::read(root().join(file))?,
                    "{name} lacks {file}"
                );
            }
            packages.push((name, unpacked));
        }
        packages.sort();

        let profiles = unoptimised_profiles()?;
        let common = format!("[build]\ntarget-dir = {target:?}\nincremental = false\n{profiles}");
        let patches: String = packages
            .iter()
            .map(|(name, path)| format!("{name}.path = {path:?}\n"))
            .collect();
        fs::write(home.path().join("Git.toml"), &common)?;
        fs::write(
            home.path().join("Packages.toml"),
            format!("{common}[patch.crates-io]\n{patches}"),
        )?;
        let is_on_minimum = output(Command::new("rustc").arg("--version"))?
            .starts_with(&format!("rustc {MINIMUM_RUST}."));
        Ok(Self {
            git_url: publish_to_git(&home.path().join("repository"))?,
            home,
            packages,
            is_on_minimum,
        })
    }

    fn cargo(&self, source: Source, verb: &str, folder: &Path) -> Command {
        let mut cargo = Command::new(if self.is_on_minimum {
            "cargo"
        } else {
            "rustup"
        });
        if !self.is_on_minimum {
            cargo.args(["run", "--install", MINIMUM_RUST, "cargo"]);
        }
        cargo
            .args([verb, "--quiet", "--config"])
            .arg(self.home.path().join(format!("{source:?}.toml")))
            .current_dir(folder);
        cargo
    }

    /// A new project with these lines as its dependencies.
    fn project(&self, folder: &str, dependencies: &str) -> Result<PathBuf> {
        let project = self.home.path().join("projects").join(folder);
        fs::create_dir_all(project.join("src/bin"))?;
        let manifest = format!(
            "[package]\nname = \"study\"\nedition = \"2024\"\n[dependencies]\n{dependencies}{SHARED_FEATURES}"
        );
        fs::write(project.join("Cargo.toml"), manifest)?;
        Ok(project)
    }

    /// Each library has already been built alone. One project for them all spares a build for each set of features.
    fn use_from_git(&self, libraries: &[&(String, PathBuf)]) -> Result<()> {
        let dependency = |name: &str| format!("{name}.git = {:?}\n", self.git_url);
        let dependencies: String = libraries.iter().map(|(name, _)| dependency(name)).collect();
        let project = self.project("git", &dependencies)?;
        for (name, unpacked) in libraries {
            let program = format!("try-{name}");
            fs::write(
                project.join(format!("src/bin/{program}.rs")),
                example(unpacked)?,
            )?;
            output(
                self.cargo(Source::Git, "run", &project)
                    .args(["--bin", &program]),
            )
            .with_context(|| format!("{name}, from Git"))?;
            println!("{name}, from Git: its example runs");
        }
        Ok(())
    }

    fn use_alone(&self, name: &str, unpacked: &Path) -> Result<()> {
        let source = Source::Packages;
        let project = self.project(name, &format!("{name} = {VERSION:?}\n"))?;
        fs::write(project.join("src/main.rs"), example(unpacked)?)?;
        output(&mut self.cargo(source, "run", &project))?;

        if !AT_THE_EDGE.contains(&name) {
            let tree = output(self.cargo(source, "tree", &project).args([
                "--edges",
                "normal,build",
                "--prefix",
                "none",
            ]))?;
            let mut names = tree.lines().filter_map(|line| line.split(' ').next());
            let heavy = names.find(|package| {
                HEAVY.contains(package)
                    || AT_THE_EDGE.contains(package)
                    || package.ends_with("-sys")
            });
            ensure!(heavy.is_none(), "it makes its users compile {heavy:?}");
        }
        if name == "outsample" {
            let files = fs::read_dir(unpacked.join("tests/fixtures/format-1"))?
                .map(|entry| Ok(entry?.path()));
            let mut models: Vec<PathBuf> = files.collect::<Result<_>>()?;
            models.retain(|path| {
                path.extension()
                    .is_some_and(|extension| extension == "json")
            });
            fs::write(project.join("src/main.rs"), LOADER)?;
            succeed(self.cargo(source, "run", &project).args(models))?;
        }
        Ok(())
    }

    fn use_command(&self, source: Source) -> Result<()> {
        let installed = self.home.path().join(format!("{source:?}"));
        let mut install = self.cargo(source, "install", self.home.path());
        match source {
            Source::Git => install.args(["--locked", "--git", &self.git_url, COMMAND]),
            Source::Packages => install
                .arg("--path")
                .arg(self.home.path().join(format!("{COMMAND}-{VERSION}"))),
        };
        succeed(install.args(["--debug", "--root"]).arg(&installed))?;
        let mut compare = Command::new(installed.join("bin/outsample"));
        compare
            .arg("compare")
            .arg(root().join("xtask/data/coris.csv"))
            .args(["--target", "chd", "--json"]);
        ensure!(
            output(&mut compare)?
                .replace(' ', "")
                .contains(r#""skill":true"#),
            "it finds no skill in the heart data"
        );
        Ok(())
    }
}

/// The first Rust block of a package's README.
fn example(unpacked: &Path) -> Result<String> {
    let readme = fs::read_to_string(unpacked.join("README.md"))?;
    let (_, code) = blocks(&readme)
        .find(|(language, _)| *language == "rust")
        .context("its README has no example")?;
    Ok(code.to_owned())
}

/// Cargo settings that undo the workspace's optimised packages, so that every project here shares one build of each.
fn unoptimised_profiles() -> Result<String> {
    let manifest = fs::read_to_string(root().join("Cargo.toml"))?;
    let overrides = manifest
        .lines()
        .skip_while(|line| *line != "[profile.dev.package]")
        .skip(1)
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.split([' ', '.']).next())
        .map(|package| format!(".package.{package}"));
    let unoptimised = |scope: String| {
        format!("[profile.dev{scope}]\nopt-level = 0\ndebug = false\ndebug-assertions = true\n")
    };
    Ok(overrides.chain([String::new()]).map(unoptimised).collect())
}

/// Commits the working tree to a new repository in `folder`, and returns its URL.
fn publish_to_git(folder: &Path) -> Result<String> {
    succeed(Command::new("git").args(["init", "--quiet"]).arg(folder))?;
    let git = || {
        let mut git = Command::new("git");
        git.arg("--git-dir")
            .arg(folder.join(".git"))
            .args(["--work-tree", "."])
            .current_dir(root());
        git.args([
            "-c",
            "user.name=install-check",
            "-c",
            "user.email=",
            "-c",
            "commit.gpgsign=false",
        ]);
        git
    };
    succeed(git().args(["add", "--all"]))?;
    succeed(git().args(["commit", "--quiet", "--no-verify", "--message", "Snapshot"]))?;
    Ok(format!("file://{}", folder.display()))
}

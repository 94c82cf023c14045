//! `cargo xtask snippets`: runs each shell block of the documentation, from the top of the checkout as a reader would.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail, ensure};

use crate::process::{environment, output, outside_cargo, root};

/// Each fenced block's language and text.
pub fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap_or((block, "")))
}

/// Whether the page is the front of a library's documentation, or is listed in `manual.rs`.
fn is_doctested(page: &Path) -> bool {
    let includes = |source: PathBuf, name: String| {
        let source = fs::read_to_string(root().join(source)).unwrap_or_default();
        source.lines().any(|line| {
            line.starts_with("#![") && line.contains(&format!("include_str!({name:?})"))
        })
    };
    let beside = page.with_file_name("src/lib.rs");
    includes(
        beside,
        format!("../{}", page.file_name().unwrap_or_default().display()),
    ) || includes(
        "xtask/src/manual.rs".into(),
        format!("../../{}", page.display()),
    )
}

/// A block without any line that is just this command, with or without a comment.
fn without(block: &str, command: Option<&str>) -> String {
    let is_kept = |line: &&str| line.split('#').next().map(str::trim) != command;
    block.lines().filter(is_kept).collect::<Vec<_>>().join("\n")
}

pub fn run(except: Option<&str>) -> Result<()> {
    // The README comes first, and installs the command and the Python package here for the pages that follow.
    let installed = tempfile::tempdir()?;
    let python = installed.path().join("python");
    environment(&python)?;
    let path = env::join_paths(
        [installed.path().join("bin"), python.join("bin")]
            .into_iter()
            .chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())),
    )?;
    let pages = output(
        Command::new("git")
            .args(["ls-files", "*.md"])
            .current_dir(root()),
    )?;
    let mut pages: Vec<PathBuf> = pages.lines().map(PathBuf::from).collect();
    pages.sort_by_key(|page| page != Path::new("README.md"));
    for page in pages {
        let text = fs::read_to_string(root().join(&page))?;
        ensure!(
            !text.contains(" ```"),
            "nothing runs the indented block in {}",
            page.display()
        );
        for (language, code) in blocks(&text) {
            let page = page.display().to_string();
            match language {
                "sh" => {
                    let code = without(code, except);
                    println!("{page}:\n{code}\n");
                    let mut shell = outside_cargo("sh");
                    shell
                        .args(["-ec", &code])
                        .current_dir(root())
                        .env("PATH", &path)
                        .env("CARGO_INSTALL_ROOT", installed.path());
                    output(&mut shell)?;
                }
                "rust" => ensure!(
                    is_doctested(Path::new(&page)),
                    "nothing runs the Rust in {page}; list that page in xtask/src/manual.rs"
                ),
                "python" => ensure!(
                    page.starts_with("docs/")
                        || ["README.md", "crates/python/README.md"].contains(&&*page),
                    "nothing runs the Python in {page}; list that page in crates/python/tests/test_manual.py"
                ),
                _ => bail!(
                    "nothing runs the `{language}` block in {page}; make it `sh`, `rust` or `python`"
                ),
            }
        }
    }
    Ok(())
}

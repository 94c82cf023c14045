//! Output files: checked before the work starts, and written whole or not at all.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use job::{Usage, report};

/// Refuses an output that would overwrite an input or cannot be written, and standard input read twice.
pub fn check_paths<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> anyhow::Result<()> {
    let (piped, named): (Vec<&PathBuf>, Vec<&PathBuf>) =
        inputs.into_iter().partition(|path| path.as_os_str() == "-");
    Usage::refuse(
        piped.len() > 1,
        "standard input can be read only once; name a file for the other",
    )?;
    let inputs: Vec<PathBuf> = named
        .iter()
        .filter_map(|input| input.canonicalize().ok())
        .collect();
    let mut written = HashSet::new();
    for output in outputs {
        let name = output.display();
        let folder = output
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        if output.is_dir() && output.as_os_str() != "-" {
            bail!("cannot write {name}: it is a folder; name a file");
        }
        if !folder.is_dir() {
            bail!(
                "cannot write {name}: there is no folder {}; create it first",
                folder.display()
            );
        }
        let destination =
            report::destination(output).with_context(|| format!("cannot write {name}"))?;
        // An input may be a folder of parts.
        if destination.is_file() && inputs.iter().any(|input| destination.starts_with(input)) {
            bail!("{name} is also an input, and would be lost; write to another file");
        }
        let is_new = written.insert((!report::is_standard_output(output)).then_some(destination));
        Usage::refuse(
            !is_new,
            &format!("{name} is named for two outputs; give each its own file"),
        )?;
        report::check_writable(output).with_context(|| format!("cannot write {name}"))?;
    }
    Ok(())
}

pub fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    report::write_atomically(path, contents)
        .with_context(|| format!("cannot write {}", path.display()))
}

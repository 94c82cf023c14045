//! Output files: checked before the work starts, and written whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use crate::Usage;

/// Refuses an output that would overwrite an input or has nowhere to go, and standard input read twice.
pub fn check_paths<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> anyhow::Result<()> {
    let inputs: Vec<&PathBuf> = inputs.into_iter().collect();
    if inputs.iter().filter(|path| path.as_os_str() == "-").count() > 1 {
        bail!(Usage("standard input can be read only once; name a file for the other".to_owned()));
    }
    let mut written = std::collections::HashSet::new();
    for output in outputs {
        let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if output.is_dir() {
            bail!("cannot write {}: it is a folder; name a file", output.display());
        }
        if !folder.is_dir() {
            bail!("cannot write {}: there is no folder {}; create it first", output.display(), folder.display());
        }
        if !written.insert(
            output
                .canonicalize()
                .or_else(|_| folder.canonicalize().map(|folder| folder.join(output.file_name().unwrap_or_default())))?,
        ) {
            bail!(Usage(format!("{} is named for two outputs; give each its own file", output.display())));
        }
        if output
            .canonicalize()
            .is_ok_and(|target| inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)))
        {
            bail!("{} is also an input, and would be lost; write to another file", output.display());
        }
    }
    Ok(())
}

pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    report::write_atomically(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

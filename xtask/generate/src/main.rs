//! Writes every file that repeats the catalogue, the settings, the rules or the version.
//!
//! `make generate` runs it. Each file's text is in templates/.

mod chart_schema;
mod files;
mod package;
mod policies;
mod settings;
#[cfg(test)]
mod tests;

use std::{env, fs};

use anyhow::{Result, bail};
use xtask::fixtures::repository;

use crate::package::Package;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (keeps_edits, address) = match arguments.as_slice() {
        [address] => (false, address),
        [flag, address] if flag == "--keep-edits" => (true, address),
        _ => bail!("usage: generate [--keep-edits] ADDRESS"),
    };
    let package = Package::at(address)?;
    for file in files::all(&package)? {
        let path = repository(&file.path);
        let stored = fs::read_to_string(&path).ok();
        let text = match &stored {
            Some(stored) if keeps_edits && file.is_edited_by_sites() => package.stamp(stored),
            _ => file.text,
        };
        // An untouched metadata.yml spares make the annotation.
        if stored.as_ref() != Some(&text) {
            fs::write(path, text)?;
            println!("wrote {}", file.path);
        }
    }
    Ok(())
}

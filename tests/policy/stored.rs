//! What earlier releases stored, and the settings that they took, still mean the same.

mod c8e4d82;
mod objects;
mod settings;

use std::fs;

use policy_host::fixtures::repository;

use crate::support::*;

fn read(path: &str) -> String {
    fs::read_to_string(repository(&format!("tests/stored/{path}"))).unwrap()
}

/// The files in a folder, without their extensions.
fn names(folder: &str) -> Vec<String> {
    let files = fs::read_dir(repository(&format!("tests/stored/{folder}"))).unwrap();
    files.map(|file| file.unwrap().path().file_stem().unwrap().to_str().unwrap().into()).collect()
}

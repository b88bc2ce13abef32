//! Runs the built `spark-sizing` command.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}", self.stderr))
    }
}

pub fn run_in(directory: &Path, arguments: &[&str]) -> Run {
    let stdin = fs::File::open(directory.join("stdin")).map_or(Stdio::null(), Stdio::from);
    let mut command = Command::new(env!("CARGO_BIN_EXE_spark-sizing"));
    let output = command
        .args(arguments)
        .current_dir(directory)
        .stdin(stdin)
        .env_remove("CLICOLOR_FORCE")
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Runs `check` among these files. The one named "stdin" is its standard input.
pub fn check<T: AsRef<[u8]>>(arguments: &str, files: &[(&str, T)]) -> Run {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    run_in(directory.path(), &["check"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

pub fn yaml(objects: &[Value]) -> String {
    serde_saphyr::to_string_multiple(objects).unwrap()
}

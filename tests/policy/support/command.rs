//! Runs the built `spark-sizing` command.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

/// Built here, since Cargo builds no other package's command for a test.
pub static COMMAND_PATH: LazyLock<PathBuf> = LazyLock::new(|| {
    // With this test among the targets, the features are those that are compiled already.
    let build = Command::new(env!("CARGO"))
        .args(["build", "--quiet", "--workspace", "--bin=spark-sizing", "--test=policy"])
        .arg("--message-format=json-render-diagnostics")
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(build.status.success(), "the command did not build");
    let mut messages = serde_json::Deserializer::from_slice(&build.stdout).into_iter::<Value>();
    let built = messages.find_map(|it| it.ok().filter(|it| it["target"]["name"] == "spark-sizing"));
    built.unwrap()["executable"].as_str().unwrap().into()
});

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

/// Without the user's own variables, which `plan` would read as Spark does.
pub fn run_in(directory: &Path, arguments: &[&str]) -> Run {
    let stdin = fs::File::open(directory.join("stdin")).map_or(Stdio::null(), Stdio::from);
    let mut command = Command::new(&*COMMAND_PATH);
    let output =
        command.args(arguments).current_dir(directory).stdin(stdin).env_clear().output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Files for the command to run among. The one named "stdin" is its standard input.
pub struct Folder(TempDir);

impl Folder {
    pub fn of<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, content) in files {
            let path = folder.path(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Splits the line as a shell would.
    pub fn run(&self, line: &str) -> Run {
        let words = shlex::split(line).unwrap();
        run_in(self.0.path(), &words.iter().map(String::as_str).collect::<Vec<_>>())
    }
}

pub fn check<T: AsRef<[u8]>>(arguments: &str, files: &[(&str, T)]) -> Run {
    let words: Vec<_> = ["check"].into_iter().chain(arguments.split(' ')).collect();
    run_in(Folder::of(files).0.path(), &words)
}

pub fn plan(arguments: &str, files: &[(&str, &str)]) -> Run {
    Folder::of(files).run(&format!("plan {arguments}"))
}

/// The id of each finding in a JSON report's list.
pub fn rules_of(findings: &Value) -> Vec<&str> {
    findings.as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
}

pub fn yaml(objects: &[Value]) -> String {
    serde_saphyr::to_string_multiple(objects).unwrap()
}

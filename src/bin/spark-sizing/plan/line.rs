//! The words of a `spark-submit` line.

use std::path::{Path, PathBuf};

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Command};

const OPTIONS: [&str; 31] = [
    "archives",
    "class",
    "conf",
    "deploy-mode",
    "driver-class-path",
    "driver-cores",
    "driver-default-class-path",
    "driver-java-options",
    "driver-library-path",
    "driver-memory",
    "exclude-packages",
    "executor-cores",
    "executor-memory",
    "extra-properties-file",
    "files",
    "jars",
    "keytab",
    "kill",
    "master",
    "name",
    "num-executors",
    "packages",
    "principal",
    "properties-file",
    "proxy-user",
    "py-files",
    "queue",
    "remote",
    "repositories",
    "status",
    "total-executor-cores",
];
const SWITCHES: [&str; 6] =
    ["help", "load-spark-defaults", "supervise", "usage-error", "verbose", "version"];
const SHORT: [(&str, char); 3] = [("conf", 'c'), ("help", 'h'), ("verbose", 'v')];
/// With one of these, Spark starts no job.
const ERRANDS: [&str; 6] = ["help", "kill", "remote", "status", "usage-error", "version"];
/// They take the same options, and run their driver where they are started.
const SHELLS: [&str; 4] = ["pyspark", "spark-shell", "spark-sql", "sparkR"];
const REST: &str = "rest";

pub struct Line {
    /// The assignments before the program.
    pub variables: Vec<(String, String)>,
    /// The directory above the program's, where the line gives a path.
    pub home: Option<PathBuf>,
    pub is_shell: bool,
    /// In order, without their dashes. A switch has an empty value.
    pub options: Vec<(&'static str, String)>,
    pub main_file: Option<String>,
    /// The application's own.
    arguments: Vec<String>,
}

impl Line {
    /// A single word is a whole line that was pasted between quotes.
    pub fn parse(words: &[String]) -> Result<Self, String> {
        let words = match words {
            [line] if is_pasted(line) => {
                // The splitter would make an empty word of a continued line.
                let joined = line.replace("\r\n", "\n").replace("\\\n", "");
                shlex::split(&joined).ok_or("has a quote that is not closed")?
            }
            _ => words.to_vec(),
        };
        let variables: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
        let words = &words[variables.len()..];
        let program = words.first().map(Path::new).filter(|path| {
            SHELLS.iter().chain(&["spark-submit"]).any(|program| path.ends_with(program))
        });
        let words = &words[usize::from(program.is_some())..];
        let matches = command().try_get_matches_from(words).map_err(refusal)?;

        let mut options = Vec::new();
        for name in names() {
            let places = matches.indices_of(name).into_iter().flatten();
            let values = matches.get_many::<String>(name).into_iter().flatten();
            options.extend(places.zip(values).map(|(place, value)| (place, name, value.clone())));
        }
        options.sort();
        let mut rest = matches.get_many::<String>(REST).into_iter().flatten().cloned();
        let home = program.and_then(Path::parent).filter(|it| it.ends_with("bin"));
        Self {
            variables,
            home: home.map(|bin| bin.join("..")),
            is_shell: program.is_some_and(|path| !path.ends_with("spark-submit")),
            options: options.into_iter().map(|(_, name, value)| (name, value)).collect(),
            main_file: rest.next(),
            arguments: rest.collect(),
        }
        .checked()
    }

    fn checked(self) -> Result<Self, String> {
        if let Some(errand) = ERRANDS.iter().find(|name| self.last(name).is_some()) {
            return Err(format!("with --{errand}, Spark submits no job"));
        }
        match &self.main_file {
            Some(word) if word.starts_with(['\u{2013}', '\u{2014}', '\u{2212}']) => {
                Err(format!("{} starts with a typographic dash; write two hyphens", name_in(word)))
            }
            Some(word) if word.trim().is_empty() => {
                Err("has an empty word; look for a space after a backslash".to_owned())
            }
            Some(word) if word.starts_with("spark.") && word.contains('=') => Err(format!(
                "Spark would take {}=... for the main file; put --conf before it",
                name_in(word)
            )),
            _ => Ok(self),
        }
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.options.iter().filter(move |(it, _)| *it == name).map(|(_, value)| &**value)
    }

    pub fn last(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    /// What the line's author may believe, and Spark does not do.
    pub fn notes(&self) -> Vec<String> {
        let is_sizing = |name: &&str| {
            ["--conf", "--num-executors", "--properties-file"].contains(name)
                || ["--driver-", "--executor-"].iter().any(|start| name.starts_with(start))
        };
        let late = self.arguments.iter().map(|word| name_in(word)).find(is_sizing);
        let late = late.map(|name| {
            format!(
                "{name} comes after the main file, so it goes to the application, not to Spark."
            )
        });
        let total = self.last("total-executor-cores").map(|_| {
            "--total-executor-cores has no effect on Kubernetes. Use --num-executors.".to_owned()
        });
        late.into_iter().chain(total).collect()
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    OPTIONS.into_iter().chain(SWITCHES)
}

/// Spark stops at the first word that is no option, and takes any word as an option's value.
fn command() -> Command {
    let option = |name: &'static str| {
        let short = SHORT.iter().find(|(long, _)| *long == name).map(|(_, short)| *short);
        let option = Arg::new(name).long(name).short(short).action(ArgAction::Append);
        match SWITCHES.contains(&name) {
            true => option.num_args(0).default_missing_value(""),
            false => option.allow_hyphen_values(true),
        }
    };
    Command::new("spark-submit")
        .no_binary_name(true)
        .disable_help_flag(true)
        .args(names().map(option))
        .arg(Arg::new(REST).num_args(0..).trailing_var_arg(true))
}

fn refusal(error: clap::Error) -> String {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (option, similar) = (context(ContextKind::InvalidArg), context(ContextKind::SuggestedArg));
    let option = option.split(' ').next().unwrap_or_default();
    match error.kind() {
        ErrorKind::UnknownArgument if similar.is_empty() => format!("Spark has no option {option}"),
        ErrorKind::UnknownArgument => {
            format!("Spark has no option {option}; did you mean {similar}?")
        }
        ErrorKind::TooManyValues => format!("{option} takes no value"),
        _ => format!("{option} needs a value"),
    }
}

/// Neither a main file with a space in its name, nor one option with a space in its value.
fn is_pasted(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or_default();
    (first.ends_with("spark-submit") || (first.starts_with('-') && !first.contains('=')))
        || words.any(|word| word.starts_with("--"))
}

fn assignment(word: &str) -> Option<(String, String)> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let (name, value) = word.split_once('=').filter(|(name, _)| is_name(name))?;
    Some((name.to_owned(), value.to_owned()))
}

/// Without its value, which may be a secret.
pub fn name_in(word: &str) -> &str {
    word.split(['=', ' ']).next().unwrap_or_default()
}

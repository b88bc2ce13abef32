//! The words of a `spark-submit` line.

use std::path::{Path, PathBuf};

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Command};

/// What a problem with the line itself is a problem of.
pub const LINE: &str = "the spark-submit line";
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
/// A prompt, and the words that only run what follows them.
const PREFIXES: [&str; 6] = ["$", "command", "env", "exec", "nohup", "time"];
const MAIN_FILE_ENDINGS: [&str; 4] = [".jar", ".py", ".R", ".r"];
const TYPOGRAPHIC_DASHES: [char; 3] = ['\u{2013}', '\u{2014}', '\u{2212}'];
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
        let is_before =
            |word: &&String| PREFIXES.contains(&word.as_str()) || assignment(word).is_some();
        let (before, words) = words.split_at(words.iter().take_while(is_before).count());
        let variables = before.iter().filter_map(|word| assignment(word)).collect();
        let program = words.first().filter(|word| is_program(word)).map(Path::new);
        if let ([first, _, ..], None) = (words, program)
            && !first.starts_with('-')
            && !first.starts_with(TYPOGRAPHIC_DASHES)
            && !is_main_file(first)
        {
            return Err(format!("starts with {}; start it at spark-submit", name_in(first)));
        }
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
            is_shell: program.is_some_and(|path| SHELLS.iter().any(|shell| path.ends_with(shell))),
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
            Some(word) if word.starts_with(TYPOGRAPHIC_DASHES) => {
                Err(format!("{} starts with a typographic dash; write two hyphens", name_in(word)))
            }
            Some(word) if word.trim().is_empty() => {
                Err("has an empty word; look for a space after a backslash".to_owned())
            }
            Some(word) if word.starts_with("spark.") && word.contains('=') => Err(format!(
                "Spark would take {}=... for the main file; put --conf before it",
                name_in(word)
            )),
            Some(word)
                if word.contains([';', '|', '<', '>'])
                    || word.ends_with('&')
                    || word.contains("&&") =>
            {
                Err("its main file runs into a shell operator; end the line at the job".to_owned())
            }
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
        let unexpanded =
            self.main_file.as_deref().filter(|it| it.contains(['$', '`']) && !is_main_file(it));
        let language = unexpanded.map(|_| {
            "The main file is not spelled out, so a JVM one is assumed. A Python or R one adds overhead.".to_owned()
        });
        late.into_iter().chain(total).chain(language).collect()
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
    (is_program(first) || (first.starts_with('-') && !first.contains('=')))
        || words.any(|word| word.starts_with("--") || is_program(word))
}

/// Some distributions put Spark's version in the name, as in `spark3-submit`.
fn is_program(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or_default();
    let version = name.strip_prefix("spark").and_then(|rest| rest.strip_suffix("-submit"));
    SHELLS.contains(&name) || version.is_some_and(|it| it.chars().all(|c| c.is_ascii_digit()))
}

fn is_main_file(word: &str) -> bool {
    MAIN_FILE_ENDINGS.iter().any(|ending| word.ends_with(ending))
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

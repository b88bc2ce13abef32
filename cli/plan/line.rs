//! The options of a `spark-submit` line.

use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::vec::IntoIter;

use super::launcher::{Launcher, SESSION_CLASSES};
use super::unknown::{Unknowns, leading};
use super::words::{Words, assignment};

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
const SHORT: [(&str, &str); 3] = [("conf", "-c"), ("help", "-h"), ("verbose", "-v")];
/// With one of these, Spark starts no job.
const ERRANDS: [&str; 6] = ["help", "kill", "remote", "status", "usage-error", "version"];
/// Their values often have spaces.
const FREE_TEXT: [&str; 3] = ["conf", "driver-java-options", "name"];
const MAIN_FILE_ENDINGS: [&str; 4] = [".jar", ".py", ".R", ".r"];
const TYPOGRAPHIC_DASHES: [char; 3] = ['\u{2013}', '\u{2014}', '\u{2212}'];

pub struct Line {
    /// The assignments before the launcher.
    pub variables: Vec<(String, String)>,
    /// The directory above the launcher's, where the line gives a path.
    pub home: Option<PathBuf>,
    pub launcher: Launcher,
    /// In order, without their dashes. A switch has an empty value.
    pub options: Vec<(&'static str, String)>,
    pub main_file: Option<String>,
    /// The application's own.
    arguments: Vec<String>,
    /// Any word may have their marks.
    pub unknowns: Unknowns,
    pub is_pasted: bool,
    notes: Vec<String>,
}

impl Line {
    pub fn parse(arguments: &[String]) -> Result<Self, String> {
        let Words { before, launcher, mut after, unknowns, are_pasted, have_lost_quotes, notes } =
            Words::of(arguments)?;
        if let ([first, next, ..], None) = (&after[..], &launcher)
            && !is_dashed(first)
            && !is_main_file(first)
        {
            // Such as `$SPARK_SUBMIT`.
            if !unknowns.is_all_of(first) || !is_dashed(next) {
                return Err(
                    "has no spark-submit, nor any other of Spark's launchers; start it at one"
                        .into(),
                );
            }
            after.remove(0);
        }
        let variables = before.iter().filter_map(|word| assignment(word));
        let folder = launcher.as_deref().and_then(|path| Path::new(path).parent());
        let mut line = Self {
            variables: variables.map(|(name, value)| (name.into(), value.into())).collect(),
            home: folder
                .filter(|it| it.ends_with("bin") || it.ends_with("sbin"))
                .map(|it| it.join("..")),
            launcher: launcher.as_deref().and_then(Launcher::named).unwrap_or(Launcher::Submit),
            options: Vec::new(),
            main_file: None,
            arguments: Vec::new(),
            unknowns,
            is_pasted: are_pasted,
            notes,
        };
        line.read(after.into_iter().peekable(), have_lost_quotes)?;
        line.checked()
    }

    /// Spark stops at the first word that is no option, and takes any word as an option's value.
    fn read(
        &mut self,
        mut words: Peekable<IntoIter<String>>,
        have_lost_quotes: bool,
    ) -> Result<(), String> {
        while let Some(word) = words.next() {
            let Some((name, value)) = option_in(&word) else {
                let is_followed =
                    words.peek().is_some_and(|it| option_in(it).is_some() || is_main_file(it));
                let is_no_file = is_followed || self.launcher != Launcher::Submit;
                if (self.unknowns.is_all_of(&word) && is_no_file)
                    || word.starts_with('-') && !word.contains('=')
                {
                    self.unknowns.refuse("which options it has", &word)?;
                }
                match self.launcher {
                    Launcher::Submit if word.starts_with('-') => return Err(refusal(&word)),
                    Launcher::Submit => {
                        (self.main_file, self.arguments) = (Some(word), words.by_ref().collect())
                    }
                    // The value of an option of its own.
                    _ if word.starts_with('-') => _ = words.next_if(|it| !it.starts_with('-')),
                    _ => {}
                }
                continue;
            };
            let mut value = match (SWITCHES.contains(&name), value) {
                (true, Some(_)) => return Err(format!("--{name} takes no value")),
                (true, None) => String::new(),
                (false, Some(value)) => value.to_owned(),
                (false, None) => words.next().ok_or(format!("--{name} needs a value"))?,
            };
            let is_part =
                |it: &String| option_in(it).is_none() && (it.starts_with('-') || !is_main_file(it));
            while let Some(part) =
                words.next_if(|it| have_lost_quotes && FREE_TEXT.contains(&name) && is_part(it))
            {
                value = format!("{value} {part}");
            }
            if name == "class" && SESSION_CLASSES.contains(&&*value) {
                self.launcher = Launcher::Session;
            }
            self.options.push((name, value));
        }
        Ok(())
    }

    fn checked(self) -> Result<Self, String> {
        if let Some(errand) = ERRANDS.iter().find(|name| self.last(name).is_some()) {
            return Err(format!("with --{errand}, Spark submits no job"));
        }
        match &self.main_file {
            Some(word) if word.starts_with(TYPOGRAPHIC_DASHES) => {
                let name = name_in(word.trim_start_matches(TYPOGRAPHIC_DASHES));
                Err(format!("{name} starts with a typographic dash; write two hyphens"))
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
        self.notes.iter().cloned().chain(late).chain(total).collect()
    }
}

/// One of Spark's own, with the value after any `=`.
fn option_in(word: &str) -> Option<(&'static str, Option<&str>)> {
    if let Some((name, _)) = SHORT.iter().find(|(_, short)| *short == word) {
        return Some((name, None));
    }
    let word = word.strip_prefix("--")?;
    let (name, value) = word.split_once('=').map_or((word, None), |(name, it)| (name, Some(it)));
    Some((OPTIONS.into_iter().chain(SWITCHES).find(|it| *it == name)?, value))
}

fn refusal(word: &str) -> String {
    // After one dash, all but a letter may be a value.
    let option =
        Some(name_in(word)).filter(|it| it.starts_with("--")).or(word.get(..2)).unwrap_or("-");
    let distance =
        |name: &&str| strsim::damerau_levenshtein(name, name_in(word).trim_start_matches('-'));
    match OPTIONS.into_iter().chain(SWITCHES).filter(|it| distance(it) <= 2).min_by_key(distance) {
        Some(similar) => format!("Spark has no option {option}; did you mean --{similar}?"),
        None => format!("Spark has no option {option}"),
    }
}

fn is_dashed(word: &str) -> bool {
    word.starts_with('-') || word.starts_with(TYPOGRAPHIC_DASHES)
}

pub fn is_main_file(word: &str) -> bool {
    let path = word.split(['?', '#']).next().unwrap_or_default();
    MAIN_FILE_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

/// Without its value, which may be a secret.
pub fn name_in(word: &str) -> &str {
    leading(word, "._-")
}

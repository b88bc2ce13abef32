//! Finds the words of one submission in what was typed, pasted from a script or copied from a log.

use super::launcher::Launcher;
use super::unknown::{Syntax, Unknowns};

/// What Airflow logs before a command. It joins the words with spaces, or prints a Python list.
const LOGGED: [&str; 4] =
    ["Spark-Submit cmd: ", "Cannot execute: ", "Running command: ", "Spark-Sql cmd: "];
/// A prompt, and the words that only run what follows them.
const PREFIXES: [&str; 8] = ["$", "command", "env", "exec", "export", "nohup", "sudo", "time"];
/// Stands between two commands.
const END: &str = "\u{1}";
/// Stands before a file that a command's input or output is.
const REDIRECTION: &str = "\u{2}";

#[derive(Default)]
pub struct Words {
    /// Up to the launcher.
    pub before: Vec<String>,
    pub launcher: Option<String>,
    pub after: Vec<String>,
    pub unknowns: Unknowns,
    /// No shell has seen them, so an unknown part is sure to be replaced.
    pub are_pasted: bool,
    /// A value may have been split at its spaces.
    pub have_lost_quotes: bool,
    pub notes: Vec<String>,
}

impl Words {
    /// A single word is a whole line that was pasted between quotes.
    pub fn of(arguments: &[String]) -> Result<Self, String> {
        let mut words = Self::default();
        let joined = arguments.join(" ");
        let logged = LOGGED.iter().find_map(|start| joined.split_once(start));
        let all = match (arguments, logged.filter(|(before, _)| !before.contains("--"))) {
            (_, Some((_, command))) => words.of_log(command)?,
            ([line], _) if is_pasted(line) => words.of_script(line)?,
            _ => {
                let marked = words.unknowns.marked(&arguments.join("\0"), Syntax::Words);
                marked.split('\0').map(str::to_owned).collect()
            }
        };
        words.with(all)
    }

    fn with(mut self, all: Vec<String>) -> Result<Self, String> {
        let is_option = |word: &String| word.starts_with('-');
        let place = all.iter().position(|word| Launcher::named(word).is_some());
        // In a line that starts with its options, such a word is some value.
        let first = all.iter().position(|word| !is_prefix(word)).unwrap_or(all.len());
        let place = place.filter(|_| !all.get(first).is_some_and(is_option));
        // As after `bash -c`.
        let is_script =
            |word: &&String| word.split_whitespace().any(|it| Launcher::named(it).is_some());
        if place.is_none()
            && !all.get(first).is_some_and(is_option)
            && let Some(script) = all.iter().filter(|it| it.contains(' ')).find(is_script)
        {
            let inner = self.of_script(script)?;
            return self.with(inner);
        }
        // `pip install pyspark` starts nothing.
        let submit = all.iter().position(|word| Launcher::named(word) == Some(Launcher::Submit));
        let place = place.map(|place| {
            submit.filter(|it| all[place..*it].iter().any(|word| word == END)).unwrap_or(place)
        });
        self.launcher = place.map(|place| all[place].clone());
        self.before = all[..place.unwrap_or(first)].to_vec();
        if !self.before.iter().all(|word| is_prefix(word)) {
            self.notes.push(
                "What comes before Spark's launcher is not run, so files are read from here."
                    .into(),
            );
        }
        let mut rest = all.into_iter().skip(place.map_or(first, |place| place + 1));
        while let Some(word) = rest.next().filter(|word| word != END) {
            if word == REDIRECTION { _ = rest.next() } else { self.after.push(word) }
        }
        if rest.any(|word| Launcher::named(&word).is_some()) {
            self.notes.push("Only the first of its submissions is planned.".into());
        }
        Ok(self)
    }

    fn of_script(&mut self, script: &str) -> Result<Vec<String>, String> {
        self.are_pasted = true;
        // The splitter would make an empty word of a continued line.
        let joined = script.replace("\r\n", "\n").replace("\\\n", "");
        let marked = self.unknowns.marked(&joined, Syntax::Shell);
        shlex::split(&with_operators_apart(&marked)).ok_or("has a quote that is not closed".into())
    }

    fn of_log(&mut self, command: &str) -> Result<Vec<String>, String> {
        self.are_pasted = true;
        let command = command.split(". Error code is:").next().unwrap_or_default().trim();
        let marked = self.unknowns.marked(command, Syntax::Log);
        let Some(list) = marked.strip_prefix('[').and_then(|it| it.rsplit_once(']')) else {
            self.have_lost_quotes = true;
            return Ok(marked
                .lines()
                .take(1)
                .flat_map(str::split_whitespace)
                .map(str::to_owned)
                .collect());
        };
        python_strings(list.0).ok_or("has a quote that is not closed".into())
    }
}

fn is_prefix(word: &str) -> bool {
    word == END || PREFIXES.contains(&word) || assignment(word).is_some()
}

pub fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').filter(|(name, _)| is_name(name))
}

/// Neither a main file with a space in its name, nor one option with a space in its value.
fn is_pasted(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or_default();
    let is_launcher = |word| Launcher::named(word).is_some();
    (is_launcher(first) || (first.starts_with('-') && !first.contains('=')))
        || words
            .any(|word| word.starts_with("--") || is_launcher(word.trim_start_matches(['"', '\''])))
}

/// The splitter knows only quotes, so each operator outside them becomes a word of its own.
fn with_operators_apart(script: &str) -> String {
    let (mut apart, mut quote, mut chars) = (String::new(), None, script.chars().peekable());
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => apart.extend([c].into_iter().chain(chars.next())),
            // A line of options whose backslashes were lost in pasting is still one command.
            (None, '\n') if goes_on(&apart, chars.clone()) => apart.push(' '),
            (None, ';' | '|' | '&' | '\n' | '(' | ')') => apart += &format!(" {END} "),
            // A placeholder, such as `<image>`.
            (None, '<') if chars.clone().take_while(|c| !c.is_whitespace()).any(|c| c == '>') => {
                apart.extend(
                    [c].into_iter().chain(std::iter::from_fn(|| chars.next_if(|c| *c != '>'))),
                );
                apart.extend(chars.next());
            }
            (None, '<' | '>') => {
                while chars.next_if(|c| "<>&".contains(*c)).is_some() {}
                if apart.ends_with(" 1") || apart.ends_with(" 2") {
                    apart.pop();
                }
                apart += &format!(" {REDIRECTION} ");
            }
            _ => {
                if matches!(c, '\'' | '"') && quote.is_none_or(|open| open == c) {
                    quote = quote.xor(Some(c));
                }
                apart.push(c);
            }
        }
    }
    apart
}

fn goes_on(before: &str, mut rest: impl Iterator<Item = char>) -> bool {
    let is_indented = |c: char| c == ' ' || c == '\t' || c == '-';
    let command = before.rsplit(END).next().unwrap_or_default();
    rest.next().is_some_and(is_indented)
        && command
            .split_whitespace()
            .any(|it| it.starts_with("--") || Launcher::named(it).is_some())
}

/// The strings in a list as Python prints it, without its brackets.
fn python_strings(list: &str) -> Option<Vec<String>> {
    let (mut strings, mut chars) = (Vec::new(), list.chars());
    while let Some(quote) = chars.find(|c| matches!(c, '\'' | '"')) {
        let mut text = String::new();
        loop {
            text.push(match chars.next()? {
                '\\' => match chars.next()? {
                    'n' => '\n',
                    't' => '\t',
                    escaped => escaped,
                },
                c if c == quote => break,
                c => c,
            });
        }
        strings.push(text);
    }
    Some(strings)
}

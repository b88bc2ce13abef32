//! A `java` command that runs one of Spark's classes with none of Spark's scripts.

use crate::cause::Cause;
use crate::kubernetes::{Variable, unknowns};
use crate::reading::Source;
use crate::shell::Variables;

pub(crate) const HEAP_OPTION: &str = "-Xmx";

/// The options whose value is the next word.
const VALUED_OPTIONS: [&str; 11] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--add-modules",
    "--add-opens",
    "--add-exports",
    "--add-reads",
    "--patch-module",
    "--enable-native-access",
];

/// The words that are not the value of an option, with their positions.
fn leading(words: &[String]) -> impl Iterator<Item = (usize, &str)> {
    let mut is_value = false;
    words.iter().map(String::as_str).enumerate().filter(move |(_, word)| {
        let was_value = is_value;
        is_value = !was_value && VALUED_OPTIONS.contains(word);
        !was_value
    })
}

/// The JVM's options, the main class and its arguments.
pub(crate) fn split(words: &[String]) -> Option<(&[String], &str, &[String])> {
    let is_option = |word: &str| word.starts_with(['-', '@']) || unknowns::starts_unknown(word);
    let (position, class) = leading(words).find(|(_, word)| *word == "-jar" || !is_option(word))?;
    Some((words.get(..position)?, class, words.get(position.saturating_add(1)..)?))
}

/// The last `-Xmx`, and whatever unreadable may hold a later one. With none, the doubt says so.
pub(crate) fn heap(options: &[String], variables: &Variables) -> Variable {
    let doubt = |origin| Some(Cause::new(origin, "Put -Xmx just before the class name."));
    let by_default = doubt("the JVM's default, a share of the memory that it sees");
    let mut heap = Variable { value: None, doubt: by_default };
    let mut read = |word: &str, source: &Source| {
        if let Some(size) = word.strip_prefix(HEAP_OPTION).or(word.strip_prefix("-XX:MaxHeapSize="))
        {
            heap = Variable { value: Some((size.to_owned(), source.clone())), doubt: None };
        } else if word.starts_with('@') {
            heap.doubt = doubt("an @argfile of java");
        } else if unknowns::starts_unknown(word) {
            heap.doubt = variables.env.unknowns.cause(word);
        }
    };
    // In the order that the JVM reads them. `None` is the command line.
    for name in [Some("JAVA_TOOL_OPTIONS"), Some("JDK_JAVA_OPTIONS"), None, Some("_JAVA_OPTIONS")] {
        let Some(name) = name else {
            leading(options).for_each(|(_, word)| read(word, &Source::CommandLine));
            continue;
        };
        let (variable, source) = (variables.get(name), Source::Elsewhere(name.to_owned()));
        let words = variable.text().unwrap_or_default().split_ascii_whitespace();
        words
            .take_while(|_| variables.env.unknowns.afford_step())
            .for_each(|word| read(word, &source));
    }
    heap
}

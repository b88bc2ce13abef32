//! The name by which a profile and the log know a job.

/// As Spark spells it in the label `spark-app-name`, which is all that a pod shows of it.
fn as_label(name: &str) -> String {
    let mut label = spelled(without_query(name), |c| c.is_ascii_alphanumeric());
    label.truncate(63);
    label.trim_end_matches('-').to_owned()
}

/// Spark names a job for its main file, with any query of that URL, which may be a signature.
pub(crate) fn without_query(name: &str) -> &str {
    name.split_once('?').filter(|(_, query)| query.contains('=')).map_or(name, |(file, _)| file)
}

/// The same spelling for a pattern.
pub(crate) fn as_pattern(pattern: &str) -> String {
    spelled(pattern, |c| c.is_ascii_alphanumeric() || c == '*')
}

fn spelled(text: &str, is_kept: fn(char) -> bool) -> String {
    let words: Vec<&str> = text.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct JobName {
    /// `None` where the object shows none.
    pub name: Option<String>,
    /// What tells one run from the next, where a retry keeps it.
    pub run: Option<String>,
}

impl JobName {
    /// Spelled as labels, so that it is the same at every stage.
    pub(crate) fn spelled(&self) -> Self {
        let [name, run] = [&self.name, &self.run].map(|it| it.as_deref().map(as_label));
        Self { name, run }
    }
}

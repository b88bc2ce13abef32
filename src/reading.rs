//! A value as the user gave it, and what it turned out to mean.

use std::fmt;

use crate::cause::Cause;
use crate::{limits, text};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    /// Spark's own, since nobody set it.
    Default,
    /// Worked out from other settings; the text says how.
    Formula,
    Env,
    CommandLine,
    Annotation,
    /// The conf or spec of the object being admitted.
    Object,
    /// A place that a message must name, such as a file in a ConfigMap.
    Elsewhere(String),
    /// Such a place, where a backslash carries the value on to another line.
    Continued(Box<Source>),
}

impl Source {
    pub(crate) fn continued(&self) -> Self {
        Self::Continued(Box::new(self.clone()))
    }

    pub(crate) fn is_annotation(&self) -> bool {
        *self == Self::Annotation || matches!(self, Self::Continued(place) if place.is_annotation())
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Default => "default",
            Self::Formula => "formula",
            Self::Env => "env",
            Self::CommandLine => "command line",
            Self::Annotation => "annotation",
            Self::Object => "conf",
            Self::Elsewhere(place) => place,
            Self::Continued(place) => {
                let article = if matches!(**place, Self::Elsewhere(_)) { "" } else { "the " };
                return write!(formatter, "a continued line in {article}{place}");
            }
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ConfValue {
    /// In the user's terms: a variable, a flag, a conf key or a field.
    pub name: String,
    /// The value, or where it comes from if that cannot be read.
    pub text: Result<String, Cause>,
    pub source: Source,
}

impl ConfValue {
    pub(crate) fn new(name: &str, text: &str, source: Source) -> Self {
        Self { name: name.to_owned(), text: Ok(text.to_owned()), source }
    }

    /// Its name and value, without the place that they come from.
    pub(crate) fn without_source(&self) -> String {
        let article = if self.source == Source::Default { "the default " } else { "" };
        let separator = if self.name.starts_with('-') { ' ' } else { '=' };
        let value = self.repeatable_text().map(|value| {
            let is_quoted = value.is_empty() || value.contains(' ');
            format!(
                "{separator}{}",
                if is_quoted { text::quoted(value) } else { text::name(value) }
            )
        });
        format!("{article}{}{}", text::name(&self.name), value.unwrap_or_default())
    }

    /// The value, unless it might be something else's: a continued line or a `$(VAR)` can put a
    /// password where a size belongs.
    fn repeatable_text(&self) -> Option<&str> {
        let text = self.text.as_deref().ok()?.trim_end_matches('\r');
        let is_written_here =
            matches!(self.source, Source::Env | Source::Annotation | Source::Object);
        let letters = text.trim_start_matches("local[").bytes().filter(u8::is_ascii_alphabetic);
        let is_number_with_unit = letters.count() <= 3;
        let is_plain = !text.contains("spark.") && (is_written_here || is_number_with_unit);
        (text.len() <= 24 && is_plain && !matches!(self.source, Source::Continued(_)))
            .then_some(text)
    }
}

impl fmt::Display for ConfValue {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.without_source())?;
        match &self.source {
            place @ (Source::Elsewhere(_) | Source::Continued(_)) => {
                write!(formatter, " (from {place})")
            }
            _ => Ok(()),
        }
    }
}

/// A value with the setting that gave it. Equal by value: `8g` is `8192m`.
#[derive(Clone, Debug)]
pub(crate) struct Stated<T> {
    pub value: T,
    pub setting: ConfValue,
}

impl<T> Stated<T> {
    /// The same setting, as another kind of value.
    pub(crate) fn with<U>(&self, value: U) -> Reading<U> {
        Reading::Known(Stated { value, setting: self.setting.clone() })
    }
}

impl<T: PartialEq> PartialEq for Stated<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T> fmt::Display for Stated<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.setting.fmt(formatter)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Reading<T> {
    #[default]
    Unset,
    Known(Stated<T>),
    /// Hidden or misspelled. The [`Notes`] say which, and why.
    Unknown,
}

impl<T: Copy> Reading<T> {
    pub(crate) fn known(value: T, name: &str, text: &str, source: Source) -> Self {
        Self::Known(Stated { value, setting: ConfValue::new(name, text, source) })
    }

    pub(crate) fn stated(&self) -> Option<&Stated<T>> {
        match self {
            Self::Known(stated) => Some(stated),
            _ => None,
        }
    }

    pub(crate) fn value(&self) -> Option<T> {
        self.stated().map(|stated| stated.value)
    }

    /// `default` where unset; `None` only where unknown.
    pub(crate) fn value_or(&self, default: T) -> Option<T> {
        if self.is_unset() { Some(default) } else { self.value() }
    }

    pub(crate) fn is_unset(&self) -> bool {
        matches!(self, Self::Unset)
    }

    pub(crate) fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if self.is_unset() { next() } else { self }
    }

    pub(crate) fn or_default(self, value: T, name: &str, text: &str) -> Self {
        self.or_else(|| Self::known(value, name, text, Source::Default))
    }
}

/// Something that Spark, the JVM or Kubernetes would refuse or misread.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    pub problem: String,
    pub advice: String,
    /// False where the process may well run all the same.
    pub is_certain: bool,
}

/// Values that could not be read, for one reason.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hidden {
    pub names: Vec<String>,
    pub cause: Cause,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Notes {
    pub faults: Vec<Fault>,
    pub hidden: Vec<Hidden>,
}

impl Notes {
    pub(crate) fn fault(&mut self, problem: String, advice: impl Into<String>) {
        self.add(Fault { problem, advice: advice.into(), is_certain: true });
    }

    pub(crate) fn add(&mut self, fault: Fault) {
        // Both roles read some keys. Past what a response shows, one more only needs to be noticed.
        let alike = self.faults.iter().filter(|earlier| earlier.is_certain == fault.is_certain);
        if alike.count() <= limits::FINDINGS && !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    pub(crate) fn hide(&mut self, name: &str, cause: &Cause) {
        let name = text::name(name);
        match self.hidden.iter_mut().find(|hidden| hidden.cause == *cause) {
            Some(hidden) if hidden.names.contains(&name) => {}
            Some(hidden) => hidden.names.push(name),
            None => self.hidden.push(Hidden { names: vec![name], cause: cause.to_owned() }),
        }
    }

    /// Keeps the faults that `read` finds from being certain.
    pub(crate) fn tolerating<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = self.faults.len();
        let result = read(self);
        self.faults.iter_mut().skip(earlier).for_each(|fault| fault.is_certain = false);
        result
    }
}

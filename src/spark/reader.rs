//! Reads each setting as the code that consumes it does. The same text can be MiB in one place,
//! bytes in another and an error in a third.

use crate::reading::{ConfValue, Fault, Notes, Reading, Stated};
use crate::units::spark_size::{self, Suffix};
use crate::units::{Mebibytes, Quantity};

/// Spark holds counts, and a worker its MiB, in a Java `int`.
pub(crate) const LARGEST_INT: u64 = i32::MAX as u64;
const SMALLEST_JVM_HEAP_BYTES: u64 = 2 << 20;

/// Major and minor, where known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Version(Option<(u32, u32)>);

impl Version {
    pub(crate) fn parse(text: Option<&str>) -> Self {
        let number = |part: &str| part.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
        let parts = text.and_then(|text| text.trim_start_matches('v').split_once('.'));
        Self(parts.and_then(|(major, rest)| Some((number(major)?, number(rest)?))))
    }

    pub(crate) fn is_known(self) -> bool {
        self.0.is_some()
    }

    /// An unknown version counts as the newest.
    pub(crate) fn is_at_least(self, major: u32, minor: u32) -> bool {
        self.0.is_none_or(|version| version >= (major, minor))
    }
}

/// Who reads a memory size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MemorySyntax {
    /// Spark, with MiB as the default unit: the overhead settings.
    Mebibytes,
    /// Spark, with bytes as the default unit: off-heap size.
    Bytes,
    /// As `Bytes`, into an `int` of MiB that must not be zero.
    WorkerPool,
    /// Pasted into `-Xmx`.
    Jvm,
    /// Sizes the pod as `Mebibytes`, and is pasted into `-Xmx`.
    DriverHeap,
    /// Sizes the pod as `Mebibytes`, and is checked by the driver as `Bytes`.
    ExecutorHeap,
}

pub(crate) struct ConfParser<'a> {
    pub version: Version,
    pub notes: &'a mut Notes,
}

/// What is wrong, and what to write instead.
type Complaint = (String, String);

fn complaint<T>(problem: &str, advice: &str) -> Result<T, Complaint> {
    Err((problem.to_owned(), advice.to_owned()))
}

fn spelling_advice(text: &str, place: MemorySyntax) -> String {
    let is_heap = matches!(place, MemorySyntax::DriverHeap | MemorySyntax::ExecutorHeap);
    let is_tiny =
        |spelling: &str| spark_size::parse(spelling).is_some_and(|it| it.amount < 512 << 20);
    match spark_size::respell(text) {
        Some(spelling) if is_heap && is_tiny(&spelling) => "Write 512m or more.".to_owned(),
        Some(spelling) => format!("Write {spelling}."),
        None => "Write a whole number and a unit, such as 4g or 512m.".to_owned(),
    }
}

impl ConfParser<'_> {
    pub(crate) fn memory(
        &mut self,
        setting: Option<ConfValue>,
        place: MemorySyntax,
    ) -> Reading<Mebibytes> {
        let version = self.version;
        let reading = self.read(setting, &|text| memory(text, place, version));
        let Some(Stated { setting: setting @ ConfValue { text: Ok(text), .. }, .. }) =
            reading.stated()
        else {
            return reading;
        };
        let (problem, is_certain) = match spark_size::parse(text).map(|size| size.suffix) {
            Some(Suffix::Kubernetes) if version.0.is_none() => {
                ("is refused before Spark 4.2", false)
            }
            // An annotation only declares the size. The driver's ConfigMap shows what will run.
            Some(Suffix::Missing) if place == MemorySyntax::ExecutorHeap => (
                "has no unit: the pod is sized in MiB, but the driver reads bytes and exits",
                !setting.source.is_annotation(),
            ),
            _ => return reading,
        };
        self.notes.add(Fault {
            problem: format!("{setting} {problem}"),
            advice: spelling_advice(text, place),
            is_certain,
        });
        reading
    }

    /// A conf value, which Spark trims. `fraction_advice` answers `500m` and `0.5`.
    pub(crate) fn count(
        &mut self,
        setting: Option<ConfValue>,
        least: u64,
        fraction_advice: Option<&str>,
    ) -> Reading<u64> {
        self.read(setting, &|text| {
            let text = spark_size::trim(text);
            match text.parse::<i32>() {
                Ok(count) if i64::from(count) >= least as i64 => Ok(count.unsigned_abs().into()),
                Ok(_) => complaint(&format!("is less than {least}"), "Raise it."),
                Err(_) => not_a_count(text, fraction_advice),
            }
        })
    }

    /// The worker neither trims its cores nor checks their sign.
    pub(crate) fn worker_cores(&mut self, setting: Option<ConfValue>) -> Reading<u64> {
        self.read(setting, &|text| match text.parse::<i32>() {
            Ok(cores) => Ok(cores.try_into().unwrap_or(0)),
            Err(_) => not_a_count(text, Some("the CPU request")),
        })
    }

    pub(crate) fn quantity(&mut self, setting: Option<ConfValue>) -> Reading<Quantity> {
        self.read(setting, &|text| {
            Quantity::parse(text).or_else(|error| {
                complaint(&error.to_string(), "Write a quantity such as 2 or 500m.")
            })
        })
    }

    pub(crate) fn switch(&mut self, setting: Option<ConfValue>) -> Reading<bool> {
        self.choice(setting, &[("true", true), ("false", false)])
    }

    pub(crate) fn choice<T: Copy>(
        &mut self,
        setting: Option<ConfValue>,
        choices: &[(&str, T)],
    ) -> Reading<T> {
        self.read(setting, &|text| {
            let text = spark_size::trim(text);
            let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
            chosen.map(|(_, value)| *value).ok_or_else(|| {
                let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
                (
                    "is not a value that Spark accepts".to_owned(),
                    format!("Write {}.", names.join(" or ")),
                )
            })
        })
    }

    /// An overhead factor, which `is_allowed` bounds.
    pub(crate) fn factor(
        &mut self,
        setting: Option<ConfValue>,
        is_allowed: fn(f64) -> bool,
    ) -> Reading<f64> {
        self.read(setting, &|text| {
            // Java lets a double end in a type letter.
            let text = spark_size::trim(text);
            match text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text).parse::<f64>() {
                Ok(factor) if factor.is_finite() && is_allowed(factor) => Ok(factor),
                _ => complaint("is not a positive number", "Write a fraction such as 0.1."),
            }
        })
    }

    fn read<T>(
        &mut self,
        setting: Option<ConfValue>,
        parse: &dyn Fn(&str) -> Result<T, Complaint>,
    ) -> Reading<T> {
        let Some(setting) = setting else { return Reading::Unset };
        match &setting.text {
            Ok(text) => match parse(text) {
                Ok(value) => return Reading::Known(Stated { value, setting }),
                Err(complaint) => self.complain(&setting, text, complaint),
            },
            Err(cause) => self.notes.hide(&setting.name, cause),
        }
        Reading::Unknown
    }

    fn complain(&mut self, setting: &ConfValue, text: &str, (problem, advice): Complaint) {
        if text.ends_with('\r') {
            let problem = format!("{setting} ends in a carriage return, which the shell keeps");
            self.notes.fault(problem, "Save the file with Unix line endings, not CRLF.");
        } else if text.starts_with(['"', '\'']) {
            self.notes.fault(
                format!("{setting} {problem}"),
                format!("{advice} Quotes are part of the value here."),
            );
        } else if text.contains(" #") {
            self.notes
                .fault(format!("{setting} {problem}"), "Put the comment on a line of its own.");
        } else {
            self.notes.fault(format!("{setting} {problem}"), advice);
        }
    }
}

fn not_a_count<T>(text: &str, fraction_advice: Option<&str>) -> Result<T, Complaint> {
    let digits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if digits {
        return complaint("is too large to represent", "Lower it.");
    }
    let advice = match (Quantity::parse(text), fraction_advice) {
        (Ok(amount), Some(place)) if amount.floor_units() != amount.ceil_units() => {
            format!("Write {}, and put the fraction in {place}.", amount.ceil_units())
        }
        (Ok(amount), _) if amount.ceil_units() <= LARGEST_INT => {
            format!("Write {}.", amount.ceil_units())
        }
        _ => "Write one such as 2.".to_owned(),
    };
    complaint("is not a whole number", &advice)
}

fn memory(text: &str, place: MemorySyntax, version: Version) -> Result<Mebibytes, Complaint> {
    let refuse = |problem: &str| complaint(problem, &spelling_advice(text, place));
    let reaches_jvm = matches!(place, MemorySyntax::Jvm | MemorySyntax::DriverHeap);
    let Some(size) = spark_size::parse(text) else {
        return refuse(if reaches_jvm {
            "is not a size that the JVM accepts"
        } else {
            "is not a size that Spark accepts"
        });
    };
    let is_padded = place == MemorySyntax::Jvm && spark_size::trim(text) != text;
    let bytes = match (size.suffix, place) {
        (Suffix::Missing, MemorySyntax::Mebibytes | MemorySyntax::ExecutorHeap) => {
            size.amount.saturating_mul(1 << 20)
        }
        _ => size.amount,
    };
    let mebibytes = Mebibytes::from_bytes(bytes);
    if i64::try_from(bytes).is_err()
        || (place == MemorySyntax::WorkerPool && mebibytes.0 > LARGEST_INT)
    {
        return complaint("is too large to represent", "Lower it.");
    }
    match (size.suffix, place) {
        (Suffix::Spark | Suffix::Kubernetes, _) if reaches_jvm => {
            refuse("is pasted into -Xmx, where the JVM refuses that unit")
        }
        _ if is_padded => refuse("is pasted into -Xmx, where the JVM refuses spaces"),
        (Suffix::Kubernetes, _) if !version.is_at_least(4, 2) => {
            refuse("is refused before Spark 4.2")
        }
        (Suffix::Missing, MemorySyntax::DriverHeap) => {
            refuse("has no unit: the pod is sized in MiB, but the JVM reads bytes")
        }
        (Suffix::Missing, MemorySyntax::Jvm) if bytes < SMALLEST_JVM_HEAP_BYTES => {
            refuse("has no unit, so the JVM reads bytes and exits")
        }
        (Suffix::Missing, MemorySyntax::WorkerPool) if mebibytes.0 == 0 => {
            refuse("has no unit, so the worker reads bytes and exits")
        }
        (_, MemorySyntax::Jvm) if bytes < SMALLEST_JVM_HEAP_BYTES => {
            complaint("is too small for the JVM to start", "Raise it.")
        }
        (_, MemorySyntax::WorkerPool) if mebibytes.0 == 0 => {
            complaint("is under 1 MiB, so the worker exits", "Raise it.")
        }
        _ => Ok(mebibytes),
    }
}

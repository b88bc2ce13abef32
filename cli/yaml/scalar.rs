//! The type that kubectl gives a scalar.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

pub const CORE_TAGS: &str = "tag:yaml.org,2002:";
pub const MERGE_KEY: &str = "<<";

pub enum Scalar {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
}

impl Scalar {
    /// What `text` means with no quotes and no tag, unless that is itself. Dates stay text.
    pub fn implied_by(text: &str) -> Option<Self> {
        Some(match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
                Self::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off"
            | "OFF" => Self::Bool(false),
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            _ if text.starts_with('.') => {
                let is_between_digits = |(at, _): (usize, _)| {
                    let is_digit = |at| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
                    is_digit(at - 1) && is_digit(at + 1)
                };
                text.match_indices('_').all(is_between_digits).then_some(())?;
                Self::Float(float(&text.replace('_', ""))?)
            }
            _ if text.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-') => {
                let digits = text.replace('_', "");
                integer(&digits).map(Self::Integer).or_else(|| float(&digits).map(Self::Float))?
            }
            _ => return None,
        })
    }

    /// A tag that kubectl does not know makes text.
    pub fn tagged(tag: &str, text: String) -> Result<Self, String> {
        let name = tag.strip_prefix(CORE_TAGS).unwrap_or_default();
        match (name, Self::implied_by(&text)) {
            ("null", Some(scalar @ Self::Null))
            | ("bool", Some(scalar @ Self::Bool(_)))
            | ("int", Some(scalar @ Self::Integer(_)))
            | ("float", Some(scalar @ Self::Float(_))) => Ok(scalar),
            ("float", Some(Self::Integer(whole))) => Ok(Self::Float(whole as f64)),
            ("null" | "bool" | "int" | "float", _) => Err(format!("this value is no !!{name}")),
            ("binary", _) => BASE64_STANDARD
                .decode(text.replace(['\r', '\n'], ""))
                .map(|bytes| Self::Text(String::from_utf8_lossy(&bytes).into_owned()))
                .map_err(|_| "this !!binary value is not base64".to_owned()),
            _ => Ok(Self::Text(text)),
        }
    }

    pub fn into_value(self) -> Result<Value, String> {
        let value = match self {
            Self::Null => Some(Value::Null),
            Self::Bool(truth) => Some(truth.into()),
            Self::Integer(whole) => {
                i64::try_from(whole).ok().map(Value::from).or_else(|| number(whole as f64))
            }
            Self::Float(float) => number(float),
            Self::Text(text) => Some(text.into()),
        };
        value.ok_or_else(|| "Kubernetes has no .inf or .nan; put it in quotes".to_owned())
    }

    /// A key is typed too, and then spelled again: `on` becomes `true`.
    pub fn into_key(self) -> Result<String, String> {
        match self {
            Self::Null => Err("a key is empty or null; put it in quotes".to_owned()),
            Self::Bool(truth) => Ok(truth.to_string()),
            Self::Integer(whole) => Ok(whole.to_string()),
            Self::Float(float) => Ok(float_key(float as f32)),
            Self::Text(text) => Ok(text),
        }
    }
}

/// kubectl sends `2.0` as `2`.
pub fn number(float: f64) -> Option<Value> {
    let whole = float.to_string().parse::<i64>().map(Value::from);
    float.is_finite().then(|| whole.unwrap_or(float.into()))
}

/// As Go reads one, so `0644` is octal.
fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        return i64::from_str_radix(text.strip_prefix("0b")?, 2).ok().map(i128::from);
    }
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let whole = if text.starts_with('-') { -size } else { size };
    (text == unsigned || i64::try_from(whole).is_ok()).then_some(whole)
}

/// One that overflows, such as the commit hash `8e41234`, is text.
fn float(text: &str) -> Option<f64> {
    text.parse().ok().filter(|float: &f64| float.is_finite())
}

/// Go's `%g`.
fn float_key(float: f32) -> String {
    let scientific = format!("{float:e}");
    let parts = scientific.split_once('e');
    match parts.and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => float.to_string(),
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None => scientific.replace("inf", ".inf").replace("NaN", ".nan"),
    }
}

//! The type that kubectl gives a YAML scalar. Its dialect is neither 1.1 nor 1.2.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

pub const CORE_TAGS: &str = "tag:yaml.org,2002:";

pub fn value(tag: Option<String>, text: String, is_plain: bool) -> Result<Value, String> {
    match tag {
        Some(tag) => tagged(tag.strip_prefix(CORE_TAGS).unwrap_or_default(), text),
        None if !is_plain => Ok(text.into()),
        None if non_finite(&text).is_some() => {
            Err("Kubernetes has no .inf or .nan; put it in quotes".to_owned())
        }
        None => Ok(implied_by(&text).unwrap_or(text.into())),
    }
}

/// A key is typed too, and then spelled again: `on` becomes `true`.
pub fn key(value: Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(it) if it.is_f64() => Ok(float_key(it.as_f64().unwrap_or_default() as f32)),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
        Value::Null => Err("a key is empty or null; put it in quotes".to_owned()),
        _ => Err("a key must be text; is this a template?".to_owned()),
    }
}

/// The spelling as a key of a number that JSON cannot hold.
pub fn non_finite(text: &str) -> Option<&'static str> {
    match text {
        ".nan" | ".NaN" | ".NAN" => Some(".nan"),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(".inf"),
        "-.inf" | "-.Inf" | "-.INF" => Some("-.inf"),
        _ => None,
    }
}

/// What `text` means with no quotes and no tag, unless that is itself. Dates stay text.
fn implied_by(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Some(true.into())
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(false.into())
        }
        _ if text.starts_with('.') => {
            let is_digit = |at| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
            let is_number =
                text.match_indices('_').all(|(at, _)| is_digit(at - 1) && is_digit(at + 1));
            float(&text.replace('_', "")).filter(|_| is_number)
        }
        _ if text.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-') => {
            let digits = text.replace('_', "");
            integer(&digits).or_else(|| float(&digits))
        }
        _ => None,
    }
}

/// A tag that kubectl does not know makes text.
fn tagged(name: &str, text: String) -> Result<Value, String> {
    match (name, implied_by(&text)) {
        ("null", Some(value @ Value::Null))
        | ("bool", Some(value @ Value::Bool(_)))
        | ("float", Some(value @ Value::Number(_))) => Ok(value),
        ("int", Some(value)) if value.is_i64() => Ok(value),
        ("null" | "bool" | "int" | "float", _) => Err(format!("this value is no !!{name}")),
        ("binary", _) => BASE64_STANDARD
            .decode(text.replace(['\r', '\n'], ""))
            .map(|bytes| String::from_utf8_lossy(&bytes).into())
            .map_err(|_| "this !!binary value is not base64".to_owned()),
        _ => Ok(text.into()),
    }
}

/// As Go reads one, so `0644` is octal.
fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        return i64::from_str_radix(text.strip_prefix("0b")?, 2).ok().map(Value::from);
    }
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let whole = if text.starts_with('-') { -size } else { size };
    let beyond_i64 = (text == unsigned).then(|| Value::from(whole as f64));
    i64::try_from(whole).ok().map(Value::from).or(beyond_i64)
}

/// One that overflows, such as the commit hash `8e41234`, is text.
fn float(text: &str) -> Option<Value> {
    text.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::from)
}

/// Go's `%g`.
fn float_key(float: f32) -> String {
    let scientific = format!("{float:e}");
    let parts = scientific.split_once('e');
    match parts.and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => float.to_string(),
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None => scientific.replace("inf", ".inf"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn a_bare_scalar_has_the_type_that_kubectl_gives_it() {
        let texts = ["on", "oN", "0644", "089", "1_000", "1e3", "8e41234", "2024-01-02"];
        let values = texts.map(|text| super::value(None, text.into(), true).unwrap());
        let expected = json!([true, "oN", 420, 89.0, 1000, 1000.0, "8e41234", "2024-01-02"]);
        assert_eq!(Value::from(values), expected);
    }
}

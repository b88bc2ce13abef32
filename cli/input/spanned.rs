//! What the parsers make of a file. Values stay JSON text, in a tenth of the memory that trees take.

use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

pub type RawJson = Rc<RawValue>;

/// A value, and where its file has it.
#[derive(Clone, Default)]
pub struct Spanned {
    pub span: Range<usize>,
    /// `None` where the span itself is the value's JSON. A copy would double a dump's memory.
    pub copy: Option<RawJson>,
    pub is_json: bool,
}

/// A list can be a whole cluster, so it is never opened at once.
pub struct Document {
    /// The document, with an empty list in place of `items`.
    pub head: Spanned,
    /// Those of an array, or of a map's `items`.
    pub items: Vec<Spanned>,
}

/// A line of the text that was parsed, counted from 1, and what is wrong there.
pub struct SyntaxError(pub usize, pub String);

impl Spanned {
    /// Another value in the same place.
    pub fn with(&self, value: &Value) -> Self {
        Self { copy: Some(pack(value)), ..self.clone() }
    }

    pub fn open(&self, file: &str) -> Value {
        open(self.copy.as_ref().map_or(&file[self.span.clone()], |copy| copy.get()))
    }
}

impl Document {
    pub fn whole(&self, file: &str) -> Value {
        let mut value = self.head.open(file);
        if !self.items.is_empty() {
            let list = if value.is_array() { &mut value } else { &mut value["items"] };
            *list = self.items.iter().map(|item| item.open(file)).collect();
        }
        value
    }
}

pub fn pack(value: &Value) -> RawJson {
    to_raw_value(value).expect("a JSON value serialises").into()
}

pub fn open(json: &str) -> Value {
    let mut value = serde_json::from_str(json).expect("it has been parsed before");
    drop_empty_fractions(&mut value);
    value
}

/// kubectl sends `2.0` as `2`.
fn drop_empty_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_empty_fractions),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().and_then(|it| it.to_string().parse::<i64>().ok()) {
                *value = whole.into();
            }
        }
        _ => {}
    }
}

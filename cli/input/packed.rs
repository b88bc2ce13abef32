//! A value kept as JSON text, in a tenth of the memory that its tree takes.

use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;

use crate::yaml;

#[derive(Clone)]
pub struct Packed {
    text: Rc<String>,
    range: Range<usize>,
}

impl Packed {
    pub fn new(value: &Value) -> Self {
        let mut text = serde_json::to_string(value).expect("a JSON value serialises");
        text.shrink_to_fit();
        Self { range: 0..text.len(), text: text.into() }
    }

    /// The JSON that a file has in this range, which is not copied.
    pub fn within(text: &Rc<String>, range: Range<usize>) -> serde_json::Result<Self> {
        parse(&text[range.clone()]).map(|_| Self { text: text.clone(), range })
    }

    pub fn open(&self) -> Value {
        parse(&self.text[self.range.clone()]).expect("it has been parsed before")
    }
}

pub fn parse(json: &str) -> serde_json::Result<Value> {
    let mut value = serde_json::from_str(json)?;
    drop_empty_fractions(&mut value);
    Ok(value)
}

fn drop_empty_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_empty_fractions),
        Value::Number(number) if number.is_f64() => {
            *value = number.as_f64().and_then(yaml::number).unwrap_or_default();
        }
        _ => {}
    }
}

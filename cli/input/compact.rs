//! JSON as kubectl would send it, made without a tree.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, de};
use serde_json::Value;

/// With no spaces, `2.0` as `2`, and only the last value of a key that a map repeats.
pub struct Compact(pub String);

#[derive(Default)]
struct Writer {
    json: Vec<u8>,
    /// Where each key of the open maps is.
    keys: Vec<Range<usize>>,
    has_repeats: bool,
}

impl<'de> Deserialize<'de> for Compact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut writer = Writer { json: Vec::with_capacity(1 << 13), ..Writer::default() };
        writer.deserialize(deserializer)?;
        let json = String::from_utf8(writer.json).map_err(Error::custom)?;
        match writer.has_repeats {
            true => Ok(Self(json.parse::<Value>().map_err(Error::custom)?.to_string())),
            false => Ok(Self(json)),
        }
    }
}

/// kubectl sends `2.0` as `2`.
pub fn number(float: f64) -> Value {
    float.to_string().parse::<i64>().map_or(float.into(), Value::from)
}

impl Writer {
    fn write<E: de::Error>(&mut self, value: impl Serialize) -> Result<(), E> {
        serde_json::to_writer(&mut self.json, &value).map_err(E::custom)
    }

    fn close(&mut self, bracket: u8) {
        self.json.pop_if(|last| *last == b',');
        self.json.push(bracket);
    }
}

impl<'de> DeserializeSeed<'de> for &mut Writer {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Writer {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.write(())
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.write(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.write(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.write(value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.write(number(value))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.write(value)
    }

    /// The parser lends only text that had no escape, and so needs none.
    fn visit_borrowed_str<E: Error>(self, value: &'de str) -> Result<(), E> {
        self.json.push(b'"');
        self.json.extend_from_slice(value.as_bytes());
        self.json.push(b'"');
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.json.push(b'[');
        while items.next_element_seed(&mut *self)?.is_some() {
            self.json.push(b',');
        }
        self.close(b']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.json.push(b'{');
        let (outer_keys, mut start) = (self.keys.len(), self.json.len());
        while members.next_key_seed(&mut *self)?.is_some() {
            self.keys.push(start..self.json.len());
            self.json.push(b':');
            members.next_value_seed(&mut *self)?;
            self.json.push(b',');
            start = self.json.len();
        }
        self.close(b'}');
        let (keys, text) =
            (&mut self.keys[outer_keys..], |key: &Range<usize>| &self.json[key.clone()]);
        keys.sort_unstable_by_key(text);
        self.has_repeats |= keys.windows(2).any(|pair| text(&pair[0]) == text(&pair[1]));
        self.keys.truncate(outer_keys);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_is_what_kubectl_sends() {
        let compact = |json| serde_json::from_str::<super::Compact>(json).unwrap().0;
        assert_eq!(
            compact(r#"[ {}, [], 2.0, 0.5, ",", "\u0041\n" ]"#),
            r#"[{},[],2,0.5,",","A\n"]"#
        );
        assert_eq!(
            compact(r#"{"a": {"x": 1}, "b": 1, "\u0061": {"z": 2}}"#),
            r#"{"a":{"z":2},"b":1}"#
        );
    }
}

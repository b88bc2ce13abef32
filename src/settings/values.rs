//! The kinds of value that a setting can have. Each is checked as it is deserialised.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::checks;
use crate::kubernetes::resources::Maxima;
use crate::limits;
use crate::spark::reader::LARGEST_INT;
use crate::units::{Quantity, Ratio};

/// Declares newtypes. `read` takes a value's JSON, and `show` gives what is serialised.
macro_rules! checked {
    ($($name:ident($inner:ty) { read: $read:expr, show: $show:expr, schema: $schema:tt $(,)? })*) => {$(
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let read: fn(&str) -> Result<$inner, String> = $read;
                read(<&RawValue>::deserialize(deserializer)?.get()).map(Self).map_err(Error::custom)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let show: fn(&$inner) -> _ = $show;
                show(&self.0).serialize(serializer)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

checked! {
    Factor(f64) {
        read: checks::factor,
        show: |factor| *factor,
        schema: {"type": "number", "minimum": 0, "maximum": 10},
    }
    MaxRatio(Ratio) {
        read: checks::ratio,
        show: |ratio| ratio.value(),
        schema: {"type": "number", "minimum": 1},
    }
    Cores(u64) {
        read: |json| checks::count(json, 1),
        show: |count| *count,
        schema: {"type": "integer", "minimum": 1, "maximum": LARGEST_INT},
    }
    Executors(u64) {
        read: |json| checks::count(json, 0),
        show: |count| *count,
        schema: {"type": "integer", "minimum": 0, "maximum": LARGEST_INT},
    }
    Cpu(Quantity) {
        read: checks::cpu,
        show: |amount| amount.spelled("cpu"),
        schema: {"type": ["number", "string"]},
    }
    Memory(Quantity) {
        read: checks::memory,
        show: |amount| amount.spelled("memory"),
        schema: {"type": ["number", "string"]},
    }
    MemoryOrZero(Quantity) {
        read: |json| checks::quantity(json).filter(|it| *it == Quantity::ZERO).map_or_else(|| checks::memory(json), Ok),
        show: |amount| amount.spelled("memory"),
        schema: {"type": ["number", "string"]},
    }
    Pool(Quantity) {
        read: checks::pool,
        show: |amount| amount.spelled("memory"),
        schema: {"type": ["number", "string"]},
    }
    NodeShape(Maxima) {
        read: checks::node_shape,
        show: checks::spelled,
        schema: {"type": "object", "minProperties": 1, "maxProperties": limits::RESOURCE_KINDS},
    }
    OtherResources(Maxima) {
        read: checks::other_resources,
        show: checks::spelled,
        schema: {"type": "object", "maxProperties": limits::RESOURCE_KINDS},
    }
    AnnotationKey(String) {
        read: |json| checks::string(json, "an annotation's key", checks::is_metadata_key),
        show: String::clone,
        schema: {"type": "string"},
    }
    Account(String) {
        read: |json| checks::string(json, "NAMESPACE/NAME", checks::is_account),
        show: String::clone,
        schema: {"type": "string"},
    }
    ProfileName(String) {
        read: |json| checks::string(json, "up to 63 letters, digits, dashes, dots and underscores", checks::is_label),
        show: String::clone,
        schema: {"type": "string"},
    }
    Pattern(String) {
        read: |json| checks::string(json, "a namespace's name as a string, in which * stands for any text", checks::is_pattern),
        show: String::clone,
        schema: {"type": "string"},
    }
    LabelValue(String) {
        read: |json| checks::string(json, "a label's value as a string", |it| it.is_empty() || checks::is_label(it)),
        show: String::clone,
        schema: {"type": "string"},
    }
}

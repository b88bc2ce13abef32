//! The kinds of value that a setting can have. Each is checked as it is deserialised.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::checks;
use crate::kubernetes::Maxima;
use crate::limits;
use crate::spark::reader::LARGEST_INT;
use crate::units::{Quantity, Ratio};

/// Declares newtypes. `read` takes a value's JSON, and `show` gives what is serialised.
///
/// The chart checks values by `schema`, which must allow nothing that `read` refuses. Its title says what
/// is allowed, for the reference, and its first type chooses the form's field.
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
        schema: {
            "title": "0 to 10",
            "type": "number",
            "minimum": 0,
            "maximum": 10,
            // Helm writes a smaller one as `1e-07`, which is text to some readers of YAML.
            "anyOf": [{"maximum": 0}, {"minimum": 0.0001}],
        },
    }
    MaxRatio(Ratio) {
        read: checks::ratio,
        show: |ratio| ratio.value(),
        schema: {"title": "1 or more", "type": "number", "minimum": 1, "maximum": 1_000_000},
    }
    Cores(u64) {
        read: |json| checks::count(json, 1),
        show: |count| *count,
        schema: {
            "title": "A whole number above 0",
            "type": ["integer", "string"],
            "minimum": 1,
            "maximum": LARGEST_INT,
            "pattern": "^[1-9][0-9]{0,8}$",
        },
    }
    Executors(u64) {
        read: |json| checks::count(json, 0),
        show: |count| *count,
        schema: {
            "title": "A whole number",
            "type": ["integer", "string"],
            "minimum": 0,
            "maximum": LARGEST_INT,
            "pattern": "^[0-9]{1,9}$",
        },
    }
    Cpu(Quantity) {
        read: checks::cpu,
        show: |amount| amount.spelled("cpu"),
        schema: {
            "title": "Above 0, such as `4` or `500m`",
            "type": ["string", "number"],
            "minimum": 0.001,
            "maximum": 999_999_999,
            "pattern": r"^([1-9][0-9]{0,8}(\.[0-9]{1,9})?[mk]?|0\.[0-9]{0,2}[1-9][0-9]{0,6})$",
        },
    }
    Memory(Quantity) {
        read: checks::memory,
        show: |amount| amount.spelled("memory"),
        schema: {
            "title": "1Mi or more, such as `512Mi` or `4Gi`",
            "type": ["string", "number"],
            "minimum": 1 << 20,
            "maximum": LARGEST_NUMBER,
            "pattern": format!("^({})$", MEMORY_SPELLINGS.join("|")),
        },
    }
    MemoryOrZero(Quantity) {
        read: |json| checks::quantity(json).filter(|it| *it == Quantity::ZERO).map_or_else(|| checks::memory(json), Ok),
        show: |amount| amount.spelled("memory"),
        schema: {
            "title": "0, or 1Mi or more",
            "type": ["string", "number"],
            "anyOf": [schema_of::<Memory>(), {"enum": [0, "0", "0Mi", null]}],
        },
    }
    Pool(Quantity) {
        read: checks::pool,
        show: |amount| amount.spelled("memory"),
        schema: {"title": "1Mi up to 2Pi", "type": ["string", "number"], "anyOf": [schema_of::<Memory>(), {"type": "null"}]},
    }
    NodeShape(Maxima) {
        read: checks::node_shape,
        show: checks::spelled,
        schema: {
            "title": "maps of quantities",
            "type": "object",
            "minProperties": 1,
            "maxProperties": limits::RESOURCE_KINDS,
            "properties": {"cpu": schema_of::<Cpu>(), "memory": schema_of::<Memory>()},
            "patternProperties": {OTHER_RESOURCE: amount(&["string", "number"])},
            "additionalProperties": false,
        },
    }
    OtherResources(Maxima) {
        read: checks::other_resources,
        show: checks::spelled,
        schema: {
            "title": format!("Up to {} quantities, by resource", limits::RESOURCE_KINDS),
            "type": "object",
            "maxProperties": limits::RESOURCE_KINDS,
            "patternProperties": {OTHER_RESOURCE: amount(&["string", "number", "null"])},
            "additionalProperties": false,
        },
    }
    AnnotationKey(String) {
        read: |json| checks::string(json, "an annotation's key", checks::is_metadata_key),
        show: String::clone,
        schema: {"title": "annotation keys", "type": "string", "pattern": format!("^{NAME}(/{NAME})?$")},
    }
    Account(String) {
        read: |json| checks::string(json, "NAMESPACE/NAME", checks::is_account),
        show: String::clone,
        schema: {"title": "`NAMESPACE/NAME`", "type": "string", "pattern": format!("^{LABEL}/{NAME}$")},
    }
    ProfileName(String) {
        read: |json| checks::string(json, "up to 63 letters, digits, dashes, dots and underscores", checks::is_label),
        show: String::clone,
        schema: {"title": "Up to 63 letters, digits, `-`, `.` and `_`", "type": "string", "pattern": format!("^{LABEL}$")},
    }
    Pattern(String) {
        read: |json| checks::string(json, "a namespace's name as a string, in which * stands for any text", checks::is_pattern),
        show: String::clone,
        schema: {"title": "names", "type": "string", "pattern": "^[a-z0-9*-]{1,63}$"},
    }
    JobPattern(String) {
        read: |json| checks::string(json, "a job's name as a string, in which * stands for any text", checks::is_job_pattern),
        show: String::clone,
        schema: {"title": "names", "type": "string", "pattern": "^[ -~]{0,126}[A-Za-z0-9*][ -~]{0,126}$"},
    }
    Deadline(i64) {
        read: checks::deadline,
        show: |seconds| *seconds,
        schema: {"title": "A date, or an RFC 3339 time", "type": "string", "pattern": format!("^{DATE}({TIME})?$")},
    }
    LabelValue(String) {
        read: |json| checks::string(json, "a label's value as a string", |it| it.is_empty() || checks::is_label(it)),
        show: String::clone,
        schema: {"type": "string", "pattern": format!("^({LABEL})?$")},
    }
}

const LABEL: &str = "[A-Za-z0-9._-]{1,63}";
const NAME: &str = "[A-Za-z0-9._-]{1,253}";
const OTHER_RESOURCE: &str = "^(ephemeral-storage|hugepages-[A-Za-z0-9._-]{1,63}|[A-Za-z0-9._-]{1,253}/[A-Za-z0-9._-]{1,253})$";

const DATE: &str = "(20[0-9]{2}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|20([02468][048]|[13579][26])-02-29)";
const TIME: &str =
    r"T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,9})?(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])";

/// Helm keeps a number as a float, which holds 15 digits exactly.
const LARGEST_NUMBER: u64 = 999_999_999_999_999;

/// Each is at least 1Mi and under 2Pi.
const MEMORY_SPELLINGS: [&str; 9] = [
    r"[1-9][0-9]{0,8}(\.[0-9]{1,9})?Mi",
    r"[1-9][0-9]{0,5}(\.[0-9]{1,9})?Gi?",
    r"[1-9][0-9]{0,2}(\.[0-9]{1,9})?Ti?",
    r"1(\.[0-9]{1,9})?Pi?",
    r"0\.[0-9]?[1-9][0-9]{0,7}[GT]i?",
    r"([2-9]|[1-9][0-9]{1,8})(\.[0-9]{1,9})?M",
    r"([2-9][0-9]{3}|[1-9][0-9]{4,11})(Ki|k)",
    r"[2-9][0-9]{6}",
    r"[1-9][0-9]{7,14}",
];

fn schema_of<T: JsonSchema>() -> Schema {
    T::json_schema(&mut SchemaGenerator::default())
}

/// Of a resource other than CPU and memory.
fn amount(types: &[&str]) -> Schema {
    json_schema!({
        "type": types,
        "minimum": 0,
        "maximum": LARGEST_NUMBER,
        "pattern": r"^([0-9]{1,15}(\.[0-9]{1,9})?m?|[0-9]{1,9}(\.[0-9]{1,9})?(k|Ki|Mi?|Gi?)|[0-9]{1,6}(\.[0-9]{1,9})?Ti?)$",
    })
}

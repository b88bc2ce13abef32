//! Puts whatever serde finds into a slot, or says what that slot expected.

use std::borrow::Cow;
use std::fmt;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess,
    Unexpected, Visitor,
};
use serde_json::value::RawValue;

use crate::{Items, Slot};

impl<'de: 'a, 'a> DeserializeSeed<'de> for Slot<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self {
            Self::Skipped => IgnoredAny::deserialize(deserializer).map(drop),
            Self::Raw(json) => Option::<&RawValue>::deserialize(deserializer)
                .map(|value| *json = value.map(RawValue::get)),
            Self::Optional(_) => deserializer.deserialize_option(self),
            _ => deserializer.deserialize_any(self),
        }
    }
}

impl<'a> Slot<'_, 'a> {
    fn take<E: Error>(self, scalar: Cow<'a, str>) -> Result<(), E> {
        let Self::Text(text) = self else { return Err(self.refusal()) };
        *text = scalar;
        Ok(())
    }

    #[cold]
    fn take_spelled<E: Error>(self, scalar: &dyn fmt::Display) -> Result<(), E> {
        self.take(scalar.to_string().into())
    }

    #[cold]
    fn refusal<E: Error>(&self) -> E {
        E::invalid_type(Unexpected::Other("another value"), self)
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Slot<'_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Map(_) => "a map",
            Self::List(_) => "a list",
            Self::Flag(_) => "a boolean",
            _ => "text",
        })
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Self::Optional(optional) = self else { return Err(self.refusal()) };
        optional.present().deserialize(deserializer)
    }

    fn visit_borrowed_str<E: Error>(self, value: &'de str) -> Result<(), E> {
        self.take(value.into())
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.take(value.to_owned().into())
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        let Self::Flag(flag) = self else { return self.take_spelled(&value) };
        *flag = value;
        Ok(())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.take_spelled(&value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.take_spelled(&value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.take_spelled(&value)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let Self::Map(members) = self else { return Err(self.refusal()) };
        while let Some(key) = access.next_key_seed(Key)? {
            access.next_value_seed(members.member(key))?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let Self::List(items) = self else { return Err(self.refusal()) };
        while access.next_element_seed(NextItem(items))?.is_some() {}
        Ok(())
    }
}

/// Adds an item only once there is a value for it.
struct NextItem<'s, 'a>(&'s mut dyn Items<'a>);

impl<'de: 'a, 'a> DeserializeSeed<'de> for NextItem<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let too_long =
            |most| Error::custom(format_args!("too long, expected at most {most} items"));
        self.0.item().map_err(too_long)?.deserialize(deserializer)
    }
}

struct Key;

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Cow<'de, str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for Key {
    type Value = Cow<'de, str>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_borrowed_str<E: Error>(self, key: &'de str) -> Result<Self::Value, E> {
        Ok(key.into())
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Self::Value, E> {
        Ok(key.to_owned().into())
    }
}

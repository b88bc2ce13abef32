//! Structs that take the members they know from a map, and skip the rest.
//!
//! Serde's derive would do, but its code for each struct would take the module past its size target.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserializer, Error, MapAccess, Visitor};

use super::Text;

pub trait Record<'de>: Default {
    /// Reads the value that follows `key`.
    fn read<A: MapAccess<'de>>(&mut self, key: &str, access: &mut A) -> Result<(), A::Error>;

    fn from_map<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(RecordVisitor(PhantomData))
    }
}

struct RecordVisitor<T>(PhantomData<T>);

impl<'de, T: Record<'de>> Visitor<'de> for RecordVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a map")
    }

    fn visit_none<E: Error>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_map(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<T, A::Error> {
        let mut record = T::default();
        while let Some(key) = access.next_key::<Text>()? {
            record.read(&key, &mut access)?;
        }
        Ok(record)
    }
}

/// Declares [`Record`]s. Any member may be missing or `null`; `as` gives a key that differs from
/// the field's name.
macro_rules! records {
    (@is $actual:ident $field:ident) => { $actual == stringify!($field) };
    (@is $actual:ident $field:ident $key:pat) => { matches!($actual, $key) };
    ($(
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident<'a> { $($field:ident $(as $($key:literal)|+)?: $kind:ty,)* }
    )*) => {$(
        $(#[$doc])*
        #[derive(Debug, Default)]
        $visibility struct $name<'a> { $(pub $field: $kind,)* }

        impl<'de: 'a, 'a> $crate::sizing::kubernetes::json::Record<'de> for $name<'a> {
            fn read<A>(&mut self, key: &str, access: &mut A) -> Result<(), A::Error>
            where
                A: serde::de::MapAccess<'de>,
            {
                $(if records!(@is key $field $($($key)|+)?) {
                    return access.next_value().map(|value| self.$field = value);
                })*
                access.next_value().map(|serde::de::IgnoredAny| ())
            }
        }

        impl<'de: 'a, 'a> serde::Deserialize<'de> for $name<'a> {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::sizing::kubernetes::json::Record::from_map(deserializer)
            }
        }
    )*};
}
pub(crate) use records;

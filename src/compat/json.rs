//! The released ways to read JSON. The policy itself reads through `json_slots`.

use std::fmt;
use std::marker::PhantomData;

use json_slots::Members;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};

use crate::sizing::kubernetes::json::{Text, fault};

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

impl<'de, T: Members<'de> + Default> Record<'de> for T {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, access: &mut A) -> Result<(), A::Error> {
        access.next_value_seed(self.member(key.to_owned().into()))
    }
}

/// Parses `json`. The error names the place but never a value, which might be a secret.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| {
        let deserializer = &mut serde_json::Deserializer::from_str(json);
        let tracked = serde_path_to_error::deserialize::<_, T>(deserializer).err();
        fault(&error, tracked.as_ref().map(|error| error.path()))
    })
}

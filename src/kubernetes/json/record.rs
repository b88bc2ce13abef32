//! Structs that take the members they know from a map, and skip the rest.
//!
//! Serde's derive would do, but its code for each struct would take the module past its size target.

/// Declares such structs. Any member may be missing or `null`; `as` gives a key that differs from
/// the field's name.
macro_rules! records {
    (@is $actual:ident $field:ident) => { $actual == stringify!($field) };
    (@is $actual:ident $field:ident $key:pat) => { matches!(&*$actual, $key) };
    ($(
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident<'a> { $($field:ident $(as $($key:literal)|+)?: $kind:ty,)* }
    )*) => {$(
        $(#[$doc])*
        #[derive(Debug, Default)]
        $visibility struct $name<'a> { $(pub $field: $kind,)* }

        impl<'a> json_slots::Members<'a> for $name<'a> {
            fn member(&mut self, key: std::borrow::Cow<'a, str>) -> json_slots::Slot<'_, 'a> {
                $(if records!(@is key $field $($($key)|+)?) {
                    return json_slots::Target::slot(&mut self.$field);
                })*
                json_slots::Slot::Skipped
            }
        }

        impl<'a> json_slots::Target<'a> for $name<'a> {
            fn slot(&mut self) -> json_slots::Slot<'_, 'a> {
                json_slots::Slot::Map(self)
            }
        }
    )*};
}
pub(crate) use records;

//! The policy itself. Each part knows only those listed before it; docs/development.md walks one
//! request through them.

/// Declares each module, and lists the named item of every one in `ALL`.
macro_rules! listed {
    ($(#[$doc:meta])* $item:ident: $kind:ty = [$($visibility:vis $module:ident,)*]) => {
        $($visibility mod $module;)*

        $(#[$doc])*
        pub(crate) static ALL: &[&$kind] = &[$(&$module::$item,)*];
    };
}

pub(crate) mod limits;

pub(crate) mod text;

pub(crate) mod cause;

pub(crate) mod reading;

pub(crate) mod units;

pub(crate) mod kubernetes;

pub(crate) mod shell;

pub(crate) mod spark;

pub(crate) mod model;

pub(crate) mod settings;

pub(crate) mod schedulers;

pub(crate) mod kinds;

pub(crate) mod rules;

pub(crate) mod engine;

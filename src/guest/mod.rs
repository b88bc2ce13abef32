//! The waPC functions that Kubewarden calls.
//!
//! Kubewarden's SDK has types for these few messages, but it brings every Kubernetes type into the build.

mod host;

use serde::Serialize;
use simdutf8::basic::from_utf8;
use wapc_guest::{CallResult, register_function};

use self::host::Host;
use crate::facade::{self, Policy};

#[expect(unsafe_code, reason = "only the attribute, which exports the name that hosts call")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", |_| Ok(br#""v1""#.to_vec()));
}

fn validate(payload: &[u8]) -> CallResult {
    Ok(facade::validate(from_utf8(payload).unwrap_or_default(), &Host).into_bytes())
}

fn validate_settings(payload: &[u8]) -> CallResult {
    #[derive(Serialize)]
    struct Validity {
        valid: bool,
        message: Option<String>,
    }
    let error = Policy::new(from_utf8(payload).unwrap_or_default()).err();
    let message = error.map(|error| error.to_string());
    Ok(serde_json::to_vec(&Validity { valid: message.is_none(), message })?)
}

//! The `validate` entry point. A second line, if any, answers its look-ups.
#![no_main]

use spark_sizing_fuzz::{Answer, admit};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (payload, answer) = input.split_once('\n').unwrap_or((input, "{}"));
    admit(payload, &Answer(answer));
});

//! The `validate_settings` entry point, and a worker judged with whatever it accepts.
#![no_main]

use spark_sizing_fuzz::{Answer, admit};
use spark_sizing_policy::Policy;

const REQUEST: &str = r#"{"kind": {"kind": "Pod"}, "operation": "CREATE", "object": {
    "metadata": {"labels": {"spark-role": "worker"}},
    "spec": {"containers": [{"name": "worker", "resources": {"requests": {"memory": "9Gi"}}}]}}}"#;

libfuzzer_sys::fuzz_target!(|settings: &str| {
    match Policy::new(settings).map_err(|error| error.to_string()) {
        Ok(_) => {
            admit(&format!(r#"{{"request": {REQUEST}, "settings": {settings}}}"#), &Answer("{}"))
        }
        Err(message) => assert!(message.len() < 1024 && !message.contains(char::is_control)),
    }
});

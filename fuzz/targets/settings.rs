//! The `validate_settings` entry point, and a worker judged with whatever it accepts.
#![no_main]

use spark_sizing_fuzz::{Answer, admit};
use spark_sizing_policy::{Policy, validate};

const REQUEST: &str = r#"{"kind": {"kind": "Pod"}, "operation": "CREATE",
    "namespace": "ml-a", "object": {
    "metadata": {"labels": {"spark-role": "worker"}},
    "spec": {"containers": [{"name": "worker", "resources": {"requests": {"memory": "9Gi"}}}]}}}"#;

const NAMESPACE: &str = r#"{"metadata": {"labels": {"tier": "batch"}}}"#;

libfuzzer_sys::fuzz_target!(|settings: &str| {
    match Policy::new(settings).map_err(|error| error.to_string()) {
        Ok(_) => {
            let payload = format!(r#"{{"request": {REQUEST}, "settings": {settings}}}"#);
            // The second answer is no Namespace.
            for answer in [Answer(NAMESPACE), Answer("[]")] {
                admit(&payload, &answer);
                let response = validate(&payload, &answer);
                assert!(!response.contains("invalid settings: "), "valid only at start");
            }
        }
        Err(message) => assert!(message.len() < 1024 && !message.contains(char::is_control)),
    }
});

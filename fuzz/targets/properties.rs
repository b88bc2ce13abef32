//! Properties files, and the application that is read from one.
#![no_main]

use serde_json::json;
use spark_sizing_fuzz::{Answer, create};

libfuzzer_sys::fuzz_target!(|conf: &str| {
    let annotations =
        json!({"spark-sizing/conf": conf, "spark-sizing/reserve-max-executors": "true"});
    let group = json!({"metadata": {"name": "etl", "annotations": annotations}});
    create("scheduling.volcano.sh", "PodGroup", &group, &Answer("{}"));

    let metadata = json!({"name": "spark-drv-0-conf-map"});
    let config_map = json!({"metadata": metadata, "data": {"spark.properties": conf}});
    create("", "ConfigMap", &config_map, &Answer("{}"));
});

//! Work stops at each limit, and the answer says so.

use policy_host::limits::{MOST_FUEL, strains};
use policy_host::meter::Meter;

use crate::support::*;

const START: &str = "/opt/spark/sbin/start-worker.sh spark://m:7077";

#[test]
fn a_request_at_a_limit_stays_within_its_fuel_and_memory() {
    let meter = Meter::load(&MODULE_PATH).unwrap();
    for strain in strains() {
        let cost = strain.create(&meter).unwrap();
        assert!(cost.fuel <= MOST_FUEL, "{}: {}", strain.name, cost.fuel);
        assert!(cost.memory_bytes <= 64 << 20, "{}: {}", strain.name, cost.memory_bytes);
        assert_eq!(
            cost.lookups == 16,
            strain.name.starts_with("16 ") || strain.name.ends_with("envFrom"),
            "{}",
            strain.name
        );
    }
}

#[rstest]
#[case::doubled(format!("A=0123456789;{}{}", "A=$A$A;".repeat(15), ": $A;".repeat(5_000)), "1048576 bytes")]
#[case::many_words("a;".repeat(20_000), "32768 words")]
fn only_sparks_pod_hears_of_the_limit(#[case] prelude: String, #[case] limit: &str) {
    let outcome = create(&scripted(&format!("{prelude}{START}"))).run();
    assert_eq!((outcome.rules(), outcome.variables()), (vec!["size-hidden"], NONE));
    assert!(outcome.warnings()[0].contains(limit), "{outcome:?}");
    create(&scripted(&format!("{prelude}start-web"))).run().assert_untouched();
}

#[test]
fn the_last_of_sixteen_config_maps_is_still_read() {
    let named = |i: usize| json!({"name": format!("c{i}")});
    let maps: Vec<_> = (0..16)
        .map(|i| {
            let data = if i == 0 {
                json!({"z": "", POOL: "4g", "A": "", CORES: "2"})
            } else {
                json!({"other": "1"})
            };
            config_map(data).merged(json!({"metadata": named(i)}))
        })
        .collect();
    let sources: Value = (0..16).map(|i| json!({"configMapRef": named(i)})).collect();
    let pod = worker(&[], NONE, NONE).with_container(json!({"envFrom": sources}));
    assert_eq!(create(&pod).among(&maps).run().requests(), ["2", "6272Mi"]);
}

#[test]
fn launches_past_the_limit_say_so() {
    let submits = |count| create(&scripted(&"pyspark --driver-memory 2g;".repeat(count))).run();
    assert_eq!(submits(32).requests(), ["1", "2432Mi"]);
    assert!(
        submits(33).warnings()[0]
            .ends_with("limit of 32 that start Spark. Spread them over more pods.")
    );
}

#[test]
fn files_past_the_limit_say_so() {
    let conf = [config_map(json!({"big": "#".repeat(1 << 20)}))];
    let reading = |count| {
        let options = "--extra-properties-file /files/big ".repeat(count);
        let pod = scripted(&format!("pyspark {options}")).mounting_conf("/files");
        create(&pod).among(&conf).run()
    };
    assert_eq!(reading(2).rules(), ["missing-requests"]);
    assert!(reading(3).warnings()[0].contains("mounted files past the limit of 2097152 bytes"));
}

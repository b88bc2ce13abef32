//! The line that each finding leaves in the PolicyServer's log, and what a capped job's author sees.

use policy_host::fixtures;

use crate::support::*;

const NOTICE: &str = "spark-sizing capped this job at 10 executors (rule ceiling)";

fn submitted() -> Value {
    driver_config_map(&format!(
        "{UNBOUNDED}{MAXIMUM}=50\nspark.app.name=Daily ETL\nspark.app.id=spark-1\n"
    ))
}

#[test]
fn a_line_has_who_what_and_the_values() {
    let profile = json!({"name": "team", "namespaces": ["default"], "settings": repairing()});
    let outcome = create(&submitted()).with(json!({"profiles": [profile]})).run();
    let line = json!({
        "level": "info", "message": "spark-sizing finding",
        "namespace": "default", "job": "daily-etl", "run": "spark-1", "kind": "ConfigMap",
        "profile": "team", "rule": "ceiling", "action": "capped", "ifEnforced": null,
        "actual": "101", "required": "21",
        "changes": [{"field": MAXIMUM, "old": "50", "new": "10"}],
    });
    assert_eq!(outcome.log, [line]);
}

#[rstest]
#[case(json!({}), "denied", Value::Null)]
#[case(json!({"enforce": false}), "warned", json!("denied"))]
#[case(json!({"monitor": true}), "warned", json!("denied"))]
fn it_tells_what_really_happened(
    #[case] settings: Value,
    #[case] action: &str,
    #[case] otherwise: Value,
) {
    let ceiling = json!({"ceilings": {"application": {"executors": 10}}});
    let [line] = &create(&submitted()).with(ceiling).with(settings).run().log[..] else { panic!() };
    assert_eq!((line["action"].as_str().unwrap(), &line["ifEnforced"]), (action, &otherwise));
}

#[rstest]
#[case::a_dry_run(json!({"dryRun": true}))]
#[case::a_scan(json!({"userInfo": null}))]
fn what_only_asks_is_not_logged(#[case] patch: Value) {
    let outcome =
        replay(&fixtures::request(&submitted(), None).merged(patch)).with(repairing()).run();
    assert_eq!((outcome.warnings().len(), outcome.log.len()), (1, 0));
}

#[rstest]
#[case(driver_config_map("spark.executor.memory=hunter2\nspark.executor.instances=hunter2"))]
#[case(worker(&[(CORES, "hunter2"), (POOL, "hunter2")], NONE, NONE))]
#[case(scripted("spark-submit --deploy-mode client --driver-memory hunter2 job.jar?sig=hunter2"))]
fn it_holds_no_value_but_a_size(#[case] object: Value) {
    let log = create(&object).run().log;
    assert!(!log.is_empty() && !json!(log).to_string().contains("hunter2"), "{log:?}");
}

#[test]
fn a_capped_conf_tells_its_author() {
    let stored = create(&submitted()).with(repairing()).run().object;
    let conf =
        spark_sizing_policy::conf_entries(stored["data"]["spark.properties"].as_str().unwrap());
    let conf: Value = conf.unwrap().into_iter().collect();
    assert_eq!(NOTICES.map(|key| &conf[key]), [NOTICE; 2]);
}

#[test]
fn an_applications_notice_comes_and_goes_with_its_cap() {
    let stored = create(&dynamic_job(50)).with(repairing()).run().object;
    assert_eq!(NOTICES.map(|key| &stored["spec"]["sparkConf"][key]), [NOTICE; 2]);
    assert_eq!(update(&stored, &dynamic_job(50)).with(repairing()).run().object, stored);

    let edited = stored.merged(json!({"spec": {"dynamicAllocation": {"maxExecutors": 5}}}));
    let within = update(&stored, &edited).with(repairing()).run().object;
    assert_eq!(NOTICES.map(|key| &within["spec"]["sparkConf"][key]), [&Value::Null; 2]);
}

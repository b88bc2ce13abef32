//! A profile for one job, until a date.

use crate::support::*;

const PAST: &str = "2026-01-15";
const FUTURE: &str = "2099-01-15";

/// No pod may have more than half a core, but those of these jobs.
fn excusing(jobs: &[&str], until: &str) -> Value {
    let settings = json!({"ceilings": {"pod": {"cpu": 8}}});
    let profile = json!({"name": "year-end", "namespaces": ["default"], "jobs": jobs, "until": until, "settings": settings});
    json!({"ceilings": {"pod": {"cpu": "500m"}}, "profiles": [profile]})
}

fn is_admitted(object: &Value, settings: Value, stored: &[Value]) -> bool {
    create(object).with(settings).among(stored).run().response.accepted
}

fn called(object: &Value, name: &str) -> Value {
    object.merged(json!({"metadata": {"name": name}}))
}

fn owned(pod: &Value, kind: &str, name: &str) -> Value {
    pod.merged(json!({"metadata": {"ownerReferences": [{"apiVersion": "apps/v1", "kind": kind, "name": name}]}}))
}

const SUBMIT: &str = "spark-submit --master k8s://a --name 'Close Books' job.jar";

#[rstest]
#[case::conf(driver_config_map("spark.app.name=Close Books"))]
#[case::driver(running_driver().labelled("spark-app-name", "close-books"))]
#[case::executor(numbered(1).labelled("spark-app-name", "close-books"))]
#[case::group(group("spark.app.name=Close Books"))]
#[case::application(called(&dynamic_job(2), "close-books"))]
#[case::schedule(called(&schedule_of(&dynamic_job(2)), "close-books"))]
#[case::its_run(called(&dynamic_job(2), "close-books-1798702802000841895"))]
#[case::its_runs_executor(numbered(1).labelled("sparkoperator.k8s.io/app-name", "close-books-1798702802000841895"))]
#[case::apaches_conf(driver_config_map(
    "spark.app.name=a\nspark.kubernetes.driver.label.spark.operator/spark-app-name=close-books"
))]
#[case::workers(called(&stateful_set(&sized_worker()), "close-books"))]
#[case::their_replica(owned(&sized_worker(), "StatefulSet", "close-books"))]
#[case::a_deployments(owned(&sized_worker().labelled("pod-template-hash", "5d8f"), "ReplicaSet", "close-books-5d8f"))]
#[case::a_cron_jobs(owned(&sized_worker(), "Job", "close-books-29978400"))]
#[case::client(scripted(&SUBMIT.replace("job.jar", "--deploy-mode client job.jar")))]
#[case::submitting_cron_job(cron_job(&scripted(&SUBMIT.replace("job.jar", "--deploy-mode cluster job.jar"))))]
fn a_job_has_one_name_at_every_stage(#[case] object: Value) {
    assert!(is_admitted(&object, excusing(&["close-books"], FUTURE), &[]));
    assert!(is_admitted(&object, excusing(&["other", "Close B*"], FUTURE), &[]));
    assert!(!is_admitted(&object, excusing(&["close"], FUTURE), &[]));
    let elsewhere = object.in_namespace("other");
    assert!(!is_admitted(&elsewhere, excusing(&["close-books"], FUTURE), &[]));
}

#[test]
fn an_executor_has_the_name_under_which_its_job_was_submitted() {
    let named_in_code = numbered(1).labelled("spark-app-name", "main");
    assert!(is_admitted(&named_in_code, excusing(&["etl"], FUTURE), &[running_driver()]));
}

#[test]
fn a_stage_with_no_name_is_denied_only_what_no_exception_allows() {
    let settings = || excusing(&["close-*"], FUTURE);
    assert!(is_admitted(&group("spark.executor.cores=8"), settings(), &[]));
    let too_large = create(&group("spark.executor.cores=9")).with(settings()).run();
    assert!(too_large.denial().contains("ceilings.pod.cpu of 500m"));
    assert!(!is_admitted(&group("spark.executor.cores=8"), excusing(&["close-*"], PAST), &[]));
}

#[test]
fn expiry_stops_new_jobs_and_disturbs_none_that_runs() {
    let expired = || excusing(&["etl"], PAST);
    let created =
        |time: &str| [running_driver().merged(json!({"metadata": {"creationTimestamp": time}}))];
    // Its own time is the requester's to choose.
    assert!(!is_admitted(&running_driver(), expired(), &[]));
    assert!(is_admitted(&numbered(2), expired(), &created("2026-01-15T23:59:59Z")));
    assert!(!is_admitted(&numbered(2), expired(), &created("2026-01-16T00:00:00Z")));
    assert!(!is_admitted(
        &numbered(2),
        excusing(&["etl"], "2026-01-15T12:00:00+02:00"),
        &created("2026-01-15T11:00:00Z")
    ));

    let driverless = numbered(2).merged(json!({"metadata": {"ownerReferences": null}}));
    assert!(is_admitted(&driverless, expired(), &[running(1)]));
    assert!(!is_admitted(&driverless, expired(), &[]));
    assert!(create(&numbered(2)).with(expired()).without_lookups().run().response.accepted);

    let workers = called(&stateful_set(&sized_worker()), "etl");
    assert!(!is_admitted(&workers, expired(), &[]));
    assert!(is_admitted(&replica(&workers), expired(), &[]));
}

#[rstest]
#[case(json!({"jobs": ["a"], "namespaces": null}), "profiles[0].namespaces: is required")]
#[case(json!({"jobs": []}), "profiles[0].jobs: must name a job")]
#[case(json!({"jobs": [7]}), "profiles[0].jobs[0]: must be a job's name")]
#[case(json!({"until": "2027-02-30"}), "profiles[0].until: must be a date")]
#[case(json!({"until": "15/01/2027"}), "profiles[0].until: must be a date")]
fn a_fault_in_one_names_its_key(#[case] patch: Value, #[case] start: &str) {
    let profile = json!({"name": "a", "namespaces": ["a"]}).merged(patch);
    let fault = MODULE.settings_error(&json!({"profiles": [profile]})).unwrap().unwrap();
    assert!(fault.starts_with(start), "{fault}");
}

#[test]
fn plan_names_a_job_as_spark_submit_does() {
    let settings = excusing(&["close-*"], FUTURE).to_string();
    let run = |line: &str| plan(&format!("--policy s.yaml {line}"), &[("s.yaml", &settings)]);
    assert_eq!(run("-- spark-submit close_books.py").status, 0);
    assert_eq!(run("-- spark-submit --name other close_books.py").status, 1);
    assert_eq!(run("-- spark-submit job.py").status, 1);
    let template = run("--emit volcano -- spark-submit --name close-q4 job.py").stdout;
    assert!(template.contains("spark.app.name=close-q4"), "{template}");
}

//! A repaired application, applied again. Any change to its spec would run the job again.

use proptest::prelude::*;
use proptest::sample::select;

use super::kubectl::{Live, METHODS, Method, pruned};
use crate::random::seeded;
use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Form {
    KubeflowFields,
    KubeflowConf,
    Apache,
}

const FORMS: [Form; 3] = [Form::KubeflowFields, Form::KubeflowConf, Form::Apache];

fn application(form: Form, cores: u64, maximum: Option<u64>, overhead: Option<&str>) -> Value {
    let conf = spark_conf(UNBOUNDED).merged(json!({
        "spark.executor.cores": cores.to_string(),
        MAXIMUM: maximum.map(|most| most.to_string()),
        "spark.executor.memoryOverhead": overhead,
    }));
    match form {
        Form::KubeflowFields => kubeflow(json!({
            "executor": {"cores": cores, "memory": "4g", "memoryOverhead": overhead},
            "dynamicAllocation": {"enabled": true, "maxExecutors": maximum},
        })),
        Form::KubeflowConf => kubeflow(json!({"sparkConf": conf})),
        Form::Apache => apache("SparkApplication", json!({"sparkConf": conf})),
    }
}

fn cap(object: &Value) -> u64 {
    let in_conf = || object["spec"]["sparkConf"][MAXIMUM].as_str()?.parse().ok();
    object["spec"]["dynamicAllocation"]["maxExecutors"].as_u64().or_else(in_conf).unwrap()
}

fn later_settings() -> [Value; 5] {
    [
        json!({}),
        json!({"ceilings": {"application": {"cpu": 5}}, "headroom": {"factor": 0.5}}),
        json!({"ceilings": null, "rules": null}),
        json!({"repairConf": false}),
        json!({"enforce": false}),
    ]
    .map(|change| repairing().merged(change))
}

#[test]
fn no_later_apply_changes_a_spec_whatever_the_settings_have_become() {
    let manifest = (
        select(vec![1, 2, 4]),
        select(vec![None, Some(3), Some(50)]),
        select(vec![None, Some("100m"), Some("2g")]),
    );
    let history = prop::collection::vec((manifest, select(METHODS.to_vec())), 1..4);
    let tally = Tally::default();
    seeded(&(select(FORMS.to_vec()), history, any::<bool>()), |(form, history, fixes_limits)| {
        let limits =
            json!({"rules": {"missing-limits": if fixes_limits { "fix" } else { "ignore" }}});
        let mut live = Live::under(repairing().merged(limits));
        live.is_native = true;
        for ((cores, maximum, overhead), method) in history {
            let manifest = application(form, cores, maximum, overhead);
            let stored = live.apply(method, &manifest);
            prop_assert_eq!(&stored.response.message, &None);
            prop_assert_eq!(cap(&stored.object), maximum.unwrap_or(u64::MAX).min(20 / cores));
            tally.count_verdict(&stored);
            for settings in later_settings() {
                let mut again = live.clone();
                again.settings = settings;
                let outcome = again.apply(method, &manifest);
                prop_assert_eq!(outcome.warnings(), [""; 0]);
                prop_assert_eq!(pruned(&outcome.object["spec"]), pruned(&stored.object["spec"]));
            }
        }
        Ok(())
    });
    tally.assert_at_least(&[("patched", 1000), ("unchanged", 50)]);
}

#[rstest]
fn an_application_from_before_the_repairs_is_left_alone_until_it_is_resized(
    #[values(Form::KubeflowFields, Form::Apache)] form: Form,
    #[values(Method::ClientSide, Method::ServerSide, Method::Replace)] method: Method,
) {
    let mut live = Live::default();
    let manifest = application(form, 2, Some(50), None);
    live.apply(method, &manifest);
    live.settings = repairing();
    live.apply(method, &manifest).assert_untouched();
    live.edit(|it| it.merged(json!({"spec": {"suspend": true}}))).assert_untouched();
    assert_eq!(cap(&live.apply(method, &application(form, 4, Some(50), None)).object), 5);
}

#[rstest]
fn a_committed_cap_is_its_authors(
    #[values(Method::ClientSide, Method::ServerSide)] method: Method,
) {
    let mut live = Live::under(repairing());
    let first = live.apply(method, &application(Form::KubeflowFields, 2, None, None));
    let committed = live.apply(method, &application(Form::KubeflowFields, 2, Some(10), None));
    assert_eq!(committed.object["spec"], first.object["spec"]);
    assert_eq!(
        cap(&live.apply(method, &application(Form::KubeflowFields, 1, Some(10), None)).object),
        10
    );
}

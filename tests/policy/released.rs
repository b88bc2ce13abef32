//! The first release's library paths give what the facade gives.

use policy_host::fixtures::{self, Capture};
use spark_sizing_policy::admission::{Response, review};
use spark_sizing_policy::finding::Rule;
use spark_sizing_policy::rules::{self, plan};
use spark_sizing_policy::settings::Settings;
use spark_sizing_policy::spark::setting::Notes;
use spark_sizing_policy::workload::application::{apache, kubeflow as kubeflows};
use spark_sizing_policy::workload::filled::{Fillable, Filled};
use spark_sizing_policy::workload::lookup::{Cluster, Kind, Lookup, LookupError};
use spark_sizing_policy::workload::pod::Template;
use spark_sizing_policy::workload::pod::recognise::recognise;
use spark_sizing_policy::{NoCluster, validate};

use crate::support::*;

struct Empty;

impl Lookup for Empty {
    fn get(&self, _: Kind, _: &str, _: &str) -> Result<String, LookupError> {
        Err(LookupError::NotFound)
    }
}

#[test]
fn the_released_review_words_every_capture_alike() {
    let settings = json!({"rules": {"memory-headroom": "deny", "missing-limits": "fix"}});
    for request in CAPTURES.into_iter().flat_map(|name| Capture::load(name).unwrap().requests) {
        let payload = fixtures::payload(&request, &settings);
        let released = serde_json::to_string(&Response::from(review(&payload, &Empty))).unwrap();
        assert_eq!(released, validate(&payload, &NoCluster));
    }
}

#[test]
fn a_template_can_be_read_checked_and_fixed_by_hand() {
    let json = worker(&[(CORES, "8"), (POOL, "8g")], NONE, NONE).to_string();
    let pod = spark_sizing_policy::json::parse(&json).unwrap();
    let recognised = recognise(&pod, &mut Notes::default()).unwrap();
    let mut template = Template::new(pod, recognised, false);
    let check = |template: &Template| {
        let subject = template.read(&Filled::default(), &Cluster::off());
        rules::check(Rule::MissingRequests, &subject, &Settings::parse("{}").unwrap())
    };
    let changes = check(&template)[0].changes().to_vec();
    assert_eq!(changes.iter().map(|change| &*change.value).collect::<Vec<_>>(), ["8", "12672Mi"]);
    changes.iter().for_each(|change| template.set(&change.field, Some(&change.value)));
    assert_eq!(check(&template), []);
}

#[test]
fn an_application_is_summed_after_the_policys_fixes() {
    let json =
        kubeflow(json!({"executor": {"memory": "16g", "memoryOverhead": "512m"}})).to_string();
    let total = |settings| {
        let settings = Settings::parse(settings).unwrap();
        let subject = kubeflows::read(&json, &settings).unwrap().subject;
        plan::reservation(&subject, &settings).unwrap().resources.to_string()
    };
    assert_eq!(total("{}"), "cpu=2, memory=18304Mi");
    assert_eq!(total(r#"{"rules": {"memory-headroom": "fix"}}"#), "cpu=2, memory=19430Mi");
}

#[test]
fn a_spark_clusters_workers_are_counted() {
    let counts =
        json!({"clusterTolerations": {"instanceConfig": {"minWorkers": 1, "maxWorkers": 3}}});
    let queued = json!({"statefulSetMetadata": {"labels": {"kueue.x-k8s.io/queue-name": "q"}}});
    let json = apache("SparkCluster", counts.merged(json!({"workerSpec": queued}))).to_string();
    let subject = spark_sizing_policy::spark::subject::Subject {
        queued_workers: apache::read_cluster(&json).unwrap().queued_workers,
        ..Default::default()
    };
    let findings = rules::check(Rule::AutoscaledInQueue, &subject, &Settings::parse("{}").unwrap());
    assert_eq!(findings[0].required.as_deref(), Some("3"));
}

#[test]
fn a_released_cause_says_only_where_the_size_may_come_from() {
    let secret = json!({"envFrom": [{"secretRef": {"name": "sizes"}}]});
    let json = worker(&[], NONE, NONE).with_container(secret).to_string();
    let pod = spark_sizing_policy::json::parse(&json).unwrap();
    let recognised = recognise(&pod, &mut Notes::default()).unwrap();
    let subject = Template::new(pod, recognised, false).read(&Filled::default(), &Cluster::off());
    let causes: Vec<_> = subject.notes.hidden.iter().map(|hidden| &hidden.cause).collect();
    assert_eq!(causes, ["Secret \"sizes\""]);
}

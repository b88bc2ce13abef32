//! Turns in an operator's life that no capture has, under strict settings: a race, a job that outgrows
//! its group, another version of Spark, and an install midway.

use crate::support::*;

/// A namespace that stores what is admitted, and answers look-ups from it.
#[derive(Default)]
struct Namespace {
    stored: Vec<Value>,
    has_no_policy: bool,
}

impl Namespace {
    fn position(&self, object: &Value) -> Option<usize> {
        let key = |it: &Value| {
            [&it["apiVersion"], &it["kind"], &it["metadata"]["name"]].map(Value::clone)
        };
        self.stored.iter().position(|stored| key(stored) == key(object))
    }

    fn delete(&mut self, object: &Value) -> Option<Value> {
        Some(self.stored.remove(self.position(object)?))
    }

    fn strictly(&self, admission: Admission) -> Outcome {
        let rules =
            json!({"size-hidden": "deny", "gang-unsized": "deny", "memory-headroom": "deny"});
        admission.among(&self.stored).with(json!({"rules": rules})).run()
    }

    /// The rules that warned. It fails on a denial.
    #[track_caller]
    fn put(&mut self, object: &Value) -> Vec<String> {
        let old = self.delete(object);
        if self.has_no_policy {
            self.stored.push(object.clone());
            return Vec::new();
        }
        let outcome = self.strictly(old.map_or_else(|| create(object), |old| update(&old, object)));
        let rules = outcome.rules().into_iter().map(str::to_owned).collect();
        self.stored.push(outcome.object);
        rules
    }

    fn get(&self, object: &Value) -> &Value {
        &self.stored[self.position(object).unwrap()]
    }

    /// A new driver and its ConfigMap.
    #[track_caller]
    fn submit(&mut self, conf: &str, version: &str) -> Vec<String> {
        let container =
            json!({"args": ["driver"]}).merged(resources(["1", "1408Mi"], ["", "1408Mi"]));
        let driver =
            pod(container).labelled("spark-role", "driver").labelled("spark-version", version);
        let config_map = driver_config_map(conf);
        self.delete(&driver);
        self.delete(&config_map);
        assert_eq!(self.put(&driver), NO_RULES);
        self.put(&config_map)
    }

    fn start(&mut self, group: &Value) {
        let running = self.get(group).merged(json!({"status": {"phase": "Running"}}));
        assert_eq!(self.put(&running), NO_RULES);
    }

    /// The audit scanner sends each stored object as a CREATE.
    #[track_caller]
    fn assert_audit_passes(&self) {
        for object in &self.stored {
            assert_eq!(self.strictly(create(object)).response.message, None);
        }
    }
}

const NO_RULES: [&str; 0] = [];

fn on_volcano(instances: u64) -> Value {
    kubeflow(json!({"batchScheduler": "volcano", "executor": {"instances": instances}}))
}

fn kubeflows_conf(instances: u64) -> String {
    format!(
        "spark.executor.instances={instances}\n\
         spark.kubernetes.driver.label.sparkoperator.k8s.io/app-name=app\n\
         spark.kubernetes.driver.podTemplateFile=/tmp/spark/1/driver-pod-template.yaml\n\
         spark.kubernetes.executor.podTemplateFile=/tmp/spark/1/executor-pod-template.yaml\n\
         spark.kubernetes.driver.annotation.scheduling.k8s.io/group-name=spark-app-pg\n"
    )
}

#[test]
fn a_kubeflow_job_that_outgrows_its_kept_group_is_only_warned() {
    let (mut namespace, group) = (Namespace::default(), group_owned_by(&on_volcano(2)));
    namespace.put(&on_volcano(2));
    namespace.put(&group);
    namespace.start(&group);

    assert_eq!(namespace.put(&on_volcano(3)), ["reservation-mismatch"]);
    assert_eq!(namespace.submit(&kubeflows_conf(3), "4.0.4"), ["reservation-mismatch"]);
    namespace.assert_audit_passes();

    // A finished job loses its group, and keeps its driver and ConfigMap.
    namespace.delete(&group);
    namespace.assert_audit_passes();
    let deleted = json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}, "spec": {"driver": {"memory": "x"}}});
    assert_eq!(namespace.put(&on_volcano(3).merged(deleted)), NO_RULES);
}

#[test]
fn a_kubeflow_job_that_predates_the_policy_is_retried() {
    let mut namespace = Namespace { has_no_policy: true, ..Namespace::default() };
    let group = group_owned_by(&on_volcano(2))
        .merged(json!({"spec": {"minResources": {"cpu": "3", "memory": "3"}}}));
    namespace.put(&on_volcano(2));
    namespace.put(&group);
    namespace.has_no_policy = false;

    namespace.start(&group);
    assert_eq!(namespace.put(&on_volcano(2).labelled("team", "a")), NO_RULES);
    assert_eq!(namespace.submit(&kubeflows_conf(2), "4.0.4"), ["reservation-mismatch"]);
}

#[rstest]
#[case::newer_operator("3.5.5", "4.0.4", "spark.driver.minMemoryOverhead", "1g", &[])]
#[case::older_image("3.5.5", "4.0.4", "spark.executor.minMemoryOverhead", "1g", &["setting-ignored"])]
#[case::newer_image("4.2.0", "4.0.4", "spark.executor.memoryOverhead", "1Gi", &[])]
fn kubeflows_own_spark_builds_only_the_driver(
    #[case] image: &str,
    #[case] operator: &str,
    #[case] key: &str,
    #[case] value: &str,
    #[case] rules: &[&str],
) {
    let mut namespace = Namespace::default();
    let application =
        on_volcano(2).merged(json!({"spec": {"sparkVersion": image, "sparkConf": {key: value}}}));
    assert_eq!(namespace.put(&application), rules);
    namespace.put(&group_owned_by(&application));
    assert_eq!(namespace.submit(&format!("{}{key}={value}", kubeflows_conf(2)), operator), rules);
}

#[test]
fn only_volcano_takes_the_resources_that_a_person_chose() {
    let application = kubeflow(
        json!({"batchScheduler": "plugins", "batchSchedulerOptions": {"resources": {"cpu": "10"}}}),
    );
    let group =
        group_owned_by(&application).merged(json!({"apiVersion": "scheduling.x-k8s.io/v1alpha1"}));
    assert_eq!(create(&group).among(&[application]).run().min_resources(), ["2", "2816Mi"]);
}

const VOLCANO_STEP: &str = "org.apache.spark.deploy.k8s.features.VolcanoFeatureStep";

#[rstest]
#[case::labelled_in_time("app-4scloabemsl36sk", false, &[])]
#[case::labelled_too_late("app-4scloabemsl36sk", true, &["reservation-mismatch"])]
fn an_apache_attempt_with_a_hashed_name(
    #[case] id: &str,
    #[case] is_enqueued_first: bool,
    #[case] rules: &[&str],
) {
    let mut namespace = Namespace::default();
    let steps = "spark.kubernetes.driver.pod.featureSteps";
    assert_eq!(
        namespace.put(&apache("SparkApplication", json!({"sparkConf": {steps: VOLCANO_STEP}}))),
        NO_RULES
    );
    let group = bare_group(&format!("{id}-podgroup"));
    namespace.put(&group);
    let status =
        json!({"status": {"phase": if is_enqueued_first { "Inqueue" } else { "Pending" }}});
    namespace.put(&namespace.get(&group).merged(status.clone()));
    namespace.put(&group.labelled("spark.operator/spark-app-name", "app").merged(status));

    let conf = format!(
        "{steps}={VOLCANO_STEP}\nspark.app.id={id}\nspark.kubernetes.driver.label.spark.operator/spark-app-name=app"
    );
    assert_eq!(namespace.submit(&conf, "4.2.0"), rules);
}

fn cluster(pool: &str, labels: Value) -> Value {
    let worker = json!({"name": "worker"}).merged(env(&[(CORES, "2"), (POOL, pool)]));
    let worker_spec = json!({
        "statefulSetMetadata": {"labels": labels},
        "statefulSetSpec": {"template": {"spec": {"containers": [worker]}}},
    });
    apache("SparkCluster", json!({"workerSpec": worker_spec}))
}

#[test]
fn a_spark_clusters_promised_fix_is_made_in_its_queued_stateful_set() {
    let queued = json!({"kueue.x-k8s.io/queue-name": "q"});
    let promised = create(&cluster("4g", queued.clone())).run();
    assert!(
        promised.warnings()[1]
            .ends_with("The policy will set requests.cpu=2 and requests.memory=6272Mi.")
    );
    let metadata =
        json!({"labels": queued, "ownerReferences": [{"kind": "SparkCluster", "name": "app"}]});
    let set = stateful_set(&worker(&[(CORES, "2"), (POOL, "4g")], NONE, NONE));
    assert_eq!(
        create(&set.merged(json!({"metadata": metadata}))).run().requests(),
        ["2", "6272Mi"]
    );
}

#[test]
fn an_edit_to_a_spark_cluster_promises_nothing() {
    let edit = update(&cluster("4g", json!({})), &cluster("8g", json!({})));
    assert_eq!(
        edit.rule("setting-ignored", "deny").run().warnings(),
        [
            "[setting-ignored] container \"worker\": the operator applies a SparkCluster only once, so this edit leaves the \
          worker as it is. Edit its StatefulSet too, or delete the SparkCluster and apply it again."
        ]
    );
}

//! Replays what the real operators and schedulers sent, from tests/captures/live.

use std::fs;
use std::path::PathBuf;

use policy_host::fixtures::repository;

use crate::support::*;

/// A namespace that stores what the real one did, and answers look-ups from that.
struct Replay {
    settings: Value,
    stored: Vec<Value>,
    /// The newest group, as the policy leaves it today.
    group: Option<Value>,
    is_applying_again: bool,
    /// How many checks of a peak or of a second apply it has made.
    checks: usize,
}

impl Replay {
    fn step(&mut self, step: &Value) {
        if let Some(note) = step["note"].as_str() {
            self.is_applying_again = note == "applied again";
            if note == "at its peak" {
                self.assert_group_holds_the_pods();
            }
        } else if step["request"].is_object() {
            self.admit(step);
        } else {
            let deleted = &step["deleted"];
            self.forget(&deleted.merged(json!({"metadata": {"name": deleted["name"]}})));
        }
    }

    fn admit(&mut self, step: &Value) {
        let mut request = step["request"].clone();
        let sent = request["object"].clone();
        let old = step["old"].is_object().then(|| sent.merged(step["old"].clone()));
        request["oldObject"] = json!(old);
        let outcome = replay(&request).with(self.settings.clone()).among(&self.stored).run();
        let (stored, what) =
            (sent.merged(step["stored"].clone()), [&sent["kind"], &request["name"]]);

        assert_eq!(outcome.response.message, None, "{what:?}");
        // These are the values with which the real job ran.
        assert_eq!(filled(&outcome.object), filled(&stored), "{what:?}");
        let is_sparks_own = sent["kind"].as_str().unwrap().contains("Spark");
        if let Some(old) = old.filter(|_| self.is_applying_again && is_sparks_own) {
            assert_eq!(outcome.object["spec"], old["spec"], "a second apply would rerun {what:?}");
            self.checks += 1;
        }
        if sent["kind"] == "PodGroup" {
            self.group = Some(outcome.object);
        }
        self.forget(&stored);
        self.stored.push(stored);
    }

    fn forget(&mut self, object: &Value) {
        let key = |it: &Value| {
            [&it["apiVersion"], &it["kind"], &it["metadata"]["name"]].map(Value::clone)
        };
        self.stored.retain(|stored| key(stored) != key(object));
    }

    /// Under YuniKorn there is no group. No stage before a pod can see its proxy.
    fn assert_group_holds_the_pods(&mut self) {
        let Some(group) = &self.group else { return };
        let pods = self.stored.iter().filter(|it| it["kind"] == "Pod");
        let containers = pods.flat_map(|pod| pod["spec"]["containers"].as_array().unwrap());
        let containers: Vec<_> = containers.filter(|it| it["name"] != "istio-proxy").collect();
        for name in ["cpu", "memory"] {
            let amount = |resources: &Value| millis(resources[name].as_str().unwrap());
            let taken: u128 =
                containers.iter().map(|it| amount(&it["resources"]["requests"])).sum();
            assert_eq!(amount(&group["spec"]["minResources"]), taken, "{name}");
        }
        self.checks += 1;
    }
}

fn filled(object: &Value) -> &Value {
    let holder = if object["kind"] == "StatefulSet" { pod_of(object) } else { object };
    &holder["metadata"]["annotations"]["spark-sizing/filled"]
}

fn captures() -> Vec<PathBuf> {
    let files = fs::read_dir(repository("tests/captures/live")).unwrap();
    files.map(|file| file.unwrap().path()).collect()
}

#[rstest]
#[case::kubeflow_lifecycles("kubeflow-", 6)]
#[case::apache_lifecycles("apache-", 4)]
#[case::volcano("volcano-", 3)]
#[case::coscheduling("coscheduling-", 2)]
#[case::yunikorn("yunikorn-", 2)]
fn each_request_is_admitted_with_the_sizes_that_ran(#[case] start: &str, #[case] count: usize) {
    let mut files = captures();
    files.retain(|path| path.file_name().unwrap().to_string_lossy().starts_with(start));
    assert_eq!(files.len(), count);
    let mut checks = 0;
    for path in files {
        println!("{}", path.display());
        let text = fs::read_to_string(path).unwrap();
        let mut lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let settings = lines.next().unwrap()["settings"].take();
        let mut replay = Replay {
            settings,
            stored: Vec::new(),
            group: None,
            is_applying_again: false,
            checks: 0,
        };
        lines.for_each(|step| replay.step(&step));
        checks += replay.checks;

        // The audit scanner sends each stored object as a CREATE, with no user.
        for object in &replay.stored {
            let request =
                policy_host::fixtures::request(object, None).merged(json!({"userInfo": null}));
            let audit = crate::support::replay(&request).with(replay.settings.clone());
            assert_eq!(audit.among(&replay.stored).run().response.message, None);
        }
    }
    assert!(checks > 0 || start == "yunikorn-");
}

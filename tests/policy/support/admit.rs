//! Sends one request to the library and to the module.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};
use std::{env, fs};

use policy_host::{CAN_I, GET, HostCall, LIST, LOG, Policy, Response, fixtures};
use serde_json::{Value, json};
use spark_sizing_policy::{Permission, Unavailable, Wanted, rules, validate};

/// Built here, so that a plain `cargo test` never runs a stale one.
pub static MODULE_PATH: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut make = Command::new("make");
    make.args(["--silent", "annotated-policy.wasm"]).current_dir(fixtures::repository(""));
    assert!(make.status().expect("make is needed").success(), "the module did not build");
    fixtures::repository("annotated-policy.wasm")
});

pub static MODULE: LazyLock<Policy> = LazyLock::new(|| Policy::load(&MODULE_PATH).unwrap());

#[derive(Clone)]
pub struct Admission {
    request: Value,
    settings: Value,
    cluster: Cluster,
}

#[derive(Clone, Default)]
struct Cluster {
    objects: Vec<Value>,
    failure: Option<fn(&HostCall) -> String>,
    /// A verb that the PolicyServer's account lacks.
    withheld: Option<&'static str>,
    /// A kind whose look-ups fail.
    unreadable: &'static str,
    asked: Arc<Mutex<Vec<String>>>,
    log: Arc<Mutex<Vec<Value>>>,
}

impl Cluster {
    fn answer(&self, call: &HostCall) -> Result<Value, String> {
        if call.operation == LOG {
            self.log.lock().unwrap().push(call.line.clone());
            return Ok(Value::Null);
        }
        let asked = &call.subject_access_review["resource_attributes"];
        let [verb, resource] =
            ["verb", "resource"].map(|key| asked[key].as_str().unwrap_or_default());
        self.asked.lock().unwrap().push(match &*call.operation {
            CAN_I => format!("can {verb} {resource}"),
            LIST if call.label_selector.as_ref().is_some_and(|it| it.contains("profile-id!=0")) => {
                "short-list Pod".to_owned()
            }
            LIST => format!("list {}", call.kind),
            _ => format!("{} {}", call.kind, call.name),
        });
        if let Some(failure) = self.failure {
            return Err(failure(call));
        }
        if call.operation == GET && call.kind == self.unreadable {
            return Err("connection reset".to_owned());
        }
        if call.operation == GET && self.withheld == Some("get") {
            return Err(format!("{} is forbidden", call.name));
        }
        let is_namespaced = !["Namespace", "Queue", "ClusterQueue"].contains(&&*call.kind);
        let mut of_kind = self.objects.iter().filter(|object| {
            let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
            (object["apiVersion"] == *call.api_version && object["kind"] == *call.kind)
                && is_namespaced.then_some(namespace) == call.namespace.as_deref()
        });
        match &*call.operation {
            CAN_I => Ok(json!({"allowed": self.withheld != Some(verb)})),
            LIST => {
                assert_eq!(self.withheld, None, "Kubewarden would never answer this list");
                Ok(json!({"items": of_kind.collect::<Vec<_>>()}))
            }
            _ => of_kind
                .find(|it| it["metadata"]["name"] == *call.name)
                .cloned()
                .ok_or_else(|| call.not_found()),
        }
    }

    fn ask(&self, call: &HostCall) -> Result<Value, Unavailable> {
        self.answer(call).map_err(|error| Unavailable::from_kubewarden(&error))
    }

    fn fetch(&self, operation: &str, wanted: &Wanted) -> Result<String, Unavailable> {
        let call = HostCall {
            operation: operation.into(),
            api_version: wanted.api_version.into(),
            kind: wanted.kind.into(),
            name: wanted.name.into(),
            namespace: (!wanted.namespace.is_empty()).then(|| wanted.namespace.into()),
            label_selector: wanted.narrowing.map(|it| it.label_selector.into()),
            ..HostCall::default()
        };
        self.ask(&call).map(|object| object.to_string())
    }
}

impl spark_sizing_policy::Cluster for Cluster {
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        self.fetch(GET, wanted)
    }

    fn list(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        self.fetch(LIST, wanted)
    }

    fn allows(&self, permission: &Permission) -> Result<bool, Unavailable> {
        let asked = json!({"verb": permission.verb, "resource": permission.resource});
        let subject_access_review = json!({"resource_attributes": asked});
        let call =
            HostCall { operation: CAN_I.into(), subject_access_review, ..HostCall::default() };
        Ok(self.ask(&call)?["allowed"] == true)
    }

    fn log(&self, line: &str) {
        self.log.lock().unwrap().push(serde_json::from_str(line).unwrap());
    }
}

pub fn create(object: &Value) -> Admission {
    replay(&fixtures::request(object, None))
}

pub fn update(old: &Value, new: &Value) -> Admission {
    replay(&fixtures::request(new, Some(old)))
}

pub fn replay(request: &Value) -> Admission {
    Admission { request: request.clone(), settings: json!({}), cluster: Cluster::default() }
}

impl Admission {
    pub fn with(mut self, settings: Value) -> Self {
        super::merge(&mut self.settings, settings);
        self
    }

    pub fn rule(self, id: &str, action: &str) -> Self {
        self.with(json!({"rules": {id: action}}))
    }

    /// With these objects to find.
    pub fn among(mut self, objects: &[Value]) -> Self {
        self.cluster.objects = objects.to_vec();
        self
    }

    /// Has each look-up fail with this message.
    pub fn failing(mut self, failure: fn(&HostCall) -> String) -> Self {
        self.cluster.failure = Some(failure);
        self
    }

    pub fn blind_to(mut self, kind: &'static str) -> Self {
        self.cluster.unreadable = kind;
        self
    }

    pub fn without_lookups(self) -> Self {
        self.with(json!({"lookups": false}))
    }

    pub fn withholding(mut self, verb: &'static str) -> Self {
        self.cluster.withheld = Some(verb);
        self
    }

    /// Through the library alone, for tests that make thousands of requests.
    pub fn run_natively(&self) -> Outcome {
        let payload = fixtures::payload(&self.request, &self.settings);
        self.outcome(serde_json::from_str(&validate(&payload, &self.cluster)).unwrap())
    }

    pub fn run(&self) -> Outcome {
        let native = self.run_natively();
        if let Some(folder) = env::var_os("RECORDED_REQUESTS") {
            self.record(&native, Path::new(&folder));
        }
        let cluster = self.cluster.clone();
        let module = self.outcome(
            MODULE.validate(&self.request, &self.settings, move |get| cluster.answer(get)).unwrap(),
        );
        assert_eq!((&module.response, &module.lookups), (&native.response, &native.lookups));
        assert_eq!(module.log, native.log);
        module
    }

    /// Saves a request that the policy acts on, for the end-to-end test of the `matchConditions`.
    fn record(&self, outcome: &Outcome, folder: &Path) {
        // A Spark pod that passes in silence would still be acted on under other settings.
        let strictest = json!({
            "ceilings": {"pod": {"cpu": "1m", "memory": "1Mi"}},
            "rules": rules().map(|rule| (rule.id(), "deny")).collect::<Value>(),
        });
        let strictly = Admission { settings: strictest, ..self.clone() };
        if !outcome.is_untouched() || !strictly.run_natively().is_untouched() {
            let text = self.request.to_string();
            let name = BuildHasherDefault::<DefaultHasher>::new().hash_one(&text);
            fs::write(folder.join(format!("{name:016x}.json")), text).unwrap();
        }
    }

    fn outcome(&self, response: Response) -> Outcome {
        assert_eq!(response.code, (!response.accepted).then_some(400));
        Outcome {
            object: response
                .mutated_object
                .clone()
                .unwrap_or_else(|| self.request["object"].clone()),
            lookups: std::mem::take(&mut self.cluster.asked.lock().unwrap()),
            log: std::mem::take(&mut self.cluster.log.lock().unwrap()),
            response,
        }
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub response: Response,
    /// As it would be stored.
    pub object: Value,
    pub lookups: Vec<String>,
    pub log: Vec<Value>,
}

impl Outcome {
    pub fn is_patched(&self) -> bool {
        self.response.mutated_object.is_some()
    }

    #[track_caller]
    pub fn denial(&self) -> &str {
        self.response
            .message
            .as_deref()
            .unwrap_or_else(|| panic!("accepted: {:?}", self.response.warnings))
    }

    #[track_caller]
    pub fn warnings(&self) -> Vec<&str> {
        assert_eq!(self.response.message, None);
        self.response.warnings.iter().flatten().map(String::as_str).collect()
    }

    /// The rule of each warning, on an object that was accepted.
    #[track_caller]
    pub fn rules(&self) -> Vec<&str> {
        self.warnings().into_iter().map(|warning| &warning[1..warning.find(']').unwrap()]).collect()
    }

    /// The name of each object of this kind that was asked for.
    pub fn lookups_of(&self, kind: &str) -> Vec<&str> {
        self.lookups.iter().filter_map(|it| it.strip_prefix(kind)?.strip_prefix(' ')).collect()
    }

    /// The first warning of this rule.
    #[track_caller]
    pub fn warning(&self, rule: &str) -> &str {
        let (warnings, start) = (self.warnings(), format!("[{rule}]"));
        let found = warnings.iter().find(|warning| warning.starts_with(&start));
        found.unwrap_or_else(|| panic!("no {start} in {warnings:?}"))
    }

    fn is_untouched(&self) -> bool {
        let silent = Response {
            accepted: true,
            message: None,
            code: None,
            mutated_object: None,
            audit_annotations: None,
            warnings: None,
        };
        self.response == silent
    }

    #[track_caller]
    pub fn assert_untouched(&self) {
        assert!(self.is_untouched(), "{:?}", self.response);
    }

    /// The CPU and memory requests of the first container, with "" for none.
    #[track_caller]
    pub fn requests(&self) -> [&str; 2] {
        self.pair(&super::container(&self.object)["resources"]["requests"])
    }

    #[track_caller]
    pub fn limits(&self) -> [&str; 2] {
        self.pair(&super::container(&self.object)["resources"]["limits"])
    }

    #[track_caller]
    pub fn min_resources(&self) -> [&str; 2] {
        self.pair(&self.object["spec"]["minResources"])
    }

    #[track_caller]
    fn pair<'a>(&self, resources: &'a Value) -> [&'a str; 2] {
        assert_eq!(self.response.message, None);
        ["cpu", "memory"].map(|key| resources[key].as_str().unwrap_or_default())
    }

    /// `SPARK_WORKER_CORES` and `SPARK_WORKER_MEMORY`, with "" for none.
    #[track_caller]
    pub fn variables(&self) -> [&str; 2] {
        assert_eq!(self.response.message, None);
        let env = super::container(&self.object)["env"].as_array();
        ["SPARK_WORKER_CORES", "SPARK_WORKER_MEMORY"].map(|name| {
            let entry = env.into_iter().flatten().rfind(|entry| entry["name"] == name);
            entry.and_then(|entry| entry["value"].as_str()).unwrap_or_default()
        })
    }
}

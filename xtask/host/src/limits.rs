//! Requests that each run into one of the policy's limits, where work must stop.

use serde_json::{Map, Value, json};

use crate::fixtures::{payload, request};
use crate::large::{many, resize, worker};
use crate::meter::{Cost, Meter};

/// The fuel that any of them may take, as a new pod or as a resize.
pub const MOST_FUEL: u64 = 4_000_000_000;

const START: &str = "/opt/spark/sbin/start-worker.sh spark://m:7077";
const CONFIG_MAP_BYTES: usize = 1 << 20;

pub struct Strain {
    pub name: &'static str,
    pod: Value,
    /// The ConfigMap that every look-up finds.
    found: Value,
}

impl Strain {
    pub fn create(&self, meter: &Meter) -> anyhow::Result<Cost> {
        self.measure(&request(&self.pod, None), meter)
    }

    pub fn resize(&self, meter: &Meter) -> anyhow::Result<Cost> {
        self.measure(&resize(self.pod.clone()), meter)
    }

    fn measure(&self, request: &Value, meter: &Meter) -> anyhow::Result<Cost> {
        let payload = payload(request, &json!({"lookups": true}));
        meter.validate_finding(payload.as_bytes(), self.found.to_string().as_bytes())
    }
}

pub fn strains() -> Vec<Strain> {
    let strain = |name, pod, data| Strain { name, pod, found: json!({"data": data}) };
    let alone = |name, pod| strain(name, pod, json!({}));
    let doubled = format!("A=0123456789\n{}{}", "A=$A$A\n".repeat(15), ": $A\n".repeat(19_000));
    let mut other = unlabelled(&format!("{doubled}start-web"));
    other["spec"]["containers"][0]["name"] = "web".into();
    let nested = (0..6).fold("x".repeat(900_000), |inner, _| {
        format!("sh -c '{}'", inner.replace('\'', r#"'"'"'"#))
    });
    let mut doubted = scripted(&format!("{}{START}", ": $BIG\n".repeat(3_000)));
    doubted["spec"]["containers"][0]["envFrom"] =
        json!([{"configMapRef": {"name": "c"}}, {"secretRef": {"name": "s"}}]);
    let sources = |count| json!({"envFrom": many(count, |i| json!({"configMapRef": {"name": format!("c{i}")}}))});
    let mut widely_sourced = scripted(&format!("{}{START}", ": $V\n".repeat(9_000)));
    widely_sourced["spec"]["containers"][0]["envFrom"] = sources(250)["envFrom"].take();
    let large = json!({"BIG": "x\n".repeat(CONFIG_MAP_BYTES / 2)});
    let short_keys: Map<_, _> =
        (0..CONFIG_MAP_BYTES / 11).map(|i| (format!("{i:05x}"), "".into())).collect();
    let submits = unlabelled(&"spark-submit --deploy-mode client a.py\n".repeat(2_000));
    let defaults = json!({"spark-defaults.conf": "spark.a.b.c.d=1\n".repeat(60_000)});
    vec![
        alone("doubled variable", unlabelled(&format!("{doubled}{START}"))),
        alone("the same, not Spark's", other),
        alone("short commands", scripted(&format!("{}{START}", "a;".repeat(450_000)))),
        alone(
            "short expansions",
            scripted(&format!("{}{};{START}", "a".repeat(250), "$?".repeat(450_000))),
        ),
        alone("shells within shells", scripted(&format!("{nested};{START}"))),
        alone(
            "growing arguments",
            scripted(&format!("set -- a;{}{START}", r#"set -- "$@" "$@";"#.repeat(5_000))),
        ),
        alone("downward API", downward()),
        alone("references to envFrom", widely_sourced),
        strain("large value in doubt", doubted, large.clone()),
        strain("many submits", mounting_conf(submits, 1), defaults),
        strain(
            "many conf mounts",
            mounting_conf(scripted(START), 5_000),
            short_keys.clone().into(),
        ),
        strain("16 large ConfigMaps", worker(sources(16)), large),
        strain("16 ConfigMaps of short keys", worker(sources(16)), short_keys.into()),
    ]
}

fn scripted(script: &str) -> Value {
    worker(json!({"command": ["sh", "-c", script]}))
}

/// Its script is read once more, to find the role.
fn unlabelled(script: &str) -> Value {
    let mut pod = scripted(script);
    pod["metadata"]["labels"] = json!({});
    pod
}

fn downward() -> Value {
    let mut pod = scripted(&format!("{}{START}", ": $D\n".repeat(9_000)));
    let field = json!({"resource": "limits.cpu", "divisor": "0".repeat(500_000)});
    pod["spec"]["containers"][0]["env"] =
        json!([{"name": "D", "valueFrom": {"resourceFieldRef": field}}]);
    pod
}

/// Mounts one ConfigMap as the conf directory, `count` times over.
fn mounting_conf(mut pod: Value, count: usize) -> Value {
    let volume = |i| json!({"name": format!("v{i}"), "configMap": {"name": "conf"}});
    let mount = |i| json!({"name": format!("v{i}"), "mountPath": "/opt/spark/conf"});
    pod["spec"]["volumes"] = many(count, volume).into();
    pod["spec"]["containers"][0]["volumeMounts"] = many(count, mount).into();
    pod
}

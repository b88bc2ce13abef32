//! Settings with 100 profiles, for measuring what the choice of one costs.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::fixtures;
use crate::meter::{Cost, Meter};

const PROFILES: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Selector {
    Prefix,
    /// A leading star is tried at every letter of the name.
    Suffix,
    Label,
    /// One name and one setting, which leave the least to pass over.
    Brief,
}

/// A cluster with a profile for each team, and one team's namespace.
pub struct Site {
    pub name: String,
    selector: Selector,
    /// The team after the last has no profile.
    team: usize,
}

pub fn sites() -> Vec<Site> {
    let places = [("first", 0), ("middle", 50), ("last", PROFILES - 1), ("none", PROFILES)];
    let sites = |(by, selector)| {
        places.map(|(place, team)| Site { name: format!("By {by}, {place}"), selector, team })
    };
    let selectors = [
        ("prefix", Selector::Prefix),
        ("suffix", Selector::Suffix),
        ("label", Selector::Label),
        ("name, brief", Selector::Brief),
    ];
    selectors.into_iter().flat_map(sites).collect()
}

impl Site {
    pub fn cost(&self, meter: &Meter, request: &Value) -> Result<Cost> {
        let cost = self.measure(meter, request, self.profiles("16"))?;
        let response = &cost.response;
        ensure!(response.accepted && response.warnings.is_none(), "{}: {response:?}", self.name);
        Ok(cost)
    }

    /// With the profiles under a key of the request that the policy passes over.
    pub fn cost_of_skipping(&self, meter: &Meter, request: &Value) -> Result<Cost> {
        let mut request = request.clone();
        request["profiles"] = self.profiles("16");
        self.measure(meter, &request, Value::Null)
    }

    /// A ceiling that no pod fits shows which profile applies.
    pub fn check_choice(&self, meter: &Meter, request: &Value) -> Result<()> {
        let denial = self.measure(meter, request, self.profiles("1m"))?.response.message;
        let named = denial.map(|text| text.contains(&format!("profile \"{}\"", team(self.team))));
        ensure!(named == (self.team < PROFILES).then_some(true), "{}: wrong profile", self.name);
        Ok(())
    }

    fn profiles(&self, pod_cpu: &str) -> Value {
        let profile = |index| {
            let team = team(index);
            let (key, selector) = match self.selector {
                Selector::Prefix => ("namespaces", json!([team, format!("{team}-*")])),
                Selector::Suffix => ("namespaces", json!([format!("*-{index:03}-batch")])),
                Selector::Brief => ("namespaces", json!([format!("{team}-batch")])),
                Selector::Label => ("namespaceLabels", json!({"example.com/team": team})),
            };
            let mut ceilings = json!({"application": {"cpu": 400 + index, "memory": "2Ti"}, "pod": {"cpu": pod_cpu}});
            if self.selector == Selector::Brief {
                ceilings = json!({"pod": {"cpu": pod_cpu}});
            }
            // In the order of the API server, which sorts keys.
            json!({"name": team, key: selector, "settings": {"ceilings": ceilings}})
        };
        (0..PROFILES).map(profile).collect()
    }

    fn measure(&self, meter: &Meter, request: &Value, profiles: Value) -> Result<Cost> {
        let (team, mut request) = (team(self.team), request.clone());
        let name = format!("{team}-batch");
        let labels = json!({"example.com/team": team, "kubernetes.io/metadata.name": name});
        let namespace = json!({
            "apiVersion": "v1",
            "kind": "Namespace",
            "metadata": {
                "creationTimestamp": "2026-01-05T09:00:00Z",
                "labels": labels,
                "managedFields": [{
                    "apiVersion": "v1",
                    "fieldsType": "FieldsV1",
                    "fieldsV1": {"f:metadata": {"f:labels": {".": {}, "f:example.com/team": {}}}},
                    "manager": "kubectl-label",
                    "operation": "Update",
                    "time": "2026-01-05T09:00:00Z",
                }],
                "name": name,
                "resourceVersion": "4711",
                "uid": "00000000-0000-4000-8000-000000000000",
            },
            "spec": {"finalizers": ["kubernetes"]},
            "status": {"phase": "Active"},
        });
        request["namespace"] = name.into();
        let mut settings = json!({"lookups": self.selector == Selector::Label});
        if !profiles.is_null() {
            settings["profiles"] = profiles;
        }
        let payload = fixtures::payload(&request, &settings);
        meter.validate_finding(payload.as_bytes(), namespace.to_string().as_bytes())
    }
}

fn team(index: usize) -> String {
    format!("team-{index:03}")
}

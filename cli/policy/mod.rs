//! The settings to check with: from policy resources, or from a bare settings file.

mod installed;
mod selector;

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use spark_sizing_policy::{Policy, catalogue};

use crate::input::entry::Entry;
use crate::input::identity::api_group;
use crate::input::item::Item;
use crate::input::{Repeats, documents};
use crate::offline::Offline;
use crate::problem::{Problem, shown};
use installed::Installed;

const DROPPED_LABELS: &str = ". Its namespaceSelector.matchLabels counts here, but Kubewarden \
    drops it and judges those namespaces too: write it as matchExpressions";

pub struct Policies {
    pub description: String,
    /// Never empty.
    installed: Vec<Installed>,
}

impl Policies {
    /// The default settings, with each kind of capacity on that `entries` can answer.
    pub fn defaults(entries: &[Entry]) -> Self {
        let given = catalogue::lookups()
            .map(|(_, kind)| kind)
            .filter(|it| entries.iter().any(|entry| entry.is(api_group(it.api_version), it.kind)));
        let capacity: BTreeSet<_> = given.filter_map(capacity_switch).collect();
        let switches: Value = capacity.iter().map(|switch| (*switch, true)).collect();
        let settings = json!({"capacity": switches});
        let more: Vec<_> = capacity.iter().map(|it| format!("capacity.{it}: true")).collect();
        let description = match more.is_empty() {
            true => "the defaults".to_owned(),
            false => {
                format!("the defaults, with {} since the input answers some", more.join(" and "))
            }
        };
        Self { description, installed: vec![Installed::new(&settings).expect("they are valid")] }
    }

    /// Every policy in the file must be valid, as any one could stop a PolicyServer from starting.
    pub fn load(path: &Path) -> Result<Self, Problem> {
        let installed = installed_by(&documents::values(path, Repeats::Refused)?)
            .map_err(|cause| Problem::new(path.display(), cause))?;
        let mut description = shown(path.display());
        if installed.iter().any(|it| it.has_dropped_labels) {
            description += DROPPED_LABELS;
        }
        Ok(Self { description, installed })
    }

    pub fn first(&self) -> &Policy {
        &self.installed[0].policy
    }

    /// The policies that the object is sent to, the mutating ones first. A kind that no rule covers
    /// gets the first whose selectors hold. `None` where a namespace's labels are needed.
    pub fn for_item(&self, item: &Item, offline: &Offline) -> Option<Vec<&Policy>> {
        let covers = |it: &&Installed| it.covers(item.group(), item.kind());
        let is_covered = self.installed.iter().any(|it| covers(&it));
        let mut selected = Vec::new();
        for installed in self.installed.iter().filter(|it| !is_covered || covers(it)) {
            if (is_covered || selected.is_empty()) && installed.selects(item, offline)? {
                selected.push(installed);
            }
        }
        selected.sort_by_key(|installed| !installed.is_mutating);
        Some(selected.into_iter().map(|installed| &installed.policy).collect())
    }
}

/// The switch under `capacity` that objects of this kind answer.
fn capacity_switch(looked_up: &catalogue::LookedUp) -> Option<&'static str> {
    // A LocalQueue only points to the queue that has the room.
    let is_queue = looked_up.kind.ends_with("Queue") && looked_up.kind != "LocalQueue";
    is_queue.then_some("queues").or(looked_up.is_listed.then_some("quotas"))
}

fn installed_by(documents: &[Value]) -> Result<Vec<Installed>, String> {
    if documents.len() <= 1 && documents.iter().all(|document| document["kind"].is_null()) {
        return Ok(vec![Installed::new(documents.first().unwrap_or_default())?]);
    }
    let resources = documents.iter().flat_map(|document| {
        document["items"].as_array().map_or(std::slice::from_ref(document), Vec::as_slice)
    });
    let policies = resources.filter(|resource| {
        resource["kind"].as_str().is_some_and(|kind| kind.ends_with("AdmissionPolicy"))
    });
    let installed: Vec<_> = policies.map(Installed::of_resource).collect::<Result<_, _>>()?;
    if installed.is_empty() {
        return Err("holds neither an admission policy nor one map of settings".to_owned());
    }
    Ok(installed)
}

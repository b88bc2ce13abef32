//! Tells a pod as its author sent it from what webhooks have added since, such as a mesh's proxy.

use crate::kubernetes::{Container, Manager, Name, Node, PodObject, RestOfPod, json, requests};
use crate::model::Pod;
use crate::reading::Notes;
use crate::spark::Role;
use crate::workload::siblings::APPLICATION_LABEL;

/// The API server notes in `managedFields` what a request has set, before any webhook runs.
pub(super) fn rest_as_sent(json: &str, read: &Pod) -> Option<RestOfPod> {
    let mut pod: PodObject = json::read(json)?;
    let mut managers = Manager::all(serde_json::from_str::<Node>(json).ok()?.member("metadata")?);
    // A file has no such note. A job ends if its executors are denied, so they get the doubt.
    let is_submitted = pod.metadata.labels.get(APPLICATION_LABEL).is_some();
    if managers.is_empty() && !(read.role == Role::Executor && is_submitted) {
        return None;
    }
    let mut was_sent = |key: &str, container: Option<&Container>| {
        let members = ["spec", key].map(|key| Name::Member(key.to_owned()));
        let item = container.map(|container| Name::Item(container.name.to_string()));
        let path: Vec<Name> = members.into_iter().chain(item).collect();
        managers.iter_mut().any(|manager| manager.owns(&path))
    };
    let spec = &mut pod.spec;
    spec.containers.retain(|it| *it.name == *read.container || was_sent("containers", Some(it)));
    spec.init_containers.retain(|it| was_sent("initContainers", Some(it)));
    if !was_sent("overhead", None) {
        spec.overhead.0.clear();
    }
    let main = spec.containers.iter().position(|it| *it.name == *read.container)?;
    Some(requests::rest_of_pod(spec, main, &mut Notes::default()))
}

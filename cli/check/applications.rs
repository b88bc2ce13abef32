//! Gathers the objects of one job, and finds the job's own name and size among them.

use std::collections::{HashMap, HashSet};

use spark_sizing_policy::Status;

use crate::report::amounts::JobSize;
use crate::report::job_keys::{is_holder, is_operators};
use crate::report::{Application, Checked};

/// Gives each object the index of its application.
pub fn gather(objects: &mut [Checked]) -> Vec<Application> {
    let mut leaders: Vec<usize> = (0..objects.len()).collect();
    let mut first_with = HashMap::new();
    for (index, Checked { keys, .. }) in objects.iter().enumerate() {
        for key in keys.own.iter().chain(&keys.owner).chain(&keys.marks) {
            let other = *first_with.entry(key).or_insert(index);
            let (one, other) = (leader(&mut leaders, index), leader(&mut leaders, other));
            leaders[one.max(other)] = one.min(other);
        }
    }
    let mut members: Vec<Vec<usize>> = Vec::new();
    for index in 0..objects.len() {
        let leader = leader(&mut leaders, index);
        if leader == index {
            objects[index].application = members.len();
            members.push(Vec::new());
        }
        objects[index].application = objects[leader].application;
        members[objects[index].application].push(index);
    }
    members.into_iter().map(|members| application(members, objects)).collect()
}

/// The first object of those that are tied to this one so far.
fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}

fn application(members: Vec<usize>, all: &[Checked]) -> Application {
    let objects: Vec<_> = members.iter().map(|index| &all[*index]).collect();
    let name = objects.iter().map(|object| &object.keys.name).min();
    Application {
        namespace: objects[0].namespace,
        name: name.map(|(_, name)| name.to_string()).unwrap_or_default(),
        status: objects.iter().map(|object| object.status).max().unwrap_or(Status::Passed),
        size: size(&objects),
        members,
    }
}

/// From the object that shows most of the job. Failing that its templates are added up, or its pods.
fn size(objects: &[&Checked]) -> Option<JobSize> {
    let shows_all = |object: &&&Checked| {
        object.size.as_ref().is_some_and(|size| size.is_whole_job || is_operators(&object.kind))
    };
    let rank = |object: &&&Checked| (!is_operators(&object.kind), object.kind != "ConfigMap");
    if let Some(best) = objects.iter().filter(shows_all).min_by_key(rank) {
        return best.size.as_deref().cloned();
    }
    let has_templates = objects.iter().any(|object| is_holder(&object.kind));
    let mut seen = HashSet::new();
    let counted = objects.iter().rev().filter(|object| {
        let is_pod = object.kind.starts_with("Pod") && object.kind != "PodGroup";
        let is_due = if has_templates { is_holder(&object.kind) } else { is_pod };
        is_due && !object.keys.is_idle && object.keys.own.as_ref().is_none_or(|it| seen.insert(it))
    });
    let sizes: Option<Vec<_>> = counted.map(|object| object.size.as_deref().cloned()).collect();
    sizes?.into_iter().reduce(JobSize::plus)
}

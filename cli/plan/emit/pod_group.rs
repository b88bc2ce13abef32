//! A PodGroup that holds what the job needs, and declares the conf that it was sized from.

use std::path::Path;

use serde_json::{Value, json};
use spark_sizing_policy::{Total, Verdict};

use super::declaration;
use super::support::{
    Made, SCHEDULER, Wishes, at_least, held, require, unsized_job, without_groups,
};
use crate::plan::job::{
    self, DRIVER, EXECUTOR, Job, VOLCANO_API, VOLCANO_STEP, VOLCANO_TEMPLATE, mark_key, steps_key,
};
use crate::plan::review::{Reviewer, repaired};
use crate::problem::Problem;
use crate::yaml;

const VOLCANO_GROUP: &str = "scheduling.k8s.io/group-name";
const COSCHEDULING_GROUP: &str = "scheduling.x-k8s.io/pod-group";
const LONGEST_LABEL: usize = 63;

pub fn for_volcano(mut job: Job, wishes: &Wishes, reviewer: &mut Reviewer) -> Made {
    // A shell has already emptied the file that the output is redirected to.
    let has_text = |path: &&str| Path::new(path).metadata().is_ok_and(|it| it.len() > 0);
    let template = job.conf.get(VOLCANO_TEMPLATE).filter(has_text);
    let mut group = json!({"apiVersion": VOLCANO_API, "kind": "PodGroup", "metadata": {}});
    if let Some(Value::Object(template)) =
        template.map(|it| job::manifest(it, "PodGroup")).transpose()?
    {
        template.into_iter().for_each(|(key, value)| group[key] = value);
    }
    let verdict = reviewer.verdict(&without_groups(&job), false)?;
    if let Some(key) = wishes.missing_annotation(&verdict, &group["metadata"]["annotations"]) {
        group["metadata"]["annotations"][key] = "true".into();
    }
    let Some(held) = held(&verdict, &group["metadata"]["annotations"]) else {
        return unsized_job(job, reviewer);
    };
    size(&mut group, &mut job, &verdict, &held, reviewer)?;
    if let Some(queue) = &wishes.queue {
        group["spec"]["queue"] = queue.clone().into();
    }

    require(&mut job, SCHEDULER, "volcano");
    if job.conf.is_client_mode() {
        // Spark makes a group only along with a driver's pod.
        name(&mut group, &mut job, "annotation", VOLCANO_GROUP);
        return Ok((reviewer.review(job, Some(group.clone()))?, Some(yaml::to_string(&group))));
    }
    for role in [DRIVER, EXECUTOR] {
        if !job.has_volcano_step(role) {
            let steps = job.conf.get(&steps_key(role)).into_iter().chain([VOLCANO_STEP]);
            let steps = steps.collect::<Vec<_>>().join(",");
            require(&mut job, &steps_key(role), &steps);
        }
    }
    if job.conf.get(VOLCANO_TEMPLATE).is_none() {
        require(&mut job, VOLCANO_TEMPLATE, "FILE");
    }
    let made = job.volcano_group_from(group.clone());
    Ok((reviewer.review(job, Some(made))?, Some(yaml::to_string(&group))))
}

pub fn for_coscheduling(mut job: Job, reviewer: &mut Reviewer) -> Made {
    let mut group =
        json!({"apiVersion": "scheduling.x-k8s.io/v1alpha1", "kind": "PodGroup", "metadata": {}});
    name(&mut group, &mut job, "label", COSCHEDULING_GROUP);
    if job.conf.get(SCHEDULER).is_none() {
        job.notes
            .push(format!("Set {SCHEDULER} to the scheduler that runs the coscheduling plugin."));
    }
    let verdict = reviewer.verdict(&without_groups(&job), false)?;
    let Some(start) = verdict.size().start else { return unsized_job(job, reviewer) };
    size(&mut group, &mut job, &verdict, &start, reviewer)?;
    Ok((reviewer.review(job, Some(group.clone()))?, Some(yaml::to_string(&group))))
}

fn size(
    group: &mut Value,
    job: &mut Job,
    verdict: &Verdict,
    held: &Total,
    reviewer: &Reviewer,
) -> Result<(), Problem> {
    let declared = declaration::of(&repaired(&without_groups(job), verdict), reviewer)?;
    group["metadata"]["annotations"]["spark-sizing/conf"] = declared.to_string().into();
    if let Some(version) = &job.spark_version {
        group["metadata"]["labels"]["spark-version"] = version.clone().into();
    }
    let spec = &mut group["spec"];
    if let Some(members) = spec["minMember"].as_u64().filter(|members| *members > 1) {
        // Executors come only from a running driver.
        job.notes.push(format!(
            "minMember is now 1: a group that waits for {members} pods never starts."
        ));
    }
    spec["minMember"] = 1.into();
    spec["minResources"] =
        at_least(&held.resources(), &spec["minResources"], "minResources", &mut job.notes);
    Ok(())
}

/// For a group that is applied by hand, and that the pods join by a mark.
fn name(group: &mut Value, job: &mut Job, kind: &str, key: &str) {
    let joined = job
        .roles()
        .iter()
        .find_map(|role| job.mark(role, kind, key))
        .filter(|it| !it.contains("${"));
    let name = joined.map_or_else(|| as_label(&job.name), str::to_owned);
    for role in job.roles() {
        if job.mark(role, kind, key) != Some(&name) {
            require(job, &mark_key(role, kind, key), &name);
        }
    }
    group["metadata"]["name"] = name.into();
    group["metadata"]["namespace"] = job.namespace.clone().into();
}

fn as_label(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut label = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    label.truncate(LONGEST_LABEL);
    if label.is_empty() { "spark" } else { label.trim_end_matches('-') }.to_owned()
}

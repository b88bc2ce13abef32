//! YuniKorn's task groups, each as large as its pods and bound for the same nodes.

use serde_json::{Value, json};
use spark_sizing_policy::{Resources, Verdict};

use super::support::{
    Made, SCHEDULER, Wishes, at_least, held, require, unsized_job, without_groups,
};
use crate::plan::job::{DRIVER, Job, mark_key};
use crate::plan::review::Reviewer;

const DEFINED_BY: &str = "yunikorn.apache.org/task-groups";
const JOINED_BY: &str = "yunikorn.apache.org/task-group-name";
const ANNOTATION: &str = "annotation";

pub fn make(mut job: Job, wishes: &Wishes, reviewer: &mut Reviewer) -> Made {
    require(&mut job, SCHEDULER, "yunikorn");
    // Once YuniKorn has counted a pod, no repair makes it larger. So the sizes are those of the job
    // with some groups.
    let mut counted = without_groups(&job);
    let uncounted = reviewer.verdict(&counted, false)?;
    define(&mut counted, wishes, &uncounted);
    let verdict = reviewer.verdict(&counted, false)?;
    let Some(groups) = define(&mut job, wishes, &verdict) else {
        return unsized_job(job, reviewer);
    };
    job.notes.push(match job.conf.is_client_mode() {
        true => format!("Annotate the driver's own pod with it, as {DEFINED_BY}."),
        false => format!("Pass it as the value of {}.", mark_key(DRIVER, ANNOTATION, DEFINED_BY)),
    });
    Ok((reviewer.review(job, None)?, Some(groups + "\n")))
}

/// Puts the groups in the job's conf. `None` where its size is unknown.
pub fn define(job: &mut Job, wishes: &Wishes, verdict: &Verdict) -> Option<String> {
    if let Some(key) = wishes.missing_annotation(verdict, &job.annotations(DRIVER)) {
        require(job, &mark_key(DRIVER, ANNOTATION, key), "true");
    }
    let held = held(verdict, &job.annotations(DRIVER))?;
    let earlier = job.mark(DRIVER, ANNOTATION, DEFINED_BY).unwrap_or_default();
    let earlier: Vec<Value> = serde_json::from_str(earlier).unwrap_or_default();
    let (size, mut groups) = (verdict.size(), Vec::<Value>::new());

    for role in job.roles() {
        let (pod, members) =
            if *role == DRIVER { (&size.driver, 1) } else { (&size.executor, held.executors()) };
        let Some(pod) = pod else { continue };
        let is_free = |name: &&str| groups.iter().all(|group| group["name"] != *name);
        let named = job.mark(role, ANNOTATION, JOINED_BY).filter(is_free).map(str::to_owned);
        let name = named.clone().unwrap_or(format!("spark-{role}"));
        if named.is_none() {
            require(job, &mark_key(role, ANNOTATION, JOINED_BY), &name);
        }
        let group = earlier.iter().find(|group| group["name"] == name).cloned();
        groups.push(sized(group.unwrap_or(json!({"name": name})), members, pod, job, role));
    }
    // Other pods may join a group that none of Spark's does.
    let is_anothers = |group: &Value| groups.iter().all(|own| own["name"] != group["name"]);
    let others: Vec<_> = earlier.into_iter().filter(is_anothers).collect();
    groups.extend(others);
    let groups = Value::from(groups).to_string();
    job.conf.set(&mark_key(DRIVER, ANNOTATION, DEFINED_BY), &groups);
    Some(groups)
}

fn sized(mut group: Value, members: u64, pod: &Resources, job: &mut Job, role: &str) -> Value {
    group["minMember"] = members.into();
    group["minResource"] =
        at_least(pod, &group["minResource"], &format!("The {role}'s group"), &mut job.notes);
    let spec = &job.template(role)["spec"];
    for key in ["nodeSelector", "tolerations", "affinity", "topologySpreadConstraints"] {
        if !spec[key].is_null() {
            group[key] = spec[key].clone();
        }
    }
    let mut selector = group["nodeSelector"].as_object().cloned().unwrap_or_default();
    for scope in ["spark.kubernetes".to_owned(), format!("spark.kubernetes.{role}")] {
        let prefix = format!("{scope}.node.selector.");
        selector.extend(job.conf.under(&prefix).map(|(key, it)| (key.to_owned(), it.into())));
    }
    if !selector.is_empty() {
        group["nodeSelector"] = selector.into();
    }
    group
}

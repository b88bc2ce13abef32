//! What can be planned of a job whose line has unknown parts.

use spark_sizing_policy::{NoCluster, Policy, Submission, Verdict};

use super::conf::{Conf, DEPLOY_MODE, MASTER, NAME, NAMESPACE};
use super::job::LANGUAGE;
use super::line::Line;
use super::unknown::Unknowns;

const ON_KUBERNETES: &str = "k8s://";

/// The conf for the policy to judge. The error names a part on which a size depends.
pub fn known_part(given: &Conf, line: &Line, notes: &mut Vec<String>) -> Result<Conf, String> {
    let unknowns = &line.unknowns;
    let is_known = |(key, value): &(&String, &String)| {
        [key, value].iter().all(|it| unknowns.name_in(it).is_none())
    };
    let (known, unknown): (Vec<_>, Vec<_>) = given.0.iter().partition(is_known);
    let mut conf = Conf(known.into_iter().map(|(key, it)| (key.clone(), it.clone())).collect());
    let mut names = Vec::new();
    for (key, value) in unknown {
        let name = unknowns.name_in(key).or(unknowns.name_in(value)).unwrap_or_default();
        match key.as_str() {
            MASTER => match unknowns.known_start(value) {
                start if ON_KUBERNETES.starts_with(start) && start.len() < 3 => {
                    notes.push(format!(
                        "{name} is not expanded, so the master is taken to be Kubernetes."
                    ));
                    conf.set(key, ON_KUBERNETES);
                    continue;
                }
                start => conf.set(key, start),
            },
            NAMESPACE => {
                notes.push(format!(
                    "{name} is not expanded, so --namespace gives the job's namespace."
                ));
                continue;
            }
            NAME => {}
            _ if key == DEPLOY_MODE || key.ends_with("TemplateFile") => {
                unknowns.refuse(key, value)?
            }
            _ => {
                refuse_if_sizing(&conf, key, value, unknowns)?;
                conf.set(&unknowns.shown(key), &unknowns.for_the_policy(value));
            }
        }
        names.extend((!names.contains(&name)).then_some(name));
    }
    if !names.is_empty() {
        notes.push(format!("Not expanded, and no size depends on it: {}.", names.join(", ")));
    }
    Ok(conf)
}

/// The policy itself says which settings it sizes a job by.
fn refuse_if_sizing(
    conf: &Conf,
    key: &str,
    value: &str,
    unknowns: &Unknowns,
) -> Result<(), String> {
    let hidden = |conf: &Conf| {
        let verdict = review(conf, None);
        let findings = verdict.iter().flat_map(Verdict::findings);
        findings.filter(|it| it.rule() == "size-hidden").map(|it| it.message()).collect::<Vec<_>>()
    };
    let mut with_it = conf.clone();
    with_it.set(key, &unknowns.for_the_policy(value));
    if hidden(&with_it) == hidden(conf) { Ok(()) } else { unknowns.refuse(key, value) }
}

pub fn does_language_matter(conf: &Conf, version: Option<&str>) -> bool {
    let [jvm, python] = ["java", "python"].map(|language| {
        let mut conf = conf.clone();
        conf.set(LANGUAGE, language);
        review(&conf, version).map(|it| it.size()).map(|size| [size.driver, size.executor])
    });
    jvm != python
}

fn review(conf: &Conf, version: Option<&str>) -> Option<Verdict> {
    let text = conf.to_string();
    let mut submission = Submission::new(&text, "default");
    submission.spark_version = version;
    Policy::new(r#"{"lookups": false}"#).ok()?.review_submission(&submission, &NoCluster).ok()
}

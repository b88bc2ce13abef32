//! Random jobs under random settings, from the application to its executors.

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

use super::job::{Job, Launcher, Size, jobs};
use super::*;
use crate::random::seeded;

/// No single pod can show these.
const ABOUT_THE_WHOLE_APPLICATION: [&str; 2] = ["executor-bounds", "dynamic-allocation-unreserved"];

fn settings() -> impl Strategy<Value = Value> {
    let rules = (
        select(vec!["deny", "deny", "fix", "fix", "fix", "warn"]),
        select(vec!["ignore", "ignore", "ignore", "ignore", "fix", "deny"]),
        select(vec!["warn", "warn", "warn", "deny"]),
    );
    let headroom = (select(vec![0.1, 0.1, 0.25, 0.5]), select(vec!["384Mi", "384Mi", "1Gi"]));
    let ratios = (weighted(0.4, select(vec![1, 2])), weighted(0.3, Just(1)));
    let ceilings = (
        weighted(0.15, select(vec![2, 4])),
        weighted(0.4, select(vec!["5Gi", "9Gi", "10Gi", "17Gi"])),
        weighted(0.1, Just("40Gi")),
    );
    let switches = [0.8, 0.6].map(prop::bool::weighted);
    let reserve = select(vec!["annotated", "max", "initial"]);
    (rules, headroom, ratios, ceilings, switches, reserve).prop_map(
        |(rules, (factor, minimum), ratios, (cpu, memory, total), [mutate, lookups], reserve)| {
            json!({
                "mutate": mutate,
                "lookups": lookups,
                "rules": {
                    "memory-headroom": rules.0,
                    "missing-limits": rules.1,
                    "dynamic-allocation-unreserved": rules.2,
                },
                "headroom": {"factor": factor, "minimum": minimum},
                "oversubscription": {"maxCpuRatio": ratios.0, "maxMemoryRatio": ratios.1},
                "ceilings": {"pod": {"cpu": cpu, "memory": memory}, "application": {"memory": total}},
                "dynamicAllocation": {"reserve": reserve},
            })
        },
    )
}

/// The answer at each stage. An object that is denied is let through, to see what would follow.
struct Run {
    application: Option<Outcome>,
    group: Option<Outcome>,
    driver: Outcome,
    config_map: Outcome,
    executor: Outcome,
}

impl Run {
    fn of(job: &Job, settings: &Value) -> Self {
        let mut stored = Vec::new();
        let mut admit = |object: Value| {
            let outcome = create(&object).among(&stored).with(settings.clone()).run_natively();
            stored.push(outcome.object.clone());
            outcome
        };
        Self {
            application: job.application().map(&mut admit),
            group: job.pod_group().map(&mut admit),
            driver: admit(job.pod(&job.driver)),
            config_map: admit(job.config_map()),
            executor: admit(job.pod(&job.executor)),
        }
    }

    fn early(&self) -> impl Iterator<Item = &Outcome> {
        self.application.iter().chain(&self.group).chain([&self.config_map])
    }
}

/// What is wrong with a pod once the policy's fixes and then the operator's changes are in it.
fn faults_when_complete(job: &Job, size: &Size, settings: &Value) -> Rules {
    let only_fixing = json!({
        "headroom": settings["headroom"],
        "rules": {
            "heap-too-small": "ignore",
            "limit-below-request": "ignore",
            "memory-headroom": if settings["rules"]["memory-headroom"] == "fix" { "fix" } else { "ignore" },
        },
    });
    let fixing = create(&job.pod(size)).among(job.application().as_slice()).with(only_fixing);
    let pod = job.completed(fixing.run_natively().object);
    let ceilings = json!({"ceilings": settings["ceilings"]});
    let mut faults = denied_by(&create(&pod).with(ceilings).run_natively());
    faults.retain(|rule| rule == "ceiling");
    faults.extend(has_limit_under_request(&pod).then(|| "limit-below-request".to_owned()));
    faults
}

/// A LimitRange may yet give the limits, and the mutating policy beside a twin may make the fix.
fn may_yet_be_mended(rule: &str, settings: &Value) -> bool {
    let awaits_a_fix = settings["mutate"] == false && settings["rules"]["memory-headroom"] == "fix";
    rule == "missing-limits" || (awaits_a_fix && ["memory-headroom", "ceiling"].contains(&rule))
}

#[test]
fn what_denies_a_pod_was_said_of_the_first_object_that_showed_it() {
    let tally = Tally::default();
    seeded(&(jobs(), settings()), |(job, settings)| {
        let run = Run::of(&job, &settings);
        let mut late = denied_by(&run.executor);
        // Under plain spark-submit the driver comes before the conf, and its denial is printed.
        if run.application.is_some() {
            late.extend(denied_by(&run.driver));
        }
        if settings["mutate"] == true {
            late.extend(faults_when_complete(&job, &job.executor, &settings));
        }
        let first = run.application.as_ref().unwrap_or(&run.config_map);
        // A ConfigMap does not say which Spark wrote it. Its driver does, by look-up.
        let is_size_open = run.application.is_none()
            && settings["lookups"] == false
            && job.executor.depends_on_version();
        for rule in &late {
            let may_warn =
                may_yet_be_mended(rule, &settings) || (is_size_open && rule == "memory-headroom");
            let is_denied = denied_by(first).contains(rule);
            let is_warned = may_warn && warned_by(first).contains(rule);
            prop_assert!(is_denied || is_warned, "{rule} came late, after {:?}", first.response);
            tally.count(&format!("{rule} {}", if is_denied { "denied" } else { "warned" }));
        }
        tally.count_verdict(&run.executor);
        Ok(())
    });
    tally.assert_at_least(&[
        ("unchanged", 150),
        ("patched", 100),
        ("denied", 300),
        ("memory-headroom denied", 80),
        ("memory-headroom warned", 10),
        ("missing-limits warned", 80),
        ("ceiling denied", 50),
        ("oversubscription denied", 10),
        ("limit-below-request denied", 30),
        ("heap-too-small denied", 30),
    ]);
}

#[test]
fn an_early_denial_is_certain() {
    let tally = Tally::default();
    seeded(&(jobs(), settings()), |(job, settings)| {
        let run = Run::of(&job, &settings);
        let mut causes = &denied_by(&run.driver) | &denied_by(&run.executor);
        causes.retain(|rule| rule != "missing-limits");
        if settings["rules"]["memory-headroom"] == "fix" {
            causes.remove("memory-headroom");
        }
        // Without its application, a pod of Kubeflow's may yet get a larger limit.
        if job.launcher == Launcher::Kubeflow && settings["lookups"] == false {
            causes.extend(warned_by(&run.executor).take("memory-headroom"));
        }
        causes.extend(faults_when_complete(&job, &job.executor, &settings));
        // A `memoryLimit` under the request leaves no pod to look at.
        if causes.contains("limit-below-request") && job.launcher == Launcher::Kubeflow {
            causes.insert("memory-headroom".to_owned());
        }
        causes.extend(ABOUT_THE_WHOLE_APPLICATION.map(str::to_owned));
        // A driver's pod does not show its cores.
        let ratio = settings["oversubscription"]["maxCpuRatio"].as_u64();
        if ratio.is_some_and(|ratio| job.driver.cores * 1000 > ratio * job.driver.requested_cpu()) {
            causes.insert("oversubscription".to_owned());
        }
        // A group that was denied was not sized either.
        if run.group.as_ref().is_some_and(|group| !group.response.accepted) {
            causes.insert("reservation-mismatch".to_owned());
            causes
                .extend((settings["mutate"] == false).then(|| "reservation-too-small".to_owned()));
            tally.count("group denied");
        }

        for early in run.early() {
            let message = early.response.message.as_deref().unwrap_or_default();
            let findings = message.split(" [").map(|rest| rest.trim_start_matches('['));
            for finding in findings.filter(|finding| !finding.is_empty()) {
                let (rule, text) = finding.split_once("] ").unwrap();
                let is_certain = causes.contains(rule) || text.contains("ceilings.application");
                prop_assert!(
                    is_certain,
                    "no pod bears out the {}: {finding}",
                    early.object["kind"]
                );
                tally.count(rule);
            }
        }
        tally.count_if(run.early().all(|early| early.response.accepted), "admitted");
        Ok(())
    });
    tally.assert_at_least(&[
        ("admitted", 200),
        ("group denied", 50),
        ("memory-headroom", 100),
        ("ceiling", 100),
        ("oversubscription", 30),
        ("limit-below-request", 50),
    ]);
}

#[test]
fn a_sized_group_holds_exactly_the_pods_that_are_admitted() {
    let tally = Tally::default();
    let grouped = jobs().prop_filter("it has no PodGroup", |job| job.pod_group().is_some());
    seeded(&(grouped, settings()), |(job, settings)| {
        // An operator's group is sized from its application, by look-up.
        let lookups = settings["lookups"] == true || job.launcher != Launcher::SparkSubmit;
        let settings = settings.merged(json!({"mutate": true, "lookups": lookups}));
        let run = Run::of(&job, &settings);
        if run.early().chain([&run.driver, &run.executor]).any(|stage| !stage.response.accepted) {
            tally.count("refused");
            return Ok(());
        }
        let executors = job.reserved_executors(&settings["dynamicAllocation"]["reserve"]);
        let held = &run.group.as_ref().unwrap().object["spec"]["minResources"];
        let requested = |pod: &Value, name: &str| -> u64 {
            let pod = job.completed(pod.clone());
            let containers = pod["spec"]["containers"].as_array().unwrap().iter();
            containers.map(|container| amount(&container["resources"]["requests"][name])).sum()
        };
        for name in ["cpu", "memory"] {
            let total = requested(&run.driver.object, name)
                + executors * requested(&run.executor.object, name);
            // Blind, an executor's own admission may withhold what the group allowed for.
            let is_withheld = run.executor.warnings().iter().any(|it| it.contains("Withheld"));
            let held = amount(&held[name]);
            prop_assert!(held == total || (!lookups && is_withheld && held > total), "{name}");
        }
        let as_built = requested(&job.pod(&job.executor), "memory");
        tally.count_if(requested(&run.executor.object, "memory") > as_built, "executors raised");
        tally.count_if(executors != job.reserved_executors(&json!("initial")), "at the maximum");
        tally.count(&format!("{:?}", job.launcher));
        tally.count(&format!("{:?}", job.scheduler.unwrap()));
        Ok(())
    });
    tally.assert_at_least(&[
        ("refused", 100),
        ("executors raised", 40),
        ("at the maximum", 20),
        ("Kubeflow", 50),
        ("Apache", 50),
        ("SparkSubmit", 50),
        ("Volcano", 50),
        ("Coscheduling", 50),
    ]);
}

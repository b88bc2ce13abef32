//! Random jobs with every repair on. Each stage is built from the one before, as it was repaired.

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

use super::job::{Job, jobs};
use super::*;
use crate::random::seeded;

fn settings() -> impl Strategy<Value = Value> {
    let ceilings = (weighted(0.6, 4..20_u64), weighted(0.5, 12..60_u64));
    let others =
        (select(vec![0.1, 0.3]), select(vec!["fix", "ignore"]), select(vec!["annotated", "max"]));
    (ceilings, others).prop_map(|((cpu, gibibytes), (factor, limits, reserve))| {
        repairing().merged(json!({
            "lookups": true,
            "rules": {"missing-limits": limits},
            "headroom": {"factor": factor},
            "ceilings": {"application": {"cpu": cpu, "memory": gibibytes.map(|it| format!("{it}Gi"))}},
            "dynamicAllocation": {"reserve": reserve},
        }))
    })
}

fn requested(job: &Job, pod: &Value, name: &str) -> u64 {
    let pod = job.completed(pod.clone());
    let containers = pod["spec"]["containers"].as_array().unwrap().iter();
    containers.map(|container| amount(&container["resources"]["requests"][name])).sum()
}

#[test]
fn a_repaired_job_fits_its_ceilings_and_its_group_and_needs_nothing_more() {
    let tally = Tally::default();
    seeded(&(jobs(), settings()), |(mut job, settings)| {
        let (asked, mut stored) = (job.most_executors(), Vec::new());
        let mut admit = |object: Value| {
            let run = |object| create(object).among(&stored).with(settings.clone()).run_natively();
            let outcome = run(&object);
            assert!(!run(&outcome.object).is_patched(), "patched twice: {}", outcome.object);
            stored.push(outcome.object.clone());
            outcome
        };
        let application = job.application().map(&mut admit);
        job = application.as_ref().map_or(job.clone(), |it| job.repaired_as(&it.object));
        let group = job.pod_group().map(&mut admit);
        let driver = admit(job.pod(&job.driver));
        let config_map = admit(job.config_map());
        let mut early = application.iter().chain(&group).chain([&driver, &config_map]);
        if let Some(first) = early.position(|stage| !stage.response.accepted) {
            prop_assert!(first == 0 || application.is_none(), "denied after its application");
            tally.count("denied");
            return Ok(());
        }
        job = job.repaired_as(&config_map.object);
        let executor = admit(job.pod(&job.executor));
        prop_assert_eq!(&executor.response.message, &None);

        let records =
            application.iter().chain([&config_map]).map(|it| record(&it.object).to_string());
        let records: String = records.collect();
        let patched = record(&executor.object).to_string();
        for (repair, patch) in [
            ("executor.memoryOverhead", "memory"),
            ("executor.limit", "cpu"),
            ("executor.coreLimit", "cpu"),
        ] {
            prop_assert!(
                !(records.contains(repair) && patched.contains(patch)),
                "{records} {patched}"
            );
            tally.count_if(records.contains(repair), repair);
        }

        let total = |executors, name| {
            requested(&job, &driver.object, name)
                + executors * requested(&job, &executor.object, name)
        };
        let ceilings = &settings["ceilings"]["application"];
        let fits = |executors| {
            ceilings["cpu"].as_u64().is_none_or(|cpu| total(executors, "cpu") <= cpu * 1000)
                && (ceilings["memory"].is_null()
                    || total(executors, "memory") <= amount(&ceilings["memory"]))
        };
        let most = job.most_executors();
        prop_assert!(fits(most) && (most == asked || !fits(most + 1)), "capped at {most}");
        tally.count_if(most < asked, "capped");
        if let Some(group) = &group {
            let reserved = job.reserved_executors(&settings["dynamicAllocation"]["reserve"]);
            for name in ["cpu", "memory"] {
                prop_assert_eq!(
                    amount(&group.object["spec"]["minResources"][name]),
                    total(reserved, name)
                );
            }
            tally.count("grouped");
        }
        Ok(())
    });
    tally.assert_at_least(&[
        ("denied", 100),
        ("capped", 30),
        ("grouped", 100),
        ("executor.memoryOverhead", 60),
        ("executor.limit", 40),
        ("executor.coreLimit", 20),
    ]);
}

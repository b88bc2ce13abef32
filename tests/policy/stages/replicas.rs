//! Random templates under random settings, and the pods that replace theirs.

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::random::seeded;

/// The worker reads this as bytes, and exits.
const UNITLESS: &str = "4096";

fn settings() -> impl Strategy<Value = Value> {
    let fixing = || select(vec!["fix", "fix", "fix", "deny", "warn"]);
    let rules = ([fixing(), fixing(), fixing(), fixing()], select(vec!["ignore", "fix", "deny"]));
    let ratios = (weighted(0.3, Just(1)), weighted(0.4, select(vec![1.0, 1.5])));
    let ceilings = (weighted(0.2, Just(4)), weighted(0.4, select(vec!["2Gi", "3Gi", "8Gi"])));
    let executor = select(vec!["512Mi", "1Gi", "1Gi", "4Gi"]);
    (rules, ratios, ceilings, executor, prop::bool::weighted(0.85)).prop_map(
        |(([env, requests, not_sized, headroom], limits), ratios, ceilings, executor, mutate)| {
            json!({
                "mutate": mutate,
                "rules": {
                    "worker-env": env,
                    "missing-requests": requests,
                    "worker-unsized": not_sized,
                    "memory-headroom": headroom,
                    "missing-limits": limits,
                    "size-hidden": "deny",
                    "executor-too-large": "deny",
                },
                "oversubscription": {"maxCpuRatio": ratios.0, "maxMemoryRatio": ratios.1},
                "ceilings": {"pod": {"cpu": ceilings.0, "memory": ceilings.1}},
                "standalone": {"executorMemory": executor},
            })
        },
    )
}

fn templates() -> impl Strategy<Value = Value> {
    let variables = (
        weighted(0.4, select(vec!["1", "4", "8"])),
        weighted(0.35, select(vec!["1g", "2g", "7g", "7g", "20g", UNITLESS])),
        weighted(0.1, Just("-Dspark.executor.memory=6g")),
    );
    let requests = [select(vec!["", "", "500m", "2"]), select(vec!["", "", "", "1Gi", "2Gi"])];
    let limits =
        [select(vec!["", "2", "4"]), select(vec!["", "768Mi", "2Gi", "3Gi", "8Gi", "16Gi"])];
    let kind = select(vec!["StatefulSet", "Deployment", "DaemonSet"]);
    (kind, variables, requests, limits, prop::bool::weighted(0.05)).prop_map(
        |(kind, (cores, pool, options), requests, limits, has_secret)| {
            let variables = [(CORES, cores), (POOL, pool), ("SPARK_WORKER_OPTS", options)];
            let variables: Vec<_> =
                variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
            let secret = has_secret.then(|| [json!({"secretRef": {"name": "s"}})]);
            let pod = worker(&variables, requests, limits);
            holding(kind, &pod.with_container(json!({"envFrom": secret})))
        },
    )
}

/// A Deployment's pods belong to its ReplicaSet.
fn admit_replica(template: &Value, settings: &Value) -> Outcome {
    let kind = template["kind"].as_str().unwrap().replace("Deployment", "ReplicaSet");
    create(&replica(&template.merged(json!({"kind": kind})))).with(settings.clone()).run_natively()
}

fn pool(object: &Value) -> Option<&str> {
    let env = container(object)["env"].as_array()?;
    env.iter().rfind(|entry| entry["name"] == POOL)?["value"].as_str()
}

#[test]
fn a_template_that_is_admitted_has_its_replicas_admitted() {
    let tally = Tally::default();
    seeded(&(templates(), settings()), |(template, settings)| {
        let stored = create(&template).with(settings.clone()).run_natively();
        tally.count_verdict(&stored);
        if stored.response.accepted {
            let pod = admit_replica(&stored.object, &settings);
            prop_assert_eq!(pod.response.message, None);
        }
        Ok(())
    });
    tally.assert_at_least(&[("unchanged", 20), ("patched", 150), ("denied", 300)]);
}

#[test]
fn a_replica_is_denied_only_over_a_sites_limit_or_if_it_cannot_start() {
    let tally = Tally::default();
    seeded(&(templates(), settings()), |(template, settings)| {
        let pod = admit_replica(&template, &settings);
        for rule in denied_by(&pod) {
            let is_allowed = match &*rule {
                "ceiling" | "oversubscription" => true,
                "size-syntax" => pool(&template) == Some(UNITLESS),
                "limit-below-request" => has_limit_under_request(&template),
                _ => false,
            };
            prop_assert!(is_allowed, "{}", pod.denial());
            tally.count(&rule);
        }
        if pod.response.accepted {
            let its_template = create(&template).with(settings).run_natively();
            if !its_template.response.accepted {
                prop_assert!(!pod.warnings().is_empty(), "{}", its_template.denial());
                tally.count("warned, with its template denied");
            }
        }
        Ok(())
    });
    tally.assert_at_least(&[
        ("warned, with its template denied", 150),
        ("ceiling", 50),
        ("oversubscription", 30),
        ("size-syntax", 20),
        ("limit-below-request", 20),
    ]);
}

#[test]
fn a_pool_that_the_policy_chose_never_denies_a_replica() {
    let tally = Tally::default();
    let poolless = templates().prop_filter("it has a pool", |template| pool(template).is_none());
    seeded(&(poolless, settings()), |(template, settings)| {
        let pod = admit_replica(&template, &settings);
        let choosing_none = json!({"rules": {"worker-env": "ignore", "worker-unsized": "ignore"}});
        let without = admit_replica(&template, &settings.merged(choosing_none));
        prop_assert!(denied_by(&pod).is_subset(&denied_by(&without)), "{}", pod.denial());
        tally.count_verdict(&pod);
        let has_ceiling = !settings["ceilings"]["pod"]["memory"].is_null();
        tally.count_if(has_ceiling && pool(&pod.object).is_some(), "chosen under a ceiling");
        Ok(())
    });
    tally.assert_at_least(&[("patched", 300), ("denied", 100), ("chosen under a ceiling", 60)]);
}

#[test]
fn a_replica_under_a_memory_limit_keeps_the_pool_that_spark_gave_it() {
    let tally = Tally::default();
    let limit = |template: &Value| amount(&container(template)["resources"]["limits"]["memory"]);
    let limited = templates().prop_filter("Spark does not size its pool to a limit", |template| {
        pool(template).is_none() && limit(template) > 0
    });
    seeded(&(limited, settings()), |(template, settings)| {
        let pod = admit_replica(&template, &settings);
        let Some(chosen) = pool(&pod.object) else { return Ok(()) };
        let chosen: u64 = chosen.strip_suffix('m').unwrap().parse().unwrap();
        let sparks_own = limit(&template).saturating_sub(1024).max(1024);
        if chosen >= sparks_own {
            tally.count("kept");
            return Ok(());
        }
        let request = &container(&template)["resources"]["requests"]["memory"];
        let request = if request.is_null() { limit(&template) } else { amount(request) };
        let ratio = settings["oversubscription"]["maxMemoryRatio"].as_f64();
        let cap = ratio.map(|ratio| (ratio * request as f64) as u64);
        prop_assert!(cap.is_some_and(|cap| chosen >= cap), "{chosen}m is under {sparks_own}m");
        let is_told = pod.warnings().iter().any(|warning| warning.contains("maxMemoryRatio"));
        prop_assert!(is_told, "{:?}", pod.warnings());
        tally.count("capped");
        Ok(())
    });
    tally.assert_at_least(&[("kept", 200), ("capped", 15)]);
}

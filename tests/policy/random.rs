//! What must hold of every object and all settings, on a seeded sample of them.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};

use crate::support::*;

#[track_caller]
pub fn seeded<S: Strategy>(strategy: &S, test: impl Fn(S::Value) -> TestCaseResult) {
    let config = Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new(config).run(strategy, test).unwrap_or_else(|failure| panic!("{failure}"));
}

fn settings() -> impl Strategy<Value = Value> {
    let action = || select(vec!["fix", "fix", "warn", "ignore"]);
    let ratio = || select(vec![None, None, Some(1.0), Some(2.5)]);
    let sizes =
        (select(vec![0.0, 0.1, 0.37]), select(vec!["384Mi", "1G"]), select(vec!["512Mi", "4Gi"]));
    (
        [action(), action(), action(), action(), action()],
        [ratio(), ratio()],
        sizes,
        select(vec!["annotated", "max"]),
    )
        .prop_map(|(actions, [cpu, memory], (factor, minimum, executor), reserve)| {
            let rules = [
                "worker-env",
                "missing-requests",
                "worker-unsized",
                "missing-limits",
                "memory-headroom",
            ];
            json!({
                "rules": rules.into_iter().zip(actions).collect::<Value>(),
                "oversubscription": {"maxCpuRatio": cpu, "maxMemoryRatio": memory},
                "dynamicAllocation": {"reserve": reserve},
                "headroom": {"factor": factor, "minimum": minimum},
                "standalone": {"executorMemory": executor},
            })
        })
}

fn pods() -> impl Strategy<Value = Value> {
    let cpu = || select(vec!["", "", "", "0", "250m", "2", "7.5"]);
    let memory = || select(vec!["", "", "", "700M", "2Gi", "16Gi"]);
    let variable = |name: &'static str, values: Vec<&'static str>, resource: &'static str| {
        select(values).prop_map(move |value| match value {
            "" => json!({"name": "UNRELATED"}),
            "secret" => {
                json!({"name": name, "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}})
            }
            "downward" => {
                json!({"name": name, "valueFrom": {"resourceFieldRef": {"resource": resource}}})
            }
            value => json!({"name": name, "value": value}),
        })
    };
    let env = [
        variable(CORES, vec!["", "", "1", "6", "secret", "downward"], "limits.cpu"),
        variable(POOL, vec!["", "", "1g", "7000m", "secret", "downward"], "limits.memory"),
        variable("SPARK_DAEMON_MEMORY", vec!["", "", "2g"], ""),
        variable("SPARK_EXECUTOR_MEMORY", vec!["1024m", "4g"], ""),
    ];
    let role = select(vec!["worker", "worker", "worker", "master", "executor"]);
    (role, env, [cpu(), cpu()], [memory(), memory()], any::<bool>()).prop_map(
        |(role, env, cpu, memory, is_counted)| {
            let container = json!({"name": role, "env": env, "future": {"x": [1.5, null]}})
                .merged(resources([cpu[0], memory[0]], [cpu[1], memory[1]]));
            let sidecar = json!({"name": "logs"}).merged(resources(["100m", ""], NONE));
            let pod = pod(json!({}))
                .labelled("spark-role", role)
                .with_pod(json!({"spec": {"containers": [container, sidecar]}}));
            if is_counted && cpu[0] == "2" {
                pod.annotated("yunikorn.apache.org/task-group-name", "g")
            } else {
                pod
            }
        },
    )
}

fn groups() -> impl Strategy<Value = Value> {
    let held =
        select(vec![json!(null), json!({"cpu": 100}), json!({"cpu": "2", "memory": "1536m"})]);
    (450..20_000, 1..9, 0..5, any::<[bool; 3]>(), held).prop_map(|(heap, cores, instances, [is_dynamic, reserves, has_member], held)| {
        let conf = format!("spark.executor.memory={heap}m\nspark.executor.cores={cores}\nspark.executor.instances={instances}\n\
            spark.dynamicAllocation.enabled={is_dynamic}\nspark.dynamicAllocation.maxExecutors=9");
        let spec = json!({"minMember": has_member.then_some(1), "minResources": held, "queue": "q"});
        group(&conf).annotated(RESERVE, &reserves.to_string()).merged(json!({"spec": spec}))
    })
}

fn updatable() -> impl Strategy<Value = Value> {
    prop_oneof![3 => pods().prop_map(|pod| stateful_set(&pod)), 1 => groups()]
}

fn objects() -> impl Strategy<Value = Value> {
    prop_oneof![pods(), updatable()]
}

/// `None` where the object is denied.
fn admitted(object: &Value, settings: &Value) -> Option<Value> {
    counted(object, settings, &Tally::default())
}

fn counted(object: &Value, settings: &Value, tally: &Tally) -> Option<Value> {
    let outcome = create(object).with(settings.clone()).run_natively();
    tally.count_verdict(&outcome);
    outcome.response.accepted.then_some(outcome.object)
}

/// Of 1,000 cases. What is true of every admitted object is also true if none is admitted.
const EVERY_VERDICT: [(&str, usize); 3] = [("unchanged", 100), ("patched", 300), ("denied", 200)];

#[test]
fn admitting_twice_equals_admitting_once() {
    let tally = Tally::default();
    seeded(&(objects(), settings()), |(object, settings)| {
        let Some(once) = counted(&object, &settings, &tally) else { return Ok(()) };
        let twice = create(&once).with(settings).run_natively().response;
        prop_assert_eq!((twice.message, twice.mutated_object), (None, None));
        Ok(())
    });
    tally.assert_at_least(&EVERY_VERDICT);
}

#[test]
fn a_fixed_object_passes_without_mutate() {
    let tally = Tally::default();
    seeded(&(objects(), settings()), |(object, settings)| {
        let Some(fixed) = counted(&object, &settings, &tally) else { return Ok(()) };
        prop_assert_eq!(admitted(&fixed, &settings.merged(json!({"mutate": false}))), Some(fixed));
        Ok(())
    });
    tally.assert_at_least(&EVERY_VERDICT);
}

#[test]
fn a_patch_changes_only_the_fields_that_the_policy_owns() {
    let without_ours = |object: &Value| {
        let object = object.annotated("a", "b").with_pod(json!({"metadata": {"annotations": {"spark-sizing/filled": null, "spark-sizing/warnings": null}}}));
        if object["kind"] == "PodGroup" {
            return object.merged(json!({"spec": {"minResources": null, "minMember": null}}));
        }
        object.with_container(
            json!({"resources": null, "env": container(&object)["env"].as_array().unwrap()[..4]}),
        )
    };
    let tally = Tally::default();
    seeded(&(objects(), settings()), |(object, settings)| {
        let Some(fixed) = counted(&object, &settings, &tally) else { return Ok(()) };
        prop_assert_eq!(without_ours(&fixed), without_ours(&object));
        let added = container(&fixed)["env"].as_array().into_iter().flatten().skip(4);
        prop_assert!(
            added.into_iter().all(|entry| entry["name"] == CORES || entry["name"] == POOL)
        );
        // Only the memory-headroom fix may replace what a person set.
        for pointer in ["/requests/cpu", "/limits/cpu", "/requests/memory", "/limits/memory"] {
            let [before, after] =
                [&object, &fixed].map(|object| container(object)["resources"].pointer(pointer));
            prop_assert!(
                before.is_none()
                    || before == after
                    || (pointer.ends_with("memory")
                        && settings["rules"]["memory-headroom"] == "fix")
            );
        }
        Ok(())
    });
    tally.assert_at_least(&EVERY_VERDICT);
}

#[test]
fn a_template_and_its_pod_agree() {
    let tally = Tally::default();
    seeded(&(pods(), settings()), |(pod, settings)| {
        let template = counted(&stateful_set(&pod), &settings, &tally);
        prop_assert_eq!(
            template.as_ref().map(container).cloned(),
            admitted(&pod, &settings).as_ref().map(container).cloned()
        );
        if let Some(template) = template {
            let its_pod = admitted(&replica(&template), &settings);
            prop_assert_eq!(its_pod.as_ref().map(container), Some(container(&template)));
        }
        Ok(())
    });
    tally.assert_at_least(&EVERY_VERDICT);
}

#[test]
fn applying_again_changes_nothing_whatever_the_settings_now_are() {
    let tally = Tally::default();
    seeded(&(updatable(), settings(), settings()), |(manifest, then, now)| {
        let Some(stored) = counted(&manifest, &then, &tally) else { return Ok(()) };
        for applied in [&manifest, &stored] {
            let outcome = update(&stored, applied).with(now.clone()).run_natively();
            prop_assert_eq!((&outcome.response.message, &outcome.object), (&None, &stored));
        }
        Ok(())
    });
    tally.assert_at_least(&EVERY_VERDICT);
}

#[test]
fn a_derived_pool_is_the_largest_that_fits() {
    seeded(&(1..200_u64, 2816..2_000_000_u64), |(cores, limit)| {
        let need = |pool: u64| {
            1408 + pool + ((0.1 * pool as f64) as u64).max(384 * (pool / 1024).clamp(1, cores))
        };
        let outcome =
            create(&worker(&[], NONE, [&cores.to_string(), &format!("{limit}Mi")])).run_natively();
        let pool: u64 = outcome.variables()[1].trim_end_matches('m').parse().unwrap();
        // A pool that is a mebibyte short of a whole executor is rounded up.
        let fitting = if pool.is_multiple_of(1024) { pool - 1 } else { pool };
        prop_assert!(need(fitting) <= limit && limit < need(pool + 1) && pool % 1024 != 1023);
        Ok(())
    });
}

#[test]
fn whatever_is_not_sparks_is_untouched() {
    let leaf = prop_oneof![
        Just(json!(null)),
        any::<i64>().prop_map(Value::from),
        "\\PC{0,8}".prop_map(Value::from)
    ];
    let keys = select(vec![
        "metadata",
        "labels",
        "spec",
        "template",
        "containers",
        "env",
        "name",
        "resources",
        "command",
        "data",
    ]);
    let junk = leaf.prop_recursive(5, 40, 4, move |inner| {
        let members = prop::collection::vec((keys.clone(), inner.clone()), 0..4);
        prop_oneof![1 => prop::collection::vec(inner, 0..3).prop_map(Value::from), 3 => members.prop_map(Value::from_iter)]
    });
    let unlabelled =
        pods().prop_map(|pod| pod.merged(json!({"metadata": {"labels": {"spark-role": null}}})));
    let kinds = select(vec![
        ("", "Pod"),
        ("", "ConfigMap"),
        ("apps", "StatefulSet"),
        ("scheduling.volcano.sh", "PodGroup"),
    ]);
    seeded(
        &(prop_oneof![junk, unlabelled], kinds, settings()),
        |(object, (group, kind), settings)| {
            // Without its label, a worker still has weak signs.
            let settings = settings.merged(json!({"rules": {"role-unclear": "ignore"}}));
            let request = json!({"kind": {"group": group, "kind": kind}, "operation": "CREATE", "object": object});
            replay(&request).with(settings).run_natively().assert_untouched();
            Ok(())
        },
    );
}

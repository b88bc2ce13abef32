//! Each promise in the README, by the words that it starts with, and a test of it.

use std::fs;

use policy_host::fixtures::repository;

use crate::support::*;

macro_rules! promises {
    ($($words:literal => fn $name:ident() $body:block)*) => {
        const TESTED: &[&str] = &[$($words),*];
        $(#[test] fn $name() $body)*
    };
}

#[test]
fn every_promise_has_a_test() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let section = readme.split("\n## ").find(|it| it.starts_with("What it promises")).unwrap();
    let promised: Vec<_> = section.lines().filter_map(|line| line.strip_prefix("- ")).collect();
    assert_eq!(promised.len(), TESTED.len());
    for (promise, words) in promised.iter().zip(TESTED) {
        assert!(promise.starts_with(words), "{promise}");
    }
}

fn stating(requests: [&str; 2], limits: [&str; 2]) -> Value {
    sized_worker().with_container(resources(requests, limits))
}

promises! {
    "It fills in whichever side is missing" => fn fills_and_overwrites_only_a_group() {
        assert_eq!(create(&sized_worker()).run().requests(), ["3", "7680Mi"]);
        assert_eq!(create(&worker(&[], NONE, ["3", "3Gi"])).run().variables(), ["3", "1280m"]);
        let tight = stating(["1", "5Gi"], ["1", "5Gi"]);
        assert_eq!(create(&tight).run().object["spec"], tight["spec"]);
        let small = group(&conf_of(2)).merged(json!({"spec": {"minResources": {"cpu": "1", "memory": "64Gi"}}}));
        assert_eq!(create(&small).run().min_resources(), ["5", "64Gi"]);
    }

    "A fix [fits its namespace]" => fn a_fix_fits_or_is_withheld() {
        let range = json!({"default": {"cpu": "1", "memory": "6Gi"}, "max": {"memory": "6Gi"}});
        let outcome = create(&stateful_set(&sized_worker())).among(&[limit_range(range)]).run();
        assert_eq!((outcome.requests(), outcome.limits()), (["3", ""], ["3", ""]));
    }

    "By default it denies only what cannot work" => fn denies_only_what_cannot_work() {
        assert!(!create(&stating(NONE, ["3", "4Gi"])).run().response.accepted);
        assert_eq!(create(&stating(NONE, ["3", "5Gi"])).run().rules(), ["memory-headroom"]);
        let launcher = scripted("spark-submit --driver-memory 5g job.jar");
        let guessed = create(&launcher.with_container(resources(NONE, ["3", "4Gi"]))).run();
        assert!(guessed.rules().contains(&"memory-over-limit"));
    }

    "Requesting less than Spark hands out" => fn oversubscription_is_deliberate() {
        let modest = create(&stating(["1", "1Gi"], NONE));
        modest.run().assert_untouched();
        let bounded = modest.with(json!({"oversubscription": {"maxCpuRatio": 2}})).run();
        assert!(bounded.denial().starts_with("[oversubscription]"));
    }

    "What would deny a job's pods" => fn denies_early() {
        let pod = executor("2", "4096m", ["2", "4505Mi"], ["", "4505Mi"]);
        for stage in [job_of(2), group(&conf_of(2)), driver_config_map(&conf_of(2)), pod] {
            let outcome = create(&stage).with(json!({"ceilings": {"pod": {"cpu": 1}}})).run();
            assert!(outcome.denial().starts_with("[ceiling]"));
        }
    }

    "With [repairs]" => fn repairs_cap_and_are_off_by_default() {
        let job = create(&dynamic_job(50)).with(repairing());
        assert_eq!(without_notices(&job.run().object)["spec"], dynamic_job(10)["spec"]);
        assert!(!job.with(json!({"repairConf": false})).run().response.accepted);
        for object in [dynamic_job(50), driver_config_map(UNBOUNDED)] {
            assert!(!create(&object).rule("missing-limits", "fix").run().is_patched());
        }
    }

    "A ceiling [counts" => fn an_executor_past_a_ceiling_is_never_denied() {
        for action in ["warn", "fix", "deny"] {
            let settings = json!({"ceilings": {"application": {"executors": 3}}});
            let admission = create(&numbered(4)).with(settings).rule("ceiling", action);
            let outcome = admission.among(&application_of(3)).run();
            assert_eq!(outcome.rules(), ["ceiling"]);
            assert_eq!(outcome.object["metadata"]["labels"][HELD] == "true", action == "fix");
        }
    }

    "Given the cluster's [capacity]" => fn names_the_largest_that_fits() {
        let outcome = create(&group(&conf_of(6)))
            .with(json!({"capacity": {"queues": true}}))
            .among(&[volcano_queue("default", json!({"cpu": 8}))])
            .run();
        assert!(outcome.denial().contains("The largest that fits is the driver and 3 executors"));
    }

    "Scaling, labelling or applying a manifest again" => fn never_restarts() {
        let manifest = stateful_set(&sized_worker());
        let edits = [json!({}), json!({"spec": {"replicas": 5}}), json!({"metadata": {"labels": {"a": "b"}}})];
        for stored in [create(&manifest).run().object, manifest.clone()] {
            for edit in edits.clone() {
                let outcome = update(&stored, &manifest.merged(edit))
                    .with(json!({"headroom": {"factor": 1}}))
                    .run();
                assert_eq!(pod_of(&outcome.object), pod_of(&stored));
            }
        }
    }

    "A pod that is replaced comes back" => fn a_replica_comes_back() {
        let replaced = |pod: &Value| create(&replica(&stateful_set(pod)));
        assert_eq!(replaced(&worker(&[], NONE, ["2", "4Gi"])).run().variables(), ["2", "3072m"]);
        assert_eq!(replaced(&worker(&[], ["2", "4Gi"], NONE)).run().variables(), NONE);
        let tight = replaced(&stating(NONE, ["3", "4Gi"]));
        assert_eq!(tight.run().variables(), ["3", "5g"]);
        assert!(!tight.with(json!({"ceilings": {"pod": {"cpu": 2}}})).run().response.accepted);
    }

    "There is [a way back]" => fn there_is_a_way_back() {
        let stored = create(&stateful_set(&sized_worker())).run().object;
        let back = update(&stored, &restarted(&stored)).with(json!({"enforce": false})).run();
        assert_eq!((back.requests(), record(pod_of(&back.object))), (NONE, Value::Null));
    }

    "One policy serves every team" => fn only_the_namespace_picks_a_profile() {
        let profile = json!({"name": "free", "namespaceLabels": {"tier": "free"}, "settings": {"enforce": false}});
        let admitted = |labels: Value| {
            create(&stating(NONE, ["3", "4Gi"]).labelled("tier", "free"))
                .with(json!({"profiles": [profile]}))
                .among(&[namespace("default", labels)])
                .run()
                .response
                .accepted
        };
        assert_eq!([admitted(json!({"tier": "free"})), admitted(json!({}))], [true, false]);
    }

    "It says which value it could not read" => fn names_what_is_hidden() {
        let secret = json!({"name": POOL, "valueFrom": {"secretKeyRef": {"name": "sizes", "key": "pool"}}});
        let outcome = create(&worker(&[], ["3", ""], ["3", ""]).with_container(json!({"env": [secret]}))).run();
        assert!(outcome.warning("size-hidden").contains(POOL));
        assert_eq!(outcome.requests(), ["3", ""]);
        assert!(outcome.lookups.iter().all(|it| !it.contains("Secret")));
    }
}

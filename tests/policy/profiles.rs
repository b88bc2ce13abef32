//! Which settings a namespace gets, and which profiles are refused at start.

use policy_host::{HostCall, fixtures};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use spark_sizing_policy::{NoCluster, Policy, validate};

use crate::support::*;

/// Over every ceiling that `limited` sets.
fn large_executor(namespace: &str) -> Value {
    executor("4", "2g", ["4", "3Gi"], ["", "3Gi"]).in_namespace(namespace)
}

fn limited(name: &str, selectors: Value) -> Value {
    json!({"name": name, "settings": {"ceilings": {"pod": {"cpu": 2}}}}).merged(selectors)
}

/// The profile that denied it, if any did.
fn denier(outcome: &Outcome) -> Option<&str> {
    let (_, rest) = outcome.response.message.as_ref()?.split_once("profile \"").unwrap();
    rest.split('"').next()
}

#[rstest]
#[case("etl", "etl", true)]
#[case("etl", "etl-2", false)]
#[case("etl", "et", false)]
#[case("*", "etl", true)]
#[case("ml-*", "ml-vision", true)]
#[case("ml-*", "html-docs", false)]
#[case("ml*", "ml", true)]
#[case("*-prod", "a-prod-prod", true)]
#[case("*-prod", "a-prod-eu", false)]
#[case("a*b*c", "axbxbxc", true)]
#[case("a*b*c", "acb", false)]
#[case("ab*ba", "aba", false)]
#[case("a**b", "ab", true)]
fn a_star_stands_for_any_text(#[case] pattern: &str, #[case] name: &str, #[case] holds: bool) {
    let profiles = [limited("team", json!({"namespaces": ["x1", pattern, "x2"]}))];
    let outcome = create(&large_executor(name)).with(json!({"profiles": profiles})).run();
    assert_eq!(denier(&outcome), holds.then_some("team"));
}

/// The definition, which takes exponential time.
fn is_match(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == name,
        Some((start, rest)) => name
            .strip_prefix(start)
            .is_some_and(|name| (0..=name.len()).any(|skipped| is_match(rest, &name[skipped..]))),
    }
}

#[test]
fn every_short_pattern_matches_as_defined() {
    let words = |letters: &str, longest| {
        let longer = |words: &Vec<String>| {
            Some(
                words
                    .iter()
                    .flat_map(|word| letters.chars().map(move |it| format!("{word}{it}")))
                    .collect(),
            )
        };
        std::iter::successors(Some(vec![String::new()]), longer)
            .skip(1)
            .take(longest)
            .flatten()
            .collect::<Vec<_>>()
    };
    let requests = words("ab", 4).into_iter().map(|name| {
        (fixtures::request(&driver_config_map("").in_namespace(&name), None).to_string(), name)
    });
    let requests: Vec<_> = requests.collect();
    for pattern in words("ab*", 5) {
        let policy =
            Policy::new(&json!({"profiles": [{"name": "a", "namespaces": [pattern]}]}).to_string())
                .unwrap();
        for (request, name) in &requests {
            let is_chosen = policy.review(request, &NoCluster).profile().is_some();
            assert_eq!(is_chosen, is_match(&pattern, name), "{pattern} on {name}");
        }
    }
}

fn site() -> Value {
    json!({"profiles": [
        limited("named", json!({"namespaces": ["etl"]})),
        limited("both", json!({"namespaceLabels": {"tier": "batch"}, "namespaces": ["ml-*"]})),
        limited("shadowed", json!({"namespaces": ["etl", "web"], "namespaceLabels": {}})),
        limited("labelled", json!({"namespaceLabels": {"tier": "batch", "gpu": ""}, "namespaces": []})),
        limited("late", json!({"namespaces": ["*-dev"], "namespaceLabels": null})),
    ]})
}

#[rstest]
#[case::the_first_of_two("etl", json!({"tier": "batch", "gpu": ""}), Some("named"), 0)]
#[case::both_selectors("ml-a", json!({"tier": "batch"}), Some("both"), 1)]
#[case::the_name_alone("ml-a", json!({"tier": "web"}), None, 1)]
#[case::past_a_profile_whose_names_fail("web", json!({"tier": "batch"}), Some("shadowed"), 0)]
#[case::every_label("other", json!({"tier": "batch", "gpu": "", "x": "y"}), Some("labelled"), 1)]
#[case::one_label_of_two("other", json!({"tier": "batch"}), None, 1)]
#[case::labels_before_a_name("a-dev", json!({"tier": "batch", "gpu": ""}), Some("labelled"), 1)]
#[case::a_name_after_labels("ml-dev", json!(null), Some("late"), 1)]
fn the_first_profile_whose_selectors_all_hold_applies(
    #[case] name: &str,
    #[case] labels: Value,
    #[case] profile: Option<&str>,
    #[case] lookups: usize,
) {
    let outcome =
        create(&large_executor(name)).with(site()).among(&[namespace(name, labels)]).run();
    assert_eq!(denier(&outcome), profile);
    assert_eq!(outcome.lookups, vec![format!("Namespace {name}"); lookups]);
}

#[test]
fn nothing_on_a_workload_picks_a_profile() {
    let pod = large_executor("ml-a").labelled("tier", "batch").annotated("tier", "batch");
    let outcome = create(&pod).with(site()).among(&[namespace("ml-a", json!({}))]).run();
    outcome.assert_untouched();
}

#[rstest]
#[case(pod(json!({})))]
#[case(stateful_set(&pod(json!({}))))]
#[case(config_map(json!({"a": "b"})))]
#[case(bare_group("training"))]
fn what_is_not_sparks_needs_no_namespace(#[case] object: Value) {
    for admission in [create(&object), update(&object, &object)] {
        let outcome = admission.with(site()).failing(HostCall::not_granted).run();
        outcome.assert_untouched();
        assert_eq!(outcome.lookups, [""; 0]);
    }
}

#[test]
fn a_group_that_turns_out_not_to_be_sparks_gets_no_warning() {
    let outcome = create(&bare_group("training-1-podgroup")).with(site()).among(&[]).run();
    outcome.assert_untouched();
}

#[test]
fn a_denial_names_its_profile_and_is_otherwise_the_same() {
    let pod = large_executor("etl");
    let flat = create(&pod).with(json!({"ceilings": {"pod": {"cpu": 2}}})).run();
    let outcome = create(&pod).with(site()).among(&[]).run();
    let place = "[ceiling] container \"executor\": ";
    assert_eq!(
        outcome.denial(),
        flat.denial().replace(place, &format!("{place}profile \"named\": "))
    );
}

#[rstest]
#[case(HostCall::not_granted, "(access not granted)")]
#[case(HostCall::not_found, "(not found)")]
#[case(|_: &HostCall| "timed out".to_owned(), "(the look-up failed)")]
fn without_its_namespace_the_top_level_only_warns(
    #[case] failure: fn(&HostCall) -> String,
    #[case] cause: &str,
) {
    let top_level = json!({"ceilings": {"pod": {"cpu": 3}}, "rules": {"missing-limits": "fix"}});
    let admission = create(&large_executor("ml-dev")).with(top_level);
    let outcome = admission.clone().with(site()).failing(failure).run();
    let unenforced = admission.with(json!({"enforce": false})).run();

    let warnings = outcome.warnings();
    let start = format!(
        "[profile-unknown] Namespace \"ml-dev\" {cause} cannot be read, so the top-level settings apply with enforce: false."
    );
    assert!(warnings[0].starts_with(&start), "{warnings:?}");
    assert_eq!(warnings[1..], unenforced.warnings());
    assert_eq!(outcome.rules(), ["profile-unknown", "missing-limits", "ceiling"]);
    assert_eq!(outcome.object["spec"], large_executor("ml-dev")["spec"]);
}

#[test]
fn the_order_and_spacing_of_a_payload_change_nothing() {
    let request = fixtures::request(&worker(&[(CORES, "4"), (POOL, "4g")], NONE, NONE), None);
    let settings = r#"{"profiles": [{"settings": {"headroom": {"factor": 1}},
        "n\u0061mespaces": ["d\u0065f*"], "name": "a"}], "headroom": {"minimum": "1Gi"}}"#;
    let flat = json!({"headroom": {"factor": 1, "minimum": "1Gi"}});
    let expected = validate(&fixtures::payload(&request, &flat), &NoCluster);
    assert!(expected.contains(r#""memory":"10240Mi""#), "{expected}");
    for payload in [
        format!(r#" {{ "request" : {request} , "settings" : {settings} }} "#),
        format!(r#"{{"settings": {settings}, "request": {request}}}"#),
        format!(r#"{{"request": {request}, "other": 1, "settings": {settings}}}"#),
        format!(r#"{{"request": {request}, "settings": {settings}, "other": 1}}"#),
    ] {
        assert_eq!(validate(&payload, &NoCluster), expected, "{payload}");
    }
}

/// Each of these keys is left out, `null` or one of its values. A whole map may be `null` too.
fn layer(shape: &Value) -> BoxedStrategy<Value> {
    let Some(keys) = shape.as_object() else {
        return prop::sample::select(shape.as_array().unwrap().clone()).boxed();
    };
    let member = |(key, shape): (&String, &Value)| {
        let value = prop_oneof![1 => Just(Value::Null), 5 => layer(shape)];
        prop::option::weighted(0.7, (Just(key.clone()), value))
    };
    let members: Vec<_> = keys.iter().map(member).collect();
    members.prop_map(|members| members.into_iter().flatten().collect::<Value>()).boxed()
}

#[test]
fn a_profile_equals_its_merged_settings_written_flat() {
    let shape = json!({
        "enforce": [true, true, false],
        "repairConf": [true, false],
        "rules": {"ceiling": ["warn", "deny"], "missing-limits": ["fix", "deny"], "worker-unsized": ["fix", "ignore"]},
        "oversubscription": {"maxCpuRatio": [1, 8], "maxMemoryRatio": [1, 4]},
        "dynamicAllocation": {"reserve": ["annotated", "max", "initial"], "reserveAnnotations": [[], ["a/b"], [RESERVE]]},
        "headroom": {"factor": [0, 0.5], "nonJvmFactor": [0.4], "minimum": [0, "1Gi"]},
        "standalone": {"executorMemory": ["2Gi"], "defaultWorker": {"cores": [2, 3], "memory": ["4Gi"]}},
        "ceilings": {"pod": {"cpu": [2, 16], "memory": ["4Gi", "1Ti"]}, "application": {"executors": [2, 50]}},
    });
    let objects = [
        worker(&[], NONE, NONE),
        stateful_set(&worker(&[(CORES, "4"), (POOL, "8g")], ["1", ""], NONE)),
        large_executor("default"),
        group(DYNAMIC).annotated(RESERVE, "true"),
        driver_config_map(DYNAMIC),
        kubeflow(json!({"type": "Python", "executor": {"instances": 4, "memory": "4g"}})),
    ];
    let tally = Tally::default();
    let config = Config { cases: 150, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let result = runner.run(&(layer(&shape), layer(&shape)), |(top_level, own)| {
        // A JSON merge patch is the same overlay: a list replaces, and `null` removes.
        let flat = top_level.merged(own.clone());
        let mut layered = top_level.clone();
        layered["profiles"] = json!([
            limited("other", json!({"namespaces": ["other"]})),
            {"name": "own", "namespaces": ["default"], "settings": own},
        ]);
        let policies =
            [&layered, &flat, &top_level].map(|it| Policy::new(&it.to_string()).unwrap());
        for object in &objects {
            let request = fixtures::request(object, None);
            let [layered, flat, top_level] = [&layered, &flat, &top_level]
                .map(|settings| validate(&fixtures::payload(&request, settings), &NoCluster));
            prop_assert_eq!(&layered.replace(r#"profile \"own\": "#, ""), &flat);
            tally.count_if(flat != top_level, "changed by the profile");
            tally.count_if(layered != flat, "denied");

            let [layered, flat, _] =
                policies.each_ref().map(|it| it.review(&request.to_string(), &NoCluster));
            prop_assert_eq!((layered.profile(), flat.profile()), (Some("own"), None));
            prop_assert_eq!(json!(layered.sum()), json!(flat.sum()));
            let held = [layered, flat].map(|it| format!("{:?}", it.reservation()));
            prop_assert_eq!(&held[0], &held[1]);
        }
        Ok(())
    });
    result.unwrap();
    tally.assert_at_least(&[("changed by the profile", 200), ("denied", 50)]);
}

fn third(profile: Value) -> Value {
    let valid = |name| json!({"name": name, "namespaces": [name]});
    json!({"profiles": [valid("a"), valid("b"), valid("c").merged(profile)]})
}

#[rstest]
#[case(json!({"profiles": {}}), "profiles: invalid type: map, expected a sequence")]
#[case(json!({"profiles": ["a"]}), "profiles[0]: must be a map, not \"a\"")]
#[case(json!({"profiles": vec![json!({}); 257]}), "profiles: must have at most 256 items, not 257")]
#[case(third(json!({"namespace": "c"})), "profiles[2].namespace: unknown field `namespace`, expected one of `name`, `namespaces`, `namespaceLabels`, `jobs`, `until`, `settings`")]
#[case(third(json!({"name": null})), "profiles[2]: missing field `name`")]
#[case(third(json!({"name": "b"})), "profiles[2].name: \"b\" also names profiles[1]")]
#[case(third(json!({"name": "a b"})), "profiles[2].name: must be up to 63 letters, digits, dashes, dots and underscores, not \"a b\"")]
#[case(third(json!({"namespaces": null})), "profiles[2].namespaces: is required unless there are namespaceLabels")]
#[case(third(json!({"namespaces": [], "namespaceLabels": {}})), "profiles[2].namespaces: is required unless there are namespaceLabels")]
#[case(third(json!({"namespaces": "c"})), "profiles[2].namespaces: invalid type: string \"c\", expected a sequence")]
#[case(third(json!({"namespaces": ["c", "ml-.*"]})), "profiles[2].namespaces[1]: must be a namespace's name as a string, in which * stands for any text, not \"ml-.*\"")]
#[case(third(json!({"namespaces": [7]})), "profiles[2].namespaces[0]: must be a namespace's name as a string, in which * stands for any text, not 7")]
#[case(third(json!({"namespaces": vec!["c"; 257]})), "profiles[2].namespaces: must have at most 256 items, not 257")]
#[case(third(json!({"namespaceLabels": (0..257).map(|n| (format!("k{n}"), "v")).collect::<Value>()})), "profiles[2].namespaceLabels: must have at most 256 items, not 257")]
#[case(third(json!({"namespaceLabels": {"tier": "batch"}})).merged(json!({"lookups": false})), "profiles[2].namespaceLabels: needs lookups: true, to read the Namespace")]
#[case(third(json!({"namespaceLabels": {"gpu": true}})), "profiles[2].namespaceLabels.gpu: must be a label's value as a string, not true")]
#[case(third(json!({"namespaceLabels": {"tier": "b*"}})), "profiles[2].namespaceLabels.tier: must be a label's value as a string, not \"b*\"")]
#[case(third(json!({"namespaceLabels": {"a b": "c"}})), "profiles[2].namespaceLabels.a b: is not a label's key")]
#[case(third(json!({"settings": []})), "profiles[2].settings: must be a map, not []")]
#[case(third(json!({"settings": {"mutate": true}})), "profiles[2].settings.mutate: can be set only at the top level")]
#[case(third(json!({"settings": {"profiles": []}})), "profiles[2].settings.profiles: can be set only at the top level")]
#[case(json!({"profiles": [{"name": "a", "namespaces": ["a"], "settings": {"lookups": null}}]}), "profiles[0].settings.lookups: can be set only at the top level")]
#[case(third(json!({"settings": {"ceilings": {"pods": {}}}})), "profiles[2].settings.ceilings.pods: unknown field `pods`, expected one of `pod`, `application`, `cluster`")]
#[case(third(json!({"settings": {"ceilings": {"pod": {"cpu": 0}}}})), "profiles[2].settings.ceilings.pod.cpu: must be a Kubernetes quantity above 0, such as 4 or 500m, not 0")]
#[case(third(json!({"settings": {"standalone": {"defaultWorker": {"memory": "4Pi"}}}})), "profiles[2].settings.standalone.defaultWorker.memory: must be under 2Pi, the most that a worker can offer")]
#[case(third(json!({"settings": {"enforce": true}})).merged(json!({"enforce": 0})), "enforce: invalid type: integer `0`, expected a boolean")]
fn a_wrong_profile_is_refused_with_its_path(#[case] settings: Value, #[case] message: &str) {
    let json = settings.to_string();
    assert_eq!(MODULE.settings_error(&settings).unwrap().as_deref(), Some(message));
    assert_eq!(Policy::new(&json).unwrap_err().to_string(), message);
}

#[test]
fn escapes_and_white_space_in_other_profiles_are_passed_over() {
    let settings = serde_json::to_string_pretty(&site()).unwrap().replace("pod", r"p\u006fd");
    let request = fixtures::request(&large_executor("web"), None).to_string();
    let policy = Policy::new(&settings.replace("shadowed", r"sh\u0061dowed").replacen(
        '{',
        r#"{"lookups": true,"#,
        1,
    ));
    assert_eq!(policy.unwrap().review(&request, &NoCluster).profile(), Some("shadowed"));
}

#[test]
fn of_a_setting_given_twice_the_last_counts() {
    let policy = |settings: &str| {
        Policy::new(&format!(
            r#"{{"profiles": [{{"name": "a", "namespaces": ["a"], "settings": {settings}}}]}}"#
        ))
    };
    assert_eq!(
        policy(r#"{"enforce": true, "enforce": false}"#).unwrap(),
        policy(r#"{"enforce": false}"#).unwrap()
    );
}

#[test]
fn the_most_profiles_with_the_most_patterns_are_served() {
    let profile = |team| {
        let patterns: Vec<_> = (0..256).map(|index| format!("t{team}-{index}-*")).collect();
        limited(&format!("t{team}"), json!({"namespaces": patterns}))
    };
    let settings = json!({"profiles": (0..256).map(profile).collect::<Value>()});
    assert_eq!(MODULE.settings_error(&settings).unwrap(), None);
    let outcome = create(&large_executor("t255-255-a")).with(settings).run();
    assert_eq!(denier(&outcome), Some("t255"));
}

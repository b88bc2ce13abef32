//! What must hold after every step of a seeded sample of sequences.

use proptest::prelude::*;
use proptest::sample::select;

use super::kubectl::{METHODS, pruned};
use super::*;
use crate::random::seeded;

/// The values are those that the policy fills for one another, so that they often coincide.
fn manifests() -> impl Strategy<Value = Value> {
    let variables = (select(vec!["", "", "2", "3", "limit"]), select(vec!["", "", "2g", "1280m"]));
    let requests = (select(vec!["", "", "2"]), select(vec!["", "", "3Gi"]));
    let limits = (select(vec!["", "", "2", "3"]), select(vec!["", "", "3Gi", "4224Mi"]));
    (variables, requests, limits, prop::bool::weighted(0.2)).prop_map(
        |((cores, pool), requests, limits, is_wrapped)| {
            let literal = |name, value| json!({"name": name, "value": value});
            let cores = match cores {
                "limit" => {
                    container(&cores_from_the_limit(&set(&[], NONE, NONE)))["env"][0].clone()
                }
                cores => literal(CORES, cores),
            };
            let mut env = vec![cores, literal(POOL, pool)];
            env.retain(|variable| variable["value"] != "");
            let manifest = set(&[], requests.into(), limits.into());
            let manifest = manifest.with_container(json!({"env": env}));
            if is_wrapped { wrapped(&manifest) } else { manifest }
        },
    )
}

/// By the names that the record uses.
fn sizes(object: &Value) -> Vec<(String, Value)> {
    let container = pruned(container(object));
    let variables = container["env"].as_array().into_iter().flatten();
    let mut sizes: Vec<_> =
        variables.map(|it| (it["name"].as_str().unwrap().to_owned(), it.clone())).collect();
    for (side, amounts) in container["resources"].as_object().into_iter().flatten() {
        let amounts = amounts.as_object().unwrap().iter();
        sizes.extend(amounts.map(|(name, amount)| (format!("{side}.{name}"), amount.clone())));
    }
    sizes.sort_by(|one, other| one.0.cmp(&other.0));
    sizes
}

#[test]
fn any_sequence_keeps_what_is_stated_and_then_settles() {
    let tally = Tally::default();
    let kinds = select(vec!["StatefulSet", "Deployment", "DaemonSet"]);
    let sequences = (kinds, select(METHODS.to_vec()), prop::collection::vec(manifests(), 2..5));
    seeded(&sequences, |(kind, method, manifests)| {
        let mut live = Live::default();
        live.is_native = true;
        for manifest in manifests.iter().map(|it| it.merged(json!({"kind": kind}))) {
            let earlier = live.object.as_ref().map(|it| pod_of(it)["metadata"].to_string());
            let outcome = live.apply(method, &manifest);
            tally.count_verdict(&outcome);
            if !outcome.response.accepted {
                continue;
            }
            let stored = sizes(&outcome.object);
            for (name, value) in sizes(&manifest) {
                let text = value.get("value").unwrap_or(&value);
                let recorded = format!(r#"\"{name}\":\"{}\""#, text.as_str().unwrap_or_default());
                let was_filled = earlier.as_ref().is_some_and(|it| it.contains(&recorded));
                tally.count_if(was_filled, "stated as it was filled");
                prop_assert!(stored.contains(&(name, value)));
            }
            live.assert_settled(&manifest);

            // Where every size can be seen, the steps before leave no trace but a size that ran.
            let fresh = create(&manifest).run_natively();
            if manifest != wrapped(&manifest)
                && fresh.response.accepted
                && !fresh.rules().contains(&"size-hidden")
            {
                let ([cores, pool], [new_cores, new_pool]) =
                    (outcome.variables(), fresh.variables());
                if [cores, pool] == [new_cores, new_pool] {
                    tally.count("as if new");
                    prop_assert_eq!(stored, sizes(&fresh.object));
                } else {
                    tally.count("as large as it ran");
                    let size = |pool: &str| pool.trim_end_matches('m').parse::<u64>().ok();
                    let is_left = (cores.is_empty() && cores != new_cores) || pool.is_empty();
                    prop_assert!(is_left || (cores == new_cores && size(pool) > size(new_pool)));
                }
            }
        }
        Ok(())
    });
    tally.assert_at_least(&[
        ("patched", 1000),
        ("unchanged", 200),
        ("stated as it was filled", 100),
        ("as if new", 1000),
        ("as large as it ran", 10),
    ]);
}

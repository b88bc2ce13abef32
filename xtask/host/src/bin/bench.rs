//! What a request costs, beside two baselines measured in the same run. Fails if a target is missed.
//!
//! The targets are in fuel and bytes, which do not vary from run to run. Time is only reported.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use policy_host::fixtures::{self, Capture};
use policy_host::large::SHAPES;
use policy_host::limits::{MOST_FUEL, strains};
use policy_host::meter::{Cost, Meter};
use policy_host::profiles;
use serde_json::{Value, json};

const RUNS: usize = 301;
const MODULE_BYTES: u64 = 1_300_000;
const PROFILES_FUEL: u64 = 5_000_000;
const MEMORY_BYTES: usize = 64 << 20;
const USUAL_BYTES: usize = 10_000;
const LARGEST_BYTES: usize = 3_000_000;

struct Case {
    name: &'static str,
    request: Value,
    settings: Value,
    is_patched: bool,
    most_fuel: Option<u64>,
}

fn main() -> Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let [empty, typed] = paths.as_slice() else { bail!("usage: bench EMPTY.wasm TYPED.wasm") };
    let module = fixtures::repository("annotated-policy.wasm");
    let meters = [Meter::load(&module)?, Meter::load(empty)?, Meter::load(typed)?];

    let mut missed = usual_requests(&meters)?;
    missed.extend(requests_under_profiles(&meters[0])?);
    missed.extend(growing_requests(&meters[0])?);
    missed.extend(requests_at_a_limit(&meters[0])?);
    let bytes = module.metadata()?.len();
    let kilobytes = |path: &PathBuf| path.metadata().map(|metadata| metadata.len() / 1000);
    println!(
        "\nModule: {} KB (empty {} KB, typed {} KB)",
        bytes / 1000,
        kilobytes(empty)?,
        kilobytes(typed)?
    );
    missed.extend((bytes > MODULE_BYTES).then(|| "module size".to_owned()));
    ensure!(missed.is_empty(), "targets missed: {}", missed.join(", "));
    Ok(())
}

fn cases() -> Result<Vec<Case>> {
    let executor = Capture::load("jvm-defaults")?.requests.pop().context("no executor")?;
    let config_map = Capture::load("volcano-dynamic")?.first("ConfigMap")?;
    let mut other = executor.clone();
    other["object"]["metadata"]["labels"] = json!({"app": "web"});
    let example =
        |name| Ok::<_, anyhow::Error>(fixtures::request(&fixtures::example(name)?[0], None));
    let case = |name, request, is_patched, most_fuel| Case {
        name,
        request,
        settings: json!({}),
        is_patched,
        most_fuel,
    };
    Ok(vec![
        case("Clean executor", executor.clone(), false, Some(336_000)),
        case("The same pod, not Spark's", other, false, Some(300_000)),
        Case {
            settings: json!({"rules": {"missing-limits": "fix"}}),
            ..case("The same executor, patched", executor, true, Some(1_500_000))
        },
        case("Worker StatefulSet, patched", example("worker-sized")?, true, None),
        case("PodGroup, patched", example("podgroup-dynamic")?, true, None),
        case("Driver's ConfigMap", config_map.clone(), false, None),
        Case {
            settings: json!({
                "repairConf": true,
                "rules": {"ceiling": "fix"},
                "ceilings": {"application": {"cpu": 9}},
            }),
            ..case("The same, repaired", config_map, true, Some(2_700_000))
        },
    ])
}

fn usual_requests(meters: &[Meter; 3]) -> Result<Vec<String>> {
    println!(
        "{:<28} {:>8} {:>8} {:>8} {:>8} {:>8} {:>8} {:>8} {:>8}",
        "Request", "fuel", "target", "empty", "typed", "time", "x empty", "x typed", "memory"
    );
    let mut missed = Vec::new();
    for case in cases()? {
        let payload = fixtures::payload(&case.request, &case.settings);
        let mut costs: [Vec<Cost>; 3] = Default::default();
        for _ in 0..RUNS {
            for (meter, costs) in meters.iter().zip(&mut costs) {
                costs.push(meter.validate(payload.as_bytes())?);
            }
        }
        let [ours, empty, typed] = costs.map(median);
        let response = &ours.response;
        ensure!(
            response.accepted && response.mutated_object.is_some() == case.is_patched,
            "{}: {response:?}",
            case.name
        );
        ensure!(
            case.is_patched || case.most_fuel.is_none() || ours.lookups == 0,
            "{}: made a look-up",
            case.name
        );
        println!(
            "{:<28} {:>8} {:>8} {:>8} {:>8} {:>8} {:>8.2} {:>8.2} {:>8}",
            case.name,
            thousands(ours.fuel),
            case.most_fuel.map(thousands).unwrap_or_default(),
            thousands(empty.fuel),
            thousands(typed.fuel),
            milliseconds(ours.time),
            ours.time.div_duration_f64(empty.time),
            ours.time.div_duration_f64(typed.time),
            mebibytes(ours.memory_bytes),
        );
        missed
            .extend(case.most_fuel.filter(|most| ours.fuel > *most).map(|_| case.name.to_owned()));
    }
    Ok(missed)
}

/// What profiles add to a clean executor, beyond the same bytes under a key that is skipped.
fn requests_under_profiles(meter: &Meter) -> Result<Vec<String>> {
    println!(
        "\n{:<28} {:>8} {:>8} {:>8} {:>8} {:>9}",
        "Executor, 100 profiles", "fuel", "skipped", "added", "target", "not Spark"
    );
    let executor = Capture::load("jvm-defaults")?.requests.pop().context("no executor")?;
    let mut other = executor.clone();
    other["object"]["metadata"]["labels"] = json!({"app": "web"});
    let mut missed = Vec::new();
    for site in profiles::sites() {
        let cost = site.cost(meter, &executor)?;
        let skipped = site.cost_of_skipping(meter, &executor)?;
        let added = cost.fuel.saturating_sub(skipped.fuel);
        let [fuel, skipped, shown, target, other] =
            [cost.fuel, skipped.fuel, added, PROFILES_FUEL, site.cost(meter, &other)?.fuel]
                .map(thousands);
        println!("{:<28} {fuel:>8} {skipped:>8} {shown:>8} {target:>8} {other:>9}", site.name);
        site.check_choice(meter, &executor)?;
        missed.extend((added > PROFILES_FUEL).then_some(site.name));
    }
    Ok(missed)
}

/// Growth is linear if ten times the bytes cost little more than ten times the fuel.
fn growing_requests(meter: &Meter) -> Result<Vec<String>> {
    println!(
        "\n{:<28} {:>10} {:>10} {:>7} {:>8} {:>12} {:>10} {:>9} {:>10} {:>9}",
        "Grown in",
        "10 KB",
        "100 KB",
        "growth",
        "memory",
        "3 MB",
        "time",
        "memory",
        "resize",
        "memory"
    );
    let settings = json!({"rules": {"missing-limits": "fix", "memory-headroom": "fix"}});
    let mut missed = Vec::new();
    for shape in SHAPES {
        let measure = |request| meter.validate(fixtures::payload(&request, &settings).as_bytes());
        let cost = |bytes| measure(shape.request(bytes));
        let resize = shape.resize(LARGEST_BYTES).map(measure).transpose()?;
        let (usual, tenfold, largest) =
            (cost(USUAL_BYTES)?, cost(USUAL_BYTES * 10)?, cost(LARGEST_BYTES)?);
        let growth = tenfold.fuel as f64 / usual.fuel as f64;
        println!(
            "{:<28} {:>10} {:>10} {growth:>7.1} {:>8} {:>12} {:>10} {:>9} {:>10} {:>9}",
            shape.name,
            thousands(usual.fuel),
            thousands(tenfold.fuel),
            mebibytes(tenfold.memory_bytes),
            thousands(largest.fuel),
            milliseconds(largest.time),
            mebibytes(largest.memory_bytes),
            resize.as_ref().map(|cost| milliseconds(cost.time)).unwrap_or_default(),
            resize.as_ref().map(|cost| mebibytes(cost.memory_bytes)).unwrap_or_default(),
        );
        let is_linear = growth <= 12.0 && largest.fuel <= tenfold.fuel * 45;
        let fits = resize.iter().chain([&largest]).all(|cost| cost.memory_bytes <= MEMORY_BYTES);
        missed.extend((!is_linear || !fits).then(|| shape.name.to_owned()));
    }
    Ok(missed)
}

fn requests_at_a_limit(meter: &Meter) -> Result<Vec<String>> {
    println!(
        "\n{:<28} {:>8} {:>12} {:>10} {:>9} {:>12} {:>10} {:>9}",
        "At a limit", "look-ups", "fuel", "time", "memory", "resize", "time", "memory"
    );
    let mut missed = Vec::new();
    for strain in strains() {
        let costs = [strain.create(meter)?, strain.resize(meter)?];
        print!("{:<28} {:>8}", strain.name, costs[0].lookups);
        for cost in &costs {
            let (time, memory) = (milliseconds(cost.time), mebibytes(cost.memory_bytes));
            print!(" {:>12} {time:>10} {memory:>9}", thousands(cost.fuel));
        }
        println!();
        let fits = |cost: &Cost| cost.fuel <= MOST_FUEL && cost.memory_bytes <= MEMORY_BYTES;
        missed.extend((!costs.iter().all(fits)).then(|| strain.name.to_owned()));
    }
    Ok(missed)
}

fn median(mut costs: Vec<Cost>) -> Cost {
    costs.sort_by_key(|cost| cost.time);
    costs.swap_remove(costs.len() / 2)
}

fn thousands(fuel: u64) -> String {
    format!("{} k", fuel.div_ceil(1000))
}

fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1000.0)
}

fn mebibytes(bytes: usize) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

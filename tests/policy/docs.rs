//! The docs' examples, tables and links are true.

use std::fs;
use std::path::PathBuf;

use policy_host::fixtures::repository;
use spark_sizing_policy::finding::Rule;
use spark_sizing_policy::limits;
use spark_sizing_policy::settings::Settings;

use crate::support::*;

fn page(name: &str) -> String {
    fs::read_to_string(repository(name)).unwrap()
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.chain([repository("README.md")])
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// The fenced blocks in this language, without the indentation of their list item.
fn blocks(text: &str, language: &str) -> Vec<String> {
    let mut lines = text.lines();
    let mut found = Vec::new();
    while let Some(fence) = lines.find(|line| line.trim() == format!("```{language}")) {
        let indent = fence.find('`').unwrap();
        let body = lines.by_ref().take_while(|line| line.trim() != "```");
        found.push(
            body.map(|line| format!("{}\n", line.get(indent..).unwrap_or_default())).collect(),
        );
    }
    found
}

/// The cells of each row in the table with this first heading.
fn table(text: &str, heading: &str) -> Vec<Vec<String>> {
    let rows = text.lines().skip_while(|line| !line.starts_with(&format!("| {heading} |"))).skip(2);
    let cells =
        |row: &str| row.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect();
    rows.take_while(|line| line.starts_with('|')).map(cells).collect()
}

#[test]
fn console_examples_show_real_output() {
    let examples: Vec<String> =
        pages().iter().flat_map(|(_, text)| blocks(text, "console")).collect();
    assert!(examples.len() >= 4);
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap();
        let arguments: Vec<&str> =
            command.strip_prefix("$ spark-sizing ").unwrap().split(' ').collect();
        let output = run_in(&repository(""), &arguments).stdout;
        // A line of three dots stands for any lines.
        let rest = shown
            .split("...\n")
            .try_fold(output.as_str(), |rest, part| Some(rest.split_once(part)?.1));
        assert!(
            rest.is_some_and(|rest| rest.is_empty() || shown.ends_with("...\n")),
            "{command} prints:\n{output}"
        );
    }
}

#[test]
fn every_rule_is_listed_in_order_and_has_a_section() {
    let text = page("docs/rules.md");
    let row = |rule: &Rule| {
        [
            &*format!("[`{0}`](#{0})", rule.id()),
            rule.default_action().name(),
            if rule.has_fix() { "yes" } else { "" },
        ]
        .map(str::to_owned)
    };
    assert_eq!(table(&text, "Rule"), Rule::ALL.iter().map(row).collect::<Vec<_>>());
    let sections: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert_eq!(sections, Rule::ALL.iter().map(|rule| rule.id()).collect::<Vec<_>>());
}

#[test]
fn the_documented_defaults_are_the_defaults() {
    let shown: Value =
        serde_saphyr::from_str(&blocks(&page("docs/settings.md"), "yaml")[0]).unwrap();
    assert_eq!(Settings::parse(&shown.to_string()).unwrap(), Settings::parse("{}").unwrap());
}

#[test]
fn the_rollout_guides_settings_are_valid_files() {
    let examples = blocks(&page("docs/rollout.md"), "yaml");
    assert_eq!(examples.len(), 2);
    for settings in examples {
        let run = check("--policy settings.yaml -", &[("settings.yaml", settings)]);
        assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    }
}

#[test]
fn the_worker_table_is_what_the_policy_writes() {
    let rows = table(&page("docs/arithmetic.md"), "Cores");
    assert_eq!(rows.len(), 5);
    for row in rows {
        let variables: Vec<_> = [(CORES, &*row[0]), (POOL, &*row[1])]
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .collect();
        let outcome = create(&worker(&variables, NONE, [&row[2], &row[3]])).run();
        assert!(outcome.warnings()[0].ends_with(&format!("The policy set {}.", row[4])), "{row:?}");
    }
}

#[test]
fn the_walkthroughs_template_gets_the_reservation_shown() {
    let text = page("docs/reservations.md");
    let outcome = create(&serde_saphyr::from_str(&blocks(&text, "yaml")[0]).unwrap()).run();
    let [cpu, memory] = outcome.min_resources();
    assert!(text.contains(&format!("shows `cpu: \"{cpu}\"` and `memory: {memory}`")));
}

#[test]
fn the_documented_limits_are_the_limits() {
    let stated: Vec<usize> = table(&page("docs/performance.md"), "Limit on")
        .iter()
        .map(|row| row[1].replace(',', "").parse().unwrap())
        .collect();
    use limits::*;
    assert_eq!(
        stated,
        [
            CONF_BYTES,
            EXPANSION_BYTES,
            NESTING,
            LOOKUPS,
            LIST_ITEMS,
            RESOURCE_KINDS,
            FINDINGS,
            WARNING_BYTES,
            FINDING_BYTES
        ]
    );
}

#[test]
fn links_lead_somewhere() {
    for (path, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let target = fs::read_to_string(&target)
                .unwrap_or_else(|_| panic!("{link} in {}", path.display()));
            let slug = |heading: &str| {
                heading
                    .trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(['\'', ','], "")
                    .replace(' ', "-")
            };
            assert!(
                anchor.is_empty()
                    || target.lines().any(|line| line.starts_with('#') && slug(line) == anchor),
                "{link} in {}",
                path.display()
            );
        }
    }
}

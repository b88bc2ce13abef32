//! The docs' examples, tables and links are true.

use std::fs;
use std::path::PathBuf;

use policy_host::fixtures::repository;
use spark_sizing_policy::Policy;

use crate::support::*;

fn page(name: &str) -> String {
    fs::read_to_string(repository(name)).unwrap()
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.chain(["README.md", "CHANGELOG.md"].map(repository))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

#[test]
fn console_examples_show_real_output() {
    let examples: Vec<String> =
        pages().iter().flat_map(|(_, text)| code_blocks(text, "console")).collect();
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
fn the_documented_defaults_are_the_defaults() {
    let blocks = code_blocks(&page("docs/settings.md"), "yaml");
    let shown: Value = serde_saphyr::from_str(blocks.last().unwrap()).unwrap();
    assert_eq!(Policy::new(&shown.to_string()).unwrap(), Policy::new("{}").unwrap());
}

#[test]
fn the_worker_table_is_what_the_policy_writes() {
    let rows = table(&page("docs/arithmetic.md"), "Cores");
    assert_eq!(rows.len(), 6);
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
    let example = code_blocks(&text, "console").remove(0);
    let mut template: Value = serde_saphyr::from_str(example.split_once('\n').unwrap().1).unwrap();
    template["spec"]["minResources"].take();
    let outcome = create(&template).run();
    let [cpu, memory] = outcome.min_resources();
    assert!(text.contains(&format!("shows `cpu: \"{cpu}\"` and `memory: {memory}`")));
}

#[test]
fn links_lead_somewhere() {
    for (path, text) in pages() {
        for link in links(&text).iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let target = fs::read_to_string(&target)
                .unwrap_or_else(|_| panic!("{link} in {}", path.display()));
            let slug = |heading: &String| {
                heading.to_lowercase().replace(['\'', ','], "").replace(' ', "-")
            };
            assert!(
                anchor.is_empty() || headings(&target).iter().any(|it| slug(it) == anchor),
                "{link} in {}",
                path.display()
            );
        }
    }
}

//! Which template makes which file.

use std::fs;

use anyhow::{Context, Result};
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value, context};
use spark_sizing_policy::catalogue::{LookupPurpose, Patched};
use spark_sizing_policy::{Rule, rules};
use xtask::fixtures::repository;

use crate::package::Package;
use crate::policies::{self, BUILT_IN, grants, lookups, policies};
use crate::{chart_schema, settings};

/// Each comes from the template of the same path. artifacthub-pkg.yml includes the form.
const WHOLE: [&str; 11] = [
    "deploy/capacity-queues/kustomization.yaml",
    "deploy/capacity-queues/rbac.yaml",
    "deploy/chart/Chart.yaml",
    "deploy/chart/conditions.yaml",
    "deploy/chart/lookups.yaml",
    "deploy/chart/targets.yaml",
    "deploy/kustomization.yaml",
    "deploy/repairs/kustomization.yaml",
    "metadata.yml",
    "policy.yaml",
    "questions-ui.yml",
];

/// These are written by hand, down to the line that holds [`MARKER`].
const BELOW_MARKER: [&str; 4] =
    ["artifacthub-pkg.yml", "deploy/chart/values.yaml", "docs/rules.md", "docs/settings.md"];
const MARKER: &str = "writes the rest";

/// The integrations whose policies are in policy.yaml.
const INSTALLED_FIRST: [&str; 2] = [BUILT_IN, "volcano"];

pub struct File {
    pub path: String,
    pub text: String,
}

impl File {
    pub fn is_edited_by_sites(&self) -> bool {
        let is_plain = self.path.starts_with("deploy/") && !self.path.starts_with("deploy/chart/");
        is_plain || self.path == "policy.yaml"
    }
}

pub fn all(package: &Package) -> Result<Vec<File>> {
    let schema = settings::schema();
    let mut templates = environment(package, &schema)?;
    let mut files = integration_files(&templates)?;
    let offered = files.iter().filter_map(|file| file.path.strip_prefix("deploy/"));
    let offered =
        offered.filter(|path| !INSTALLED_FIRST.map(plain_file).contains(&path.to_string()));
    templates.add_global("optional_files", Value::from_iter(offered));

    for path in WHOLE {
        files.push(File { path: path.into(), text: render(&templates, path, context! {})? });
    }
    for path in BELOW_MARKER {
        let text = handwritten_part(path)? + &render(&templates, path, context! {})?;
        files.push(File { path: path.into(), text });
    }
    let path = "deploy/chart/values.schema.json";
    let text = chart_schema::text(&render(&templates, path, context! {})?, &schema)?;
    files.push(File { path: path.into(), text });
    Ok(files)
}

/// Each integration's policies, and then their twins.
fn integration_files(templates: &Environment) -> Result<Vec<File>> {
    let names = [vec![BUILT_IN], policies::integrations()].concat();
    let (mut files, mut twins) = (Vec::new(), Vec::new());
    for integration in names {
        let own = policies(|name, _| name == integration);
        if !own.is_empty() && integration != BUILT_IN {
            let is_repeated = INSTALLED_FIRST.contains(&integration);
            let text = render(templates, "deploy/integration.yaml", context! {own, is_repeated})?;
            files.push(File { path: format!("deploy/{}", plain_file(integration)), text });
        }
        let own = policies(|name, kind| name == integration && kind.patched == Patched::Always);
        if !own.is_empty() {
            let text = render(templates, "deploy/twin.yaml", context! {own})?;
            twins.push(File { path: format!("deploy/validate-only/{integration}.yaml"), text });
        }
    }
    Ok(files.into_iter().chain(twins).collect())
}

fn plain_file(integration: &str) -> String {
    match integration {
        "apache" | "kubeflow" => format!("{integration}-operator.yaml"),
        _ => format!("{integration}.yaml"),
    }
}

fn environment(package: &Package, schema: &serde_json::Value) -> Result<Environment<'static>> {
    let usual = lookups(|purpose| purpose != LookupPurpose::Queues);
    let for_queues = lookups(|purpose| purpose == LookupPurpose::Queues);
    let globals = context! {
        package,
        all_policies => policies(|_, _| true),
        first_policies => policies(|name, _| INSTALLED_FIRST.contains(&name)),
        kinds => policies::kind_names(),
        integrations => policies::integrations(),
        usual_grants => grants(&usual),
        usual_lookups => policies::distinct_kinds(&usual),
        lookups_by_purpose => lookups(|_| true),
        audit_grants => policies::audit_grants(),
        queue_grants => grants(&for_queues),
        queue_lookups => for_queues,
        settings => settings::list(schema),
        defaults => serde_saphyr::to_string(&settings::defaults(schema))?,
        rules => Value::from_iter(rules().map(described)),
    };

    let mut templates = Environment::new();
    templates.set_loader(minijinja::path_loader(repository("xtask/generate/templates")));
    templates.set_auto_escape_callback(|_| AutoEscape::None);
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.set_keep_trailing_newline(true);
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    templates.add_filter("json", |value: Value| serde_json::json!(value).to_string());
    for name in globals.try_iter()? {
        templates.add_global(name.to_string(), globals.get_item(&name)?);
    }
    Ok(templates)
}

fn described(rule: Rule) -> Value {
    context! {
        id => rule.id(),
        default => rule.default_action(),
        actions => Value::from_iter(rule.actions()),
        summary => rule.summary(),
        manual => rule.manual(),
    }
}

fn render(templates: &Environment, path: &str, locals: Value) -> Result<String> {
    Ok(templates.get_template(&format!("{path}.j2"))?.render(locals)?)
}

fn handwritten_part(path: &str) -> Result<String> {
    let stored = fs::read_to_string(repository(path)).context(path.to_owned())?;
    let lines: Vec<&str> = stored.split_inclusive('\n').collect();
    let marker = lines.iter().position(|line| line.contains(MARKER));
    Ok(lines[..=marker.with_context(|| format!("{path}: no line says \"{MARKER}\""))?].concat())
}

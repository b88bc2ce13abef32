//! A task must fit in an executor.

use super::Checks;
use crate::reading::Source;
use crate::spark::application::{MASTER, local_threads};
use crate::{limits, text};

const TASK_CPUS: &str = "spark.task.cpus";

impl Checks<'_> {
    pub(super) fn task_cpus(&mut self) {
        let Some(text) = self.conf.text(TASK_CPUS).map(str::trim_ascii) else { return };
        let Some(task) = self.conf.get(TASK_CPUS) else { return };
        let cpus = text.parse::<f64>().ok().filter(|cpus| cpus.is_finite() && *cpus > 0.0);
        let Some(cpus) = cpus else {
            return self.refuse(format!("{task} is not a positive number"), "Write 1.");
        };
        if text.parse::<u32>().is_err() && !self.version.is_at_least(4, 3) {
            let problem = format!("{task} is not a whole number, as it must be before Spark 4.3");
            return self.refuse(problem, format!("Write {}.", cpus.ceil()));
        }
        let Some((cores, count, is_certain)) = self.cores_for_tasks() else { return };
        if cpus > count {
            let problem = format!("{task} is more than {cores}, so no task fits");
            self.report(problem, "Lower the one or raise the other.", is_certain);
        }
    }

    /// What runs the tasks, its cores, and whether those are certain.
    fn cores_for_tasks(&self) -> Option<(String, f64, bool)> {
        if let Some(executor) = &self.application.executor {
            let cores = executor.cores.stated()?;
            let is_certain = self.is_whole() || cores.setting.source != Source::Default;
            return Some((cores.to_string(), cores.value as f64, is_certain));
        }
        if let Some((setting, cores)) = self.number("spark.executor.cores") {
            return Some((setting.to_string(), cores, true));
        }
        let threads = local_threads(self.conf.text(MASTER)?)?;
        Some((format!("the local master's {threads}"), threads.into(), true))
    }

    pub(super) fn task_resources(&mut self) {
        if !self.version.is_at_least(3, 0) {
            return;
        }
        let conf = self.conf;
        let names =
            conf.under("spark.task.resource.").filter_map(|(key, _)| key.strip_suffix(".amount"));
        let mut seen = Vec::new();
        for name in names.take(limits::RESOURCE_KINDS) {
            if !seen.contains(&name) {
                seen.push(name);
                self.task_resource(name);
            }
        }
    }

    fn task_resource(&mut self, name: &str) {
        let task = self.number(&format!("spark.task.resource.{name}.amount"));
        let Some((task, share)) = task.filter(|(_, share)| *share > 0.0) else { return };
        let key = format!("spark.executor.resource.{name}.amount");
        if share > 0.5 && share.fract() > 0.0 {
            let problem = format!("{task} is neither a whole number nor at most 0.5");
            self.refuse(problem, format!("Write {}.", share.ceil()));
        } else if let Some((executor, _)) = self.number(&key).filter(|(_, has)| *has < share) {
            let problem = format!("{task} is more than {executor}, so no task fits");
            self.refuse(problem, "Lower the one or raise the other.");
        } else if !self.conf.has(&key) {
            let (problem, key) =
                (format!("{task} asks for what no executor has"), text::name(&key));
            let advice = format!("Remove it, or set {key} with its vendor and discoveryScript.");
            self.report(problem, advice, self.is_whole());
        }
    }
}

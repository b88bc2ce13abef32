//! A heap is set by its own setting, never among the Java options.

use super::Checks;
use crate::reading::Notes;
use crate::spark::reader::{ConfParser, MemorySyntax};
use crate::spark::role::Role;
use crate::spark::submit::DRIVER_MEMORY;
use crate::text;
use crate::units::{Mebibytes, spark_size};

impl Checks<'_> {
    pub(super) fn java_options(&mut self) {
        for (role, key, since) in [
            (Role::Driver, "spark.driver.extraJavaOptions", 2),
            (Role::Driver, "spark.driver.defaultJavaOptions", 3),
            (Role::Executor, "spark.executor.extraJavaOptions", 2),
            (Role::Executor, "spark.executor.defaultJavaOptions", 4),
        ] {
            let conf = self.conf;
            let Some(options) = conf.text(key).filter(|_| self.version.is_at_least(since, 0))
            else {
                continue;
            };
            // The options may hold a password, so only the setting's name is shown.
            let name = conf.get(key).map(|setting| text::name(&setting.name)).unwrap_or_default();
            let is_certain = since < 4 || self.version.is_known();
            if self.sets_largest_heap(role, options) {
                let heap = self.application.launcher.memory(role);
                let advice = format!("Take it out, and set {heap}.");
                self.report(format!("{name} holds -Xmx, which Spark refuses"), advice, is_certain);
            } else if role == Role::Executor && options.contains("-Dspark") {
                let problem = format!("{name} holds -Dspark, which Spark refuses");
                self.report(problem, "Make that a Spark setting of its own.", is_certain);
            } else if role == Role::Driver {
                self.initial_heap(&name, options);
            }
        }
    }

    fn sets_largest_heap(&self, role: Role, options: &str) -> bool {
        match role {
            Role::Driver if self.version.is_at_least(4, 0) => {
                words(options).iter().any(|word| word.starts_with("-Xmx"))
            }
            Role::Driver => options.contains("Xmx"),
            _ => options.contains("-Xmx"),
        }
    }

    /// An executor's is harmless, since the image's entrypoint puts its own last.
    fn initial_heap(&mut self, name: &str, options: &str) -> Option<()> {
        let heap = match &self.application.driver {
            Some(driver) => driver.heap.clone(),
            None => ConfParser { version: self.version, notes: &mut Notes::default() }
                .memory(self.conf.get(DRIVER_MEMORY), MemorySyntax::Jvm),
        };
        let heap = heap.stated()?;
        let size = words(options)
            .iter()
            .rev()
            .find_map(|word| spark_size::parse(word.strip_prefix("-Xms")?))?;
        let initial = Mebibytes::from_bytes(size.amount);
        if initial > heap.value && !options.contains("-XX:MaxHeapSize") {
            let problem =
                format!("{name} starts the heap at {initial}, over {heap}, so the JVM exits");
            // A client's JVM may have started before its conf was set.
            let advice = format!("Lower -Xms to {}.", heap.value.spark_spelling());
            self.report(problem, advice, self.is_whole());
        }
        Some(())
    }
}

fn words(options: &str) -> Vec<String> {
    options.contains("-Xm").then(|| shlex::split(options)).flatten().unwrap_or_default()
}

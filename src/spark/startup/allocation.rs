//! What each way of allocating executors demands.

use super::Checks;
use super::executors::SHUFFLE_SERVICE;
use crate::spark::allocation::{Allocation, ENABLED, INSTANCES, Keys, STREAMING};

const SHUFFLE_TRACKING: &str = "spark.dynamicAllocation.shuffleTracking.enabled";
const STORAGE_PLUGIN: &str = "spark.shuffle.sort.io.plugin.class";

impl Checks<'_> {
    pub(super) fn allocation(&mut self) {
        let is_dynamic = self.conf.switch(ENABLED);
        if let Some((instances, _)) = self.number(INSTANCES).filter(|(_, count)| *count == 0.0)
            && is_dynamic == Some(false)
            // An annotation may use it to declare a driver alone.
            && !instances.source.is_annotation()
        {
            let problem = format!("{instances} is refused without dynamic allocation");
            self.report(problem, "Raise it.", self.is_whole());
        }
        if !self.application.allocation.as_ref().is_some_and(Allocation::is_dynamic) {
            return;
        }
        if is_dynamic == Some(true) {
            let ratio = "spark.dynamicAllocation.executorAllocationRatio";
            self.bounded(ratio, |it| it > 0.0 && it <= 1.0, "above 0 and at most 1", "1");
            self.shuffle_files();
        }
        if self.is_on(STREAMING.enabled) {
            self.streaming(&STREAMING, is_dynamic == Some(true));
        }
    }

    fn shuffle_files(&mut self) {
        let is_decommissioning = self.is_on("spark.decommission.enabled")
            && self.is_on("spark.storage.decommission.shuffleBlocks.enabled");
        let are_kept_otherwise = is_decommissioning
            || self.is_on(SHUFFLE_SERVICE)
            || self.is_on("spark.dynamicAllocation.testing")
            || (self.conf.has(STORAGE_PLUGIN) && self.version.is_at_least(3, 5));
        let is_declared = self.conf.get(ENABLED).is_some_and(|it| it.source.is_annotation());
        if are_kept_otherwise || is_declared || self.conf.switch(SHUFFLE_TRACKING) != Some(false) {
            return;
        }
        let refusal = |cause: &str| {
            format!("{cause}, and Spark refuses dynamic allocation that would lose shuffle files")
        };
        let (problem, is_stated) = match self.conf.get(SHUFFLE_TRACKING) {
            Some(setting) => (refusal(&setting.to_string()), true),
            None if self.version.is_at_least(3, 0) && !self.version.is_at_least(3, 4) => {
                (refusal("shuffle tracking is off by default before Spark 3.4"), false)
            }
            None => return,
        };
        if self.has_remote_shuffle() || self.conf.has(STORAGE_PLUGIN) {
            let other = match self.version.is_at_least(3, 5) {
                true => format!("set {STORAGE_PLUGIN} to your shuffle service's"),
                false => "use a Spark with your shuffle service's patch".to_owned(),
            };
            self.report(problem, format!("Set {SHUFFLE_TRACKING}=true, or {other}."), false);
        } else if is_stated {
            self.report(problem, "Turn it on.", self.is_whole());
        } else {
            // The version is only a claim about the image.
            self.report(problem, format!("Set {SHUFFLE_TRACKING}=true."), false);
        }
    }

    /// Celeborn and Uniffle come with patches that lift the demand, which no conf shows.
    fn has_remote_shuffle(&self) -> bool {
        const MANAGER: &str = "spark.shuffle.manager";
        let is_sparks = |name: &str| {
            ["sort", "tungsten-sort", "org.apache.spark.shuffle.sort.SortShuffleManager"]
                .iter()
                .any(|own| name.eq_ignore_ascii_case(own))
        };
        self.conf.has(MANAGER) && !self.conf.text(MANAGER).is_some_and(is_sparks)
    }

    /// These are checked only once the job starts a StreamingContext, which a conf cannot show.
    fn streaming(&mut self, keys: &Keys, is_core_on: bool) {
        if is_core_on {
            let problem = format!("a StreamingContext refuses {} beside {ENABLED}", keys.enabled);
            return self.report(problem, "Turn one of them off.", false);
        }
        if let Some(((minimum, fewest), (maximum, most))) =
            self.number(keys.minimum).zip(self.number(keys.maximum))
            && most < fewest
        {
            let problem = format!("{maximum} is under {minimum}, which a StreamingContext refuses");
            self.report(problem, "Lower the one or raise the other.", false);
        }
    }
}

//! What keeps an executor from starting, though its driver runs.

use super::Checks;
use crate::spark::role::Role;
use crate::{limits, text};

const CLAIMS: &str = "spark.kubernetes.executor.volumes.persistentVolumeClaim.";
pub(super) const SHUFFLE_SERVICE: &str = "spark.shuffle.service.enabled";

impl Checks<'_> {
    /// Kubernetes gives a pod its devices, but Spark must be told their addresses.
    pub(super) fn discovery(&mut self, role: Role) {
        let conf = self.conf;
        let prefix = format!("spark.{}.resource.", role.name());
        let names = conf.under(&prefix).filter_map(|(key, _)| key.strip_suffix(".amount"));
        for name in names.take(limits::RESOURCE_KINDS) {
            let script = format!("{prefix}{name}.discoveryScript");
            let is_found = conf.has(&script)
                || conf.has("spark.resources.discoveryPlugin")
                || (role == Role::Driver && conf.has("spark.driver.resourcesFile"));
            if let Some((amount, count)) = self.number(&format!("{prefix}{name}.amount"))
                && count > 0.0
                && !is_found
                // An annotation declares only sizes.
                && !amount.source.is_annotation()
            {
                let problem =
                    format!("{amount} has no discovery script, so the {} exits", role.name());
                let advice = format!("Set {} to one in the image.", text::name(&script));
                self.report(problem, advice, self.is_whole());
            }
        }
    }

    /// With a class and a size, Spark creates the claim for each executor.
    pub(super) fn claims(&mut self) {
        let (conf, allocation) = (self.conf, self.application.allocation.as_ref());
        let are_several = allocation.is_some_and(|it| it.most().is_none_or(|most| most.value > 1));
        let volumes =
            conf.under(CLAIMS).filter_map(|(it, _)| it.strip_suffix(".options.claimName"));
        for volume in volumes.filter(|_| are_several).take(limits::RESOURCE_KINDS) {
            let option = |name| format!("{CLAIMS}{volume}.options.{name}");
            let is_shared = |name: &str| {
                !["OnDemand", "SPARK_EXECUTOR_ID"].iter().any(|mark| name.contains(mark))
            };
            if conf.text(&option("claimName")).is_some_and(is_shared)
                && ["storageClass", "sizeLimit"].into_iter().all(|name| conf.has(&option(name)))
                && conf.text("spark.kubernetes.allocation.pods.allocator").is_none()
            {
                let problem = format!(
                    "each executor would create the same claim for volume {}, so only the first starts",
                    text::quoted(volume)
                );
                // Before 4.2 the job runs on, with that one.
                let ends_the_job = self.version.is_known() && self.version.is_at_least(4, 2);
                self.report(problem, "Set its claimName to OnDemand.", ends_the_job);
            }
        }
    }

    /// A sidecar or the node may run one, which no conf shows.
    pub(super) fn shuffle_service(&mut self) {
        if let Some(setting) =
            self.conf.get(SHUFFLE_SERVICE).filter(|_| self.is_on(SHUFFLE_SERVICE))
        {
            let problem =
                format!("{setting} needs a service that Kubernetes lacks, so executors exit");
            self.report(problem, "Turn it off, unless a sidecar or the node runs one.", false);
        }
    }
}

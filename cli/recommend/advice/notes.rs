//! What a person should know, that no setting says.

use crate::recommend::declared::PYSPARK;
use crate::recommend::job::Job;
use crate::recommend::log::failure::Failure;
use crate::recommend::log::run::Run;

pub(super) fn of(job: &Job, is_raised: bool) -> Vec<String> {
    let met = |failure| job.at_present().any(|run| run.failures.contains(&failure));
    let is_unexplained =
        |run: &Run| run.failures.is_empty() && (run.has_failed || run.outcome() == "cut short");
    let notes = [
        (
            job.at_present().next().is_none(),
            "No run was at the size that its file now has, or its code or its command line overrides that.",
        ),
        (
            met(Failure::Killed) && !met(Failure::Container),
            "An executor exited with 137, which any SIGKILL gives. Only a pod's reason OOMKilled proves its limit too small.",
        ),
        (
            met(Failure::PythonCrash) && !is_raised,
            "A Python worker vanished. With spark.executor.metrics.pollingInterval=1s and spark.executor.processTreeMetrics.enabled=true, a log shows whether it was near spark.executor.pyspark.memory.",
        ),
        (
            met(Failure::Buffers)
                && job.present.declared.java_options(job.present.worker()).has_direct_limit,
            "Direct buffers met their limit. Raise -XX:MaxDirectMemorySize, and the overhead with it.",
        ),
        (
            met(Failure::OtherMemory),
            "An OutOfMemoryError was not of the heap, but of classes, threads or one array's length. The executor's own log says which.",
        ),
        (
            met(Failure::InProfile),
            "Memory ran out in a resource profile that its code sets, so raise it there.",
        ),
        (
            met(Failure::ResultLimit),
            "Its results were over spark.driver.maxResultSize. Collect less, or raise that along with the driver's heap.",
        ),
        (
            met(Failure::Python) && job.present.declared.mebibytes(PYSPARK).is_none(),
            "Python had a MemoryError under no limit of Spark's, so it asked for more than the machine has.",
        ),
        (
            !is_raised && job.at_present().any(is_unexplained),
            "A run failed or stops short, and its log shows no lack of memory. A driver that runs out cannot log that: see the driver's own output.",
        ),
        (
            job.typical().has_other_profiles,
            "Executors of the resource profiles that its code sets are left out.",
        ),
    ];
    notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note.to_owned()).collect()
}

use super::ceiling::growth;
use super::support::findings::{change, raising_requests};
use super::support::need::{self, breaks_ceiling};
use super::support::workers::{self, is_pool_at_floor};
use super::support::{Manual, Rule, repair};
use crate::kubernetes::Dimension;
use crate::model::{Change, ConfKey, Field, Finding, Pod, Severity, Workload};
use crate::settings::{Action, Settings};
use crate::spark::reader::LARGEST_INT;
use crate::spark::scratch::LOCAL_DIRS_ON_TMPFS;
use crate::spark::{Launcher, Role, RolePod, Scratch};
use crate::text;
use crate::units::{Mebibytes, Quantity};

pub(crate) static RULE: Rule =
    Rule { id: "memory-headroom", default: Action::Warn, check, has_fix: true, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "The memory limit leaves too little beside the heap or pool.",
    details: "
A JVM uses memory beyond its heap, so the limit must cover the whole [need](arithmetic.md). The rule also finds
tmpfs scratch with no size limit, whose files count as memory.

The fix raises the limit, and a request that equalled it. It is the one fix that replaces a person's value on a
pod. It does not raise a LimitRange's default, which is often the maximum too. Nor does it raise a limit from which
the downward API takes the size. With `repairConf` it [raises the overhead setting](fixes.md#repairs) instead, where it can.

An executor's pod does not show its language, so `headroom.nonJvmFactor` is judged at the application or the conf.
Only a repair can fix what that factor alone finds.

Some shortfalls only warn:

- A driver's thin overhead, since the driver's pod does not show its heap.
- An executor whose limit is large enough only because of off-heap or PySpark memory, which is spoken for.
- tmpfs that Kubeflow's operator mounts after this policy, which is any volume not named `spark-local-dir-*`.
- An overhead that depends on a Spark version which cannot be seen. Without `lookups` a driver's ConfigMap does not
  show its version, so such an executor can still be denied late.
- A pool that the policy set at the floor, or kept through an edit of the CPU. Making room for the floor never takes a pod
  over `ceilings.pod` either.
- A pod of Kubeflow's whose application cannot be read, since its `memoryLimit` counts as the limit.
",
    settings: "",
    example: "
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: report}
  spec:
-   executor: {memory: 16g, memoryOverhead: 512m}
+   executor: {memory: 16g, memoryOverhead: 1638m}
",
};

const LIMIT_IT: &str = "Give the volume a sizeLimit.";

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    workload.each_pod(|pod| {
        let thin = short_limit(pod, workload, settings).or_else(|| unseen_shortfall(pod, settings));
        let thin = thin.map(|finding| match repaired_overhead(&finding, pod, workload, settings) {
            Some(repair) => finding.with_changes(vec![repair]),
            None => finding,
        });
        let later = pod.later_scratch().and_then(|scratch| unlimited(pod, scratch));
        let later = later.map(|problem| Finding::advising(problem, LIMIT_IT).advisory_if(true));
        thin.into_iter().chain(unlimited_scratch(pod)).chain(later)
    })
}

/// What the pod's own admission sees. A driver that Spark builds does not show its heap.
fn short_limit(pod: &Pod, workload: &Workload, settings: &Settings) -> Option<Finding> {
    let is_heap_shown = !(pod.is_planned() && pod.role == Role::Driver);
    let limit = pod.memory.enforced_limit().filter(|_| is_heap_shown)?;
    let need = need::of(pod, settings).filter(|need| Quantity::from(*need) > limit.value)?;
    let size =
        pod.process.memory.stated().filter(|_| !is_derived_pool(pod, limit.value, settings))?;
    let whose = if limit.is_defaulted { "the LimitRange's default" } else { "its" };
    let problem = format!(
        "with {size} {} needs {need}, more than {whose} memory limit of {}",
        pod.who(),
        limit.text
    );

    let context = &pod.context;
    let raises_request = pod.memory.requested_value() == limit.value;
    let changes = raised(pod, need, raises_request);
    let otherwise = need::shrinking(pod, limit.value, settings);
    let raise = raised(pod, need, raises_request);
    let finding = if pod.memory.later_limit.is_some() || pod.memory.may_change_later {
        // The operator's webhook would put its own limit under a raised request.
        Finding::advising(problem, raise_overhead(pod, need)?)
    } else if pod.is_planned() {
        let finding = Finding::advising(problem, raise_overhead(pod, need)?);
        let can_be_raised = !pod.memory.is_bound_by_pod && context.counted_by.is_none();
        // The pod's own admission will not know its language.
        let seen =
            need::in_language(pod, None, settings).filter(|it| Quantity::from(*it) > limit.value);
        match seen.filter(|_| can_be_raised) {
            Some(seen) => finding.planning(pod.role, raised(pod, seen, raises_request)),
            None => finding,
        }
    } else if context.follows_memory {
        let advice = "Set that size lower, instead of taking it from the container's memory.";
        Finding::advising(problem, advice)
    } else if limit.is_defaulted
        || pod.memory.is_bound_by_pod
        || own_pool_breaks_ceiling(pod, workload, need, settings)
    {
        // A default is often the maximum too, and a pod's own resources bound its containers'.
        Finding::advising(problem, format!("Set limits.memory={need}."))
    } else if context.is_built_by_spark
        && (RULE.action(settings) != Action::Fix || context.counted_by.is_some())
    {
        Finding::advising(problem, raise_overhead(pod, need)?)
    } else if raises_request {
        raising_requests(pod, problem, changes)
    } else {
        Finding::changing(problem, changes)
    };
    let may_suffice = limit_if_older(pod).is_some_and(|older| older >= need);
    let is_advisory = workers::is_pool_blameless(pod, workload, settings)
        || may_suffice
        || pod.memory.may_change_later;
    Some(finding.comparing(&limit.text, &need).raising(raise, otherwise).advisory_if(is_advisory))
}

/// The policy rounds a pool up to a whole executor, past what the limit holds for small ones.
fn is_derived_pool(pod: &Pod, limit: Quantity, settings: &Settings) -> bool {
    let worker =
        pod.process.worker(&pod.scratch, settings.jvm_headroom(), settings.executor_memory());
    let derived = worker.map(|worker| worker.derived_pool(limit.floor_mebibytes()));
    pod.context.is_pool_filled && derived == pod.process.memory.value()
}

fn raised(pod: &Pod, need: Mebibytes, raises_request: bool) -> Vec<Change> {
    let request = (raises_request && pod.memory.request.is_some())
        .then_some(Field::Request(Dimension::Memory));
    let fields = [Field::Limit(Dimension::Memory)].into_iter().chain(request);
    fields.map(|field| change(field, need.into())).collect()
}

/// What only the conf shows, and so never denies a pod: a driver's heap, the memory that off-heap
/// storage and PySpark take, volumes that an operator mounts later, and a smaller overhead if Spark turns out to be older.
fn unseen_shortfall(pod: &Pod, settings: &Settings) -> Option<Finding> {
    let built = pod.built()?;
    let (heap, need) = (built.heap.stated()?, need::of(pod, settings)?);
    let (spoken_for, need) = (spoken_for(built)?, need.plus(pod.later_scratch()?.sized));
    // A limit under the request is `limit-below-request`'s to report.
    let limit = pod.memory.final_limit().filter(|it| it.value >= pod.memory.requested_value())?;
    let limit = limit.value.floor_mebibytes();
    let older = limit_if_older(pod).filter(|older| *older < limit);
    let is_short = |limit: &Mebibytes| *limit < need.plus(spoken_for);
    let (limit, when) = match older.filter(is_short) {
        Some(older) if !is_short(&limit) => (older, " before Spark 4.0"),
        _ => (Some(limit).filter(is_short)?, ""),
    };
    let left = Mebibytes(limit.0.saturating_sub(heap.value.plus(spoken_for).0));
    let wanted = Mebibytes(need.0.saturating_sub(heap.value.0));
    let beside =
        if spoken_for.0 > 0 { "its heap, off-heap and PySpark memory" } else { "its heap" };
    let problem =
        format!("with {heap} {} needs {wanted} beside {beside}, but has {left}{when}", pod.who());
    let finding = Finding::advising(problem, raise_overhead(pod, need)?);
    Some(finding.comparing(&left, &wanted).advisory_if(true))
}

/// The overhead that clears every shortfall of a planned pod, where a repair may write it.
fn repaired_overhead(
    finding: &Finding,
    pod: &Pod,
    workload: &Workload,
    settings: &Settings,
) -> Option<Change> {
    let is_fixing = settings.repairs() && RULE.action(settings) == Action::Fix;
    let built = pod.built().filter(|_| is_fixing && !pod.memory.is_bound_by_pod)?;
    let (heap, before) = (built.heap.value()?, built.overhead.value()?);
    let need = need::of(pod, settings)?.plus(pod.later_scratch()?.sized);
    let overhead = Mebibytes(need.0.saturating_sub(heap.0)).max(before);
    let request = heap.plus(overhead).plus(spoken_for(built)?);
    let is_under_limit =
        pod.memory.later_limit.as_ref().is_none_or(|it| it.value >= request.into());
    let grown = growth::grown(workload, pod, &raised(pod, request, true), settings)?;
    // What would only have warned must not get the job denied.
    let is_harmless =
        finding.severity != Severity::Advisory || !growth::breaks_a_ceiling(&grown, settings);
    let repair =
        repair::change(workload, ConfKey::Overhead(pod.role), overhead.spark_spelling(), settings);
    repair.filter(|_| is_under_limit && is_harmless && overhead.0 <= LARGEST_INT)
}

fn limit_if_older(pod: &Pod) -> Option<Mebibytes> {
    let built = pod.built()?;
    let others = built.memory()?.0.saturating_sub(built.overhead.value()?.0);
    Some(built.overhead_if_older?.plus(Mebibytes(others)))
}

fn raise_overhead(pod: &Pod, need: Mebibytes) -> Option<String> {
    let heap = pod.built().map_or(&pod.process.memory, |built| &built.heap).value()?;
    let overhead = Mebibytes(need.0.saturating_sub(heap.0));
    let request = pod.built().and_then(spoken_for).unwrap_or_default().plus(need);
    let short_limit = pod.memory.later_limit.as_ref().filter(|limit| limit.value < request.into());
    let and_limit = short_limit.and_then(|limit| limit.setting.as_ref()).map(|setting| {
        format!(", and {} to {}", text::name(&setting.name), request.spark_spelling())
    });
    let (term, overhead) = (pod.term(Launcher::memory_overhead), overhead.spark_spelling());
    Some(format!("Raise {term} to {overhead}{}.", and_limit.unwrap_or_default()))
}

fn spoken_for(built: &RolePod) -> Option<Mebibytes> {
    Some(built.off_heap.value_or(Mebibytes(0))?.plus(built.pyspark.value_or(Mebibytes(0))?))
}

/// Making room for a pool that the policy chose must not get the pod denied.
fn own_pool_breaks_ceiling(
    pod: &Pod,
    workload: &Workload,
    need: Mebibytes,
    settings: &Settings,
) -> bool {
    (is_pool_at_floor(pod, settings) || (workload.is_replica() && pod.context.is_pool_filled))
        && breaks_ceiling(pod, Dimension::Memory, need.into(), settings)
}

fn unlimited(pod: &Pod, scratch: &Scratch) -> Option<String> {
    let volumes = Some(scratch.unlimited.iter().take(3).cloned().collect::<Vec<_>>());
    let volumes = text::listed(&volumes.filter(|volumes| !volumes.is_empty())?);
    let whose = if pod.is_planned() { pod.whose() } else { "the".to_owned() };
    Some(format!("{whose} tmpfs scratch {volumes} has no size limit, and counts as memory"))
}

fn unlimited_scratch(pod: &Pod) -> Option<Finding> {
    let problem = unlimited(pod, &pod.scratch)?;
    Some(match pod.plan.as_ref().filter(|plan| plan.has_sparks_own_tmpfs) {
        Some(plan) => {
            let advice = format!(
                "Turn {LOCAL_DIRS_ON_TMPFS} off, or mount a spark-local-dir-* volume with a sizeLimit."
            );
            // A template file may mount such a volume.
            Finding::advising(problem, advice).advisory_if(plan.has_template_file)
        }
        None => Finding::advising(problem, LIMIT_IT),
    })
}

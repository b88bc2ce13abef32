"""A real job that ran on a worker still runs once the policy has had a say in that worker's pod."""

import pytest

from harness.manifests import limit_range, pod, worker_container, workload
from harness.rollout import current_pods, move_under, replace_pods
from harness.sizes import POOL, edited, sizes_of
from harness.standalone import Executor, run_job

# Each job needs more than the policy would derive for a new worker of that size.
WORKERS = {
    "requests only": (
        {"requests.cpu": "1", "requests.memory": "2Gi"},
        Executor(cores=2, memory="2g"),
        [{"requests.cpu": "500m"}, {"limits.cpu": "2"}],
    ),
    "limits": (
        {"requests.cpu": "1", "limits.cpu": "2", "limits.memory": "4Gi"},
        Executor(cores=2, memory="3g"),
        [{"requests.cpu": "1500m"}, {"limits.cpu": "3"}],
    ),
    "a LimitRange's defaults": (
        {},
        Executor(cores=2, memory="3g"),
        [{"requests.cpu": "1"}, {"limits.cpu": "3"}],
    ),
}


def stateful_set(sizes):
    return edited(workload("StatefulSet", worker_container()), sizes)


def assert_runs(spark, worker, executor, when):
    outcome = run_job(spark, worker, executor)
    assert outcome.has_run, f"{when}, a worker with {sizes_of(worker)} gave {outcome}"
    return outcome


@pytest.mark.parametrize(("sizes", "executor", "cpu_edits"), WORKERS.values(), ids=WORKERS)
def test_a_job_that_ran_before_the_policy_still_runs(namespace, spark4, sizes, executor, cpu_edits):
    api = namespace(None)
    if not sizes:
        api.create(limit_range(cpu="2", memory="4Gi"))
    manifest = stateful_set(sizes)
    api.kubectl("apply", manifest=manifest)
    (worker,) = current_pods(api, "worker")
    before = assert_runs(spark4, worker, executor, "before the policy")

    move_under(api, "default")

    for changes in [{}, {"image": "spark:next"}, *cpu_edits]:
        manifest = edited(manifest, changes)
        api.kubectl("apply", manifest=manifest)
        (worker,) = replace_pods(api, "worker")
        after = assert_runs(spark4, worker, executor, f"after {changes or 'a drain'}")
        assert after.offered_mib >= before.offered_mib


def test_more_cpu_takes_nothing_from_a_derived_pool(api, spark4):
    manifest = stateful_set({"limits.cpu": "2", "limits.memory": "8Gi"})
    api.kubectl("apply", manifest=manifest)
    (worker,) = current_pods(api, "worker")
    whole_pool = Executor(cores=2, memory=sizes_of(worker)[POOL])
    assert_runs(spark4, worker, whole_pool, "as it was created")

    # More cores make room for more executors, each with an overhead beside the pool.
    for changes in [{"image": "spark:next"}, {"limits.cpu": "6"}]:
        manifest = edited(manifest, changes)
        api.kubectl("apply", manifest=manifest)
        (worker,) = replace_pods(api, "worker")
        assert_runs(spark4, worker, whole_pool, f"after {changes}")


def test_a_worker_of_2_cpu_and_4gi_runs_a_2g_executor(api, spark4):
    limits = {"cpu": "2", "memory": "4Gi"}

    worker = api.create(pod(worker_container(resources={"limits": limits}))).object

    outcome = assert_runs(spark4, worker, Executor(cores=2, memory="2g"), "as it was created")
    assert (outcome.offered_cores, outcome.offered_mib) == (2, 2048)


def test_a_pool_that_is_one_mib_short_runs_nothing(spark4):
    worker = edited(pod(worker_container()), {"limits.cpu": "2", POOL: "2047m"})

    assert not run_job(spark4, worker, Executor(cores=2, memory="2g")).has_run

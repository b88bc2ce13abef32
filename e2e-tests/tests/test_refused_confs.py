"""What the policy refuses in a conf really fails in Spark, in a namespace with no policy."""

import pytest

from harness.api import ApiError
from harness.jobs import Job, conf_text
from harness.manifests import declared_group, rules_in

OFF_HEAP = {"spark.memory.offHeap.enabled": "true"}
BOUNDS = {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.shuffleTracking.enabled": "true",
    "spark.dynamicAllocation.maxExecutors": "2",
}

# The conf, the rule that refuses it, and what Spark or the JVM says as it fails.
CASES = [
    ({"spark.driver.memory": "2048"}, "size-syntax", "Too small maximum heap"),
    ({"spark.driver.memory": "2gb"}, "size-syntax", "Invalid maximum heap size"),
    ({"spark.driver.memory": "2Gi"}, "size-syntax", "Invalid maximum heap size"),
    ({"spark.driver.memory": "400m"}, "heap-too-small", "INVALID_DRIVER_MEMORY"),
    ({"spark.executor.memory": "1.5g"}, "size-syntax", "Executor memory must be a positive"),
    ({"spark.executor.memory": "-1g"}, "size-syntax", "Executor memory must be a positive"),
    ({"spark.executor.memory": "449m"}, "heap-too-small", "INVALID_EXECUTOR_MEMORY"),
    ({"spark.executor.memoryOverhead": "0.5g"}, "size-syntax", "INVALID_CONF_VALUE"),
    ({"spark.executor.memoryOverhead": "1x"}, "size-syntax", "INVALID_CONF_VALUE"),
    ({"spark.executor.cores": "500m"}, "size-syntax", "Executor cores must be a positive"),
    ({"spark.driver.cores": "0.5"}, "size-syntax", "Driver cores must be a positive"),
    (OFF_HEAP | {"spark.memory.offHeap.size": "1.5g"}, "size-syntax", "INVALID_CONF_VALUE"),
    (BOUNDS | {"spark.executor.instances": "5"}, "executor-bounds", "initial executor number"),
    (BOUNDS | {"spark.dynamicAllocation.minExecutors": "3"}, "executor-bounds", "initial executor"),
]


def assert_submission_refused(job, conf, rule):
    outcome = job.submit(conf)

    assert outcome.status != 0
    assert f"[{rule}]" in outcome.output
    assert job.pods("driver") == []


def driver_failure(job):
    with job.driver() as driver:
        assert driver.exit_status() != 0
        return driver.output()


@pytest.mark.parametrize(
    ("conf", "rule", "failure"), CASES, ids=["=".join([*case[0].items()][-1]) for case in CASES]
)
def test_a_refused_conf_fails_in_spark(api, namespace, spark4, warm4, conf, rule, failure):
    unguarded = Job(namespace(None), spark4, warm4)

    outcome = unguarded.submit(conf)

    if outcome.status != 0:
        assert failure in outcome.output
    else:
        # Only the script pastes the driver's memory into -Xmx.
        launcher = spark4.submit if "spark.driver.memory" in conf else warm4
        assert failure in driver_failure(Job(unguarded.api, spark4, launcher))
        assert_submission_refused(Job(api, spark4, warm4), conf, rule)
    with pytest.raises(ApiError, match=rf"\[{rule}\]"):
        api.create(declared_group(conf_text(conf)))


def test_a_unitless_executor_heap_fails_in_spark(api, namespace, spark4, warm4):
    conf = {"spark.executor.memory": "4096"}
    unguarded = Job(namespace(None), spark4, warm4)

    assert unguarded.submit(conf).status == 0
    assert "Executor memory 4096 must be at least 471859200" in driver_failure(unguarded)
    assert_submission_refused(Job(api, spark4, warm4), conf, "size-syntax")
    # An annotation only declares the pod's size, which Spark does compute in MiB.
    assert "size-syntax" in rules_in(api.create(declared_group(conf_text(conf))).warnings)


def test_the_smallest_heap_that_is_admitted_works(api, spark4, warm4):
    job = Job(api, spark4, warm4)

    outcome = job.submit({"spark.executor.memory": "450m"})

    assert outcome.status == 0, outcome.output
    assert len(job.run()) == 3

"""`recommend` on the log of a real driver, whose executor's pod met its memory limit."""

import pytest
from running_jobs import client

from harness import profiles
from harness.command import recommend
from harness.kubelet import DEFAULT_SCHEDULER

# For its grants.
PROFILES = {"unused": profiles.values()}


@pytest.mark.parametrize("spark", ["spark4", "spark3"])
def test_the_overhead_is_raised_and_not_the_heap(namespace, node, request, spark, tmp_path):
    api = namespace(None)
    node.binds_for.add(DEFAULT_SCHEDULER)
    conf = {
        "spark.executor.instances": "1",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(tmp_path),
    }
    with client(api, request.getfixturevalue(spark), conf) as job:
        (executor,) = job.reaches(running=1, held=0)
        job.start("2:2000")
        node.kill(executor, "OOMKilled")
        job.finishes("2:2000")
        job.submission.wait_for("the cause", lambda: "OOMKilled" in job.submission.output())
        job.run("1:0")

    (advised,) = recommend(tmp_path)["jobs"]

    assert advised["namespace"] == api.namespace
    assert advised["changes"] == {"spark.executor.memoryOverhead": "768m"}

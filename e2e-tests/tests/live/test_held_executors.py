"""Real jobs that no conf can cap, under `ceiling: fix`. Each stays within it, and none hangs."""

import pytest
from running_jobs import DYNAMIC, arguments, census, client, result

from harness import profiles, programs
from harness.kubelet import DEFAULT_SCHEDULER
from harness.manifests import manifest
from harness.processes import wait_for
from harness.resources import amounts

STATIC = {"spark.executor.instances": "5"}


def under(**ceiling):
    settings = {"ceilings": {"application": ceiling}}
    return profiles.values(settings, "volcano", preset="reserved", twin=True)


PROFILES = {"two": under(executors=2), "three": under(executors=3), "cores": under(cpu=4)}


@pytest.fixture(
    params=["spark4", pytest.param("spark3", marks=pytest.mark.needs(programs.POLICY_SERVER))]
)
def spark(request, node):
    node.binds_for.add(DEFAULT_SCHEDULER)
    return request.getfixturevalue(request.param)


def kill(node, *pods):
    for pod in pods:
        node.kill(pod)


def test_a_client_keeps_to_it_and_replaces_an_executor_that_is_killed(namespace, node, spark):
    with client(namespace("two"), spark, DYNAMIC) as job:
        job.start("60:600")
        first, _ = job.reaches(running=2, held=4)
        kill(node, first)
        assert first["metadata"]["uid"] not in str(job.reaches(running=2, held=1))
        job.finishes("60:600")

    assert job.census.most == 2


def test_conf_that_is_set_in_code_does_not_escape(namespace, node, spark):
    api, in_code = namespace("two"), [f"{key}={value}" for key, value in DYNAMIC.items()]
    line = [*arguments(api, spark, {}, "cluster"), *in_code, "30:400"]

    with census(api) as counted, spark.submit(line) as submission:
        assert submission.exit_status() == 0
        wait_for(
            "its end",
            lambda: (
                api.list("Pod", "spark-role=driver")[0]["status"]["phase"]
                in ("Succeeded", "Failed")
            ),
        )

    assert result("30:400") in node.log(*node.ever_ran(api, "driver"))
    assert (counted.most, len(counted.ever_held) >= 4) == (2, True)


def test_a_static_job_keeps_to_it_and_grows_once_it_is_raised(namespace, cluster, node, spark):
    with client(api := namespace("two"), spark, STATIC) as job:
        kill(node, *job.reaches(running=2, held=3))
        job.run("10:100")
        job.reaches(running=2, held=3)
        assert job.census.most == 2

        cluster.merge(
            "Namespace", api.namespace, {"metadata": {"labels": {profiles.LABEL: "three"}}}
        )
        api.kubectl("delete", "pods", "--selector=spark-sizing/held")
        job.reaches(running=3, held=2)
        job.run("12:100")

    assert job.census.most == 3


def test_resource_profiles_share_it(namespace, spark):
    idle = {"spark.dynamicAllocation.executorIdleTimeout": "3s"}
    with client(api := namespace("cores"), spark, DYNAMIC | idle) as job:
        job.run("2:100")
        wait_for("no executors", lambda: not api.list("Pod"))
        job.run("50:600:2")

    assert (job.census.most_cores, bool(job.census.ever_held)) == (4, True)


def test_a_second_profile_runs_after_the_first_has_filled_it(namespace, spark):
    with client(
        namespace("two"), spark, DYNAMIC | {"spark.dynamicAllocation.minExecutors": "3"}
    ) as job:
        job.reaches(running=2, held=1)
        job.run("12:200:2")

    assert job.census.most == 3


def test_a_small_stage_runs_after_a_scale_down(namespace, spark):
    idle = {"spark.dynamicAllocation.executorIdleTimeout": "4s"}
    with client(api := namespace("two"), spark, DYNAMIC | idle) as job:
        job.run("30:400")
        wait_for("no executors", lambda: not job.census.live)
        job.run("1:100")

    assert job.census.ever_held
    assert not api.list("Pod", "spark-sizing/held")


def test_a_small_stage_survives_its_executors_beside_held_pods(namespace, node, spark):
    """Spark then has more pods than it wants, and keeps a held one in place of one that runs."""
    with client(namespace("two"), spark, DYNAMIC) as job:
        job.run("30:400")
        job.start("1:6000")
        kill(node, *job.reaches(running=2, held=1))
        job.finishes("1:6000")

    assert job.census.most == 2


def test_held_pods_do_not_use_up_max_pending_pods(namespace, node, spark):
    one_pending = {"spark.kubernetes.allocation.maxPendingPods": "1"}
    with client(namespace("two"), spark, STATIC | one_pending) as job:
        kill(node, *job.reaches(running=2, held=1))
        job.run("10:100")

    assert job.census.most == 2


def quota(**hard):
    return manifest("v1", "ResourceQuota", "team", spec={"hard": hard})


def with_quota(api, **hard):
    api.create(quota(**hard))
    wait_for("the quota", lambda: api.get("ResourceQuota", "team").get("status", {}).get("used"))
    return api


def test_an_unbounded_backlog_takes_none_of_a_quota(namespace, spark):
    api = with_quota(namespace("two"), **{"requests.cpu": "2", "limits.memory": "8Gi"})
    unbounded = DYNAMIC | {"spark.dynamicAllocation.maxExecutors": str(2**31 - 1)}
    with client(api, spark, unbounded) as job:
        job.start("600:50")
        job.reaches(running=2, held=100)
        assert amounts(api.get("ResourceQuota", "team")["status"]["used"])["requests.cpu"] == 2000
        job.finishes("600:50")

    assert job.census.most == 2


def test_a_quotas_refusals_end_a_job_of_spark_4(namespace, node, spark4):
    node.binds_for.add(DEFAULT_SCHEDULER)
    with client(with_quota(namespace(None), **{"requests.cpu": "2"}), spark4, DYNAMIC) as job:
        job.start("600:500")

        assert job.submission.exit_status() == 11
        assert "exceeded quota" in job.submission.output()

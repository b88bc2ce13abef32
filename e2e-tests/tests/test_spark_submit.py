"""Real spark-submit, in its own process, as a user runs it."""

import re

import pytest

from harness.jobs import Job, conf_text, volcano_conf
from harness.manifests import container_of, declared_group, limit_range, pod_group
from harness.resources import amounts, total_requests

DYNAMIC = {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.shuffleTracking.enabled": "true",
}


@pytest.fixture
def job(api, spark4):
    return Job(api, spark4, spark4.submit)


def test_a_limit_range_default_refuses_the_driver_without_the_policy(namespace, spark4):
    job = Job(namespace(None), spark4, spark4.submit)
    job.api.create(limit_range(cpu="500m"))

    outcome = job.submit({})

    assert outcome.status != 0
    assert "must be less than or equal to cpu limit" in outcome.output
    assert job.pods("driver") == []


@pytest.mark.parametrize("version", ["spark4", "spark3"])
def test_the_policy_admits_a_job_under_that_limit_range(api, request, version):
    spark = request.getfixturevalue(version)
    job = Job(api, spark, spark.submit)
    api.create(limit_range(cpu="500m"))

    outcome = job.submit({"spark.executor.cores": "2"})

    assert outcome.status == 0, outcome.output
    assert [container_of(pod)["resources"]["limits"]["cpu"] for pod in job.run()] == ["1", "2", "2"]


def test_a_volcano_group_holds_every_pod_that_dynamic_allocation_creates(job, tmp_path):
    conf = DYNAMIC | {
        "spark.dynamicAllocation.minExecutors": "1",
        "spark.dynamicAllocation.maxExecutors": "6",
        "spark.driver.memory": "2g",
        "spark.executor.memory": "4g",
        "spark.executor.cores": "2",
    }
    # Spark applies the template a second time, which would bring these figures back.
    small = {"cpu": "2", "memory": "3Gi"}
    template = declared_group(conf_text(conf), reserve=True, queue="analytics", minResources=small)

    outcome = job.submit(conf | volcano_conf(tmp_path, template))

    assert outcome.status == 0, outcome.output
    pods = job.run(grow_to=6)
    (group,) = job.api.list("PodGroup")
    assert len(pods) == 7
    assert amounts(group["spec"]["minResources"]) == total_requests(pods)
    assert total_requests(pods) == amounts({"cpu": 13, "memory": "29462Mi"})
    assert (group["spec"]["minMember"], group["spec"]["queue"]) == (1, "analytics")
    assert group["metadata"]["ownerReferences"][0]["uid"] == pods[0]["metadata"]["uid"]


def test_an_understated_declaration_ends_the_submission(namespace, spark4, tmp_path):
    job = Job(namespace("default"), spark4, spark4.submit)
    template = declared_group("spark.executor.memory 1g")

    outcome = job.submit({"spark.executor.memory": "8g"} | volcano_conf(tmp_path, template))

    assert outcome.status != 0
    assert "[reservation-mismatch]" in outcome.output
    assert job.pods("driver") == []


def test_a_true_declaration_passes_the_same_check(namespace, spark4, warm4, tmp_path):
    job = Job(namespace("default"), spark4, warm4)
    conf = {"spark.executor.memory": "8g"}

    outcome = job.submit(conf | volcano_conf(tmp_path, declared_group(conf_text(conf))))

    assert outcome.status == 0, outcome.output
    (group,) = job.api.list("PodGroup")
    assert amounts(group["spec"]["minResources"]) == total_requests(job.run())


@pytest.mark.parametrize("version", ["spark4", "spark3"])
def test_initial_above_max_ends_the_submission(api, request, version):
    spark = request.getfixturevalue(version)
    job = Job(api, spark, spark.submit)

    outcome = job.submit(
        DYNAMIC | {"spark.executor.instances": "5", "spark.dynamicAllocation.maxExecutors": "2"}
    )

    assert outcome.status != 0
    assert "[executor-bounds]" in outcome.output
    assert job.pods("driver") == []


def test_a_group_that_waits_for_executors_ends_the_submission(job, tmp_path):
    outcome = job.submit(volcano_conf(tmp_path, pod_group("job", minMember=3)))

    assert outcome.status != 0
    assert "[gang-deadlock]" in outcome.output
    assert job.pods("driver") == []


@pytest.mark.parametrize("version", ["spark4", "spark3"])
def test_a_thin_overhead_ends_the_submission_and_the_advice_mends_it(namespace, request, version):
    spark = request.getfixturevalue(version)
    job = Job(namespace("deny-headroom"), spark, spark.submit)
    thin = {"spark.executor.memory": "16g", "spark.executor.memoryOverhead": "512m"}

    refused = job.submit(thin)

    assert refused.status != 0
    advice = re.search(r"\[memory-headroom\] .*?Raise (\S+) to (\d+m)", refused.output)
    assert advice, refused.output
    assert advice.groups() == ("spark.executor.memoryOverhead", "1638m")
    assert job.pods("driver") == []

    mended = job.submit(thin | {advice[1]: advice[2]})

    assert mended.status == 0, mended.output
    _driver, *executors = job.run()
    limits = [container_of(pod)["resources"]["limits"]["memory"] for pod in executors]
    assert limits == ["18022Mi", "18022Mi"]

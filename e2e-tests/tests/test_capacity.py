"""`never-fits` with real look-ups: none may hang or deny, and Kubernetes bears out each denial."""

import json
import os

import pytest
import yaml

from harness import volcano, webhooks
from harness.api import ApiError
from harness.control_plane import define
from harness.jobs import Job
from harness.kueue import QUEUED
from harness.manifests import (
    VOLCANO,
    clean_executor_request,
    container_of,
    declared_group,
    env_of,
    manifest,
    pod,
    sized_worker,
    with_metadata,
    worker_container,
    workload,
)
from harness.processes import run, wait_for

SIX = {"spark.executor.instances": "6", "spark.executor.cores": "2"}
WORKER = pod(sized_worker("4", "2g"))


@pytest.fixture
def api(namespace):
    return namespace("capacity")


def quota(hard):
    return manifest("v1", "ResourceQuota", "budget", spec={"hard": hard})


def limit_range(**limit):
    return manifest("v1", "LimitRange", "bounds", spec={"limits": [{"type": "Container", **limit}]})


def bound(api, resource):
    api.create(resource)
    if resource["kind"] == "ResourceQuota":
        wait_for("its use", lambda: api.get("ResourceQuota", "budget")["status"].get("used"))


def unchecked(stored):
    return [warning for warning in stored.warnings if warning.startswith("[never-fits]")]


@pytest.mark.parametrize(
    ("resource", "ours", "theirs"),
    [
        (quota({"requests.cpu": "3"}), "allows cpu=3", "exceeded quota"),
        (quota({"limits.cpu": "30"}), "demands limits.cpu", "must specify limits.cpu"),
        (limit_range(max={"cpu": "3"}), "allows cpu=3", "maximum cpu usage per Container is 3"),
        (limit_range(type="Pod", max={"cpu": "30"}), "demands limits.cpu", "No limit is specified"),
    ],
    ids=["quota", "quota-of-limits", "limit-range", "limit-range-of-pods"],
)
def test_a_template_is_denied_whose_pods_kubernetes_refuses(api, namespace, resource, ours, theirs):
    unchecking = namespace("default")
    for each in (api, unchecking):
        bound(each, resource)

    # A LimitRange's maximum is also its default, and a pod would keep that as its request.
    worker = sized_worker("4", "2g", resources={"requests": {"cpu": "4"}})

    with pytest.raises(ApiError, match=rf"\[never-fits\].*{ours}"):
        api.create(workload("StatefulSet", worker))
    with pytest.raises(ApiError, match=theirs):
        unchecking.create(pod(worker))


@pytest.mark.parametrize("place", ["containers", "initContainers"])
@pytest.mark.parametrize(
    ("resource", "resources", "theirs"),
    [
        (quota({"requests.cpu": "30"}), {}, "must specify requests.cpu for: logs"),
        (quota({"limits.cpu": "30"}), {"requests": {"cpu": "1"}}, "must specify limits.cpu"),
        (limit_range(max={"cpu": "3"}), {"limits": {"cpu": "4"}}, "per Container is 3"),
    ],
    ids=["quota", "quota-of-limits", "limit-range"],
)
def test_so_is_one_for_another_container(api, namespace, resource, resources, theirs, place):
    unchecking = namespace("default")
    for each in (api, unchecking):
        bound(each, resource)
    template = workload("StatefulSet", sized_worker("2", "2g", resources={"limits": {"cpu": "2"}}))
    spec = template["spec"]["template"]["spec"]
    spec.setdefault(place, []).append({"name": "logs", "image": "logs", "resources": resources})

    with pytest.raises(ApiError, match=r'\[never-fits\].*container "logs"'):
        api.create(template)
    with pytest.raises(ApiError, match=theirs):
        unchecking.create(manifest("v1", "Pod", "worker", spec=spec))


def test_spark_submit_fails_where_no_executor_could_join_its_driver(api, spark4, warm4):
    bound(api, quota({"requests.cpu": "2"}))
    job = Job(api, spark4, warm4)

    outcome = job.submit(SIX)

    assert outcome.status != 0
    assert "[never-fits] the driver and 1 executor would take cpu=3" in outcome.output


def test_a_group_is_held_against_its_queue(api, cluster):
    define(cluster, [volcano.QUEUE])
    cluster.create(manifest(VOLCANO, "Queue", api.namespace, spec={"capability": {"cpu": 8}}))

    def group(executors):
        conf = f"spark.executor.cores 2\nspark.executor.instances {executors}"
        return declared_group(conf, minMember=1, queue=api.namespace)

    with pytest.raises(ApiError, match="The largest that fits is the driver and 3 executors"):
        api.create(group(4))
    assert unchecked(api.create(group(3))) == []


@pytest.mark.parametrize(
    ("verb", "resource"),
    [
        ("list", "resourcequotas"),
        ("watch", "resourcequotas"),
        ("create", "subjectaccessreviews.authorization.k8s.io"),
    ],
)
def test_a_list_without_permission_warns_and_stalls_no_worker(api, withhold, verb, resource):
    bound(api, quota({"requests.cpu": "3"}))
    withhold(verb, resource)

    # More than the server has workers. The fixture fails the test if a webhook call timed out.
    for _ in range(2 * (os.cpu_count() or 1) + 1):
        warnings = unchecked(
            api.create(workload("StatefulSet", container_of(WORKER)), dry_run=True)
        )
        assert "the namespace's ResourceQuotas (access not granted)" in warnings[0]


def test_a_queue_that_may_not_be_read_warns(api, cluster, withhold):
    define(cluster, [volcano.QUEUE])
    withhold("get", "queues.scheduling.volcano.sh")

    (warning,) = unchecked(api.create(declared_group("", minMember=1, queue="etl")))

    assert 'Queue "etl" (access not granted)' in warning


def test_a_queue_whose_kind_is_not_installed_warns(api, cluster):
    assert "kueue" not in cluster.kubectl("get", "crd"), "run this before tests/test_kueue.py"

    (warning,) = unchecked(api.create(with_metadata(WORKER, labels=QUEUED)))

    assert 'LocalQueue "spark" (not found)' in warning


def test_an_executor_causes_no_look_up(api, cluster):
    executor = clean_executor_request()["object"]
    executor["metadata"] = {"name": "executor", "labels": executor["metadata"]["labels"] | QUEUED}

    def look_ups(resource):
        before = webhooks.requests_for(cluster, "subjectaccessreviews", "localqueues")
        api.create(resource, dry_run=True)
        return webhooks.requests_for(cluster, "subjectaccessreviews", "localqueues") - before

    assert (look_ups(executor), look_ups(WORKER)) == (0, 4)


@pytest.mark.parametrize(
    "limit",
    [
        {"default": {"cpu": "500m"}},
        {"max": {"cpu": "8", "memory": "16Gi"}},
        {"defaultRequest": {"cpu": "1", "memory": "6Gi"}, "default": {"cpu": "6"}},
        {"min": {"memory": "6Gi"}},
    ],
    ids=["default", "max", "default-request", "min"],
)
@pytest.mark.parametrize(
    "container",
    [
        worker_container(),
        sized_worker("4", "2g"),
        worker_container(resources={"limits": {"cpu": "2"}}),
    ],
    ids=["unsized", "sized", "limited"],
)
def test_the_command_applies_the_defaults_that_the_api_server_does(namespace, limit, container):
    api, unjudged = namespace("default"), namespace(None)
    for each in (api, unjudged):
        bound(each, limit_range(**limit))
    manifests = json.dumps([pod(container), limit_range(**limit)])

    fixed = run([os.environ["SPARK_SIZING"], "check", "--fix", "-"], stdin=manifests)

    expected = api.create(pod(container)).object
    stored = unjudged.create(next(yaml.safe_load_all(fixed))).object
    assert container_of(stored)["resources"] == container_of(expected)["resources"]
    assert env_of(stored) == env_of(expected)

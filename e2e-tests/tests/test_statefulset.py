"""A StatefulSet's life, with the real controllers making its pods and counting its quota."""

import pytest

from harness import profiles
from harness.api import ApiError
from harness.manifests import (
    container_of,
    env_of,
    limit_range,
    manifest,
    pod,
    sized_worker,
    worker_container,
    workload,
)
from harness.processes import wait_for
from harness.resources import amounts, total_requests

every_way_to_apply = pytest.mark.parametrize(
    "apply",
    [["apply"], ["apply", "--server-side"], ["replace"]],
    ids=["client-side", "server-side", "replace"],
)


def statefulset(container, **spec):
    # No pod ever becomes ready, so none may wait for another.
    return workload("StatefulSet", container, podManagementPolicy="Parallel", **spec)


def create(api, apply, resource):
    api.kubectl(*(["create"] if apply == ["replace"] else apply), manifest=resource)


def settled(api, replicas):
    """The StatefulSet, once its controller has acted on the latest change."""

    def probe():
        stored = api.get("StatefulSet", "worker")
        seen = stored["status"].get("observedGeneration") == stored["metadata"]["generation"]
        return seen and len(api.list("Pod")) == replicas and stored

    return wait_for(f"{replicas} pods", probe)


def revision(api, replicas):
    stored = settled(api, replicas)
    return stored["status"]["updateRevision"], stored["spec"]["template"]


def wait_for_quota(api, cpu, memory):
    def used():
        return amounts(api.get("ResourceQuota", "team").get("status", {}).get("used", {}))

    expected = amounts({"requests.cpu": cpu, "requests.memory": memory})
    wait_for(f"a quota use of {cpu} CPU and {memory}", lambda: used() and used() == expected)


@every_way_to_apply
def test_life_under_a_limit_range_and_a_quota(api, apply):
    api.create(limit_range(cpu="500m", memory="512Mi"))
    hard = {"requests.cpu": "8", "requests.memory": "32Gi"}
    api.create(manifest("v1", "ResourceQuota", "team", spec={"hard": hard}))
    wait_for_quota(api, 0, 0)

    create(api, apply, statefulset(sized_worker("2", "2g"), replicas=2))
    first = revision(api, 2)
    size = {"cpu": "2", "memory": "4224Mi"}
    for stored in api.list("Pod"):
        assert container_of(stored)["resources"] == {"requests": size, "limits": size}
    wait_for_quota(api, 4, "8448Mi")

    api.kubectl(*apply, manifest=statefulset(sized_worker("2", "2g"), replicas=2))
    assert revision(api, 2) == first

    api.kubectl(*apply, manifest=statefulset(sized_worker("2", "2g"), replicas=3))
    assert revision(api, 3) == first
    wait_for_quota(api, 6, "12672Mi")

    api.kubectl(*apply, manifest=statefulset(sized_worker("1", "2g"), replicas=3))
    assert revision(api, 3)[0] != first[0]
    # A rolling update would wait for ever for a ready pod.
    api.kubectl("delete", "pods", "--all", "--wait=false")
    wait_for_quota(api, 3, "11520Mi")

    api.kubectl("scale", "statefulset/worker", "--replicas=1")
    settled(api, 1)
    assert total_requests(api.list("Pod")) == amounts({"cpu": 1, "memory": "3840Mi"})

    api.kubectl("delete", "statefulset/worker", "--cascade=foreground")
    assert api.list("Pod") == []
    wait_for_quota(api, 0, 0)


@every_way_to_apply
def test_written_variables_survive_a_reapply_and_follow_the_limits(api, apply):
    def limited(cpu, memory):
        return statefulset(worker_container(resources={"limits": {"cpu": cpu, "memory": memory}}))

    create(api, apply, limited("3", "3Gi"))
    first = revision(api, 1)
    assert env_of(first[1]) == {"SPARK_WORKER_CORES": "3", "SPARK_WORKER_MEMORY": "1280m"}

    api.kubectl(*apply, manifest=limited("3", "3Gi"))
    assert revision(api, 1) == first

    api.kubectl(*apply, manifest=limited("16", "64Gi"))
    assert env_of(settled(api, 1)) == {"SPARK_WORKER_CORES": "16", "SPARK_WORKER_MEMORY": "57984m"}


def move_under(api, profile, in_force):
    labels = {"metadata": {"labels": {profiles.LABEL: profile}}}
    api.within(None).merge("Namespace", api.namespace, labels)
    probe = pod(sized_worker("1", "1g") | {"name": "probe"})
    wait_for("the policy", lambda: in_force(container_of(api.create(probe, dry_run=True).object)))


@every_way_to_apply
def test_a_reapply_after_the_settings_changed_rolls_nothing(api, apply):
    create(api, apply, statefulset(sized_worker("1", "2g")))
    first = revision(api, 1)
    move_under(api, "fix-more", lambda probe: "limits" in probe["resources"])

    api.kubectl(*apply, manifest=statefulset(sized_worker("1", "2g")))

    assert revision(api, 1) == first


def test_a_cluster_that_predates_the_policy_is_left_running(namespace):
    api = namespace(None)
    overcommitted = sized_worker("2", "8g", resources={"limits": {"cpu": "2", "memory": "4Gi"}})
    api.kubectl("apply", manifest=statefulset(overcommitted))
    first = revision(api, 1)
    move_under(api, "default", lambda probe: probe["resources"])

    api.kubectl("label", "statefulset/worker", "team=analytics")
    api.kubectl("apply", manifest=statefulset(overcommitted, replicas=2))

    assert revision(api, 2) == first
    new_pod = api.get("Pod", "worker-1")
    assert "memory-over-limit" in new_pod["metadata"]["annotations"]["spark-sizing/warnings"]
    resized = statefulset(overcommitted | {"env": sized_worker("2", "16g")["env"]})
    with pytest.raises(ApiError, match=r"\[memory-over-limit\]"):
        api.update(resized)


def test_an_unsized_cluster_that_predates_the_policy_gets_sized_pods_only(namespace):
    api = namespace(None)
    api.create(statefulset(sized_worker("1", "2g")))
    first = revision(api, 1)
    move_under(api, "default", lambda probe: probe["resources"])

    api.merge("StatefulSet", "worker", {"spec": {"replicas": 2}})

    assert revision(api, 2) == first
    requests = [container_of(stored)["resources"].get("requests") for stored in api.list("Pod")]
    assert requests == [None, {"cpu": "1", "memory": "3840Mi"}]


def test_a_deployment_settles_on_one_replica_set(api):
    api.create(workload("Deployment", sized_worker("8", "8g"), replicas=2))

    pods = wait_for("its pods", lambda: len(found := api.list("Pod")) == 2 and found)

    assert total_requests(pods) == amounts({"cpu": 16, "memory": "25344Mi"})
    assert len(api.kubectl("get", "replicasets", "--output=name").split()) == 1

"""Which requests the shipped rules, selectors and matchConditions send to the policy."""

import uuid

import pytest

from harness import profiles, webhooks
from harness.manifests import (
    COSCHEDULING,
    VOLCANO,
    container_of,
    declared_group,
    manifest,
    pod,
    pod_group,
    sized_worker,
    with_metadata,
    workload,
)

BUILT_IN = profiles.policy("default")
GROUP_POLICIES = {
    VOLCANO: profiles.policy("default", "volcano"),
    COSCHEDULING: profiles.policy("default", "coscheduling"),
}
OWNED = {
    "ownerReferences": [
        {
            "apiVersion": "sparkoperator.k8s.io/v1beta2",
            "kind": "SparkApplication",
            "name": "etl",
            "uid": "1",
        }
    ]
}


def reaches(api, policy, action):
    before = webhooks.calls(api, policy)
    action()
    return webhooks.calls(api, policy) > before


@pytest.mark.parametrize(
    ("metadata", "fields", "expected"),
    [
        ({"name": "spark-drv-0a1b-conf-map"}, {"data": {"spark.properties": ""}}, True),
        ({"name": "etl-0-spark-drv-conf-map"}, {"data": {"spark.properties": ""}}, True),
        ({"name": "spark-exec-0a1b-conf-map"}, {"data": {"spark.properties": ""}}, False),
        ({"name": "spark-drv-0a1b-conf-map"}, {}, False),
        ({"generateName": "other-"}, {"data": {"key": "value"}}, False),
    ],
)
def test_only_a_drivers_config_map_is_sent(api, metadata, fields, expected):
    config_map = manifest("v1", "ConfigMap", "", **fields) | {"metadata": metadata}

    assert reaches(api, BUILT_IN, lambda: api.create(config_map)) == expected


@pytest.mark.parametrize("api_version", GROUP_POLICIES)
@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        ({"name": f"spark-{uuid.UUID(int=10).hex}-podgroup"}, True),
        ({"name": "etl-0-podgroup"}, True),
        ({"name": "a", "annotations": {"spark-sizing/role": "executor"}}, True),
        ({"name": "a", "labels": {"spark.operator/spark-app-name": "etl"}}, True),
        ({"name": "a", **OWNED}, True),
        ({"name": "training-podgroup", "labels": {"a": "b"}, "annotations": {"a": "b"}}, False),
        ({"generateName": "training-"}, False),
    ],
)
def test_only_a_group_that_may_be_sparks_is_sent(api, api_version, metadata, expected):
    group = pod_group("", api_version, minMember=1) | {"metadata": metadata}

    sent = reaches(api, GROUP_POLICIES[api_version], lambda: api.create(group, dry_run=True))

    assert sent == expected


def test_volcanos_own_group_is_not_sent(api):
    group = with_metadata(pod_group(f"podgroup-{uuid.uuid4()}", minMember=1), **OWNED)

    assert not reaches(api, GROUP_POLICIES[VOLCANO], lambda: api.create(group, dry_run=True))


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        ({"status": {"phase": "Inqueue"}}, False),
        ({"spec": {"minResources": None}}, True),
        ({"metadata": {"labels": {"team": "analytics"}}}, True),
        ({"metadata": {"annotations": {"spark-sizing/conf": "spark.driver.cores 2"}}}, True),
    ],
)
def test_a_status_update_is_not_sent(api, patch, expected):
    api.create(declared_group("spark.executor.instances 1"))

    sent = reaches(api, GROUP_POLICIES[VOLCANO], lambda: api.merge("PodGroup", "job", patch))

    assert sent == expected


def test_a_status_update_that_respells_quantities_is_stored_unchanged(api):
    group = api.create(declared_group("spark.executor.instances 1")).object
    assert group["spec"]["minResources"]["memory"] == "2816Mi"
    group["spec"]["minResources"] = {"cpu": 2, "memory": "2883584Ki"}

    stored = api.update(group | {"status": {"phase": "Running"}})

    assert (stored.object["spec"], stored.warnings) == (group["spec"], [])


@pytest.mark.parametrize("kind", ["StatefulSet", "Deployment", "DaemonSet"])
def test_each_kind_of_template_is_sized(api, kind):
    stored = api.create(workload(kind, sized_worker("8", "8g")), dry_run=True).object

    assert container_of(stored)["resources"] == {"requests": {"cpu": "8", "memory": "12672Mi"}}


@pytest.mark.parametrize("labels", [{"spark-role": "worker"}, {}], ids=["labelled", "unlabelled"])
def test_the_object_selector_sends_only_labelled_pods_but_every_template(namespace, labels):
    api, worker = namespace("labelled"), sized_worker("8", "8g")

    alone = api.create(with_metadata(pod(worker), labels=labels), dry_run=True).object
    template = api.create(workload("StatefulSet", worker), dry_run=True).object

    assert ("requests" in container_of(alone)["resources"]) == bool(labels)
    assert "requests" in container_of(template)["resources"]


def test_kube_system_is_left_out(api):
    labels = {"metadata": {"labels": {profiles.LABEL: "default"}}}
    api.within(None).merge("Namespace", "kube-system", labels)
    worker = pod(sized_worker("8", "8g"))

    assert not reaches(
        api, BUILT_IN, lambda: api.within("kube-system").create(worker, dry_run=True)
    )


def test_a_pod_that_is_not_sparks_is_stored_as_it_would_be_without_the_policy(namespace):
    other = pod({"name": "web", "image": "spark", "command": ["serve", "--memory", "1.5g"]})

    guarded, unguarded = namespace("default").create(other), namespace(None).create(other)

    assert (guarded.object["spec"], guarded.warnings) == (unguarded.object["spec"], [])
    assert "annotations" not in guarded.object["metadata"]

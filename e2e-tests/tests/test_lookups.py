"""A worker whose size is in a ConfigMap, with and without what a look-up needs."""

import pytest

from harness.manifests import container_of, env_of, manifest, pod, worker_container

VARIABLES = {"SPARK_WORKER_CORES": "1", "SPARK_WORKER_MEMORY": "2G"}
CONFIG_MAP = manifest(
    "v1",
    "ConfigMap",
    "size",
    data=VARIABLES | {"spark-env.sh": "".join(f"export {k}={v}\n" for k, v in VARIABLES.items())},
)


def by_key(name):
    return {"name": name, "valueFrom": {"configMapKeyRef": {"name": "size", "key": name}}}


WORKERS = {
    "envFrom": pod(worker_container(envFrom=[{"configMapRef": {"name": "size"}}])),
    "configMapKeyRef": pod(worker_container() | {"env": [by_key(name) for name in VARIABLES]}),
    "spark-env.sh": pod(
        worker_container(volumeMounts=[{"name": "conf", "mountPath": "/opt/spark/conf"}]),
        volumes=[{"name": "conf", "configMap": {"name": "size"}}],
    ),
}


def assert_hidden(api, cause):
    stored = api.create(WORKERS["envFrom"])

    (warning,) = stored.warnings
    assert warning.startswith("[size-hidden]")
    assert cause in warning
    assert (container_of(stored.object)["resources"], env_of(stored.object)) == ({}, {})


@pytest.mark.parametrize("source", WORKERS)
def test_a_worker_is_sized_from_its_config_map(namespace, source):
    api = namespace("default")
    api.create(CONFIG_MAP)

    stored = api.create(WORKERS[source]).object

    assert container_of(stored)["resources"] == {"requests": {"cpu": "1", "memory": "3840Mi"}}


@pytest.mark.usefixtures("rbac_withheld")
def test_a_look_up_without_rbac_is_a_warning(namespace):
    api = namespace("default")
    api.create(CONFIG_MAP)

    assert_hidden(api, "not granted")


@pytest.mark.parametrize(("profile", "cause"), [("ungranted", "not granted"), ("blind", "lookups")])
def test_a_look_up_that_the_policy_may_not_make_is_a_warning(namespace, profile, cause):
    api = namespace(profile)
    api.create(CONFIG_MAP)

    assert_hidden(api, cause)


def test_a_missing_config_map_is_a_warning(namespace):
    assert_hidden(namespace("default"), "not found")

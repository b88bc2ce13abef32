"""Manifests applied one after another with real kubectl, which merges each into what is stored."""

import json

import pytest

from harness.manifests import (
    COSCHEDULING,
    container_of,
    env_of,
    manifest,
    owner_reference,
    pod_group,
    rules_in,
    sized_worker,
    with_metadata,
    worker_container,
    workload,
)
from harness.processes import wait_for

CORES, POOL = "SPARK_WORKER_CORES", "SPARK_WORKER_MEMORY"
CLIENT_SIDE, REPLACE = ["apply"], ["replace"]
SERVER_SIDE = ["apply", "--server-side", "--force-conflicts"]
NEEDED = {"cpu": "2", "memory": "4224Mi"}

every_method = pytest.mark.parametrize(
    "method", [CLIENT_SIDE, SERVER_SIDE, REPLACE], ids=["client-side", "server-side", "replace"]
)
either_apply = pytest.mark.parametrize(
    "method", [CLIENT_SIDE, SERVER_SIDE], ids=["client-side", "server-side"]
)


class Workers:
    """One workload, and the ways to change it. Each returns the template that is then stored."""

    def __init__(self, api, method, container, kind="StatefulSet"):
        self.api, self.method, self.kind = api, method, kind
        self.first = self.apply(container, ["create"] if method == REPLACE else method)

    def template(self):
        return self.api.get(self.kind, "worker", "apps/v1")["spec"]["template"]

    def apply(self, container, method=None):
        self.api.kubectl(*(method or self.method), manifest=workload(self.kind, container))
        return self.template()

    def run(self, verb, *arguments):
        self.api.kubectl(*verb.split(), f"{self.kind}/worker", *arguments)
        return self.template()

    def assert_settled(self, container):
        before = self.template()
        for method in [self.method, CLIENT_SIDE, SERVER_SIDE, REPLACE]:
            assert self.apply(container, method) == before, method


def limited(cpu, env=None):
    return worker_container(env, resources={"limits": {"cpu": cpu, "memory": "3Gi"}})


def requests_of(template):
    return container_of(template)["resources"].get("requests")


@every_method
def test_a_value_stated_in_the_same_change_as_a_resize_stays(api, method):
    workers = Workers(api, method, limited("3"))
    assert env_of(workers.first)[CORES] == "3"

    assert env_of(workers.apply(limited("6", {CORES: "3"}))) == {CORES: "3", POOL: "1280m"}
    workers.assert_settled(limited("6", {CORES: "3"}))


@either_apply
def test_stating_a_filled_value_rolls_nothing_and_makes_it_that_persons(api, method):
    workers = Workers(api, method, sized_worker("2", "2g"))

    pinned = sized_worker("2", "2g", resources={"requests": {"cpu": 2}})
    assert workers.apply(pinned) == workers.first
    assert requests_of(workers.run("set env", f"{CORES}=1")) == {"cpu": "2", "memory": "3840Mi"}


@every_method
def test_a_manifest_that_gains_the_filled_values_rolls_nothing(api, method):
    workers = Workers(api, method, sized_worker("2", "2g"))

    workers.assert_settled(sized_worker("2", "2g", resources={"requests": NEEDED}))
    workers.assert_settled(sized_worker("2", "2g"))


@every_method
def test_a_reference_takes_the_place_of_a_filled_variable(api, method):
    workers = Workers(api, method, limited("3"))
    source = {"resourceFieldRef": {"resource": "limits.cpu"}}
    referring = limited("3") | {"env": [{"name": CORES, "valueFrom": source}]}

    assert env_of(workers.apply(referring)) == {CORES: "", POOL: "1280m"}
    workers.assert_settled(referring)


@every_method
def test_an_unrecognised_template_loses_only_what_would_block_it(api, method):
    workers = Workers(api, method, sized_worker("2", "2g"))
    wrapped = sized_worker("2", "2g", command=["/usr/local/bin/run"])
    capped = wrapped | {"resources": {"limits": {"cpu": "1"}}}

    assert requests_of(workers.apply(wrapped)) == NEEDED
    assert requests_of(workers.apply(capped)) == {"memory": "4224Mi"}
    workers.assert_settled(capped)


@either_apply
@pytest.mark.parametrize("kind", ["StatefulSet", "Deployment", "DaemonSet"])
def test_commands_that_change_no_size_leave_the_values_alone(api, method, kind):
    workers = Workers(api, method, limited("3"), kind)
    unfilled = [{"op": "remove", "path": "/spec/template/spec/containers/0/env"}]
    unrecorded = {"spec": {"template": {"metadata": {"annotations": None}}}}

    assert workers.run("set resources", "--limits=cpu=3000m") == workers.first
    assert workers.run("set env", f"{CORES}=3") == workers.first
    assert workers.run("set env", f"{CORES}-") == workers.first
    assert workers.run("patch", "--type=json", "-p", json.dumps(unfilled)) == workers.first
    assert workers.run("patch", "-p", json.dumps(unrecorded)) == workers.first
    if kind != "DaemonSet":
        assert workers.run("scale", "--replicas=0") == workers.first
    workers.assert_settled(limited("3"))
    assert workers.run("rollout restart")["spec"] == workers.first["spec"]


def test_an_edit_that_removes_the_filled_values_gets_them_back(api):
    workers = Workers(api, CLIENT_SIDE, sized_worker("2", "2g"))

    api.kubectl("edit", "statefulset/worker", editor="sed -i /4224Mi$/d")

    assert workers.template() == workers.first
    api.kubectl("edit", "statefulset/worker", editor="sed -i s/2g$/8g/")
    assert requests_of(workers.template()) == {"cpu": "2", "memory": "10419Mi"}


@either_apply
@pytest.mark.parametrize("kind", ["StatefulSet", "Deployment"])
def test_values_that_an_undo_brings_back_still_follow_their_source(api, method, kind):
    def await_revisions(count):
        history = ["rollout", "history", f"{kind}/worker"]
        wait_for("a revision", lambda: f"\n{count} " in api.kubectl(*history))

    workers = Workers(api, method, limited("3"), kind)
    await_revisions(1)
    assert env_of(workers.apply(limited("5")))[CORES] == "5"
    await_revisions(2)

    assert workers.run("rollout undo") == workers.first
    assert env_of(workers.apply(limited("7")))[CORES] == "7"
    workers.assert_settled(limited("7"))


def test_leaving_kueue_warns_of_requests_that_it_held_short(api):
    def queued(container):
        labels = {"kueue.x-k8s.io/queue-name": "batch"}
        return with_metadata(workload("StatefulSet", container), labels=labels)

    api.kubectl("apply", manifest=queued(sized_worker("2", "2g")))
    api.kubectl("apply", manifest=queued(sized_worker("8", "8g")))

    released = api.merge("StatefulSet", "worker", {"metadata": {"labels": None}})

    assert requests_of(released.object) == NEEDED
    assert rules_in(released.warnings) == {"missing-requests"}


@pytest.mark.parametrize("first_memory", ["1Gi", "11Gi"], ids=["raised", "left-alone"])
def test_a_coscheduling_rerun_is_sized_from_the_edited_application(namespace, first_memory):
    api = namespace("default")
    spec = {"type": "Scala", "mode": "cluster", "executor": {"instances": 2, "memory": "4g"}}
    application = manifest("sparkoperator.k8s.io/v1beta2", "SparkApplication", "etl", spec=spec)
    application = api.create(application).object
    figures = {"cpu": "3", "memory": first_memory}
    group = pod_group("etl-pg", COSCHEDULING, minMember=1, minResources=figures)
    group = with_metadata(group, ownerReferences=[owner_reference(application)])
    running = api.update(api.create(group).object | {"status": {"phase": "Running"}}).object
    application["spec"]["executor"]["memory"] = "8g"
    api.update(application)

    rerun = api.update(with_metadata(group, resourceVersion=running["metadata"]["resourceVersion"]))

    assert rerun.object["spec"]["minResources"] == {"cpu": "3", "memory": "19430Mi"}

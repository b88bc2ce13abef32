"""The operators' objects, and the waits and checks that their tests share."""

import json
from contextlib import suppress

from harness.api import ApiError
from harness.command import spark_sizing
from harness.injector import without_proxy
from harness.manifests import COSCHEDULING, VOLCANO, manifest, with_metadata
from harness.operators import COSCHEDULER
from harness.processes import wait_for
from harness.resources import amounts, total_requests
from harness.spark import JAR

KUBEFLOW = "sparkoperator.k8s.io/v1beta2"
APACHE = "spark.apache.org/v1"
VERSION = "4.3.0"
NAME = "etl"
RESERVING = {"spark-sizing/reserve-max-executors": "true"}
GROUP_VERSIONS = {"volcano": VOLCANO, COSCHEDULER: COSCHEDULING}


def kubeflow_application(**spec):
    usual = {"type": "Scala", "mode": "cluster", "sparkVersion": VERSION, "image": "spark"}
    usual |= {"mainClass": "Idle", "mainApplicationFile": f"local://{JAR}"}
    return manifest(
        KUBEFLOW, "SparkApplication", NAME, spec=usual | {"driver": {}, "executor": {}} | spec
    )


def apache_application(conf, **spec):
    usual = {
        "mainClass": "Idle",
        "jars": f"local://{JAR}",
        "runtimeVersions": {"sparkVersion": VERSION},
    }
    conf = {"spark.kubernetes.container.image": "spark"} | conf
    spec = {key: it for key, it in (usual | {"sparkConf": conf} | spec).items() if it is not None}
    return manifest(APACHE, "SparkApplication", NAME, spec=spec)


def reserving(application):
    return with_metadata(application, annotations=RESERVING)


def stored(api, resource):
    return api.get(resource["kind"], resource["metadata"]["name"], resource["apiVersion"])


def state_of(api, application):
    status = stored(api, application).get("status", {})
    kubeflows, apaches = status.get("applicationState", {}), status.get("currentState", {})
    state = kubeflows.get("state") or apaches.get("currentStateSummary")
    if state == "SchedulingFailure" or kubeflows.get("errorMessage", "").startswith("failed to "):
        raise AssertionError(f"{kubeflows or apaches}")
    return state


def reach(api, application, *states):
    wait_for(f"the state {states}", lambda: state_of(api, application) in states)


def next_driver(api, application, earlier=None):
    """Returns once the operator has made a driver other than `earlier`, and its ConfigMaps."""

    def probe():
        state_of(api, application)
        with suppress(ApiError, ValueError):
            (driver,) = api.list("Pod", "spark-role=driver")
            for volume in filter(lambda it: "configMap" in it, driver["spec"]["volumes"]):
                api.get("ConfigMap", volume["configMap"]["name"])
            return driver if not earlier or uid(driver) != uid(earlier) else None
        return None

    return wait_for("a driver", probe)


def uid(resource):
    return resource["metadata"]["uid"]


def taken_by(pods):
    """Without the injected proxy, which no stage before the pod can see."""
    return total_requests(map(without_proxy, pods))


def reserved(api, scheduler):
    """The `minResources` of the newest group."""
    groups = api.list("PodGroup", api_version=GROUP_VERSIONS[scheduler])
    newest = max(
        groups, key=lambda it: (it["metadata"]["creationTimestamp"], it["metadata"]["name"])
    )
    return amounts(newest["spec"]["minResources"])


def assert_figures(application, pods, moment, settings, folder):
    """`spark-sizing check` gives the CPU and memory of these pods, as its `start` or `peak`."""
    (folder / "settings.json").write_text(json.dumps(settings))
    arguments = ["check", "--output=json", f"--policy={folder / 'settings.json'}", "-"]
    (checked,) = json.loads(spark_sizing(*arguments, stdin=json.dumps(application)).stdout)[
        "applications"
    ]
    figures, real = checked[moment], taken_by(pods)
    assert (figures["millicores"], figures["bytes"] * 1000) == (real["cpu"], real["memory"])
    assert figures["executors"] == len(pods) - 1


def apply_again(api, resource, capture):
    """Every way to send the same manifest leaves the spec as it is."""
    capture.note("applied again")
    before = stored(api, resource)
    for flags in ([], ["--server-side", "--force-conflicts"], []):
        api.kubectl("apply", *flags, manifest=resource)
    label = {"metadata": {"labels": {"synced": before["metadata"]["resourceVersion"]}}}
    after = api.merge(
        resource["kind"], resource["metadata"]["name"], label, resource["apiVersion"]
    ).object
    assert after["spec"] == before["spec"]
    assert after["metadata"]["generation"] == before["metadata"]["generation"]
    capture.note("synced")


def remove(api, *resources):
    """An operator would otherwise go on reconciling them."""
    for resource in resources:
        api.delete(resource)
    api.kubectl("delete", "pods", "--all", "--force", "--wait=false")

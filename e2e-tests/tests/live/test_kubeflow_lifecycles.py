"""Kubeflow's operator and its webhook, through each thing that can happen to a job."""

import pytest
from applications import (
    GROUP_VERSIONS,
    KUBEFLOW,
    NAME,
    RESERVING,
    VERSION,
    apply_again,
    kubeflow_application,
    next_driver,
    reach,
    remove,
    reserved,
    reserving,
    state_of,
    stored,
    taken_by,
    uid,
)
from lifecycles import MOST, PROFILES, each_profile, is_repairing, walk  # noqa: F401

from harness import programs
from harness.injector import without_proxy
from harness.jobs import Job
from harness.manifests import container_of, manifest
from harness.operators import COSCHEDULER
from harness.processes import run, wait_for
from harness.resources import amounts

pytestmark = [
    pytest.mark.needs(programs.KUBEFLOW),
    pytest.mark.usefixtures("kubeflow", "namespace"),
]


def sizing(profile, memory="512m"):
    """Under repairs it has no maximum, and is capped at the one that it otherwise states."""
    maximum = {} if is_repairing(profile) else {"maxExecutors": MOST}
    return {
        "executor": {"cores": 2, "memory": memory},
        "dynamicAllocation": {"enabled": True, "minExecutors": 1} | maximum,
    }


@each_profile
def test_an_application(cluster, node, tape, spark4, warm4, profile):
    scheduler = "volcano" if profile in ("plain", "repairs-late") else COSCHEDULER
    retries = {"type": "OnFailure", "onFailureRetries": 5, "onFailureRetryInterval": 1}

    def version(memory="512m", **spec):
        fields = {"batchScheduler": scheduler, "restartPolicy": retries}
        return reserving(kubeflow_application(**sizing(profile, memory), **fields, **spec))

    with walk(cluster, node, tape, profile, "kubeflow-application") as (api, capture):

        def runs(application, earlier, *, is_group_right=True):
            driver = next_driver(api, application, earlier)
            reach(api, application, "RUNNING")
            pods = Job(api, spark4, warm4).run(
                grow_to=MOST,
                then=lambda: capture.note(
                    "at its peak" if is_group_right and scheduler == "volcano" else "running"
                ),
            )
            assert len(pods) == 1 + MOST
            # Coscheduling holds nothing, so it is told only the start.
            held = taken_by(pods if scheduler == "volcano" else pods[:2])
            assert (reserved(api, scheduler) == held) == is_group_right
            apply_again(api, application, capture)
            assert uid(next_driver(api, application)) == uid(driver)
            return driver

        application = version()
        api.kubectl("apply", manifest=application)
        driver = runs(application, None)

        capture.note("the driver fails, and is retried")
        node.end(driver, 1)
        driver = runs(application, driver)

        capture.note("suspended and resumed")
        for suspend, state in [(True, "SUSPENDED"), (False, "RUNNING")]:
            api.merge("SparkApplication", NAME, {"spec": {"suspend": suspend}}, KUBEFLOW)
            reach(api, application, state)
        driver = runs(application, driver)

        capture.note("an edit of no size")
        application = version(arguments=["again"])
        api.kubectl("apply", manifest=application)
        driver = runs(application, driver)

        capture.note("a larger heap, for which the operator keeps a group of Volcano's")
        application = version("1g", arguments=["again"])
        api.kubectl("apply", manifest=application)
        driver = runs(application, driver, is_group_right=scheduler != "volcano")

        capture.note("it ends")
        node.end(driver, 0)
        reach(api, application, "COMPLETED")
        wait_for(
            "no group", lambda: not api.list("PodGroup", api_version=GROUP_VERSIONS[scheduler])
        )
        apply_again(api, application, capture)
        assert state_of(api, application) == "COMPLETED"

        capture.note("an edit runs it again")
        application = version("2g")
        api.kubectl("apply", manifest=application)
        runs(application, driver)
        remove(api, application)


@each_profile
def test_a_schedule(cluster, node, tape, spark4, warm4, profile):
    template = kubeflow_application(**sizing(profile), batchScheduler="volcano")["spec"]
    template["driver"] = {"annotations": RESERVING}
    spec = {"schedule": "@every 2s", "concurrencyPolicy": "Forbid", "template": template}
    schedule = manifest(KUBEFLOW, "ScheduledSparkApplication", "nightly", spec=spec)

    with walk(cluster, node, tape, profile, "kubeflow-schedule") as (api, capture):
        api.kubectl("apply", manifest=schedule)
        seen = set()
        for _ in range(2):
            (name,) = wait_for(
                "a run",
                lambda: (
                    {
                        it["metadata"]["name"]
                        for it in api.list("SparkApplication", api_version=KUBEFLOW)
                    }
                    - seen
                ),
            )
            seen.add(name)
            application = manifest(KUBEFLOW, "SparkApplication", name)
            reach(api, application, "RUNNING")
            pods = Job(api, spark4, warm4).run(
                grow_to=MOST, then=lambda: capture.note("at its peak")
            )
            assert (len(pods), reserved(api, "volcano")) == (1 + MOST, taken_by(pods))
            apply_again(api, schedule, capture)
            assert "spark-sizing/filled" not in stored(api, schedule)["metadata"]["annotations"]
            if len(seen) == 2:
                api.delete(schedule)
                break
            node.end(pods[0], 0)
            reach(api, application, "COMPLETED")
            api.remove(pods[0])


@each_profile
def test_a_connect_server(cluster, node, tape, spark4, warm4, profile, tmp_path):
    spec = {"sparkVersion": VERSION, "image": "spark", "server": {"cores": 1, "memory": "1g"}}
    connect = manifest(
        "sparkoperator.k8s.io/v1alpha1", "SparkConnect", "shared", spec=spec | sizing(profile)
    )

    with walk(cluster, node, tape, profile, "kubeflow-connect") as (api, capture):

        def server(earlier=None):
            def probe():
                pods = api.list("Pod", "spark-role=connect-server")
                return next((it for it in pods if not earlier or uid(it) != uid(earlier)), None)

            return wait_for("a server", probe)

        api.kubectl("apply", manifest=connect)
        first = server()
        assert taken_by([first]) == amounts({"cpu": 1, "memory": "1408Mi"})
        apply_again(api, connect, capture)
        assert uid(server()) == uid(first)

        capture.note("its pod is replaced")
        api.remove(first)
        second = server(first)
        assert taken_by([second]) == taken_by([first])

        line = [
            *arguments_of(second, tmp_path),
            "--conf",
            f"spark.kubernetes.driver.master={api.url}",
        ]
        executors = Job(api, spark4, warm4).run_client(line, grow_to=MOST)
        assert taken_by(executors) == amounts({"cpu": 2 * MOST, "memory": f"{896 * MOST}Mi"})
        remove(api, connect)


def arguments_of(server, folder):
    """What the shell makes of the server's script, with a launcher that only prints its words."""
    launcher = folder / "sbin/start-connect-server.sh"
    launcher.parent.mkdir()
    launcher.write_text("#!/bin/sh\nprintf '%s\\n' \"$@\"\n")
    launcher.chmod(0o755)
    container = container_of(without_proxy(server))
    env = {"SPARK_HOME": str(folder), "POD_IP": "127.0.0.1"}
    return run([*container["command"], *container["args"]], env=env).splitlines()

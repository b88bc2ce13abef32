"""Spark's start-up checks, alternates and ignored settings, against what Spark really does."""

import pytest
import yaml

from harness.jobs import Job, conf_text
from harness.manifests import container_of, declared_group, pod, rules_in, with_metadata
from harness.resources import amounts, total_requests

DYNAMIC = {"spark.dynamicAllocation.enabled": "true"}
GPU = {"spark.executor.resource.gpu.amount": "1", "spark.executor.resource.gpu.vendor": "a.io"}
TASK_GPU = "spark.task.resource.gpu.amount"

# The major version, the conf, and what Spark or the JVM says as it fails.
REFUSED = [
    (4, {"spark.task.cpus": "2"}, "The number of cores per executor (=1)"),
    (3, {"spark.task.cpus": "2"}, "The number of cores per executor (=1)"),
    (3, {"spark.task.cpus": "0.5"}, "spark.task.cpus should be int"),
    (4, {TASK_GPU: "1"}, "No executor resource configs were specified"),
    (4, GPU | {TASK_GPU: "2"}, "needs to be >= the task resource request"),
    (4, {key.replace("executor", "driver"): it for key, it in GPU.items()}, "discovery script"),
    (3, GPU | {TASK_GPU: "0.7"}, "must be either <= 0.5, or a whole number"),
    (4, {"spark.executor.extraJavaOptions": "-Xmx8g"}, "not allowed to specify max heap"),
    (3, {"spark.executor.extraJavaOptions": "-Dspark.a=1"}, "not allowed to set Spark options"),
    (4, {"spark.executor.defaultJavaOptions": "-Xmx8g"}, "not allowed to specify max heap"),
    (4, {"spark.driver.extraJavaOptions": "-Xmx2g"}, "Not allowed to specify max heap"),
    (4, {"spark.driver.extraJavaOptions": "-Xms2g"}, "Initial heap size set to a larger value"),
    (4, {"spark.memory.fraction": "1.1"}, "should be between 0 and 1"),
    (4, {"spark.memory.storageFraction": "1"}, "Storage fraction must be in"),
    (4, {"spark.testing.reservedMemory": "100m"}, "spark.testing.reservedMemory"),
    (4, DYNAMIC | {"spark.dynamicAllocation.executorAllocationRatio": "1.5"}, "must be > 0 and"),
    (
        4,
        DYNAMIC | {"spark.dynamicAllocation.shuffleTracking.enabled": "false"},
        "Dynamic allocation of executors requires",
    ),
]


def last_setting(case):
    return "=".join([*case.items()][-1]) if isinstance(case, dict) else None


@pytest.fixture
def job_in(request):
    def job(api, major):
        return Job(api, *map(request.getfixturevalue, [f"spark{major}", f"warm{major}"]))

    return job


@pytest.mark.parametrize(("major", "conf", "failure"), REFUSED, ids=last_setting)
def test_what_is_refused_ends_the_driver(namespace, job_in, major, conf, failure):
    unguarded = job_in(namespace(None), major)
    assert unguarded.submit(conf).status == 0
    # Only the script turns the driver's options into a command line, and a failing Spark 3 can
    # take a shared JVM with it.
    is_for_the_script = major == 3 or "spark.driver.extraJavaOptions" in conf
    launch = unguarded.spark.submit if is_for_the_script else unguarded.launch
    with Job(unguarded.api, unguarded.spark, launch).driver() as driver:
        assert driver.exit_status() != 0
        assert failure in driver.output()

    guarded = job_in(namespace("default"), major)
    outcome = guarded.submit(conf)

    assert outcome.status != 0
    assert "[conf-refused]" in outcome.output
    assert guarded.pods("driver") == []


def test_no_executors_is_refused_by_spark_submit_itself(api, job_in):
    outcome = job_in(api, 4).submit({"spark.executor.instances": "0"})

    assert "Number of executors must be a positive number" in outcome.output


SIZED = [
    (4, {"spark.yarn.executor.memoryOverhead": "2g", "spark.yarn.driver.memoryOverhead": "700"}),
    (3, {"spark.yarn.executor.memoryOverhead": "2g", "spark.executor.memoryOverhead": "1g"}),
    (4, {"spark.memory.offHeap.size": "1g", "spark.unsafe.offHeap": "true"}),
    (3, {"spark.memory.offHeap.size": "1g", "spark.unsafe.offHeap": "true"}),
    (4, {"spark.executor.memory": "300m", "spark.testing.reservedMemory": "0"}),
    (4, {"spark.task.cpus": "0.5"}),
    (3, {"spark.executor.defaultJavaOptions": "-Xmx8g"}),
    (
        4,
        {
            "spark.streaming.dynamicAllocation.enabled": "true",
            "spark.streaming.dynamicAllocation.minExecutors": "5",
        },
    ),
]

IGNORED = [
    (4, {"spark.kubernetes.executor.memoryOverhead": "4g"}),
    (4, {"spark.executors.cores": "4", "spark.kubernetes.executor.request.memory": "4g"}),
    (4, {"spark.memory.offHeap.size": "1g"}),
    (3, {"spark.executor.minMemoryOverhead": "4g"}),
    (4, {"spark.kubernetes.executor.request.ephemeral.storage": "20Gi"}),
    (4, {"spark.kubernetes.executor.limit.nvidia.com/gpu": "1", "spark.executor.gpus": "1"}),
    (4, {"spark.yarn.am.memory": "4g", "spark.cores.max": "1"}),
]


def run_and_declare(job, conf):
    """Spark's real pods, and a group that declares the same conf."""
    outcome = job.submit(conf)
    assert outcome.status == 0, outcome.output
    pods = job.run()
    version = {"spark-version": pods[0]["metadata"]["labels"]["spark-version"]}
    return pods, job.api.create(with_metadata(declared_group(conf_text(conf)), labels=version))


@pytest.mark.parametrize(("major", "conf"), SIZED, ids=last_setting)
def test_what_is_admitted_runs_at_the_size_reserved(namespace, job_in, major, conf):
    pods, group = run_and_declare(job_in(namespace("default"), major), conf)

    assert amounts(group.object["spec"]["minResources"]) == total_requests(pods)
    assert not rules_in(group.warnings) & {"conf-refused", "setting-ignored"}


@pytest.mark.parametrize(("major", "conf"), IGNORED, ids=last_setting)
def test_what_is_called_ignored_changes_no_pod(api, job_in, major, conf):
    pods, group = run_and_declare(job_in(api, major), conf)

    assert total_requests(pods) == amounts({"cpu": 3, "memory": "4224Mi"})
    assert "setting-ignored" in rules_in(group.warnings)


def test_spark_overwrites_a_templates_requests(api, job_in, tmp_path):
    template = tmp_path / "driver.yaml"
    resources = {"requests": {"cpu": 4, "memory": "8Gi"}, "limits": {"cpu": 6, "memory": "8Gi"}}
    template.write_text(yaml.safe_dump(pod({"name": "a", "resources": resources})))
    job = job_in(api, 4)

    assert job.submit({"spark.kubernetes.driver.podTemplateFile": str(template)}).status == 0

    assert container_of(job.pods("driver")[0])["resources"] == {
        "requests": {"cpu": "1", "memory": "1408Mi"},
        "limits": {"cpu": "6", "memory": "1408Mi"},
    }


def test_a_local_masters_threads_are_the_cores_that_are_requested(api, spark4, warm4):
    line = ["--master", "local[16]", "--driver-cores", "2", "--class", "Idle", str(spark4.jar)]
    with warm4(["--conf", "spark.ui.enabled=false", *line]) as driver:
        driver.wait_for("its start", lambda: "e2e: started" in driver.output())
        assert "parallelism 16\n" in driver.output()

    stored = api.create(
        pod({"name": "driver", "image": "spark", "command": ["spark-submit", *line]})
    ).object
    assert container_of(stored)["resources"]["requests"]["cpu"] == "16"

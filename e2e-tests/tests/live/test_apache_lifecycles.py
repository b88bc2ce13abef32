"""Apache's operator, through each thing that can happen to an application or a SparkCluster."""

import pytest
from applications import (
    APACHE,
    VERSION,
    apache_application,
    apply_again,
    next_driver,
    reach,
    reserved,
    reserving,
    state_of,
    taken_by,
    uid,
)
from lifecycles import MOST, PROFILES, each_profile, is_repairing, walk  # noqa: F401

from harness import programs
from harness.jobs import Job, volcano_conf
from harness.kueue import QUEUED
from harness.manifests import manifest, pod_group, with_metadata
from harness.processes import wait_for
from harness.resources import amounts

pytestmark = [pytest.mark.needs(programs.APACHE), pytest.mark.usefixtures("apache", "namespace")]

STARTED = [
    "DriverReady",
    "RunningHealthy",
    "RunningWithPartialCapacity",
    "InitializedBelowThresholdExecutors",
]


@each_profile
def test_an_application(cluster, node, tape, spark4, warm4, profile, tmp_path):
    maximum = {} if is_repairing(profile) else {"spark.dynamicAllocation.maxExecutors": str(MOST)}
    conf = (
        volcano_conf(tmp_path, pod_group("job", minMember=1))
        | maximum
        | {
            "spark.dynamicAllocation.enabled": "true",
            "spark.dynamicAllocation.shuffleTracking.enabled": "true",
            "spark.dynamicAllocation.minExecutors": "1",
            "spark.executor.cores": "2",
        }
    )
    retries = {"restartConfig": {"restartPolicy": "OnFailure", "restartBackoffMillis": 100}}

    def version(memory):
        sized = conf | {"spark.executor.memory": memory}
        return reserving(apache_application(sized, applicationTolerations=retries))

    with walk(cluster, node, tape, profile, "apache-application") as (api, capture):

        def runs(application, earlier):
            driver = next_driver(api, application, earlier)
            reach(api, application, *STARTED)
            pods = Job(api, spark4, warm4).run(
                grow_to=MOST, then=lambda: capture.note("at its peak")
            )
            assert (len(pods), reserved(api, "volcano")) == (1 + MOST, taken_by(pods))
            apply_again(api, application, capture)
            assert uid(next_driver(api, application)) == uid(driver)
            return driver, taken_by(pods)

        application = version("512m")
        api.kubectl("apply", manifest=application)
        driver, first = runs(application, None)

        capture.note("an edit leaves what runs alone")
        application = version("2g")
        api.kubectl("apply", manifest=application)
        assert uid(next_driver(api, application)) == uid(driver)

        capture.note("the driver fails, and the next attempt has the edit")
        node.end(driver, 1)
        driver, second = runs(application, driver)
        assert second["memory"] > first["memory"]

        capture.note("it ends")
        node.end(driver, 0)
        reach(api, application, "ResourceReleased")
        apply_again(api, application, capture)
        assert state_of(api, application) == "ResourceReleased"
        api.delete(application)


def spark_cluster(pool):
    env = [
        {"name": "SPARK_WORKER_CORES", "value": "2"},
        {"name": "SPARK_WORKER_MEMORY", "value": pool},
    ]
    template = {"spec": {"containers": [{"name": "worker", "env": env}]}}
    spec = {
        "runtimeVersions": {"sparkVersion": VERSION},
        "clusterTolerations": {
            "instanceConfig": dict.fromkeys(["initWorkers", "minWorkers", "maxWorkers"], 2)
        },
        "workerSpec": {"statefulSetSpec": {"template": template}},
    }
    return manifest(APACHE, "SparkCluster", "shared", spec=spec)


def workers(api, unlike=()):
    def probe():
        pods = [
            it for it in api.list("Pod", "spark-role=worker") if uid(it) not in map(uid, unlike)
        ]
        return len(pods) == 2 and pods

    return wait_for("two workers", probe)


@each_profile
def test_a_spark_cluster(cluster, node, tape, profile):
    with walk(cluster, node, tape, profile, "apache-cluster") as (api, capture):
        resource = spark_cluster("4g")
        promised = " ".join(api.create(resource, dry_run=True).warnings)
        api.kubectl("apply", manifest=resource)
        first = workers(api)
        assert "will set requests.cpu=2 and requests.memory=6272Mi" in promised
        assert taken_by(first[:1]) == amounts({"cpu": 2, "memory": "6272Mi"})
        reach(api, resource, "RunningHealthy")
        apply_again(api, resource, capture)

        capture.note("an edit, which the operator ignores")
        with pytest.raises(RuntimeError, match=r"Warning: \[setting-ignored\]"):
            api.kubectl("apply", "--warnings-as-errors", manifest=spark_cluster("8g"))

        capture.note("its workers are replaced")
        api.kubectl("delete", "pods", "--selector=spark-role=worker", "--wait=false")
        assert taken_by(workers(api, first)) == taken_by(first)
        api.delete(resource)


def test_a_queued_spark_clusters_workers_request_what_release_1_1_is_to_charge(namespace, node):
    api, resource = namespace("plain"), with_metadata(spark_cluster("4g"), labels=QUEUED)

    api.create(resource)

    # 1g for the daemon and 4g for the pool, and a tenth of both.
    assert taken_by(workers(api)[:1]) == amounts({"cpu": 2, "memory": "5632Mi"})
    api.delete(resource)

"""The operators' resources, and PodGroups shaped as they make them. The operators do not run."""

import pytest

from harness.api import ApiError
from harness.jobs import Job
from harness.manifests import (
    COSCHEDULING,
    VOLCANO,
    manifest,
    owner_reference,
    pod_group,
    rules_in,
    sized_worker,
    with_metadata,
)
from harness.resources import amounts, total_requests


def kubeflow(**spec):
    base = {"type": "Scala", "mode": "cluster", "sparkVersion": "4.3.0", "driver": {}}
    return manifest("sparkoperator.k8s.io/v1beta2", "SparkApplication", "etl", spec=base | spec)


def scheduled(**template):
    spec = {"schedule": "@daily", "template": kubeflow(**template)["spec"]}
    return manifest("sparkoperator.k8s.io/v1beta2", "ScheduledSparkApplication", "etl", spec=spec)


def connect(**spec):
    return manifest("sparkoperator.k8s.io/v1alpha1", "SparkConnect", "shared", spec=spec)


def apache(conf):
    spec = {"mainClass": "Idle", "jars": "local:///opt/job.jar", "sparkConf": conf}
    return manifest("spark.apache.org/v1", "SparkApplication", "etl", spec=spec)


def spark_cluster(worker):
    template = {"spec": {"containers": [worker]}}
    spec = {"workerSpec": {"statefulSetSpec": {"template": template}}}
    return manifest("spark.apache.org/v1", "SparkCluster", "shared", spec=spec)


def reservation(api, application, name, api_version=VOLCANO, **spec):
    owners = [owner_reference(api.create(application).object)]
    group = with_metadata(pod_group(name, api_version, minMember=1, **spec), ownerReferences=owners)
    return amounts(api.create(group).object["spec"]["minResources"])


@pytest.mark.parametrize(
    ("api_version", "name"), [(VOLCANO, "spark-etl-pg"), (COSCHEDULING, "etl-pg")]
)
def test_kubeflows_two_byte_group_is_raised(namespace, api_version, name):
    application = kubeflow(driver={"memory": "512m"}, executor={"memory": "512m", "instances": 2})
    two_bytes = {"cpu": "3", "memory": "1536m"}

    held = reservation(namespace("default"), application, name, api_version, minResources=two_bytes)

    assert held == amounts({"cpu": 3, "memory": "2688Mi"})


@pytest.mark.parametrize("major", [4, 3])
def test_a_group_follows_the_applications_spark_version(namespace, request, major):
    conf = {"spark.executor.minMemoryOverhead": "1g", "spark.executor.instances": "1"}
    api = namespace("default")
    job = Job(api, *map(request.getfixturevalue, [f"spark{major}", f"warm{major}"]))
    assert job.submit(conf).status == 0
    pods = job.run()
    version = pods[0]["metadata"]["labels"]["spark-version"]

    held = reservation(api, kubeflow(sparkVersion=version, sparkConf=conf), "spark-etl-pg")

    assert held == total_requests(pods)


def test_apaches_group_is_sized_while_it_has_only_its_name(namespace, spark4, warm4):
    conf = {"spark.executor.memory": "4g", "spark.executor.instances": "3"}
    job = Job(namespace("default"), spark4, warm4)
    job.api.create(apache(conf))
    assert job.submit(conf).status == 0

    group = job.api.create(pod_group("etl-0-podgroup")).object

    assert amounts(group["spec"]["minResources"]) == total_requests(job.run())


def test_a_reservation_that_needs_look_ups_says_so(namespace):
    dynamic = {"enabled": True, "minExecutors": 1, "maxExecutors": 6}
    application = kubeflow(batchScheduler="volcano", dynamicAllocation=dynamic)
    reserving = {"spark-sizing/reserve-max-executors": "true"}

    stored = namespace("blind").create(with_metadata(application, annotations=reserving))

    assert rules_in(stored.warnings) == {"gang-unsized"}


@pytest.mark.parametrize(
    ("resource", "rule"),
    [
        (kubeflow(executor={"memory": "1.5g"}), "size-syntax"),
        (apache({"spark.executor.memory": "128m"}), "heap-too-small"),
        (
            spark_cluster(sized_worker("2", "8g", resources={"limits": {"memory": "4Gi"}})),
            "memory-over-limit",
        ),
        (scheduled(executor={"memory": "4.5g"}), "size-syntax"),
        (connect(executor={"memory": "128m"}), "heap-too-small"),
    ],
    ids=["kubeflow", "apache", "cluster", "schedule", "connect"],
)
def test_what_cannot_work_is_refused_at_apply(api, resource, rule):
    with pytest.raises(ApiError, match=rf"\[{rule}\]"):
        api.create(resource)


def test_a_cluster_whose_statefulset_will_be_fixed_is_stored_as_written(api):
    resource = spark_cluster(sized_worker("8", "8g"))

    assert api.create(resource).object["spec"] == resource["spec"]

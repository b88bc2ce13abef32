"""What Kueue itself charges, against the pods that real Spark and real controllers make.

Kubeflow's operator does not run. An application's pods come from spark-submit, given its conf.
"""

import json
import re

import pytest

from harness import profiles, programs
from harness.api import ApiError
from harness.hosting import new_namespace
from harness.jobs import KEEP_EXECUTORS, Job, kubeflow_conf
from harness.kueue import GROUP, QUEUE, QUEUED, kueue_manager
from harness.manifests import container_of, env_of, manifest, sized_worker, with_metadata, workload
from harness.processes import wait_for
from harness.resources import amounts, total_requests

pytestmark = pytest.mark.needs(programs.KUEUE)

CHOICES = {
    "default": profiles.values({}, "kubeflow", twin=True),
    "repairs": profiles.PROFILES["repairs"],
    "reserved": profiles.values({}, "kubeflow", preset="reserved"),
    "capacity": profiles.values(profiles.CAPACITY, "kubeflow", "kueue"),
}
PROFILES = profiles.in_both_orders(CHOICES)
KUBEFLOW = "sparkoperator.k8s.io/v1beta2"
SMALL = {"cores": 1, "memory": "512m"}
TYPED = {"driver": SMALL, "executor": SMALL | {"instances": 2}}
IN_CONF = {
    "driver": SMALL,
    "executor": {"memory": "512m"},
    "sparkConf": {"spark.executor.instances": "3", "spark.executor.cores": "2"},
}
OVER_EIGHT_CPU = {
    "driver": SMALL | {"coreRequest": "1"},
    "executor": {"cores": 2, "coreRequest": "2", "memory": "512m", "instances": 6},
}

either_apply = pytest.mark.parametrize(
    "flags", [[], ["--server-side", "--force-conflicts"]], ids=["client-side", "server-side"]
)


@pytest.fixture(scope="module")
def kueue(tmp_path_factory, cluster, tls):
    with kueue_manager(tmp_path_factory.mktemp("kueue"), new_namespace(cluster, None), tls) as up:
        yield up


@pytest.fixture(params=["", "-late"], ids=["before-kueue", "after-kueue"])
def queued(namespace, kueue, request):
    def queued(profile, **quota):
        return kueue.manage(namespace(profile and profile + request.param), **quota)

    return queued


@pytest.fixture
def pods_of(namespace, spark4, warm4):
    def pods_of(stored):
        job = Job(namespace(None), spark4, warm4)
        outcome = job.submit(kubeflow_conf(stored))
        assert outcome.status == 0, outcome.output
        return job.run()

    return pods_of


def application(sizing):
    spec = {"type": "Scala", "mode": "cluster", "sparkVersion": "4.3.0"} | sizing
    spec["mainApplicationFile"] = "local:///opt/job.jar"
    return with_metadata(manifest(KUBEFLOW, "SparkApplication", "etl", spec=spec), labels=QUEUED)


def resumed(api):
    """The application, once Kueue's own update has let it start."""

    def probe():
        stored = api.get("SparkApplication", "etl", KUBEFLOW)
        return stored["spec"]["suspend"] is False and stored

    return wait_for("Kueue to resume the application", probe)


def assert_a_second_apply_changes_nothing(api, flags, resource):
    stored = resumed(api)
    again = json.loads(api.kubectl("apply", *flags, "--output=json", manifest=resource))
    assert again["spec"] == stored["spec"]
    assert again["metadata"]["generation"] == stored["metadata"]["generation"]


def is_gated(pod):
    return bool(pod["spec"].get("schedulingGates"))


def released(api, count):
    def probe():
        pods = api.list("Pod")
        return len(pods) == count and not any(map(is_gated, pods)) and pods

    return wait_for(f"{count} pods with no gate", probe)


def queue_label(role):
    return {f"spark.kubernetes.{role}.label.{GROUP}/queue-name": QUEUE}


@pytest.mark.parametrize(
    ("sizing", "counted", "charged", "taken"),
    [
        (TYPED, 2, {"memory": "1536Mi"}, {"cpu": 3, "memory": "2688Mi"}),
        (IN_CONF, 0, {"memory": "512Mi"}, {"cpu": 7, "memory": "3584Mi"}),
    ],
    ids=["typed", "in-conf"],
)
def test_an_application_is_charged_less_than_its_pods_take(
    kueue, queued, pods_of, sizing, counted, charged, taken
):
    api = queued(None)

    stored = api.create(application(sizing)).object

    charge = kueue.charge(api)
    assert charge.counts == {"driver": 1, "executor": counted}
    assert charge.total == amounts(charged)
    assert total_requests(pods_of(stored)) == amounts(taken)


@either_apply
def test_a_repaired_limit_is_charged_and_outlasts_admission(kueue, queued, flags):
    api = queued("repairs")

    api.kubectl("apply", *flags, manifest=application(TYPED))

    # Kueue takes a limit for a missing request.
    assert kueue.charge(api).total == amounts({"cpu": 3, "memory": "1536Mi"})
    assert_a_second_apply_changes_nothing(api, flags, application(TYPED))


@pytest.mark.parametrize("sizing", [TYPED, IN_CONF], ids=["typed", "in-conf"])
def test_the_warning_has_kueues_figure_and_the_real_one(kueue, queued, pods_of, sizing):
    api = queued("default")

    stored = api.create(application(sizing))

    (warning,) = stored.warnings
    assert "Kueue before September 2026 will count" in warning
    counted, taken = (
        amounts({"cpu": cpu, "memory": memory})
        for cpu, memory in re.findall(r"cpu=(\w+), memory=(\w+)", warning)
    )
    assert +counted == kueue.charge(api).total
    assert taken == total_requests(pods_of(stored.object))


@either_apply
@pytest.mark.parametrize("sizing", [TYPED, IN_CONF], ids=["typed", "in-conf"])
def test_a_repaired_application_is_charged_its_real_cpu_and_count(
    kueue, queued, pods_of, sizing, flags
):
    api = queued("reserved")

    api.kubectl("apply", *flags, manifest=application(sizing))

    charge, pods = kueue.charge(api), pods_of(resumed(api))
    assert charge.total["cpu"] == total_requests(pods)["cpu"]
    assert charge.counts == {"driver": 1, "executor": len(pods) - 1}
    assert total_requests(pods) == total_requests(pods_of(application(sizing)))
    assert_a_second_apply_changes_nothing(api, flags, application(sizing))


def workers(cores, **fields):
    # No pod ever becomes ready, so none may wait for another.
    spec = {"replicas": 2, "podManagementPolicy": "Parallel"}
    worker = sized_worker(cores, "2g", **fields)
    return with_metadata(workload("StatefulSet", worker, **spec), labels=QUEUED)


def test_workers_are_charged_nothing_without_the_policy(kueue, queued):
    api = queued(None)

    api.create(workers("2"))

    assert kueue.charge(api).total == amounts({})


def test_workers_are_charged_the_requests_that_the_policy_filled(kueue, queued):
    api = queued("default")

    api.create(workers("2"))

    assert kueue.charge(api).total == amounts({"cpu": 4, "memory": "8448Mi"})
    assert kueue.charge(api).total == total_requests(released(api, 2))


@either_apply
def test_those_requests_survive_an_apply(kueue, queued, flags):
    api = queued("default")
    api.kubectl("apply", *flags, manifest=workers("2"))
    released(api, 2)
    before = api.get("StatefulSet", "worker")

    api.kubectl("apply", *flags, manifest=workers("2"))

    assert api.get("StatefulSet", "worker")["spec"] == before["spec"]
    assert container_of(before)["resources"]["requests"]["cpu"] == "2"


@either_apply
def test_a_resize_keeps_them_with_a_warning_since_kueue_refuses_a_change(kueue, queued, flags):
    api = queued("default")
    api.kubectl("apply", *flags, manifest=workers("2"))
    released(api, 2)
    filled = container_of(api.get("StatefulSet", "worker"))["resources"]

    with pytest.raises(RuntimeError, match=r"kueue.* denied .*resources\.requests.*immutable"):
        api.kubectl("apply", *flags, manifest=workers("3", resources={"requests": {"cpu": "3"}}))
    with pytest.raises(RuntimeError, match=r"Warning: \[missing-requests\].*Kueue"):
        api.kubectl("apply", *flags, "--warnings-as-errors", manifest=workers("3"))

    resized = api.get("StatefulSet", "worker")
    assert env_of(resized)["SPARK_WORKER_CORES"] == "3"
    assert container_of(resized)["resources"] == filled


@pytest.mark.parametrize("labelled", [{}, queue_label("executor")], ids=["plain", "labelled-too"])
def test_a_queued_driver_is_charged_without_its_executors(kueue, queued, spark4, warm4, labelled):
    job = Job(queued("default", cpu=1), spark4, warm4)

    outcome = job.submit(queue_label("driver") | labelled | KEEP_EXECUTORS)

    assert outcome.status == 0, outcome.output
    released(job.api, 1)
    driver, *executors = job.run()
    assert [is_gated(executor) for executor in executors] == [False, False]
    assert kueue.charge(job.api).total == total_requests([driver])
    assert len(kueue.workloads(job.api)) == 1


def test_queued_executors_are_each_charged_what_they_request(kueue, queued, spark4, warm4):
    job = Job(queued("default"), spark4, warm4)

    outcome = job.submit(queue_label("executor") | KEEP_EXECUTORS)

    assert outcome.status == 0, outcome.output
    _driver, *executors = job.run()
    released(job.api, 3)
    pod_sets = [w["status"]["admission"]["podSetAssignments"] for w in kueue.workloads(job.api)]
    charged = [amounts(pod_set["resourceUsage"]) for (pod_set,) in pod_sets]
    assert charged == [total_requests([executor]) for executor in executors]


def in_pod_group(role, size):
    return queue_label(role) | {
        f"spark.kubernetes.{role}.label.{GROUP}/pod-group-name": "job",
        f"spark.kubernetes.{role}.annotation.{GROUP}/pod-group-total-count": str(size),
    }


def test_a_pod_group_of_executors_is_charged_whole(kueue, queued, spark4, warm4):
    job = Job(queued("default"), spark4, warm4)

    outcome = job.submit(in_pod_group("executor", 2) | KEEP_EXECUTORS)

    assert outcome.status == 0, outcome.output
    _driver, *executors = job.run()
    assert kueue.charge(job.api).total == total_requests(executors)


def test_a_pod_group_that_would_wait_for_its_drivers_executors_is_refused(queued, spark4, warm4):
    job = Job(queued("default"), spark4, warm4)

    outcome = job.submit(in_pod_group("driver", 3) | in_pod_group("executor", 3))

    assert outcome.status != 0
    assert "[gang-deadlock]" in outcome.output


def test_with_capacity_the_largest_application_that_is_let_in_is_admitted(kueue, queued):
    api = queued("capacity", cpu=8)
    three = OVER_EIGHT_CPU | {"executor": OVER_EIGHT_CPU["executor"] | {"instances": 3}}

    with pytest.raises(ApiError, match=r"\[never-fits\].*fits is the driver and 3 executors"):
        api.create(application(OVER_EIGHT_CPU))
    api.create(application(three))

    assert kueue.charge(api).counts == {"driver": 1, "executor": 3}


def test_an_application_over_the_quota_waits_in_an_empty_queue(kueue, queued):
    api = queued(None, cpu=8)

    api.create(application(OVER_EIGHT_CPU))

    assert "> maximum capacity (8)" in kueue.refusal(api)
    assert api.get("SparkApplication", "etl", KUBEFLOW)["spec"]["suspend"] is True

"""Repairs turned on: what real Spark makes of them, and what real kubectl leaves."""

import json
import time
from dataclasses import dataclass

import pytest

from harness import profiles, webhooks
from harness.api import Api, ApiError
from harness.jobs import Job, conf_text, volcano_conf
from harness.manifests import container_of, declared_group, manifest, pod, pod_group
from harness.processes import wait_for
from harness.resources import amounts, total_requests

FILLED = "spark-sizing/filled"
MAXIMUM = "spark.dynamicAllocation.maxExecutors"
# Under a ceiling of 21 CPU, the driver's one core leaves room for 10 of these executors.
UNBOUNDED = {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.shuffleTracking.enabled": "true",
    "spark.dynamicAllocation.minExecutors": "1",
    "spark.driver.memory": "2g",
    "spark.executor.memory": "4g",
    "spark.executor.cores": "2",
}
IN_GROUP = {
    "spark.kubernetes.scheduler.name": "volcano",
    "spark.kubernetes.driver.annotation.scheduling.k8s.io/group-name": "job",
    "spark.kubernetes.executor.annotation.scheduling.k8s.io/group-name": "job",
}
# With a backlog, Spark raises its target every second.
SECONDS_TO_GROW_AGAIN = 3


@pytest.fixture(params=[4, 3], ids=["spark4", "spark3"])
def job_under(request, namespace):
    spark, warm = (request.getfixturevalue(f"{name}{request.param}") for name in ["spark", "warm"])
    return lambda profile: Job(namespace(profile), spark, warm)


def submit(job, conf):
    outcome = job.submit(conf)
    assert outcome.status == 0, outcome.output


def executors_under_backlog(job, at_least):
    """The executor pods once there are that many, and the driver has had time to ask for more."""
    with job.driver("--backlog") as driver:
        driver.wait_for("its executors", lambda: len(job.pods("executor")) >= at_least)
        time.sleep(SECONDS_TO_GROW_AGAIN)
        assert driver.status() is None, driver.output()
        return job.pods("executor")


def record_of(resource):
    return json.loads(resource["metadata"].get("annotations", {}).get(FILLED, "null"))


def conf_record(job):
    (found,) = [m for m in job.api.list("ConfigMap") if "spark-drv" in m["metadata"]["name"]]
    return record_of(found)


def test_an_unbounded_job_gets_exactly_the_executors_that_fit(job_under):
    job = job_under("repairs")

    submit(job, UNBOUNDED)

    assert conf_record(job)["values"][MAXIMUM] == "10"
    assert len(executors_under_backlog(job, 10)) == 10


def test_the_same_job_asks_for_more_without_the_repair(job_under):
    job = job_under("default")

    submit(job, UNBOUNDED)

    assert conf_record(job) is None
    with job.driver("--backlog") as driver:
        driver.wait_for("an eleventh executor", lambda: len(job.pods("executor")) > 10)


def test_a_repaired_overhead_and_limit_reach_executors_that_need_no_patch(job_under):
    job = job_under("repairs")
    overhead = "spark.executor.memoryOverhead"

    submit(job, {"spark.executor.memory": "16g", overhead: "512m", "spark.executor.cores": "2"})

    _driver, *executors = job.run()
    size = {"cpu": "2", "memory": "18022Mi"}
    resources = [container_of(executor)["resources"] for executor in executors]
    assert resources == [{"requests": size, "limits": size}] * 2
    assert [record_of(executor) for executor in executors] == [None, None]
    assert conf_record(job) == {
        "version": 1,
        "values": {overhead: "1638m", "spark.kubernetes.executor.limit.cores": "2"},
        "replaced": {overhead: "512m"},
    }


def test_a_group_holds_exactly_the_capped_job(job_under, spark4, tmp_path):
    job = job_under("repairs-reserved")
    template = declared_group(conf_text(UNBOUNDED))

    if job.spark is spark4:
        submit(job, UNBOUNDED | volcano_conf(tmp_path, template))
    else:
        # PyPI's Spark 3.5 is built without the Volcano step.
        job.api.create(template)
        submit(job, UNBOUNDED | IN_GROUP)

    pods = job.pods("driver") + executors_under_backlog(job, 10)
    (group,) = job.api.list("PodGroup")
    assert amounts(group["spec"]["minResources"]) == total_requests(pods)
    assert total_requests(pods) == amounts({"cpu": 21, "memory": "47482Mi"})


@pytest.mark.parametrize("profile", ["repairs-no-ceiling", "repairs-reserved"])
def test_a_job_is_capped_at_what_a_hand_written_group_holds(job_under, profile):
    job = job_under(profile)
    # The CPU is enough for 7 executors. The memory is for 4, of 4505Mi, and the 2432Mi driver.
    held = {"cpu": "15", "memory": "24Gi"}
    job.api.create(pod_group("job", minMember=1, minResources=held))

    submit(job, UNBOUNDED | IN_GROUP)

    assert len(executors_under_backlog(job, 4)) == 4
    assert job.api.get("PodGroup", "job")["spec"]["minResources"] == held


class Kubeflow:
    @staticmethod
    def manifest(cores=2, maximum=None):
        spec = {
            "type": "Scala",
            "mode": "cluster",
            "sparkVersion": "4.3.0",
            "driver": {"cores": 1, "memory": "2g"},
            "executor": {"cores": cores, "memory": "4g"},
            "dynamicAllocation": {"enabled": True} | ({"maxExecutors": maximum} if maximum else {}),
        }
        return manifest("sparkoperator.k8s.io/v1beta2", "SparkApplication", "etl", spec=spec)

    @staticmethod
    def repairs(spec):
        limits = [spec[role]["coreLimit"] for role in ["driver", "executor"]]
        return spec["dynamicAllocation"]["maxExecutors"], *limits


class Apache:
    @staticmethod
    def manifest(cores=2, maximum=None):
        conf = UNBOUNDED | {"spark.executor.cores": str(cores)}
        conf |= {MAXIMUM: str(maximum)} if maximum else {}
        spec = {"mainClass": "Idle", "jars": "local:///opt/job.jar", "sparkConf": conf}
        return manifest("spark.apache.org/v1", "SparkApplication", "etl", spec=spec)

    @staticmethod
    def repairs(spec):
        conf = spec["sparkConf"]
        limits = [conf[f"spark.kubernetes.{role}.limit.cores"] for role in ["driver", "executor"]]
        return int(conf[MAXIMUM]), *limits


@dataclass(frozen=True)
class Team:
    """A namespace, and the way that its manifests are applied."""

    api: Api
    flags: list[str]

    def apply(self, application):
        printed = self.api.kubectl("apply", *self.flags, "--output=json", manifest=application)
        return json.loads(printed)

    def assert_settled(self, application, stored):
        """An operator runs a job again when its spec, and so its generation, changes."""
        again = self.apply(application)
        assert again["spec"] == stored["spec"]
        assert again["metadata"]["generation"] == stored["metadata"]["generation"]

    def move_to(self, profile):
        """Changes the settings that this namespace is under."""
        policy = profiles.policy(profile)
        before = webhooks.calls(self.api, policy)
        labels = {"metadata": {"labels": {profiles.LABEL: profile}}}
        self.api.within(None).merge("Namespace", self.api.namespace, labels)

        def in_force():
            self.api.create(pod({"name": "probe", "image": "spark"}), dry_run=True)
            return webhooks.calls(self.api, policy) > before

        wait_for(f"the profile {profile}", in_force)


@pytest.fixture(params=[[], ["--server-side"]], ids=["client-side", "server-side"])
def team(request, namespace):
    return Team(namespace("repairs"), request.param)


either_operator = pytest.mark.parametrize("operator", [Kubeflow, Apache])
either_maximum = pytest.mark.parametrize("maximum", [None, 50], ids=["unset", "larger"])


@either_operator
@either_maximum
def test_applying_a_repaired_application_again_changes_nothing(team, operator, maximum):
    application = operator.manifest(maximum=maximum)

    stored = team.apply(application)

    assert operator.repairs(stored["spec"]) == (10, "1", "2")
    assert list(record_of(stored).get("replaced", {}).values()) == (["50"] if maximum else [])
    team.assert_settled(application, stored)
    for profile in ["repairs-tight", "repairs-no-ceiling", "repairs-off"]:
        team.move_to(profile)
        team.assert_settled(application, stored)


@either_operator
@either_maximum
def test_an_edit_to_the_sizing_derives_the_cap_again(team, operator, maximum):
    team.apply(operator.manifest(maximum=maximum))

    for cores, cap in [(4, 5), (1, 20)]:
        edited = operator.manifest(cores, maximum)
        stored = team.apply(edited)

        assert operator.repairs(stored["spec"]) == (cap, "1", str(cores))
        team.assert_settled(edited, stored)


@either_operator
def test_committed_values_outlast_the_component(team, operator):
    stored = team.apply(operator.manifest(maximum=50))
    committed = operator.manifest() | {"spec": stored["spec"]}

    for profile in ["repairs-off", "default"]:
        team.move_to(profile)
        team.assert_settled(committed, stored)


@either_operator
def test_a_new_application_is_denied_once_repairs_are_off(namespace, operator):
    with pytest.raises(ApiError, match=r"\[ceiling\].*maxExecutors.*\b10\b"):
        namespace("repairs-off").create(operator.manifest())

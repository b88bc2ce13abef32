"""For seeded random confs, the policy's sizes are real Spark's, and so are its refusals."""

import os
import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from random_jobs import DYNAMIC, FAULTS, MAXIMUM, random_conf, random_templates

from harness import profiles
from harness.command import plan
from harness.jobs import Job, conf_text
from harness.manifests import declared_group, with_metadata
from harness.resources import amounts, total_requests
from harness.spark import Spark, home_in

FIRST_SEED = int(os.environ.get("E2E_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("E2E_CASES", "30")))
HOMES = [Path(home) for home in os.environ.get("E2E_SPARK_HOMES", "").split()] or [
    home_in("SPARK_4_HOME"),
    home_in("SPARK_3_HOME"),
]
REPAIRING = "repairs-reserved"


def seeds(*remainders):
    """Each test has its share of every ten seeds."""
    return pytest.mark.parametrize("seed", [seed for seed in SEEDS if seed % 10 in remainders])


@pytest.fixture(scope="module", params=HOMES, ids=lambda home: home.parent.name)
def release(request, tmp_path_factory, plane):
    spark = Spark(request.param, tmp_path_factory.mktemp("spark"), plane.admin.kubeconfig)
    with spark.warm_launcher() as launcher:
        yield spark, launcher


@dataclass(frozen=True)
class Case:
    rng: random.Random
    version: str
    language: str
    job: Job

    def submitted(self, conf):
        outcome = self.job.submit(conf, self.language)
        assert outcome.status == 0, (conf, outcome.output)
        return self.job

    def plan(self, conf, settings=None):
        line = self.job.arguments(conf, self.language)
        return plan(line, f"--spark-version={self.version}", settings=settings)

    def assert_planned(self, conf, pods, total="start", settings=None):
        planned = self.plan(conf, settings)
        assert planned["verdict"] != "denied", (conf, planned)
        for part, real in [("driver", pods[:1]), ("executor", pods[1:2]), (total, pods)]:
            assert amounts(planned[part]["requests"]) == total_requests(real), (part, conf)

    def assert_held(self, api, text, pods, reserve=False):
        group = with_metadata(
            declared_group(text, reserve=reserve), labels={"spark-version": self.version}
        )
        held = api.create(group, dry_run=True).object["spec"]["minResources"]
        assert amounts(held) == total_requests(pods), text


@pytest.fixture
def case(release, namespace, seed):
    spark, launcher = release
    version = spark.home.parent.name
    rng = random.Random(f"{version}/{seed}")
    language = rng.choice(["java", "java", "python", "python", "r"])
    # With look-ups, the ConfigMap's verdict knows the version from its driver.
    return Case(rng, version, language, Job(namespace("default"), spark, launcher))


def pods_unless_it_fails(job, conf, language):
    if job.submit(conf, language).status != 0:
        return None
    # Only the script pastes the driver's memory into -Xmx.
    if {"spark.driver.memory": conf.get("spark.driver.memory")} in FAULTS:
        job = replace(job, launch=job.spark.submit)
    try:
        return job.run()
    except RuntimeError:
        return None


@seeds(0, 1, 2, 3)
def test_a_group_holds_exactly_sparks_pods(case):
    conf = random_conf(case.rng)
    maximum = int(conf.get(MAXIMUM, 0))
    reserve = bool(maximum) and case.rng.random() < 0.5

    pods = case.submitted(conf).run(grow_to=maximum if reserve else None)

    case.assert_planned(conf, pods, "peak" if reserve else "start")
    declared = conf_text(conf | {"spark.kubernetes.resource.type": case.language})
    # What a user would declare, then the properties file that Spark wrote from it.
    for text in (declared, case.job.properties()):
        case.assert_held(case.job.api, text, pods, reserve)


@seeds(4, 5)
def test_a_plan_counts_pod_templates_as_spark_merges_them(case, tmp_path):
    conf = random_conf(case.rng) | random_templates(case.rng, tmp_path)

    case.assert_planned(conf, case.submitted(conf).run())


@seeds(6, 7)
def test_spark_builds_what_a_repair_wrote(case, namespace):
    conf = random_conf(case.rng, most_cores=4) | DYNAMIC
    conf.pop(MAXIMUM, None)
    conf.setdefault("spark.executor.instances", "1")
    conf |= case.rng.choice([{}, {MAXIMUM: "500"}])
    unrepairing = case.job.api
    case = replace(case, job=replace(case.job, api=namespace(REPAIRING)))

    pods = case.submitted(conf).run()

    driver, executor = total_requests(pods[:1]), total_requests(pods[1:2])
    written = re.findall(rf"^{MAXIMUM}=(\d+)", case.job.properties(), re.MULTILINE)
    assert int(written[-1]) == (21_000 - driver["cpu"]) // executor["cpu"]
    # The same settings would have fixed a thin overhead or a missing limit on the pod.
    assert "spark-sizing/filled" not in pods[1]["metadata"].get("annotations", {})
    case.assert_held(unrepairing, case.job.properties(), pods)
    case.assert_planned(conf, pods, settings=profiles.PROFILES[REPAIRING]["settings"])


@seeds(8, 9)
def test_a_conf_is_refused_if_and_only_if_spark_fails(case, namespace, seed, record_property):
    # In turn, so that a long run tries each on every release.
    faults = random.Random(case.version).sample(FAULTS, len(FAULTS))
    conf = random_conf(case.rng) | faults[(seed // 10 * 2 + seed % 2) % len(faults)]

    pods = pods_unless_it_fails(replace(case.job, api=namespace(None)), conf, case.language)
    outcome = case.job.submit(conf, case.language)

    record_property("refused", pods is None)
    assert (outcome.status != 0) == (pods is None), (conf, outcome.output)
    if pods:
        case.assert_planned(conf, pods)
    else:
        assert case.plan(conf)["verdict"] == "denied", conf

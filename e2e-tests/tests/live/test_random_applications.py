"""For seeded random applications, each operator's pods and groups equal the policy's figures.

The operator's own Spark builds the driver. Spark 3.5 builds the executors of a quarter.
"""

import json
import os
import random
import re
from collections import Counter

import pytest
import random_applications
from applications import (
    GROUP_VERSIONS,
    assert_figures,
    next_driver,
    remove,
    reserved,
    reserving,
    taken_by,
)

from harness import profiles, programs
from harness.jobs import Job, volcano_conf
from harness.manifests import pod_group, with_metadata
from harness.operators import COSCHEDULER
from harness.resources import amounts

FIRST_SEED = int(os.environ.get("E2E_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("E2E_CASES", "12")))
SETTINGS = {"rules": {"task-group-mismatch": "fix"}}
PROFILES = {"sizing": profiles.values(SETTINGS, "volcano", "coscheduling", "kubeflow", "apache")}


@pytest.fixture
def job(request, namespace, seed):
    major = 3 if seed % 4 == 3 else 4
    return Job(
        namespace("sizing"), *map(request.getfixturevalue, [f"spark{major}", f"warm{major}"])
    )


def pods_of(job, application, rng, can_reserve, folder):
    """Half of the dynamic jobs reserve their maximum, and then grow to it."""
    maximum = random_applications.maximum_of(application)
    is_reserving = maximum and can_reserve and rng.random() < 0.5
    application = reserving(application) if is_reserving else application
    print(json.dumps(application))
    job.api.create(application)
    next_driver(job.api, application)
    pods = job.run(grow_to=maximum if is_reserving else None)
    assert_figures(application, pods, "peak" if is_reserving else "start", SETTINGS, folder)
    return pods


def follow_advice_on_units(api, application):
    """Where the policy says that nothing will be submitted, nothing is, until that is mended."""
    pattern = r"operator cannot read (\S+)=\w+, and submits nothing. Write (\w+)\."
    while found := re.search(pattern, " ".join(api.create(application, dry_run=True).warnings)):
        refused = api.create(with_metadata(application, name="refused")).object
        with pytest.raises(AssertionError, match="unable to parse byte string"):
            next_driver(api, refused)
        api.delete(refused)
        spec, (name, size) = application["spec"], found.groups()
        section, key = name.split(".")[1:] if name.startswith("spec.") else ("sparkConf", name)
        spec[section][key] = size


def filled_in(api, scheduler):
    (group,) = api.list("PodGroup", api_version=GROUP_VERSIONS[scheduler])
    return group["metadata"].get("annotations", {}).get("spark-sizing/filled", "")


@pytest.mark.needs(programs.KUBEFLOW)
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.usefixtures("kubeflow")
def test_kubeflow(job, seed, tmp_path, record_property):
    rng, scheduler = (
        random.Random(f"kubeflow/{seed}"),
        ["volcano", COSCHEDULER, "yunikorn"][seed % 3],
    )
    application = random_applications.for_kubeflow(rng, job.spark.home.parent.name)
    application["spec"]["batchScheduler"] = scheduler

    follow_advice_on_units(job.api, application)

    pods = pods_of(job, application, rng, scheduler != COSCHEDULER, tmp_path)

    if scheduler == "yunikorn":
        groups = json.loads(pods[0]["metadata"]["annotations"]["yunikorn.apache.org/task-groups"])
        for group, members in zip(groups, [pods[:1], pods[1:]], strict=True):
            assert group["minMember"] == len(members)
            assert not taken_by(members[:1]) - amounts(group["minResource"])
    else:
        held, taken = reserved(job.api, scheduler), taken_by(pods)
        # A group is never lowered, and the operator may count `cores` where less is requested.
        is_operators = "minResources.cpu" not in filled_in(job.api, scheduler)
        record_property("operator's CPU is higher", is_operators and held["cpu"] > taken["cpu"])
        assert held == (taken | Counter(cpu=held["cpu"]) if is_operators else taken)
    remove(job.api, application)


@pytest.mark.needs(programs.APACHE)
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.usefixtures("apache")
def test_apache(job, seed, tmp_path):
    rng, conf = (
        random.Random(f"apache/{seed}"),
        volcano_conf(tmp_path, pod_group("job", minMember=1)),
    )
    # Spark 3.5 on PyPI has no support for Volcano, so its executors join no group.
    conf.pop("spark.kubernetes.executor.pod.featureSteps" if seed % 4 == 3 else "", None)
    application = random_applications.for_apache(rng, job.spark.home.parent.name, conf)

    pods = pods_of(job, application, rng, True, tmp_path)

    assert reserved(job.api, "volcano") == taken_by(pods)
    remove(job.api, application)

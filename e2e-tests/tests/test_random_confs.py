"""The policy's total equals the pods that real Spark builds, for seeded random confs."""

import os
import random

import pytest

from harness.jobs import Job, conf_text
from harness.manifests import declared_group
from harness.resources import amounts, total_requests

FIRST_SEED = int(os.environ.get("E2E_SEED", "0"))
CASES = int(os.environ.get("E2E_CASES", "40"))
SEEDS = range(FIRST_SEED, FIRST_SEED + CASES)


def random_conf(rng, major):
    def size(low, high, suffixes):
        mebibytes = rng.randint(low, high)
        suffix = rng.choice(suffixes)
        per_mebibyte = {"k": 1024, "g": 1 / 1024}.get(suffix[:1].lower(), 1)
        return f"{max(1, round(mebibytes * per_mebibyte))}{suffix}"

    jvm = ["m", "M", "g", "G", "k"]
    spark = [*jvm, "mb", "GB", *(["Mi", "Gi"] if major == 4 else [])]

    def factor():
        return str(rng.choice([0.07, 0.1, 0.1875, 0.29, 0.4, 0.57, 1, 1.15]))

    choices = {
        "spark.driver.memory": size(512, 12000, jvm),
        "spark.executor.memory": size(512, 40000, spark),
        "spark.kubernetes.memoryOverheadFactor": factor(),
        "spark.executor.pyspark.memory": size(1, 3000, [*spark, ""]),
        "spark.executor.instances": str(rng.randint(1, 4)),
        "spark.memory.offHeap.size": rng.choice([size(1, 3000, spark), "1234567890"]),
    }
    for role in ("driver", "executor"):
        choices |= {
            f"spark.{role}.cores": str(rng.randint(1, 8)),
            f"spark.kubernetes.{role}.request.cores": rng.choice(["100m", "0.5", "1.25", "3"]),
            f"spark.{role}.memoryOverheadFactor": factor(),
        }
        if rng.random() < 0.5:
            choices[f"spark.{role}.memoryOverhead"] = size(1, 3000, [*spark, ""])
        # Spark 3 ignores it, and a PodGroup shows no version: test_operators.py has that case.
        if major == 4:
            choices[f"spark.{role}.minMemoryOverhead"] = size(1, 2000, [*spark, ""])
    conf = {key: value for key, value in choices.items() if rng.random() < 0.5}

    if "spark.memory.offHeap.size" in conf:
        conf["spark.memory.offHeap.enabled"] = rng.choice(["true", "TRUE", "false"])
    if rng.random() < 0.2:
        conf |= {
            "spark.executor.resource.gpu.amount": str(rng.randint(1, 2)),
            "spark.executor.resource.gpu.vendor": "example.com",
            "spark.task.resource.gpu.amount": "1",
        }
    if rng.random() < 0.3:
        least = rng.randint(1, 3)
        conf |= {
            "spark.dynamicAllocation.enabled": "true",
            "spark.dynamicAllocation.shuffleTracking.enabled": "true",
            "spark.dynamicAllocation.minExecutors": str(least),
            "spark.dynamicAllocation.initialExecutors": str(rng.randint(least, 4)),
            "spark.dynamicAllocation.maxExecutors": str(rng.randint(4, 6)),
        }
    return conf


@pytest.mark.parametrize(
    ("major", "seed"), [(4, seed) for seed in SEEDS] + [(3, seed) for seed in SEEDS[::2]]
)
def test_a_group_holds_exactly_sparks_pods(api, request, major, seed):
    rng = random.Random(f"{major}/{seed}")
    conf = random_conf(rng, major)
    language = rng.choice(["java", "java", "python", "python", "r"])
    maximum = int(conf.get("spark.dynamicAllocation.maxExecutors", 0))
    reserve = bool(maximum) and rng.random() < 0.5
    job = Job(api, *map(request.getfixturevalue, [f"spark{major}", f"warm{major}"]))

    outcome = job.submit(conf, language)

    assert outcome.status == 0, (conf, outcome.output)
    pods = job.run(grow_to=maximum if reserve else None)
    declared = conf_text(conf | {"spark.kubernetes.resource.type": language})
    # What a user would declare, then the properties file that Spark wrote from it.
    for text in (declared, job.properties()):
        group = api.create(declared_group(text, reserve=reserve), dry_run=True).object
        assert amounts(group["spec"]["minResources"]) == total_requests(pods), text

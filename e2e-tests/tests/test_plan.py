"""`spark-sizing plan` against the real spark-submit script, which alone reads flags and files."""

import json
import os
import random
import re

import pytest
import yaml
from random_jobs import DYNAMIC, MAXIMUM, size

from harness import profiles
from harness.command import plan, spark_sizing
from harness.jobs import Job, conf_text
from harness.resources import amounts, total_requests

FIRST_SEED = int(os.environ.get("E2E_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("E2E_CASES", "6")))
FLAGS = {
    "spark.driver.memory": "--driver-memory",
    "spark.driver.cores": "--driver-cores",
    "spark.executor.memory": "--executor-memory",
    "spark.executor.cores": "--executor-cores",
    "spark.executor.instances": "--num-executors",
}
VARIABLES = {
    "spark.driver.memory": "SPARK_DRIVER_MEMORY",
    "spark.executor.memory": "SPARK_EXECUTOR_MEMORY",
    "spark.executor.cores": "SPARK_EXECUTOR_CORES",
}
JOB = DYNAMIC | {
    MAXIMUM: "3",
    "spark.executor.instances": "1",
    "spark.executor.memory": "3g",
    "spark.executor.cores": "2",
}


def some_settings(rng, keys=(*FLAGS, "spark.executor.memoryOverhead")):
    return {
        key: size(rng, 512, 9000) if "memory" in key else str(rng.randint(1, 4))
        for key in keys
        if rng.random() < 0.45
    }


def random_line(rng, folder, major):
    """Options and an environment in which several sources give the same settings."""
    options = [(FLAGS[key], value) for key, value in some_settings(rng, FLAGS).items()]
    for _ in range(2):
        options += [
            (rng.choice(["--conf", "-c"]), f"{key}={value}")
            for key, value in some_settings(rng).items()
        ]
    for name in ["spark-defaults.conf", "job.conf"]:
        (folder / name).write_text(conf_text(some_settings(rng)))
    if rng.random() < 0.5:
        options.append(("--properties-file", str(folder / "job.conf")))
    rng.shuffle(options)
    words = []
    for flag, value in options:
        words += [f"{flag}={value}"] if flag != "-c" and rng.random() < 0.5 else [flag, value]
    if major == 4 and rng.random() < 0.3:
        words.append("--load-spark-defaults")
    variables = {VARIABLES[key]: value for key, value in some_settings(rng, VARIABLES).items()}
    return words, variables | {"SPARK_CONF_DIR": str(folder)}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("major", [4, 3])
def test_a_plan_has_the_pods_of_the_real_script(api, request, tmp_path, major, seed):
    rng = random.Random(f"{major}/{seed}")
    job = Job(api, *map(request.getfixturevalue, [f"spark{major}", f"warm{major}"]))
    words, env = random_line(rng, tmp_path, major)
    line = [
        *words,
        *job.arguments({}, rng.choice(["java", "python", "r"])),
        "--executor-memory",
        "64g",
    ]

    with job.spark.submit(line, env) as submission:
        assert submission.exit_status() == 0, submission.output()

    pods, planned = job.run(), plan(line, env=env)
    for part, real in [("driver", pods[:1]), ("executor", pods[1:2]), ("start", pods)]:
        assert amounts(planned[part]["requests"]) == total_requests(real), (part, line, env)


def test_an_emitted_template_reserves_the_real_job_and_needs_no_fix(
    namespace, spark4, warm4, tmp_path
):
    # Here a fix would be a denial.
    job, file = Job(namespace("twin-alone"), spark4, warm4), tmp_path / "podgroup.yaml"

    emitted = spark_sizing(
        "plan", "--emit=volcano", "--reserve-max", "--", *job.arguments(JOB, "python")
    )

    file.write_text(emitted.stdout)
    advised = dict(
        re.findall(
            r"Add to the line: --conf (\S+?)=(\S+)", emitted.stderr.replace("FILE", str(file))
        )
    )
    outcome = job.submit(JOB | advised, "python")
    assert outcome.status == 0, outcome.output
    (group,) = job.api.list("PodGroup")
    assert group["spec"] == yaml.safe_load(emitted.stdout)["spec"]
    assert amounts(group["spec"]["minResources"]) == total_requests(job.run(grow_to=3))


def test_an_emitted_conf_needs_no_repair(namespace, spark4, warm4, tmp_path):
    job, file = Job(namespace("repairs"), spark4, warm4), tmp_path / "job.conf"
    conf = JOB | {MAXIMUM: "50", "spark.executor.memoryOverhead": "100m", "spark.note": "a b\\c=d"}
    settings = json.dumps(profiles.PROFILES["repairs"]["settings"])

    emitted = spark_sizing(
        "plan", "--policy=-", "--emit=conf", "--", *job.arguments(conf), stdin=settings
    )

    file.write_text(emitted.stdout)
    with warm4(["--properties-file", str(file), *job.arguments({})]) as submission:
        assert submission.exit_status() == 0, submission.output()
    assert {f"{MAXIMUM}=10", r"spark.note=a b\\c\=d"} <= set(job.properties().splitlines())
    stored = job.api.list("ConfigMap") + job.run()
    assert [
        it for it in stored if "spark-sizing/filled" in it["metadata"].get("annotations", {})
    ] == []

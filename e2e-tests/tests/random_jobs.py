"""Seeded random confs. Some have a fault, which not every release of Spark minds."""

import yaml

DYNAMIC = {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.shuffleTracking.enabled": "true",
}
MAXIMUM = "spark.dynamicAllocation.maxExecutors"
GPUS = {
    "spark.executor.resource.gpu.vendor": "example.com",
    "spark.executor.resource.gpu.amount": "1",
    "spark.executor.resource.gpu.discoveryScript": "/opt/gpus.sh",
    "spark.task.resource.gpu.amount": "1",
}
OFF_HEAP = {"spark.memory.offHeap.enabled": "true"}
FAULTS = [
    *[{"spark.driver.memory": size} for size in ["400m", "2gb", "2048", "2Gi"]],
    *[{"spark.executor.memory": size} for size in ["300m", "449m", "1.5g", "4096", "2Gi"]],
    *[
        {f"spark.{key}": size}
        for key in [
            "driver.memoryOverhead",
            "executor.memoryOverhead",
            "executor.minMemoryOverhead",
        ]
        for size in ["0.5g", "1Gi", "512Mi"]
    ],
    *[{"spark.executor.pyspark.memory": size} for size in ["1.5g", "1Gi"]],
    *[OFF_HEAP | {"spark.memory.offHeap.size": size} for size in ["0", "1.5g", "1Gi"]],
    *[
        {f"spark.{role}.cores": cores}
        for role in ["driver", "executor"]
        for cores in ["0.5", "500m"]
    ],
    *[{"spark.executor.memoryOverheadFactor": factor} for factor in ["0", "-0.1", "10%"]],
    *[{"spark.task.cpus": cpus} for cpus in ["0.5", "2", "4", "9"]],
    {"spark.executor.extraJavaOptions": "-Xmx2g"},
    GPUS | {"spark.task.resource.gpu.amount": "2"},
    DYNAMIC | {MAXIMUM: "0"},
    DYNAMIC | {MAXIMUM: "2", "spark.dynamicAllocation.minExecutors": "3"},
    DYNAMIC | {MAXIMUM: "2", "spark.executor.instances": "3"},
]


def size(rng, low, high, suffixes=("m", "M", "g", "G", "k")):
    mebibytes = rng.randint(low, high)
    suffix = rng.choice(suffixes)
    per_mebibyte = {"k": 1024, "g": 1 / 1024}.get(suffix[:1].lower(), 1)
    return f"{max(1, round(mebibytes * per_mebibyte))}{suffix}"


def random_conf(rng, most_cores=8):
    """One that every release accepts."""
    heaps = ["m", "M", "g", "G", "k", "mb", "GB"]
    others = [*heaps, ""]

    def factor():
        return str(rng.choice([0.07, 0.1, 0.1875, 0.29, 0.4, 0.57, 1, 1.15]))

    usual = {
        "spark.driver.memory": size(rng, 512, 12000),
        "spark.executor.memory": size(rng, 512, 40000, heaps),
        "spark.kubernetes.memoryOverheadFactor": factor(),
        "spark.executor.pyspark.memory": size(rng, 1, 3000, others),
        "spark.executor.instances": str(rng.randint(1, 4)),
        "spark.memory.offHeap.size": rng.choice([size(rng, 1, 3000, heaps), "1234567890"]),
    }
    variables = {
        "spark.kubernetes.driverEnv.SPARK_EXECUTOR_MEMORY": size(rng, 512, 9000),
        "spark.kubernetes.driverEnv.SPARK_EXECUTOR_CORES": str(rng.randint(1, most_cores)),
    }
    # Few have these, since each then needs a JVM of its own.
    usual |= variables if rng.random() < 0.1 else {}
    rare = {}
    for role in ("driver", "executor"):
        usual |= {
            f"spark.{role}.cores": str(rng.randint(1, most_cores)),
            f"spark.kubernetes.{role}.request.cores": rng.choice(["100m", "0.5", "1.25", "3"]),
            f"spark.{role}.memoryOverheadFactor": factor(),
            f"spark.{role}.minMemoryOverhead": size(rng, 1, 2000, others),
        }
        rare |= {
            f"spark.{role}.memoryOverhead": size(rng, 1, 3000, others),
            f"spark.yarn.{role}.memoryOverhead": size(rng, 1, 3000, others),
        }
    conf = {key: value for key, value in usual.items() if rng.random() < 0.5}
    conf |= {key: value for key, value in rare.items() if rng.random() < 0.25}

    if "spark.memory.offHeap.size" in conf:
        for switch in rng.sample([*OFF_HEAP, "spark.unsafe.offHeap"], rng.choice([1, 1, 2])):
            conf[switch] = rng.choice(["true", "TRUE", "false"])
    if rng.random() < 0.2:
        conf |= GPUS | {"spark.executor.resource.gpu.amount": str(rng.randint(1, 2))}
    if rng.random() < 0.3:
        least = rng.randint(1, 3)
        conf |= DYNAMIC | {
            "spark.dynamicAllocation.minExecutors": str(least),
            "spark.dynamicAllocation.initialExecutors": str(rng.randint(least, 4)),
            MAXIMUM: str(rng.randint(4, 6)),
        }
    return conf


def random_templates(rng, folder):
    """Settings that name pod templates, with sidecars and with resources that Spark overwrites."""

    def container(name):
        amounts = {
            "cpu": rng.choice(["50m", "1", "1.5"]),
            "memory": rng.choice(["64Mi", "1Gi", "3Gi"]),
        }
        sides = rng.choice([[], ["requests"], ["limits"], ["requests", "limits"]])
        return {"name": name, "image": name, "resources": {side: dict(amounts) for side in sides}}

    conf = {}
    for role in rng.sample(["driver", "executor"], rng.randint(1, 2)):
        containers = [container(f"sidecar-{index}") for index in range(rng.randint(0, 2))]
        place = rng.randint(0, len(containers))
        spark = {
            "name": "spark",
            "resources": rng.choice([{}, {"requests": {"cpu": "7", "memory": "7Gi"}}]),
        }
        containers.insert(place, spark)
        if place or rng.random() < 0.3:
            conf[f"spark.kubernetes.{role}.podTemplateContainerName"] = "spark"
        file = folder / f"{role}.yaml"
        file.write_text(
            yaml.safe_dump({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": containers}})
        )
        conf[f"spark.kubernetes.{role}.podTemplateFile"] = str(file)
    return conf

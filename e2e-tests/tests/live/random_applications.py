"""Seeded random applications for each operator, with sizes in every place that it reads."""

from applications import apache_application, kubeflow_application
from random_jobs import DYNAMIC, MAXIMUM, random_conf

from harness.jobs import KUBEFLOW_FIELDS

ROLES = ("driver", "executor")
FILES = {"Scala": "job.jar", "Python": "job.py", "R": "job.R"}
ALLOCATION = "spark.dynamicAllocation."


def container(rng, name):
    amounts = {"cpu": rng.choice(["50m", "1", "2.5"]), "memory": rng.choice(["64Mi", "1Gi", "9Gi"])}
    sides = rng.choice([[], ["requests"], ["limits"], ["requests", "limits"]])
    return {"name": name, "image": name, "resources": {side: dict(amounts) for side in sides}}


def other_containers(rng, prefix):
    """Sidecars, and init containers of which some keep running."""
    sidecars = [
        container(rng, f"{prefix}-sidecar-{index}") for index in range(rng.choice([0, 0, 1, 2]))
    ]
    init = [
        container(rng, f"{prefix}-init-{index}") | rng.choice([{}, {"restartPolicy": "Always"}])
        for index in range(rng.choice([0, 0, 1, 2]))
    ]
    return sidecars, init


def template(rng, spark_container):
    sidecars, init = other_containers(rng, "template")
    overwritten = rng.choice([{}, {"requests": {"cpu": "7", "memory": "7Gi"}}])
    spark = {"name": spark_container, "resources": overwritten}
    return {"spec": {"containers": [spark, *sidecars], "initContainers": init}}


def for_kubeflow(rng, version):
    conf = {key: it for key, it in random_conf(rng).items() if "driverEnv" not in key}
    if version < "4":
        # Which Spark builds the driver cannot be seen, so the policy counts the larger.
        conf.pop("spark.driver.minMemoryOverhead", None)
    spec = {role: typed_fields(rng, role, conf) for role in ROLES}
    if DYNAMIC.keys() <= conf.keys() and rng.random() < 0.6:
        counts = [key for key in conf if key.startswith(ALLOCATION) and key.endswith("Executors")]
        typed = {key.removeprefix(ALLOCATION): int(conf.pop(key)) for key in counts}
        spec["dynamicAllocation"] = typed | {"enabled": True}
    if rng.random() < 0.3:
        spec["memoryOverheadFactor"] = rng.choice(["0.05", "0.25", "0.5"])
    # Spark goes by the file, whatever `type` says.
    language, stated = (rng.choice(list(FILES)) for _ in range(2))
    spec["type"] = stated if rng.random() < 0.2 else language
    spec["mainApplicationFile"] = f"local:///opt/{FILES[language]}"
    return kubeflow_application(sparkConf=conf, sparkVersion=version, **spec)


def typed_fields(rng, role, conf):
    """Moves some of the role's settings out of `conf`, and leaves some there to be overridden."""
    fields = {}
    for name, pattern in KUBEFLOW_FIELDS.items():
        key = pattern.format(role)
        if key in conf and rng.random() < 0.6:
            value = conf.pop(key) if rng.random() < 0.8 else conf[key]
            fields[name] = int(value) if name in ("cores", "instances") else value
    fields["sidecars"], fields["initContainers"] = other_containers(rng, "typed")
    if rng.random() < 0.3:
        fields["template"] = template(rng, f"spark-kubernetes-{role}")
    if rng.random() < 0.15:
        fields["gpu"] = {"name": "example.com/card", "quantity": rng.randint(1, 2)}
    if rng.random() < 0.15:
        fields["memoryLimit"] = "200g"
    return fields


def for_apache(rng, version, more_conf):
    conf = random_conf(rng) | more_conf
    if version < "4":
        conf.pop("spark.driver.minMemoryOverhead", None)
    spec = {
        f"{role}Spec": {"podTemplateSpec": template(rng, "spark")}
        for role in ROLES
        if rng.random() < 0.4
    }
    files = rng.choice([None, None, ("pyFiles", "job.py"), ("sparkRFiles", "job.R")])
    if files:
        spec |= {"jars": None, "mainClass": None, files[0]: f"local:///opt/{files[1]}"}
    return apache_application(conf, runtimeVersions={"sparkVersion": version}, **spec)


def maximum_of(application):
    spec = application["spec"]
    return int(
        spec.get("dynamicAllocation", {}).get("maxExecutors") or spec["sparkConf"].get(MAXIMUM, 0)
    )

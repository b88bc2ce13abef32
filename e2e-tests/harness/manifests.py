"""The objects that the tests submit, and readers for what is stored."""

import json
from collections.abc import Mapping

from harness import ROOT, Json

VOLCANO = "scheduling.volcano.sh/v1beta1"
COSCHEDULING = "scheduling.x-k8s.io/v1alpha1"
WORKER_CLASS = "org.apache.spark.deploy.worker.Worker"


def manifest(api_version: str, kind: str, name: str, **fields: object) -> Json:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def with_metadata(resource: Json, **metadata: object) -> Json:
    return resource | {"metadata": resource["metadata"] | metadata}


def listing(resources: list[Json]) -> Json:
    return {"apiVersion": "v1", "kind": "List", "items": resources}


def worker_container(env: Mapping[str, str] | None = None, **fields: object) -> Json:
    return {
        "name": "worker",
        "image": "spark",
        "command": ["/opt/spark/bin/spark-class", WORKER_CLASS, "spark://master:7077"],
        "env": [{"name": name, "value": value} for name, value in (env or {}).items()],
        **fields,
    }


def sized_worker(cores: str, memory: str, **fields: object) -> Json:
    return worker_container({"SPARK_WORKER_CORES": cores, "SPARK_WORKER_MEMORY": memory}, **fields)


def pod(container: Json, **spec: object) -> Json:
    return manifest("v1", "Pod", container["name"], spec={"containers": [container], **spec})


def workload(kind: str, container: Json, **spec: object) -> Json:
    labels = {"app": container["name"]}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    spec = {"selector": {"matchLabels": labels}, "template": template, **spec}
    return manifest("apps/v1", kind, container["name"], spec=spec)


def pod_group(name: str, api_version: str = VOLCANO, **spec: object) -> Json:
    return manifest(api_version, "PodGroup", name, spec=spec)


def declared_group(conf: str, *, reserve: bool = False, **spec: object) -> Json:
    annotations = {"spark-sizing/conf": conf}
    if reserve:
        annotations["spark-sizing/reserve-max-executors"] = "true"
    return with_metadata(pod_group("job") | {"spec": spec}, annotations=annotations)


def owner_reference(owner: Json) -> Json:
    identity = {key: owner["metadata"][key] for key in ("name", "uid")}
    return {"apiVersion": owner["apiVersion"], "kind": owner["kind"], **identity}


def limit_range(**defaults: str) -> Json:
    limits = [{"type": "Container", "default": defaults}]
    return manifest("v1", "LimitRange", "defaults", spec={"limits": limits})


def clean_executor_request() -> Json:
    """The last request of a job with Spark's defaults, on which the policy's cost is measured."""
    capture = json.loads((ROOT / "tests/captures/jvm-defaults.json").read_text())
    return dict(capture["requests"][-1])


def container_of(resource: Json) -> Json:
    (container,) = resource["spec"].get("template", resource)["spec"]["containers"]
    return dict(container)


def env_of(resource: Json) -> dict[str, str]:
    return {
        entry["name"]: entry.get("value", "") for entry in container_of(resource).get("env", [])
    }


def rules_in(findings: list[str]) -> set[str]:
    return {finding.partition("]")[0].removeprefix("[") for finding in findings}


def batch(kind: str, container: Json) -> Json:
    """A Job or a CronJob."""
    job = {"template": {"spec": {"containers": [container], "restartPolicy": "Never"}}}
    spec = job if kind == "Job" else {"schedule": "@daily", "jobTemplate": {"spec": job}}
    return manifest("batch/v1", kind, container["name"], spec=spec)


def numbered_executor(application: str, number: int, **labels: str) -> Json:
    """One of real Spark's, of one core, with no driver's pod."""
    executor = dict(clean_executor_request()["object"])
    own = {"spark-app-selector": application, "spark-exec-id": str(number)}
    name = f"{application}-exec-{number}"
    return executor | {
        "metadata": {"name": name, "labels": executor["metadata"]["labels"] | own | labels}
    }

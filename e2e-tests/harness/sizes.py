"""The Spark container's sizes, under the names that the policy's messages give them."""

from copy import deepcopy

from harness import Json

CORES = "SPARK_WORKER_CORES"
POOL = "SPARK_WORKER_MEMORY"
DAEMON = "SPARK_DAEMON_MEMORY"


def spark_container(resource: Json) -> Json:
    containers: list[Json] = resource["spec"].get("template", resource)["spec"]["containers"]
    return next(it for it in containers if it["name"] in ("worker", "master"))


def sizes_of(resource: Json) -> dict[str, str]:
    """Such as `requests.cpu` and `SPARK_WORKER_CORES`."""
    container = spark_container(resource)
    variables = {it["name"]: it.get("value", "") for it in container.get("env", [])}
    return {name: variables[name] for name in (CORES, POOL, DAEMON) if variables.get(name)} | {
        f"{side}.{name}": value
        for side, values in container.get("resources", {}).items()
        for name, value in values.items()
    }


def edited(resource: Json, changes: dict[str, str | None]) -> Json:
    """With these sizes, or this `image`. None removes a size."""
    resource = deepcopy(resource)
    container = spark_container(resource)
    for name, value in changes.items():
        side, _, dimension = name.partition(".")
        if name == "image":
            container["image"] = value
        elif dimension:
            values = container.setdefault("resources", {}).setdefault(side, {})
            values[dimension] = value
            if value is None:
                del values[dimension]
        else:
            _set_variable(container.setdefault("env", []), name, value)
    return resource


def _set_variable(env: list[Json], name: str, value: str | None) -> None:
    position = next((index for index, it in enumerate(env) if it["name"] == name), len(env))
    env[position : position + 1] = [] if value is None else [{"name": name, "value": value}]

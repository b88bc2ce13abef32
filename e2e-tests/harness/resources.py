"""Kubernetes' arithmetic, written apart from the policy's so that it can check it."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from harness import Json

UNITS = {"": Decimal(1), "m": Decimal("0.001"), "k": Decimal(1000)} | {
    f"{prefix}i": Decimal(1024**power) for power, prefix in enumerate("KMGT", start=1)
}


def amounts(resources: Json) -> Counter[str]:
    """Each resource in thousandths of its unit, so that spellings of one value are equal."""
    return Counter({name: _thousandths(str(value)) for name, value in resources.items()})


def total_requests(pods: Iterable[Json]) -> Counter[str]:
    return sum(map(_requests_of, pods), Counter())


def _requests_of(pod: Json) -> Counter[str]:
    """An init container runs beside the sidecars before it, and those then run beside the rest."""
    running: Counter[str] = Counter()
    peak: Counter[str] = Counter()
    for container in pod["spec"].get("initContainers", []):
        peak |= (with_it := running + amounts(container["resources"].get("requests", {})))
        running = with_it if container.get("restartPolicy") == "Always" else running
    for container in pod["spec"]["containers"]:
        running += amounts(container["resources"].get("requests", {}))
    return running | peak


def _thousandths(quantity: str) -> int:
    number, unit = re.split(r"(?=[a-zA-Z]|$)", quantity, maxsplit=1)
    return int(Decimal(number) * UNITS[unit] * 1000)

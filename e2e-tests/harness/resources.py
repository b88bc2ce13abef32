"""Kubernetes' arithmetic, written apart from the policy's so that it can check it."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from harness import Json

UNITS = {"": Decimal(1), "m": Decimal("0.001")} | {
    f"{prefix}i": Decimal(1024**power) for power, prefix in enumerate("KMGT", start=1)
}


def amounts(resources: Json) -> Counter[str]:
    """Each resource in thousandths of its unit, so that spellings of one value are equal."""
    return Counter({name: _thousandths(str(value)) for name, value in resources.items()})


def total_requests(pods: Iterable[Json]) -> Counter[str]:
    """For pods without init containers."""
    containers = [container for pod in pods for container in pod["spec"]["containers"]]
    return sum((amounts(c["resources"].get("requests", {})) for c in containers), Counter())


def _thousandths(quantity: str) -> int:
    number, unit = re.split(r"(?=[a-zA-Z]|$)", quantity, maxsplit=1)
    return int(Decimal(number) * UNITS[unit] * 1000)

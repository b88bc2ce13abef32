"""Times requests against each other, so that a machine's drift falls on all alike."""

import json
import random
import ssl
import statistics
import time
from collections.abc import Callable, Mapping
from http.client import HTTPSConnection
from typing import TypeVar

from harness import Json
from harness.tls import Tls

Name = TypeVar("Name")
WARM_UP_ROUNDS = 100


class Client:
    """`requests` would add a millisecond of its own to each side, and so flatter a ratio."""

    def __init__(self, url: str, tls: Tls, headers: Mapping[str, str] | None = None) -> None:
        context = ssl.create_default_context(cafile=tls.authority)
        self.connection = HTTPSConnection(url.removeprefix("https://"), context=context)
        self.headers = {"Content-Type": "application/json", **(headers or {})}

    def post(self, path: str, body: Json) -> tuple[float, Json]:
        """The seconds that it took, and the answer."""
        encoded = json.dumps(body).encode()
        started = time.perf_counter()
        self.connection.request("POST", path, encoded, self.headers)
        answer = self.connection.getresponse().read()
        return time.perf_counter() - started, json.loads(answer)


def medians(cases: Mapping[Name, Callable[[], float]], rounds: int) -> dict[Name, float]:
    """Each round runs every case once, in a new order."""
    samples: dict[Name, list[float]] = {name: [] for name in cases}
    order = random.Random(0)
    for _ in range(WARM_UP_ROUNDS + rounds):
        for name in order.sample(list(cases), len(cases)):
            samples[name].append(cases[name]())
    return {name: statistics.median(times[WARM_UP_ROUNDS:]) for name, times in samples.items()}

"""Median latency of modules in policy-server on a clean executor, relative to the first module."""

import argparse
import json
import random
import shutil
import ssl
import statistics
import sys
import time
from http.client import HTTPSConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.kubewarden import policy_server
from harness.manifests import clean_executor_request
from harness.tls import issue

WARM_UP_ROUNDS = 100


def time_request(connection: HTTPSConnection, policy: str, review: bytes) -> float:
    started = time.perf_counter()
    connection.request("POST", f"/validate/{policy}", review, {"Content-Type": "application/json"})
    body = connection.getresponse().read()
    elapsed = time.perf_counter() - started
    response = json.loads(body)["response"]
    if not response["allowed"] or "patch" in response:
        sys.exit(f"{policy} did not pass the clean executor: {response}")
    return elapsed


def medians(modules: list[Path], rounds: int, folder: Path) -> list[float]:
    entries = {module.stem: {"module": module.resolve().as_uri()} for module in modules}
    review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"}
    body = json.dumps({**review, "request": clean_executor_request()}).encode()
    samples: dict[str, list[float]] = {name: [] for name in entries}
    tls = issue(folder)
    with policy_server(folder, tls, entries) as url:
        # requests would add a millisecond of its own to each side, and so flatter the ratio.
        context = ssl.create_default_context(cafile=tls.authority)
        connection = HTTPSConnection(url.removeprefix("https://"), context=context)
        order = random.Random(0)
        for _ in range(WARM_UP_ROUNDS + rounds):
            for name in order.sample(list(entries), len(entries)):
                samples[name].append(time_request(connection, name, body))
    return [statistics.median(times[WARM_UP_ROUNDS:]) for times in samples.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="+", type=Path, help="annotated, the baseline first")
    parser.add_argument("--rounds", type=int, default=2000)
    arguments = parser.parse_args()
    if not shutil.which("policy-server"):
        sys.exit("this benchmark needs Kubewarden's policy-server on PATH")
    with TemporaryDirectory() as folder:
        results = medians(arguments.modules, arguments.rounds, Path(folder))
    print(f"Median of {arguments.rounds} interleaved requests to policy-server")
    for module, median in zip(arguments.modules, results, strict=True):
        print(f"{module.name:<24}{median * 1000:7.3f} ms{median / results[0]:7.2f} x")


if __name__ == "__main__":
    main()

"""Median latency of modules in policy-server on a clean executor, relative to the first module."""

import argparse
import shutil
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Json
from harness.kubewarden import policy_server
from harness.manifests import clean_executor_request
from harness.timing import Client, medians
from harness.tls import issue


def time_request(client: Client, policy: str, review: Json) -> float:
    seconds, answer = client.post(f"/validate/{policy}", review)
    if not answer["response"]["allowed"] or "patch" in answer["response"]:
        sys.exit(f"{policy} did not pass the clean executor: {answer}")
    return seconds


def measure(modules: list[Path], rounds: int, folder: Path) -> list[float]:
    entries = {module.stem: {"module": module.resolve().as_uri()} for module in modules}
    review = {
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": clean_executor_request(),
    }
    tls = issue(folder)
    with policy_server(folder, tls, entries) as url:
        client = Client(url, tls)
        cases = {name: partial(time_request, client, name, review) for name in entries}
        return list(medians(cases, rounds).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="+", type=Path, help="annotated, the baseline first")
    parser.add_argument("--rounds", type=int, default=2000)
    arguments = parser.parse_args()
    if not shutil.which("policy-server"):
        sys.exit("this benchmark needs Kubewarden's policy-server on PATH")
    with TemporaryDirectory() as folder:
        results = measure(arguments.modules, arguments.rounds, Path(folder))
    print(f"Median of {arguments.rounds} interleaved requests to policy-server")
    for module, median in zip(arguments.modules, results, strict=True):
        print(f"{module.name:<24}{median * 1000:7.3f} ms{median / results[0]:7.2f} x")


if __name__ == "__main__":
    main()

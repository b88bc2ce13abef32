"""Median time to create a pod through a real API server and policy-server, against its aims."""

import argparse
import itertools
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import MODULE, Json, chart, kubewarden, profiles, webhooks
from harness.api import Api
from harness.control_plane import control_plane
from harness.hosting import new_namespace, registered
from harness.manifests import clean_executor_request, listing, numbered_executor, pod, with_metadata
from harness.timing import WARM_UP_ROUNDS, Client, medians
from harness.tls import issue

# A ratio may pass its aim by this much, to allow for noise.
MARGIN = 0.03

OTHER = "not Spark's"
EXECUTOR = "executor"
CROWDED = "beside 1,000"
CROWD = 1000
# Its job has replaced so many executors that the id no longer shows room, so the crowd is listed.
LATE = "ceiling, late id"
LATE_IDS = itertools.count(2 * CROWD + 1)
CEILING = {"ceilings": {"application": {"executors": 2 * CROWD, "cpu": 2 * CROWD}}}


@dataclass(frozen=True)
class Row:
    pod: str
    install: str
    is_sent: bool
    aim: float | None = None


# The first row of each pod is its baseline.
ROWS = [
    Row(OTHER, "no-policy", is_sent=False),
    Row(OTHER, "chart", is_sent=False, aim=1.20),
    Row(OTHER, "object-selector", is_sent=False, aim=1.03),
    Row(OTHER, "no-conditions", is_sent=True),
    Row(EXECUTOR, "empty-policy", is_sent=True),
    Row(EXECUTOR, "chart", is_sent=True, aim=1.05),
    Row(CROWDED, "chart", is_sent=True),
    Row(CROWDED, "ceiling", is_sent=True, aim=2.00),
    Row(CROWDED, LATE, is_sent=True),
]


def pods() -> dict[str, Json]:
    executor = clean_executor_request()["object"]
    executor["metadata"] = {"name": "executor", "labels": executor["metadata"]["labels"]}
    web = {
        "name": "web",
        "image": "registry.example.com/shop/web:1.4.2",
        "args": ["serve", "--port=8080", "--log-format=json"],
        "env": [{"name": f"SHOP_SETTING_{number}", "value": "on"} for number in range(8)],
        "ports": [{"containerPort": 8080}],
        "resources": {"requests": {"cpu": "250m", "memory": "256Mi"}},
    }
    return {
        EXECUTOR: executor,
        CROWDED: numbered_executor("job", CROWD + 1),
        OTHER: with_metadata(pod(web), labels={"app": "web", "tier": "front"}),
    }


def release_of(row: Row) -> str:
    return f"row-{ROWS.index(row)}"


def policies_of(row: Row, empty: Path) -> list[Json]:
    """Each row has its own release, so that its webhook calls can be counted."""
    if row.install == "no-policy":
        return []
    values: Json = {
        "module": (empty if row.install == "empty-policy" else MODULE).resolve().as_uri()
    }
    if row.install == "object-selector":
        values["pods"] = {"filter": "objectSelector"}
    if row.install in ("ceiling", LATE):
        values["settings"] = CEILING
    policies = list(chart.policies_in(chart.template(values, release=release_of(row))).values())
    if row.install == "no-conditions":
        del policies[0]["spec"]["matchConditions"]
    return [profiles.confine(policy, release_of(row)) for policy in policies]


def namespace_for(row: Row, admin: Api) -> Api:
    """The crowd is made before the policy applies, so that it causes no call."""
    api = new_namespace(admin, None)
    for number in range(1, CROWD + 1) if row.pod == CROWDED else []:
        api.create(numbered_executor("job", number))
    labels = {profiles.LABEL: release_of(row)}
    admin.merge("Namespace", str(api.namespace), {"metadata": {"labels": labels}})
    return api


def time_creation(client: Client, api: Api, row: Row, manifest: Json) -> float:
    """An executor that joins a crowd is stored, since watching the crowd is part of its cost."""
    is_stored = row.pod == CROWDED
    path = f"/api/v1/namespaces/{api.namespace}/pods{'' if is_stored else '?dryRun=All'}"
    late = numbered_executor("job", next(LATE_IDS)) if row.install == LATE else None
    seconds, answer = client.post(path, late or manifest)
    if answer["kind"] != "Pod":
        sys.exit(f"the pod was refused: {answer}")
    if is_stored:
        api.remove(answer)
    return seconds


def measure(empty: Path, rounds: int, folder: Path) -> dict[Row, tuple[float, int]]:
    """Each row's median, and how many webhook calls it caused."""
    tls, manifests = issue(folder), pods()
    by_row = {row: policies_of(row, empty) for row in ROWS}
    policies = [policy for each in by_row.values() for policy in each]
    entries = {
        it["metadata"]["name"]: kubewarden.server_entry(it["spec"], it["spec"]["module"])
        for it in policies
    }
    with (
        control_plane(folder, tls) as plane,
        kubewarden.policy_server(
            folder, tls, entries, kubeconfig=plane.policy_server.kubeconfig
        ) as url,
        registered(admin := plane.admin, policies, url, tls),
    ):
        failures = webhooks.ignored_failures(admin)
        client = Client(
            admin.url, tls, {"Authorization": str(admin.session.headers["Authorization"])}
        )
        grants = [it for it in chart.template({}) if it["kind"].startswith("ClusterRole")]
        admin.kubectl("apply", manifest=listing(grants))
        cases = {
            row: partial(time_creation, client, namespace_for(row, admin), row, manifests[row.pod])
            for row in ROWS
        }
        times = medians(cases, rounds)
        if webhooks.ignored_failures(admin) != failures:
            sys.exit("a request got past a failed webhook")
        return {
            row: (
                times[row],
                sum(webhooks.calls(admin, it["metadata"]["name"]) for it in by_row[row]),
            )
            for row in ROWS
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("empty", type=Path, help="an annotated module that accepts everything")
    parser.add_argument("--rounds", type=int, default=2000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        results = measure(arguments.empty, arguments.rounds, Path(folder))

    print(f"Median of {arguments.rounds} interleaved requests through the API server")
    baselines: dict[str, float] = {}
    faults = []
    for row, (median, calls) in results.items():
        ratio = median / baselines.setdefault(row.pod, median)
        aim = f"  aim {row.aim:.2f}" if row.aim else ""
        figures = f"{calls:>6} calls{median * 1000:8.3f} ms{ratio:6.2f} x{aim}"
        print(f"{row.pod:<13}{row.install:<18}{figures}")
        if calls != row.is_sent * (WARM_UP_ROUNDS + arguments.rounds):
            faults.append(f"{row.pod}, {row.install}: {calls} webhook calls")
        if row.aim and ratio > row.aim + MARGIN:
            faults.append(
                f"{row.pod}, {row.install}: {ratio:.2f} is over {row.aim} by more than {MARGIN}"
            )
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()

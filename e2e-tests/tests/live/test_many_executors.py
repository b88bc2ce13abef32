"""Executors in their thousands, with no JVMs, on real servers."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from harness import chart, profiles, programs
from harness.hosting import Hosting, new_namespace
from harness.manifests import numbered_executor

pytestmark = pytest.mark.needs(programs.POLICY_SERVER)

CEILING = 10
REPLICA = "e2e/replica"
SETTINGS = {"ceilings": {"application": {"executors": CEILING}}, "rules": {"ceiling": "fix"}}
# For its grants.
PROFILES = {"unused": profiles.values()}


@pytest.fixture(scope="module")
def logs(tmp_path_factory, cluster, tls, registry, plane):
    """Two servers, between which a label chooses as their Service would."""
    folders = [tmp_path_factory.mktemp("replica") for _ in range(2)]
    with ExitStack() as stack:
        for number, folder in enumerate(folders):
            chosen = {
                "settings": SETTINGS,
                "objectSelector": {"matchLabels": {REPLICA: str(number)}},
            }
            policy = profiles.confine(chart.only_policy(chosen, release=f"replica-{number}"), "two")
            stack.enter_context(
                Hosting(folder, tls, registry, plane).in_force([policy], folder=folder)
            )
        yield [folder / "policy-server.log" for folder in folders]


def create(api, application, numbers):
    """One after another, as Spark does, but with no pause between its batches."""
    for number in numbers:
        api.create(numbered_executor(application, number, **{REPLICA: str(number % 2)}))


@pytest.mark.usefixtures("logs")
def test_a_burst_overshoots_by_little(namespace):
    api = namespace("two")

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda it: create(api, f"job-{it}", range(1, 101)), range(20)))

    admitted = api.list("Pod", "!spark-sizing/held")
    counts = Counter(it["metadata"]["labels"]["spark-app-selector"] for it in admitted).values()
    print(f"overshoots: {sorted(count - CEILING for count in counts)}")
    assert (len(counts), len(api.list("Pod", "spark-sizing/held"))) == (20, 2000 - len(admitted))
    assert CEILING <= min(counts) <= max(counts) < 2 * CEILING


def test_watches_grow_with_namespaces_and_not_with_jobs(cluster, logs):
    namespaces = [new_namespace(cluster, "two") for _ in range(2)]

    for job in range(500):
        create(namespaces[job % 2], f"job-{job}", [CEILING + 1, CEILING + 2])

    for log in logs:
        watches = [
            line for line in log.read_text().splitlines() if "creating new reflector" in line
        ]
        assert [sum(api.namespace in line for line in watches) for api in namespaces] == [1, 1]

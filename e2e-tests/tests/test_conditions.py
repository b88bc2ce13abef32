"""The pods' matchConditions, on the real API server: they pass all that the module acts on."""

import json
import os
from collections import Counter
from itertools import count
from pathlib import Path

import pytest
import yaml

from harness import ROOT, chart, profiles
from harness.api import ApiError
from harness.hosting import new_namespace, registered
from harness.manifests import WORKER_CLASS, batch, pod, with_metadata, workload
from harness.webhook_server import webhook_server

SENT = "the request was sent"
TEMPLATES = ["StatefulSet", "Deployment", "DaemonSet"]
WEB = {
    "name": "web",
    "image": "nginx",
    "args": ["--port", "80"],
    "env": [{"name": "A", "value": "b"}],
}
NAMES = (f"object-{number}" for number in count())


@pytest.fixture(scope="module")
def api(cluster, tls):
    """A namespace where the chart's conditions guard a webhook that refuses every dry run."""
    policy = chart.only_policy({"failurePolicy": "Fail"}, release="probe")

    def answer(_name, request):
        return {
            "uid": request["uid"],
            "allowed": not request["dryRun"],
            "status": {"message": SENT},
        }

    with (
        webhook_server(answer, tls) as url,
        registered(cluster, [profiles.confine(policy, "probe")], url, tls),
    ):
        yield new_namespace(cluster, "probe")


def stand_in(old):
    """A valid object with all of the old one that the conditions read. It has no pods."""
    if old["kind"] == "Pod":
        return pod(WEB)
    if old["kind"] == "CronJob":
        return batch("CronJob", WEB)
    stored = workload(old["kind"], WEB, **({} if old["kind"] == "DaemonSet" else {"replicas": 0}))
    annotations = old["spec"]["template"].get("metadata", {}).get("annotations")
    stored["spec"]["template"]["metadata"]["annotations"] = annotations
    return stored


def fate(api, resource, old=None, subresource=""):
    """Mutating webhooks come before validation, so the object need only be decodable."""
    identity = {"name": next(NAMES), "namespace": None, "uid": None, "resourceVersion": None}
    resource = with_metadata({"metadata": {}} | resource, **identity)
    try:
        if old:
            api.create(with_metadata(stand_in(old), **identity))
            api.update(resource, subresource=subresource, dry_run=True)
        else:
            api.create(resource, dry_run=True)
    except ApiError as error:
        if SENT in str(error):
            return "sent"
        if "cannot be handled as a" in str(error):
            return "undecodable"
        # Short of an invalid object, this is a condition that failed.
        if error.code != 422:
            raise
    return "kept"


def test_all_that_the_module_acts_on_in_its_own_tests_is_sent(api):
    files = sorted(Path(os.environ["RECORDED_REQUESTS"]).glob("*.json"))
    requests = {file: json.loads(file.read_text()) for file in files}

    fates = {
        file: fate(api, it["object"], it.get("oldObject"), it.get("subResource") or "")
        for file, it in requests.items()
        if it["kind"]["kind"] in ["Pod", *TEMPLATES, "Job", "CronJob"]
    }

    assert [str(file) for file, it in fates.items() if it == "kept"] == []
    tally = Counter(fates.values())
    print(tally)
    assert tally["sent"] > 500 > 10 * tally["undecodable"]


def test_every_captured_pod_and_every_example_is_sent(api):
    captures = [json.loads(file.read_text()) for file in ROOT.glob("tests/captures/*.json")]
    resources = [request["object"] for capture in captures for request in capture["requests"]]
    for file in ROOT.glob("examples/*.yaml"):
        resources += yaml.safe_load_all(file.read_text())

    fates = [fate(api, it) for it in resources if it["kind"] in ["Pod", *TEMPLATES]]

    assert set(fates) == {"sent"}


@pytest.mark.parametrize("kind", TEMPLATES)
@pytest.mark.parametrize(
    ("annotation", "expected"), [("spark-sizing/filled", "sent"), ("a", "kept")]
)
def test_an_update_that_no_longer_shows_spark_is_sent_if_it_had_filled_values(
    api, kind, annotation, expected
):
    old = workload(kind, WEB)
    old["spec"]["template"]["metadata"]["annotations"] = {annotation: "{}"}

    assert fate(api, workload(kind, WEB), old) == expected


@pytest.mark.parametrize("kind", ["Pod", *TEMPLATES])
@pytest.mark.parametrize("container", [WEB, {"name": "bare", "image": "bare"}], ids=["web", "bare"])
def test_other_pods_stay_in_the_api_server(api, kind, container):
    assert fate(api, pod(container) if kind == "Pod" else workload(kind, container)) == "kept"


def variables(number, length=1):
    return [{"name": f"V{index}".ljust(length, "X")} for index in range(number)]


# The containers of each, and whether they are few and small enough to search.
LARGE = {
    "the-most-that-is-searched": (
        [{"env": variables(512, 250), "args": ["x" * 16_300]}] * 16,
        True,
    ),
    "the-most-words-searched": ([{"env": variables(512), "args": [""] * 16_300}] * 16, True),
    "many-containers": ([{}] * 20_000, False),
    "many-variables": ([{"env": variables(100_000)}], False),
    "one-long-script": ([{"args": ["x" * 2_900_000]}], False),
    "many-words": ([{"args": [""] * 700_000}], False),
    "long-after-the-most": (
        [{"env": variables(512), "args": ["x" * 16_300]}] * 15 + [{"args": ["x" * 2_600_000]}],
        False,
    ),
}


@pytest.mark.parametrize(("shapes", "is_searched"), LARGE.values(), ids=LARGE)
@pytest.mark.parametrize("is_spark", [True, False], ids=["spark", "other"])
def test_no_pod_is_too_large_for_the_conditions(api, shapes, is_searched, is_spark):
    containers = [{"name": f"c{index}", "image": "i"} | it for index, it in enumerate(shapes)]
    if is_spark:
        containers[-1]["command"] = [WORKER_CLASS]

    outcome = fate(api, pod(WEB) | {"spec": {"containers": containers}})

    assert outcome == ("sent" if is_spark or not is_searched else "kept")

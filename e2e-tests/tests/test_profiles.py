"""Namespaces that one policy treats differently, through the profiles in its settings."""

import json
import os
import subprocess

import pytest

from harness.api import ApiError
from harness.manifests import container_of, pod, rules_in, sized_worker
from harness.profiles import TEAMS

LARGE = {"example.com/size": "large"}


def worker(cores):
    return pod(sized_worker(str(cores), "2g"))


def requested_cpu(stored):
    return container_of(stored.object)["resources"].get("requests", {}).get("cpu")


@pytest.fixture
def teams(namespace):
    return {
        "enforced": namespace("teams"),
        "warned": namespace("teams", prefix="trial"),
        "larger": namespace("teams", labels=LARGE),
    }


def test_the_top_level_is_enforced(teams):
    assert requested_cpu(teams["enforced"].create(worker(4))) == "4"
    with pytest.raises(ApiError, match=r"\[ceiling\]") as denial:
        teams["enforced"].create(worker(8))
    assert "profile" not in str(denial.value)


def test_a_namespace_chosen_by_name_is_only_warned(teams):
    stored = teams["warned"].create(worker(8))

    assert requested_cpu(stored) is None
    assert rules_in(stored.warnings) == {"missing-requests", "ceiling"}


def test_a_namespace_chosen_by_label_has_larger_ceilings(teams):
    assert requested_cpu(teams["larger"].create(worker(8))) == "8"
    with pytest.raises(ApiError, match=r'\[ceiling\].*profile "large"'):
        teams["larger"].create(worker(20))


def test_null_in_a_profile_lifts_a_ceiling(teams):
    large_pool = pod(sized_worker("1", "64g"))

    assert requested_cpu(teams["larger"].create(large_pool)) == "1"
    with pytest.raises(ApiError, match=r"\[ceiling\]"):
        teams["enforced"].create(large_pool)


def test_a_label_on_the_workload_picks_nothing(teams):
    labelled = worker(8)
    labelled["metadata"]["labels"] = LARGE

    with pytest.raises(ApiError, match=r"\[ceiling\]"):
        teams["enforced"].create(labelled)


@pytest.mark.usefixtures("rbac_withheld")
def test_a_namespace_that_cannot_be_read_is_only_warned(namespace):
    api = namespace("teams", labels=LARGE)

    stored = api.create(worker(8))

    assert requested_cpu(stored) is None
    assert rules_in(stored.warnings) == {"profile-unknown", "missing-requests", "ceiling"}
    cause = f'[profile-unknown] Namespace "{api.namespace}" (access not granted)'
    assert any(warning.startswith(cause) for warning in stored.warnings)


def test_the_command_gives_the_clusters_verdicts(teams, cluster, tmp_path):
    settings = tmp_path / "settings.json"
    settings.write_text(json.dumps(TEAMS))
    verdicts = {}
    for team, api in teams.items():
        command = [os.environ["SPARK_SIZING"], "check", f"--policy={settings}", "--output=json"]
        objects = [cluster.get("Namespace", api.namespace), worker(8)]
        checked = subprocess.run(
            [*command, f"--namespace={api.namespace}", "-"],
            input=json.dumps(objects),
            capture_output=True,
            text=True,
            check=False,
        )
        (report,) = json.loads(checked.stdout)["objects"]
        verdicts[team] = (report["profile"], report["verdict"])

    assert verdicts == {
        "enforced": (None, "denied"),
        "warned": ("trial", "warned"),
        "larger": ("large", "fixed"),
    }

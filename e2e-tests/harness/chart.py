"""Real Helm on deploy/chart."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from harness import ROOT, Json
from harness.kustomize import shipped
from harness.processes import clean_environment, run

CHART = ROOT / "deploy/chart"
MODULE_ADDRESS = shipped()[0]["spec"]["module"]
INTEGRATIONS = ["volcano", "coscheduling", "kubernetes-podgroup", "kubeflow", "apache", "kueue"]


def helm(*arguments: str | Path, values: Json | None = None, kubeconfig: Path | None = None) -> str:
    with TemporaryDirectory() as home:
        env = {"HOME": home} | ({"KUBECONFIG": str(kubeconfig)} if kubeconfig else {})
        flags = ["--values=-"] if values is not None else []
        return run(
            ["helm", *arguments, *flags], env=clean_environment(env), stdin=json.dumps(values)
        )


def released(commit: str, folder: Path) -> Path:
    """The chart of an earlier release, from the repository's history."""
    archive = folder / "chart.tgz"
    tree = f"{commit}:{CHART.relative_to(ROOT)}"
    run(["git", "-C", ROOT, "archive", "--prefix=spark-sizing/", f"--output={archive}", tree])
    return archive


def template(values: Json, *flags: str, release: str = "spark-sizing") -> list[Json]:
    """What the chart installs in a cluster that has no CRDs but those that `flags` name."""
    values = {"module": MODULE_ADDRESS} | values
    text = helm("template", release, CHART, "--kube-version=1.34.0", *flags, values=values)
    return [resource for resource in yaml.safe_load_all(text) if resource]


def policies_in(resources: list[Json]) -> dict[str, Json]:
    return {
        it["metadata"]["name"]: it for it in resources if it["kind"] == "ClusterAdmissionPolicy"
    }


def only_policy(values: Json, release: str = "spark-sizing") -> Json:
    """The policy for the built-in kinds, under values that add no other."""
    (policy,) = policies_in(template(values, release=release)).values()
    return policy

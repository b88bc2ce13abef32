"""Real Helm on deploy/chart."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from harness import ROOT, Json
from harness.processes import clean_environment, run

CHART = ROOT / "deploy/chart"
MODULE_ADDRESS = yaml.safe_load((ROOT / "policy.yaml").read_text())["spec"]["module"]
INTEGRATIONS = ["volcano", "coscheduling", "kubernetes-podgroup", "kubeflow", "apache", "kueue"]


def helm(*arguments: str | Path, values: Json | None = None, kubeconfig: Path | None = None) -> str:
    with TemporaryDirectory() as home:
        env = {"HOME": home} | ({"KUBECONFIG": str(kubeconfig)} if kubeconfig else {})
        flags = ["--values=-"] if values is not None else []
        return run(
            ["helm", *arguments, *flags], env=clean_environment(env), stdin=json.dumps(values)
        )


def template(values: Json, *flags: str, release: str = "spark-sizing") -> list[Json]:
    """What the chart installs in a cluster that has no CRDs but those that `flags` name."""
    values = {"module": MODULE_ADDRESS} | values
    text = helm("template", release, CHART, "--kube-version=1.34.0", *flags, values=values)
    return [resource for resource in yaml.safe_load_all(text) if resource]


def policies_in(resources: list[Json]) -> dict[str, Json]:
    return {
        it["metadata"]["name"]: it for it in resources if it["kind"] == "ClusterAdmissionPolicy"
    }

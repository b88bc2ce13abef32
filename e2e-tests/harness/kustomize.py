"""Real kustomize on policy.yaml and the files in deploy/."""

import json
import re
import shutil
from pathlib import Path

import yaml

from harness import ROOT, Json
from harness.processes import run


def shipped(file: str = "policy.yaml") -> list[Json]:
    """The resources in one of the plain files. The first is a policy."""
    return list(yaml.safe_load_all((ROOT / file).read_text()))


def rendered(
    folder: Path, optional: str, settings: Json | None = None, mode: str = "protect"
) -> str:
    """With each file and component that matches `optional` listed in deploy/kustomization.yaml."""
    shutil.copy(ROOT / "policy.yaml", folder)
    deploy = shutil.copytree(ROOT / "deploy", folder / "deploy", dirs_exist_ok=True)
    text = (ROOT / "deploy/kustomization.yaml").read_text()
    # These two add nothing to policy.yaml, so they are not offered. A site may still list them.
    text = text.replace("../policy.yaml\n", "../policy.yaml\n  # - volcano.yaml\n")
    text = text.replace("components:\n", "components:\n  # - lookups\n")
    text = re.sub(f"# (- (?:{optional}))\n", r"\1\n", text)
    text = text.replace("mode: monitor", f"mode: {mode}")
    text = text.replace("settings: {}", f"settings: {json.dumps(settings or {})}")
    (deploy / "kustomization.yaml").write_text(text)
    return run(["kubectl", "kustomize", "--load-restrictor=LoadRestrictionsNone", deploy])

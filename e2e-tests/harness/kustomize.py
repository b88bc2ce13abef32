"""Real kustomize on policy.yaml and the files in deploy/."""

import json
import re
import shutil
from pathlib import Path

from harness import ROOT, Json
from harness.processes import run


def rendered(folder: Path, optional: str, settings: Json | None = None) -> str:
    """With the lines of deploy/kustomization.yaml that match `optional` uncommented."""
    shutil.copy(ROOT / "policy.yaml", folder)
    deploy = shutil.copytree(ROOT / "deploy", folder / "deploy", dirs_exist_ok=True)
    text = (ROOT / "deploy/kustomization.yaml").read_text()
    text = re.sub(f"# (- (?:{optional}))\n", r"\1\n", text)
    text = text.replace("mode: monitor", "mode: protect")
    text = text.replace("settings: {}", f"settings: {json.dumps(settings or {})}")
    (deploy / "kustomization.yaml").write_text(text)
    return run(["kubectl", "kustomize", "--load-restrictor=LoadRestrictionsNone", deploy])

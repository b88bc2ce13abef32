"""The shipped policies under each set of settings that the tests need.

All profiles are installed at once. A namespace chooses one with a label, and one without the
label has no policy.
"""

import json
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from harness import ROOT, Json
from harness.processes import run

LABEL = "e2e/profile"


@dataclass(frozen=True)
class Profile:
    settings: Json = field(default_factory=dict)
    mode: str = "protect"
    # A pattern for the optional lines of deploy/kustomization.yaml to turn on.
    optional: str = r".*\.yaml"
    # A pattern for the names of the policies to keep.
    policies: str = ".*"


PROFILES = {
    "default": Profile(),
    "monitor": Profile(mode="monitor"),
    "lookups": Profile(optional=".*"),
    "ungranted": Profile({"lookups": True}),
    "twin-alone": Profile(policies=".*-validate"),
    "fix-more": Profile({"rules": {"missing-limits": "fix", "worker-unsized": "fix"}}),
    "deny-headroom": Profile({"rules": {"memory-headroom": "deny"}}),
}


def policies(folder: Path) -> list[Json]:
    """Every profile's ClusterAdmissionPolicies, built as docs/rollout.md tells a user to."""
    shutil.copy(ROOT / "policy.yaml", folder)
    shutil.copytree(ROOT / "deploy", folder / "deploy")
    return [
        _confined(resource, name)
        for name, profile in PROFILES.items()
        for resource in _kustomize(folder / "deploy", profile)
        if resource["kind"] == "ClusterAdmissionPolicy"
        and re.fullmatch(profile.policies, resource["metadata"]["name"])
    ]


def _kustomize(deploy: Path, profile: Profile) -> list[Json]:
    text = (ROOT / "deploy/kustomization.yaml").read_text()
    text = re.sub(f"# (- {profile.optional})\n", r"\1\n", text)
    text = text.replace("mode: monitor", f"mode: {profile.mode}")
    text = text.replace("settings: {}", f"settings: {json.dumps(profile.settings)}")
    (deploy / "kustomization.yaml").write_text(text)
    built = run(["kubectl", "kustomize", "--load-restrictor=LoadRestrictionsNone", deploy])
    return list(yaml.safe_load_all(built))


def _confined(policy: Json, profile: str) -> Json:
    policy["metadata"]["name"] += f"-{profile}"
    chosen = {"key": LABEL, "operator": "In", "values": [profile]}
    policy["spec"]["namespaceSelector"]["matchExpressions"].append(chosen)
    return policy

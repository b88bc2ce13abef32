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


def _repairs(cpu: int | None, *, reserved: bool = False, **settings: object) -> Profile:
    fixes = ["memory-headroom", "missing-limits", "reservation-mismatch"]
    settings |= {
        "ceilings": {"application": {"cpu": cpu}},
        "rules": dict.fromkeys(fixes, "fix"),
        "dynamicAllocation": {"reserve": "max" if reserved else "annotated"},
    }
    components = "repairs|lookups" if reserved else "repairs"
    return Profile(settings, optional=rf".*\.yaml|{components}", policies="(?!.*coscheduling).*")


# The policy's own profiles, which choose among namespaces that all have the same policy.
TEAMS: Json = {
    "ceilings": {"pod": {"cpu": 4, "memory": "32Gi"}},
    "profiles": [
        {"name": "trial", "namespaces": ["trial-*"], "settings": {"enforce": False}},
        {
            "name": "large",
            "namespaceLabels": {"example.com/size": "large"},
            "settings": {"ceilings": {"pod": {"cpu": 16, "memory": None}}},
        },
    ],
}

PROFILES = {
    "repairs": _repairs(21),
    "repairs-tight": _repairs(13),
    "repairs-off": _repairs(21, repairConf=False),
    "repairs-reserved": _repairs(21, reserved=True),
    "repairs-no-ceiling": _repairs(None, reserved=True),
    "default": Profile(),
    "monitor": Profile(mode="monitor"),
    "lookups": Profile(optional=r".*\.yaml|lookups"),
    "teams": Profile(TEAMS, optional=r"lookups|validate-only/built-in\.yaml"),
    "ungranted": Profile({"lookups": True}),
    "twin-alone": Profile(policies=".*-validate"),
    "fix-more": Profile({"rules": {"missing-limits": "fix", "worker-unsized": "fix"}}),
    "deny-headroom": Profile({"rules": {"memory-headroom": "deny"}}),
    "capacity": Profile(optional=r"volcano\.yaml|kubeflow-operator\.yaml|lookups|capacity-.*"),
    "kueue-repairs": Profile(optional=r"kubeflow-operator\.yaml|repairs"),
    "guarantee": Profile(
        {
            "ceilings": {"application": {"cpu": 13}},
            "dynamicAllocation": {"reserve": "max"},
            "rules": {"ceiling": "fix", "reservation-mismatch": "fix", "gang-unsized": "deny"},
        },
        optional=r"volcano\.yaml|lookups|repairs",
    ),
}


def policies(folder: Path) -> list[Json]:
    """Every profile's ClusterAdmissionPolicies, built as docs/rollout.md tells a user to."""
    return [
        _confined(resource, name)
        for name, profile in PROFILES.items()
        for resource in yaml.safe_load_all(rendered(folder, profile))
        if resource["kind"] == "ClusterAdmissionPolicy"
        and re.fullmatch(profile.policies, resource["metadata"]["name"])
    ]


def rendered(folder: Path, profile: Profile) -> str:
    """What kustomize makes of a copy of deploy/ in `folder`, edited for this profile."""
    shutil.copy(ROOT / "policy.yaml", folder)
    deploy = shutil.copytree(ROOT / "deploy", folder / "deploy", dirs_exist_ok=True)
    text = (ROOT / "deploy/kustomization.yaml").read_text()
    text = re.sub(f"# (- (?:{profile.optional}))\n", r"\1\n", text)
    text = text.replace("mode: monitor", f"mode: {profile.mode}")
    text = text.replace("settings: {}", f"settings: {json.dumps(profile.settings)}")
    (deploy / "kustomization.yaml").write_text(text)
    return run(["kubectl", "kustomize", "--load-restrictor=LoadRestrictionsNone", deploy])


def _confined(policy: Json, profile: str) -> Json:
    policy["metadata"]["name"] += f"-{profile}"
    chosen = {"key": LABEL, "operator": "In", "values": [profile]}
    policy["spec"]["namespaceSelector"]["matchExpressions"].append(chosen)
    return policy

"""Every preset of the chart at once, each as installed and with each way for look-ups to fail.

An object's labels choose among them, so one namespace can be tried under all, and the look-ups
can fail for one request and work for the next.
"""

import json
from copy import deepcopy
from dataclasses import dataclass

from harness import Json, chart
from harness.api import Api

PRESETS = sorted(path.stem for path in (chart.CHART / "presets").glob("*.yaml"))
SIGHTED = "sighted"
# The kinds that each takes out of `contextAwareResources`.
UNGRANTED = {
    "ungranted": {"LimitRange", "ResourceQuota"},
    "limit-ranges-ungranted": {"LimitRange"},
    "quotas-ungranted": {"ResourceQuota"},
}
# Served under an account that the API server refuses.
FORBIDDEN = "forbidden"
BLIND = ["lookups-off", "wrong-account", FORBIDDEN, *UNGRANTED]

PRESET_LABEL = "e2e/preset"
SIGHT_LABEL = "e2e/sight"


@dataclass(frozen=True)
class View:
    preset: str
    sight: str

    @property
    def labels(self) -> Json:
        return {PRESET_LABEL: self.preset, SIGHT_LABEL: self.sight}

    @property
    def is_blind(self) -> bool:
        return self.sight != SIGHTED

    @property
    def is_blind_to_quotas(self) -> bool:
        return self.is_blind and "ResourceQuota" in UNGRANTED.get(self.sight, {"ResourceQuota"})

    def __str__(self) -> str:
        return f"{self.preset}, {self.sight}"


def install(admin: Api, module: str) -> list[Json]:
    """Installs a release for each preset, and returns the policies to put in force."""
    for preset in PRESETS:
        selector = {"matchLabels": {PRESET_LABEL: preset}}
        values = {"module": module, "preset": preset, "objectSelector": selector}
        chart.helm("install", preset, chart.CHART, values=values, kubeconfig=admin.kubeconfig)
    return [_with_sight(it, sight) for it in installed(admin) for sight in [SIGHTED, *BLIND]]


def by_account(policies: list[Json]) -> tuple[list[Json], list[Json]]:
    """Those for the account that has the chart's grants, and those for one that has none."""
    forbidden = [it for it in policies if it["metadata"]["name"].endswith(FORBIDDEN)]
    return [it for it in policies if it not in forbidden], forbidden


def uninstall(admin: Api) -> None:
    chart.helm("uninstall", *PRESETS, kubeconfig=admin.kubeconfig)


def installed(admin: Api) -> list[Json]:
    return list(json.loads(admin.kubectl("get", "clusteradmissionpolicy", "-o=json"))["items"])


def _with_sight(policy: Json, sight: str) -> Json:
    spec = deepcopy(policy["spec"])
    chosen = {"key": SIGHT_LABEL, "operator": "In", "values": [sight]}
    spec["objectSelector"]["matchExpressions"].append(chosen)
    # In an update, a selector also matches the labels that the object had before.
    is_chosen = f"object.metadata.labels['{SIGHT_LABEL}'] == '{sight}'"
    spec["matchConditions"].append({"name": "sight", "expression": is_chosen})

    settings, granted = spec["settings"], spec.get("contextAwareResources", [])
    if sight == "lookups-off":
        settings["lookups"] = False
    elif sight == "wrong-account":
        settings.setdefault("capacity", {})["serviceAccount"] = "elsewhere/policy-server"
    elif sight in UNGRANTED:
        spec["contextAwareResources"] = [it for it in granted if it["kind"] not in UNGRANTED[sight]]
    return {"metadata": {"name": f"{policy['metadata']['name']}-{sight}"}, "spec": spec}

"""The chart under each set of values that the tests need.

All profiles are installed at once, each as its own release. A namespace chooses one with a label,
and one without the label has no policy.
"""

from collections.abc import Mapping

from harness import Json, chart, webhooks

LABEL = "e2e/profile"


def values(settings: Json | None = None, *integrations: str, **others: object) -> Json:
    """With every integration and the twins, unless some integrations are named."""
    chosen = {name: name in (integrations or chart.INTEGRATIONS) for name in chart.INTEGRATIONS}
    return {"settings": settings or {}, "integrations": chosen, "twin": not integrations} | others


def _repairs(cpu: int | None, *, reserved: bool = False, repairs: bool = True) -> Json:
    fixes = ["ceiling", "memory-headroom", "missing-limits", "reservation-mismatch"]
    settings = {
        "repairConf": repairs,
        "ceilings": {"application": {"cpu": cpu}},
        "rules": dict.fromkeys(fixes, "fix"),
        "dynamicAllocation": {"reserve": "max" if reserved else "annotated"},
    }
    return values(settings, "volcano", "kubeflow", "apache", twin=True)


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
CAPACITY: Json = {"capacity": {"queues": True, "quotas": True}}

PROFILES = {
    "repairs": _repairs(21),
    "repairs-tight": _repairs(13),
    "repairs-off": _repairs(21, repairs=False),
    "repairs-reserved": _repairs(21, reserved=True),
    "repairs-no-ceiling": _repairs(None, reserved=True),
    "monitor": values(mode="monitor"),
    "blind": values({"lookups": False}),
    "teams": values(TEAMS, "volcano", twin=True),
    "ungranted": values(),
    "twin-alone": values({"mutate": False}),
    "fix-more": values({"rules": {"missing-limits": "fix", "worker-unsized": "fix"}}),
    "deny-headroom": values({"rules": {"memory-headroom": "deny"}}),
    "capacity": values(CAPACITY, "volcano", "kubeflow", "kueue"),
    "labelled": values({}, "volcano", pods={"filter": "objectSelector"}),
    "ceilings": values(
        {"ceilings": {"application": {"executors": 10}, "cluster": {"cpu": 9}}}, "volcano"
    ),
    "default": values(),
}


def in_both_orders(profiles: Mapping[str, Json]) -> dict[str, Json]:
    return {name + order: it for name, it in profiles.items() for order in ("", "-late")}


def policy(profile: str, subject: str = "built-in", role: str = "fix") -> str:
    return f"spark-sizing-{profile}-{subject}-{role}"


def resources(profiles: Mapping[str, Json] = PROFILES) -> list[Json]:
    """Every profile's policies and RBAC. Those of one named `*-late` are called late."""
    found = []
    for name, chosen in profiles.items():
        for resource in chart.template(chosen, release=f"spark-sizing-{name}"):
            if resource["kind"] == "ClusterAdmissionPolicy":
                confine(resource, name)
                if name.endswith("-late"):
                    resource["metadata"]["annotations"][webhooks.PREFIX] = webhooks.LATE
                if name == "ungranted":
                    del resource["spec"]["contextAwareResources"]
            found.append(resource)
    return found


def confine(policy: Json, profile: str) -> Json:
    chosen = {"key": LABEL, "operator": "In", "values": [profile]}
    policy["spec"]["namespaceSelector"]["matchExpressions"].append(chosen)
    return policy

"""The chart under each set of values that the tests need.

All profiles are installed at once, each as its own release. A namespace chooses one with a label,
and one without the label has no policy.
"""

from harness import Json, chart

LABEL = "e2e/profile"


def _values(settings: Json | None = None, *integrations: str, **values: object) -> Json:
    """With every integration and the twins, unless some integrations are named."""
    chosen = {name: name in (integrations or chart.INTEGRATIONS) for name in chart.INTEGRATIONS}
    return {"settings": settings or {}, "integrations": chosen, "twin": not integrations} | values


def _repairs(cpu: int | None, *, reserved: bool = False, repairs: bool = True) -> Json:
    fixes = ["ceiling", "memory-headroom", "missing-limits", "reservation-mismatch"]
    settings = {
        "repairConf": repairs,
        "ceilings": {"application": {"cpu": cpu}},
        "rules": dict.fromkeys(fixes, "fix"),
        "dynamicAllocation": {"reserve": "max" if reserved else "annotated"},
    }
    # Helm would find this out from the installed release.
    return _values(settings, "volcano", "kubeflow", "apache", twin=True, keepRepairs=True)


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
    "monitor": _values(mode="monitor"),
    "blind": _values({"lookups": False}),
    "teams": _values(TEAMS, "volcano", twin=True),
    "ungranted": _values(),
    "twin-alone": _values({"mutate": False}),
    "fix-more": _values({"rules": {"missing-limits": "fix", "worker-unsized": "fix"}}),
    "deny-headroom": _values({"rules": {"memory-headroom": "deny"}}),
    "capacity": _values(CAPACITY, "volcano", "kubeflow", "kueue"),
    "kueue-repairs": _values(
        {"repairConf": True, "rules": {"queue-undercount": "fix"}}, "kubeflow"
    ),
    "guarantee": _values({"ceilings": {"application": {"cpu": 13}}}, "volcano", preset="reserved"),
    "labelled": _values({}, "volcano", pods={"filter": "objectSelector"}),
    "default": _values(),
}


def policy(profile: str, subject: str = "built-in", role: str = "fix") -> str:
    return f"spark-sizing-{profile}-{subject}-{role}"


def resources() -> list[Json]:
    """Every profile's policies and RBAC."""
    found = []
    for name, values in PROFILES.items():
        for resource in chart.template(values, release=f"spark-sizing-{name}"):
            if resource["kind"] == "ClusterAdmissionPolicy":
                confine(resource, name)
                if name == "ungranted":
                    del resource["spec"]["contextAwareResources"]
            found.append(resource)
    return found


def confine(policy: Json, profile: str) -> Json:
    chosen = {"key": LABEL, "operator": "In", "values": [profile]}
    policy["spec"]["namespaceSelector"]["matchExpressions"].append(chosen)
    return policy

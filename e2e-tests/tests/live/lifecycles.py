"""The settings under which each operator's lifecycles are walked.

Executors of two cores are exactly at a pod's ceiling, and the injected proxy takes them past it.
"""

from contextlib import contextmanager

import pytest

from harness import profiles
from harness.hosting import new_namespace
from harness.injector import MESHED
from harness.kubelet import DEFAULT_SCHEDULER
from harness.operators import COSCHEDULER

PLAIN = {"ceilings": {"pod": {"cpu": 2}}}
REPAIRS = {
    "repairConf": True,
    "ceilings": {"pod": {"cpu": 2}, "application": {"cpu": 7}},
    "rules": dict.fromkeys(["ceiling", "memory-headroom", "missing-limits"], "fix"),
}
SETTINGS = {"plain": PLAIN, "repairs": REPAIRS}
INTEGRATIONS = ["volcano", "coscheduling", "kubeflow", "apache"]
# A twin is called after every mutating webhook, so in either order one policy sees the proxy.
PROFILES = profiles.in_both_orders(
    {name: profiles.values(it, *INTEGRATIONS, twin=True) for name, it in SETTINGS.items()}
)
# As many as fit the ceiling of `repairs`, beside a driver of one core.
MOST = 3

each_profile = pytest.mark.parametrize("profile", PROFILES)


def is_repairing(profile):
    return profile.startswith("repairs")


@contextmanager
def walk(cluster, node, tape, profile, title):
    """Yields a meshed namespace and its capture. Pods are bound whatever their scheduler."""
    node.binds_for |= {DEFAULT_SCHEDULER, "volcano", COSCHEDULER}
    api, name = new_namespace(cluster, profile, labels=MESHED), profile.removesuffix("-late")
    with tape.recording(
        api, f"{title}-{name}" if name != profile else None, SETTINGS[name]
    ) as capture:
        yield api, capture

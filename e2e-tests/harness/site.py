"""A cluster as its administrator installs the policy in it, with Helm or kubectl."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from harness import Json, chart, profiles
from harness.api import Api
from harness.control_plane import definition
from harness.hosting import Hosting

GROUP = "policies.kubewarden.io"
KINDS = [
    definition(GROUP, "v1", "ClusterAdmissionPolicy", "Cluster", status=True),
    definition(GROUP, "v1", "PolicyServer", "Cluster"),
]
POLICIES = "clusteradmissionpolicy"
PROFILE = "site"


@dataclass(frozen=True)
class Site:
    hosting: Hosting

    @property
    def admin(self) -> Api:
        return self.hosting.plane.admin

    def helm(self, *arguments: str, **values: object) -> str:
        return chart.helm(*arguments, values=values or None, kubeconfig=self.admin.kubeconfig)

    def install(self, *flags: str, **values: object) -> str:
        module = f"--set=module={self.hosting.registry.uri}"
        return self.helm(
            "upgrade", "--install", "spark-sizing", str(chart.CHART), module, *flags, **values
        )

    def policies(self) -> dict[str, Json]:
        listed = self.admin.kubectl("get", POLICIES, "--output=json")
        return chart.policies_in(json.loads(listed)["items"])

    def mutating(self, resource: str) -> list[str]:
        specs = {name: policy["spec"] for name, policy in self.policies().items()}
        return [
            name
            for name, spec in specs.items()
            if spec["mutating"] and any(resource in rule["resources"] for rule in spec["rules"])
        ]

    @contextmanager
    def reconciled(self, account: Api | None = None) -> Iterator[None]:
        """The stored policies in force, in the namespaces of the profile `site`."""
        policies = self.policies()
        confined = [profiles.confine(it, PROFILE) for it in policies.values()]
        with self.hosting.in_force(confined, account):
            conditions = [{"type": "PolicyActive", "status": "True"}]
            active = json.dumps({"status": {"policyStatus": "active", "conditions": conditions}})
            flags = ["--type=merge", "--subresource=status", f"--patch={active}"]
            self.admin.kubectl("patch", POLICIES, *policies, *flags)
            yield

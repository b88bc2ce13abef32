"""Serves policies and puts them in force, as Kubewarden does with a ClusterAdmissionPolicy."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from harness import Json, kubewarden, manifests, profiles, webhooks
from harness.api import Api, ApiError
from harness.control_plane import ControlPlane
from harness.fallback_host import fallback_host
from harness.processes import wait_for
from harness.registry import Published
from harness.tls import Tls

POLICY_SERVER = shutil.which("policy-server")


@dataclass(frozen=True)
class Hosting:
    folder: Path
    tls: Tls
    registry: Published
    plane: ControlPlane

    @contextmanager
    def in_force(
        self,
        policies: list[Json],
        account: Api | None = None,
        *flags: str,
        folder: Path | None = None,
    ) -> Iterator[str]:
        """Yields the host's URL. Either host runs the module as pulled from the registry.

        `flags` are for policy-server, whose log is in `folder`.
        """
        folder, tls, registry = folder or Path(mkdtemp(dir=self.folder)), self.tls, self.registry
        account = account or self.plane.policy_server
        entries = {
            policy["metadata"]["name"]: kubewarden.server_entry(policy["spec"], registry.uri)
            for policy in policies
        }
        if POLICY_SERVER:
            sources = f"--sources-path={registry.sources}"
            host = kubewarden.policy_server(
                folder, tls, entries, sources, *flags, kubeconfig=account.kubeconfig
            )
        else:
            host = fallback_host(registry.pull(folder), tls, entries, account)
        with host as url, registered(self.plane.admin, policies, url, tls):
            yield url


@contextmanager
def registered(admin: Api, policies: list[Json], url: str, tls: Tls) -> Iterator[None]:
    configurations = [webhooks.configuration(policy, url, tls) for policy in policies]
    for configuration in configurations:
        admin.create(configuration)
    wait_until_loaded(admin, url, tls)
    try:
        yield
    finally:
        for configuration in configurations:
            admin.delete(configuration)
        wait_until_loaded(admin, url, tls)


def wait_until_loaded(admin: Api, url: str, tls: Tls) -> None:
    """The API server loads webhooks in order, so one more of each type proves the rest."""
    for mutating in (True, False):
        name = f"{webhooks.MARKER}{uuid.uuid4().hex[:8]}"
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["namespaces"]}
        spec = {
            "mutating": mutating,
            "rules": [rule | {"operations": ["CREATE"]}],
            "objectSelector": {"matchLabels": {"marker": name}},
            # An error here refuses the request, with no call to the host.
            "matchConditions": [{"name": "fails", "expression": "object.absent == 1"}],
            "failurePolicy": "Fail",
        }
        marker = webhooks.configuration({"metadata": {"name": name}, "spec": spec}, url, tls)
        marked = manifests.with_metadata(
            manifests.manifest("v1", "Namespace", name), labels={"marker": name}
        )
        admin.create(marker)

        def is_refused(marked: Json = marked) -> bool:
            with suppress(ApiError):
                return not admin.create(marked, dry_run=True)
            return True

        wait_for("the webhooks", is_refused)
        admin.delete(marker)


def new_namespace(
    cluster: Api, profile: str | None, prefix: str = "test", labels: Json | None = None
) -> Api:
    name = f"{prefix}-{uuid.uuid4().hex[:8]}"
    labels = (labels or {}) | ({profiles.LABEL: profile} if profile else {})
    cluster.create(
        manifests.with_metadata(manifests.manifest("v1", "Namespace", name), labels=labels)
    )
    return cluster.within(name)

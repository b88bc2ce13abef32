"""Kubewarden as its charts install it: the controller, a PolicyServer and the audit scanner."""

import base64
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import trustme

from harness import LOOPBACK, Json, programs, webhooks
from harness.api import Api, ApiError
from harness.control_plane import ControlPlane
from harness.kubelet import DEFAULT_SCHEDULER, Image, Kubelet, Sandbox, kubelet
from harness.kubewarden import trust_nothing
from harness.manifests import listing, manifest
from harness.processes import Command, free_port, run, start, wait_for
from harness.registry import Published
from harness.service_proxy import service_proxy
from harness.tls import Tls

NAMESPACE = "kubewarden"
GROUP = "policies.kubewarden.io"
RBAC = "rbac.authorization.k8s.io"
SERVER = "policy-server-default"
KINDS = {
    "clusteradmissionpolicy": "clusteradmissionpolicies",
    "clusteradmissionpolicygroup": "clusteradmissionpolicygroups",
    "policyserver": "policyservers",
}


@dataclass(frozen=True)
class Kubewarden:
    plane: ControlPlane
    node: Kubelet
    server_url: str

    @property
    def home(self) -> Api:
        return self.plane.admin.within(NAMESPACE)

    def served(self) -> list[Json]:
        """For each of the server's pods, the policies that it was started with."""
        return [self._served_by(pod) for pod in self.home.list("Pod")]

    def _served_by(self, pod: Json) -> Json:
        """Nothing, until the pod has been started."""
        with suppress(FileNotFoundError, json.JSONDecodeError):
            return dict(json.loads(self.node.file(pod, "policies/policies.yml")))
        return {}

    def scan(self, api: Api) -> list[Json]:
        """Runs the audit scanner under its own account, and returns the namespace's reports."""
        flags = [f"--namespace={api.namespace}", f"--policy-server-url={self.server_url}"]
        # The server's certificate is for a name that nothing here resolves.
        flags += ["--insecure-ssl", "--report-kind=openreports", "--loglevel=info"]
        run(["audit-scanner", *flags], env={"KUBECONFIG": str(self.plane.audit_scanner.kubeconfig)})
        return api.list("Report", api_version="openreports.io/v1alpha1")


@contextmanager
def kubewarden(
    folder: Path, plane: ControlPlane, tls: Tls, registry: Published
) -> Iterator[Kubewarden]:
    admin, port = plane.admin, free_port()
    home = admin.within(NAMESPACE)
    admin.create(manifest("v1", "Namespace", NAMESPACE))
    home.create(_authority())
    admin.kubectl("apply", manifest=listing(_scanners_grants()))
    certificates = folder / "k8s-webhook-server/serving-certs"
    certificates.mkdir(parents=True)
    shutil.copy(tls.certificate, certificates / "tls.crt")
    shutil.copy(tls.key, certificates / "tls.key")

    def policy_server(sandbox: Sandbox) -> Command:
        sandbox.env["KUBECONFIG"] = str(plane.policy_server.kubeconfig)
        sandbox.env["HOME"] = str(sandbox.folder)
        return ["policy-server", f"--addr={sandbox.address}", trust_nothing(sandbox.folder)]

    command = [programs.CONTROLLER.command, f"--deployments-namespace={NAMESPACE}"]
    command += [f"--webhook-server-port={port}"]
    command += ["--metrics-bind-address=0", "--health-probe-bind-address=0"]
    env = {"KUBECONFIG": str(admin.kubeconfig), "TMPDIR": str(folder)}
    with (
        start(command, folder / "controller.log", env) as controller,
        kubelet(folder, admin, {"policy-server": Image(policy_server)}) as node,
    ):
        node.binds_for.add(DEFAULT_SCHEDULER)
        controller.wait_for_port(port)
        url = f"https://{LOOPBACK}:{port}"
        intercepted = [webhooks.Intercepted(GROUP, "v1", *names) for names in KINDS.items()]
        for mutating in (True, False):
            admin.create(
                webhooks.of_program("kubewarden", url, tls, intercepted, mutating=mutating)
            )
        spec = {"image": "policy-server", "replicas": 1, "serviceAccountName": "policy-server"}
        insecure = {"insecureSources": [registry.reference.partition("/")[0]]}
        admin.create(manifest(f"{GROUP}/v1", "PolicyServer", "default", spec=spec | insecure))
        service = wait_for("the server's Service", lambda: _service(home))
        with service_proxy(home, service) as server_url:
            yield Kubewarden(plane, node, server_url)


def _service(home: Api) -> Json | None:
    try:
        return home.get("Service", SERVER)
    except ApiError:
        return None


def _authority() -> Json:
    authority = trustme.CA()
    files = {"ca.crt": authority.cert_pem, "ca.key": authority.private_key_pem}
    data = {name: base64.b64encode(pem.bytes()).decode() for name, pem in files.items()}
    return manifest("v1", "Secret", "kubewarden-ca", data=data)


def _scanners_grants() -> list[Json]:
    """What Kubewarden's chart gives it: `view`, the policies, and its own reports."""
    rules = [
        {"apiGroups": [GROUP], "resources": ["*"], "verbs": ["get", "list", "watch"]},
        {"apiGroups": ["openreports.io"], "resources": ["*"], "verbs": ["*"]},
    ]
    account = {"kind": "ServiceAccount", "namespace": NAMESPACE, "name": "audit-scanner"}
    bindings = [
        manifest(f"{RBAC}/v1", "ClusterRoleBinding", f"scanner-{role}", subjects=[account])
        | {"roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": role}}
        for role in ("view", "reports")
    ]
    return [manifest(f"{RBAC}/v1", "ClusterRole", "reports", rules=rules), *bindings]

"""etcd, kube-apiserver and kube-controller-manager. No pod runs without harness/kubelet.py."""

import json
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import LOOPBACK, Json
from harness.api import Api, session_trusting
from harness.manifests import listing
from harness.processes import free_port, start
from harness.programs import Program
from harness.tls import Tls

POLICY_SERVER_USER = "system:serviceaccount:kubewarden:policy-server"
AUDIT_SCANNER_USER = "system:serviceaccount:kubewarden:audit-scanner"
RANCHERS_USER = "system:serviceaccount:cattle-kubewarden-system:policy-server"

# The policy needs their names, not their schemas. Volcano's has no status subresource either.
OPTIONAL_KINDS = [
    ("scheduling.volcano.sh", "v1beta1", "PodGroup"),
    ("scheduling.x-k8s.io", "v1alpha1", "PodGroup"),
    ("sparkoperator.k8s.io", "v1beta2", "SparkApplication"),
    ("sparkoperator.k8s.io", "v1beta2", "ScheduledSparkApplication"),
    ("sparkoperator.k8s.io", "v1alpha1", "SparkConnect"),
    ("spark.apache.org", "v1", "SparkApplication"),
    ("spark.apache.org", "v1", "SparkCluster"),
]


@dataclass(frozen=True)
class ControlPlane:
    admin: Api
    policy_server: Api
    # The same account where Rancher installs Kubewarden.
    ranchers_policy_server: Api
    audit_scanner: Api


@contextmanager
def bare_plane(folder: Path, tls: Tls) -> Iterator[ControlPlane]:
    """With no controllers and no CRDs, for tests that make pods themselves."""
    port = free_port()
    url = f"https://{LOOPBACK}:{port}"
    admin = _add_user(folder, url, tls, "admin", "system:masters")
    policy_server = _add_user(folder, url, tls, POLICY_SERVER_USER, "system:serviceaccounts")
    ranchers = _add_user(folder, url, tls, RANCHERS_USER, "system:serviceaccounts")
    scanner = _add_user(folder, url, tls, AUDIT_SCANNER_USER, "system:serviceaccounts")
    with _etcd(folder) as etcd_url:
        command = [
            "kube-apiserver",
            f"--etcd-servers={etcd_url}",
            f"--bind-address={LOOPBACK}",
            f"--advertise-address={LOOPBACK}",
            f"--secure-port={port}",
            f"--tls-cert-file={tls.certificate}",
            f"--tls-private-key-file={tls.key}",
            f"--token-auth-file={folder / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={url}",
            f"--service-account-key-file={tls.key}",
            f"--service-account-signing-key-file={tls.key}",
            "--service-cluster-ip-range=127.1.0.0/16",
            "--endpoint-reconciler-type=none",
            "--disable-admission-plugins=ServiceAccount",
            # It needs a newer etcd, and without one every watch of Spark's would fail.
            "--feature-gates=WatchList=false",
        ]
        # Memory is traded for time, since the tests make requests by the ten thousand.
        with start(command, folder / "kube-apiserver.log", {"GOGC": "400"}) as server:
            server.wait_for_port(port)
            server.wait_for("readiness", lambda: admin.text("/readyz") == "ok")
            yield ControlPlane(admin, policy_server, ranchers, scanner)


@contextmanager
def control_plane(folder: Path, tls: Tls, real: Iterable[Program] = ()) -> Iterator[ControlPlane]:
    """The CRDs of the `real` programs take the place of those that store any object."""
    with bare_plane(folder, tls) as plane:
        for program in real:
            program.define(plane.admin)
        defined = plane.admin.kubectl("get", "crd", "--output=name")
        missing = [definition(*kind) for kind in OPTIONAL_KINDS]
        define(plane.admin, [it for it in missing if f"/{it['metadata']['name']}\n" not in defined])
        controllers = "statefulset,deployment,replicaset,resourcequota,garbagecollector"
        command = [
            "kube-controller-manager",
            f"--kubeconfig={plane.admin.kubeconfig}",
            f"--controllers={controllers},clusterrole-aggregation",
            "--leader-elect=false",
            "--secure-port=0",
        ]
        with start(command, folder / "kube-controller-manager.log"):
            yield plane


def definition(
    group: str, version: str, kind: str, scope: str = "Namespaced", *, status: bool = False
) -> Json:
    """A CRD that stores any object. With `status`, it has that subresource."""
    plural = re.sub("y$", "ie", kind.lower()) + "s"
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    served = {
        "name": version,
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": schema},
        "subresources": {"status": {}} if status else {},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{plural}.{group}",
            # Required of every group under k8s.io.
            "annotations": {"api-approved.kubernetes.io": "unapproved, for tests"},
        },
        "spec": {
            "group": group,
            "scope": scope,
            "names": {"kind": kind, "plural": plural},
            "versions": [served],
        },
    }


def define(admin: Api, definitions: list[Json]) -> None:
    if definitions:
        admin.kubectl("apply", manifest=listing(definitions))
    admin.kubectl("wait", "--for=condition=Established", "crd", "--all")


@contextmanager
def _etcd(folder: Path) -> Iterator[str]:
    port = free_port()
    url, peer = f"http://{LOOPBACK}:{port}", f"http://{LOOPBACK}:{free_port()}"
    command = [
        "etcd",
        f"--listen-client-urls={url}",
        f"--advertise-client-urls={url}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    ]
    with start(command, folder / "etcd.log") as etcd:
        etcd.wait_for_port(port)
        yield url


def _add_user(folder: Path, url: str, tls: Tls, user: str, group: str) -> Api:
    token = secrets.token_hex()
    with (folder / "tokens.csv").open("a") as tokens:
        print(token, user, user, group, sep=",", file=tokens)
    cluster = {"server": url, "certificate-authority": str(tls.authority)}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    kubeconfig = folder / f"{user.replace(':', '-')}.kubeconfig"
    kubeconfig.write_text(json.dumps(config))
    session = session_trusting(tls.authority)
    session.headers["Authorization"] = f"Bearer {token}"
    return Api(url, kubeconfig, session)

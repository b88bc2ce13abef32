"""A control plane with no controllers, for tests that make pods themselves."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import LOOPBACK
from harness.control_plane import POLICY_SERVER_USER, RANCHERS_USER, ControlPlane, _add_user, _etcd
from harness.processes import free_port, start
from harness.tls import Tls


@contextmanager
def bare_plane(folder: Path, tls: Tls) -> Iterator[ControlPlane]:
    port = free_port()
    url = f"https://{LOOPBACK}:{port}"
    admin = _add_user(folder, url, tls, "admin", "system:masters")
    policy_server = _add_user(folder, url, tls, POLICY_SERVER_USER, "system:serviceaccounts")
    ranchers = _add_user(folder, url, tls, RANCHERS_USER, "system:serviceaccounts")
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
            "--service-cluster-ip-range=10.0.0.0/24",
            "--endpoint-reconciler-type=none",
            "--disable-admission-plugins=ServiceAccount",
            "--feature-gates=WatchList=false",
        ]
        # Memory is traded for time, since the tests make requests by the ten thousand.
        with start(command, folder / "kube-apiserver.log", {"GOGC": "400"}) as server:
            server.wait_for_port(port)
            server.wait_for("readiness", lambda: admin.text("/readyz") == "ok")
            yield ControlPlane(admin, policy_server, ranchers)

"""Kubewarden's own programs, set up so that they contact nothing beyond the test's servers."""

import base64
import json
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import trustme

from harness import LOOPBACK, Json
from harness.processes import free_port, start
from harness.tls import Tls


def trust_nothing(folder: Path) -> str:
    """The flag without which policy-server and kwctl fetch Sigstore's trust root at start."""
    # They refuse a root with no authority, so it has one whose key is thrown away.
    certificate = ssl.PEM_cert_to_DER_cert(trustme.CA().cert_pem.bytes().decode())
    chain = {"certificates": [{"rawBytes": base64.b64encode(certificate).decode()}]}
    config = folder / "sigstore.json"
    config.write_text(
        json.dumps({"trustedRoot": {"certificateAuthorities": [{"certChain": chain}]}})
    )
    return f"--sigstore-trust-config={config}"


def server_entry(spec: Json, module: str) -> Json:
    """What the controller tells policy-server about a ClusterAdmissionPolicy."""
    return {
        "module": module,
        "policyMode": spec["mode"],
        "allowedToMutate": spec["mutating"],
        "settings": spec["settings"],
        "contextAwareResources": spec.get("contextAwareResources", []),
        "timeoutEvalSeconds": spec.get("timeoutEvalSeconds"),
        "hostCapabilities": ["*"],
    }


@contextmanager
def policy_server(
    folder: Path, tls: Tls, entries: Json, *flags: str, kubeconfig: Path | None = None
) -> Iterator[str]:
    """Yields the server's URL."""
    (folder / "policies.yml").write_text(json.dumps(entries))
    port = free_port()
    command = [
        "policy-server",
        f"--addr={LOOPBACK}",
        f"--port={port}",
        f"--readiness-probe-port={free_port()}",
        f"--cert-file={tls.certificate}",
        f"--key-file={tls.key}",
        f"--policies-download-dir={folder / 'downloads'}",
        trust_nothing(folder),
        *flags,
    ]
    env = {"HOME": str(folder)}
    if kubeconfig:
        env["KUBECONFIG"] = str(kubeconfig)
    else:
        command.append("--ignore-kubernetes-connection-failure")
    with start(command, folder / "policy-server.log", env) as server:
        server.wait_for_port(port)
        yield f"https://{LOOPBACK}:{port}"

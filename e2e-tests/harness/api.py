"""A Kubernetes client that keeps what the official one drops: warnings and unknown fields."""

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import requests

from harness import Json
from harness.processes import PATIENCE_SECONDS, clean_environment, run

API_VERSIONS = {
    "ConfigMap": "v1",
    "LimitRange": "v1",
    "Namespace": "v1",
    "Node": "v1",
    "Pod": "v1",
    "ResourceQuota": "v1",
    "Secret": "v1",
    "Service": "v1",
    "ControllerRevision": "apps/v1",
    "StatefulSet": "apps/v1",
    "ClusterRole": "rbac.authorization.k8s.io/v1",
    "PodGroup": "scheduling.volcano.sh/v1beta1",
}


class ApiError(Exception):
    def __init__(self, response: requests.Response) -> None:
        # A kind that the server lacks is answered in plain text.
        is_json = response.headers.get("Content-Type") == "application/json"
        super().__init__(response.json()["message"] if is_json else response.text)
        self.code = response.status_code


@dataclass(frozen=True)
class Stored:
    object: Json
    warnings: list[str]


def session_trusting(authority: Path) -> requests.Session:
    session = requests.Session()
    session.trust_env = False
    session.verify = str(authority)
    return session


@dataclass(frozen=True)
class Api:
    """One user's view of one namespace, or of the cluster."""

    url: str
    kubeconfig: Path
    session: requests.Session = field(repr=False)
    namespace: str | None = None

    def within(self, namespace: str | None) -> "Api":
        return replace(self, namespace=namespace)

    def create(self, manifest: Json, *, dry_run: bool = False) -> Stored:
        path = self._path(manifest["kind"], manifest["apiVersion"])
        return self._send("POST", path + ("?dryRun=All" if dry_run else ""), manifest)

    def update(self, manifest: Json, *, subresource: str = "", dry_run: bool = False) -> Stored:
        path = f"{self._path_of(manifest)}/{subresource}".rstrip("/")
        return self._send("PUT", path + ("?dryRun=All" if dry_run else ""), manifest)

    def delete(self, manifest: Json) -> None:
        self._send("DELETE", self._path_of(manifest))

    def remove(self, pod: Json) -> None:
        """Deletes this very pod at once, as its kubelet does."""
        options = {"gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}}
        self._send("DELETE", f"{self._path('Pod')}/{pod['metadata']['name']}", options)

    def bind(self, pod: Json, node: str) -> None:
        name = pod["metadata"]["name"]
        binding = {"metadata": {"name": name}, "target": {"kind": "Node", "name": node}}
        self._send("POST", f"{self._path('Pod')}/{name}/binding", binding)

    def watch(self, kind: str, is_stopped: threading.Event) -> Iterator[tuple[str, Json]]:
        """Each event's type and object, from now until `is_stopped`."""
        version = self._send("GET", self._path(kind)).object["metadata"]["resourceVersion"]
        while not is_stopped.is_set():
            query = {"watch": "true", "resourceVersion": version, "timeoutSeconds": "2"}
            with self.session.get(self.url + self._path(kind), params=query, stream=True) as events:
                for event in map(json.loads, events.iter_lines(chunk_size=None)):
                    version = event["object"]["metadata"]["resourceVersion"]
                    yield event["type"], event["object"]

    def merge(self, kind: str, name: str, patch: Json, api_version: str | None = None) -> Stored:
        path = f"{self._path(kind, api_version)}/{name}"
        return self._send("PATCH", path, patch, "application/merge-patch+json")

    def get(self, kind: str, name: str, api_version: str | None = None) -> Json:
        return self._send("GET", f"{self._path(kind, api_version)}/{name}").object

    def served(self, api_version: str) -> list[Json]:
        return list(self._send("GET", _root_of(api_version)).object["resources"])

    def list(self, kind: str, selector: str = "", api_version: str | None = None) -> list[Json]:
        found = self._send("GET", f"{self._path(kind, api_version)}?labelSelector={selector}")
        return list(found.object["items"])

    def may(self, verb: str, resource: str) -> bool:
        """Whether this user has a verb on `RESOURCE` or `RESOURCE.GROUP`, in every namespace."""
        name, _, group = resource.partition(".")
        review = {
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SelfSubjectAccessReview",
            "spec": {"resourceAttributes": {"verb": verb, "resource": name, "group": group}},
        }
        return bool(self.within(None).create(review).object["status"]["allowed"])

    def text(self, path: str) -> str:
        return self.session.get(self.url + path, timeout=PATIENCE_SECONDS).text

    def kubectl(
        self, *arguments: str | Path, manifest: Json | None = None, editor: str = "false"
    ) -> str:
        command: list[str | Path] = ["kubectl", f"--kubeconfig={self.kubeconfig}", *arguments]
        command.append(f"--cache-dir={self.kubeconfig.parent / 'kubectl'}")
        command += [f"--namespace={self.namespace}"] if self.namespace else []
        command += ["--filename=-"] if manifest else []
        return run(command, env=clean_environment({"EDITOR": editor}), stdin=json.dumps(manifest))

    def _path_of(self, manifest: Json) -> str:
        return (
            f"{self._path(manifest['kind'], manifest['apiVersion'])}/{manifest['metadata']['name']}"
        )

    def _path(self, kind: str, api_version: str | None = None) -> str:
        api_version = api_version or API_VERSIONS[kind]
        scope = f"/namespaces/{self.namespace}" if self.namespace else ""
        return f"{_root_of(api_version)}{scope}/{kind.lower()}s"

    def _send(
        self, method: str, path: str, body: Json | None = None, media: str = "application/json"
    ) -> Stored:
        response = self.session.request(
            method,
            self.url + path,
            json=body,
            headers={"Content-Type": media},
            timeout=PATIENCE_SECONDS,
        )
        if not response.ok:
            raise ApiError(response)
        headers = response.raw.headers.getlist("Warning")
        return Stored(response.json(), [json.loads(h.removeprefix("299 - ")) for h in headers])


def _root_of(api_version: str) -> str:
    return "/api/v1" if api_version == "v1" else f"/apis/{api_version}"

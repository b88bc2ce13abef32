"""Stands in for policy-server where that is not installed. The wasm runs in runner/main.rs."""

import base64
import json
import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import jsonpatch

from harness import Json
from harness.api import Api, ApiError
from harness.manifests import manifest
from harness.tls import Tls
from harness.webhook_server import webhook_server


class EndlessListError(Exception):
    """Kubewarden retries a forbidden list for ever. Here the webhook's call fails at once."""


class Runner:
    def __init__(self, child: subprocess.Popen[str], cluster: Api) -> None:
        self.child = child
        self.cluster = cluster
        self.lock = threading.Lock()
        self.resources: dict[tuple[str, str], Json] = {}

    def call(self, function: str, payload: Json, granted: list[Json]) -> Json:
        with self.lock:
            answer = self._exchange({"function": function, "payload": payload})
            endless = None
            while "call" in answer:
                try:
                    found = self._look_up(granted, answer["call"])
                except EndlessListError as error:
                    # The module must still finish, so that the runner can take the next request.
                    endless, found = error, {"Err": str(error)}
                answer = self._exchange(found)
            if endless:
                raise endless
            return dict(answer["result"])

    def _exchange(self, message: Json) -> Json:
        assert self.child.stdout
        print(json.dumps(message), file=self.child.stdin, flush=True)
        return dict(json.loads(self.child.stdout.readline()))

    def _look_up(self, granted: list[Json], call: Json) -> Json:
        """Errors begin as Kubewarden's do, since the module tells them apart by their text."""
        if call["operation"] == "log":
            return {"Ok": None}
        if call["operation"] == "can_i":
            return self._can_i(**call["subject_access_review"])
        api_version, kind, name = call["api_version"], call["kind"], call["name"]
        what = f"{api_version}/{kind}"
        if {"apiVersion": api_version, "kind": kind} not in granted:
            return {"Err": f"Policy has not been granted access to Kubernetes {what} resources."}
        # Discovery needs no grant, so a kind that is not installed is never "forbidden".
        if not (resource := self._discover(api_version, kind)):
            return {"Err": f"Cannot find resource {what}"}
        api = self.cluster.within(call["namespace"] if resource["namespaced"] else None)
        if call["operation"] == "list_resources_by_namespace":
            try:
                return {"Ok": {"items": api.list(kind, call["label_selector"] or "", api_version)}}
            except ApiError as error:
                raise EndlessListError(str(error)) from error
        try:
            return {"Ok": api.get(kind, name, api_version)}
        except ApiError as error:
            missing = error.code == 404
            return {"Err": f"Cannot find {what} named '{name}'" if missing else str(error)}

    def _discover(self, api_version: str, kind: str) -> Json | None:
        if (api_version, kind) not in self.resources:
            with suppress(ApiError):
                for resource in self.cluster.served(api_version):
                    self.resources.setdefault((api_version, resource["kind"]), resource)
        return self.resources.get((api_version, kind))

    def _can_i(self, user: str, groups: list[str], resource_attributes: Json) -> Json:
        spec = {"user": user, "groups": groups, "resourceAttributes": resource_attributes}
        review = manifest("authorization.k8s.io/v1", "SubjectAccessReview", "", spec=spec)
        try:
            return {"Ok": self.cluster.create(review).object["status"]}
        except ApiError as error:
            return {"Err": str(error)}


def _admit(runner: Runner, entry: Json, request: Json) -> Json:
    payload = {"request": request, "settings": entry["settings"]}
    verdict = runner.call("validate", payload, entry["contextAwareResources"])
    response = {
        "uid": request["uid"],
        "allowed": True,
        "warnings": verdict.get("warnings"),
        "auditAnnotations": verdict.get("audit_annotations"),
    }
    if entry["policyMode"] == "monitor":
        return response
    if not verdict["accepted"]:
        status = {"message": verdict["message"], "code": verdict["code"]}
        return response | {"allowed": False, "status": status}
    patch = jsonpatch.make_patch(
        request["object"], verdict.get("mutated_object") or request["object"]
    )
    if not patch:
        return response
    if not entry["allowedToMutate"]:
        status = {"message": "the policy patched the object, but has `mutating: false`"}
        return response | {"allowed": False, "status": status}
    encoded = base64.b64encode(patch.to_string().encode()).decode()
    return response | {"patchType": "JSONPatch", "patch": encoded}


@contextmanager
def fallback_host(module: Path, tls: Tls, entries: Json, cluster: Api) -> Iterator[str]:
    """Yields the server's URL. `entries` are as policy-server would be given them."""
    command = [os.environ["POLICY_RUNNER"], str(module)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as child:
        runner = Runner(child, cluster)
        for name, entry in entries.items():
            validity = runner.call("validate_settings", entry["settings"], [])
            if not validity["valid"]:
                raise ValueError(f"{name}: {validity['message']}")
        with webhook_server(
            lambda name, request: _admit(runner, entries[name], request), tls
        ) as url:
            yield url

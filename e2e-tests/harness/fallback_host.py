"""Stands in for policy-server where that is not installed. The wasm runs in runner/main.rs."""

import base64
import json
import os
import ssl
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import jsonpatch

from harness import LOOPBACK, Json
from harness.api import Api, ApiError
from harness.manifests import manifest
from harness.tls import Tls


class Runner:
    def __init__(self, child: subprocess.Popen[str], cluster: Api) -> None:
        self.child = child
        self.cluster = cluster
        self.lock = threading.Lock()

    def call(self, function: str, payload: Json, granted: list[Json]) -> Json:
        with self.lock:
            answer = self._exchange({"function": function, "payload": payload})
            while "call" in answer:
                answer = self._exchange(self._look_up(granted, answer["call"]))
            return dict(answer["result"])

    def _exchange(self, message: Json) -> Json:
        assert self.child.stdout
        print(json.dumps(message), file=self.child.stdin, flush=True)
        return dict(json.loads(self.child.stdout.readline()))

    def _look_up(self, granted: list[Json], call: Json) -> Json:
        """Errors begin as Kubewarden's do, since the module tells them apart by their text."""
        if call["operation"] == "can_i":
            return self._can_i(**call["subject_access_review"])
        api_version, kind, name = call["api_version"], call["kind"], call["name"]
        what, api = f"{api_version}/{kind}", self.cluster.within(call["namespace"])
        if {"apiVersion": api_version, "kind": kind} not in granted:
            return {"Err": f"Policy has not been granted access to Kubernetes {what} resources."}
        try:
            return {"Ok": api.get(kind, name, api_version) if name else {"items": api.list(kind)}}
        except ApiError as error:
            missing = error.code == 404
            return {"Err": f"Cannot find {what} named '{name}'" if missing else str(error)}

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


class Server(ThreadingHTTPServer):
    # The default of 5 drops connections in a burst.
    request_queue_size = 128


def _server(runner: Runner, entries: Json, tls: Tls) -> Server:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            entry = entries[self.path.removeprefix("/validate/").partition("?")[0]]
            review["response"] = _admit(runner, entry, review.pop("request"))
            body = json.dumps(review).encode()
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tls.certificate, tls.key)
    server = Server((LOOPBACK, 0), Handler)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    return server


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
        with _server(runner, entries, tls) as server:
            threading.Thread(target=server.serve_forever).start()
            try:
                yield f"https://{LOOPBACK}:{server.server_port}"
            finally:
                server.shutdown()

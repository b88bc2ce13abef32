"""Records what the real programs send, for tests/policy/live.rs to replay without them."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from harness import Json, webhooks
from harness.api import Api
from harness.hosting import wait_until_loaded
from harness.tls import Tls
from harness.webhook_server import webhook_server

# The folder to write to. Unset, nothing is recorded.
FOLDER = os.environ.get("E2E_CAPTURES")
GROUPS = [
    "sparkoperator.k8s.io",
    "spark.apache.org",
    "scheduling.volcano.sh",
    "scheduling.x-k8s.io",
]
OPERATIONS = ["CREATE", "UPDATE", "DELETE"]
KEPT = [
    "kind",
    "resource",
    "name",
    "namespace",
    "operation",
    "userInfo",
    "options",
    "object",
    "oldObject",
]


@dataclass
class Capture:
    """Each step is a note, a deletion, or a request to the policy with what was then stored."""

    steps: list[Json] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.steps.append({"note": text})

    def received(self, request: Json) -> None:
        if request["operation"] != "DELETE":
            self.steps.append({"request": {key: request.get(key) for key in KEPT}})

    def stored(self, request: Json) -> None:
        final = request["object"] or request["oldObject"]
        identity = {key: final[key] for key in ("apiVersion", "kind")} | {
            "name": final["metadata"]["name"]
        }
        if request["operation"] == "DELETE":
            self.steps.append({"deleted": identity})
            return
        for step in reversed(self.steps):
            sent = step.get("request", {})
            if (sent.get("kind"), sent.get("name")) == (request["kind"], request["name"]):
                step["stored"] = final
                return

    def save(self, path: Path, header: Json, namespace: str) -> None:
        steps = [it for it in self.steps if "request" not in it or "stored" in it]
        lines = [json.dumps(it, separators=(",", ":")) for it in [header, *map(_slim, steps)]]
        text = "\n".join(lines).replace(namespace, "default") + "\n"
        text = re.sub(r"/tmp/pytest-of-[^/]+/pytest-\d+/[^/]+", "/opt/work", text)
        text = re.sub(r'(_SPARK_AUTH_SECRET","value":")[^"]*', r"\1secret", text)
        path.write_text(text)


def _slim(step: Json) -> Json:
    """The old object and the stored one become merge patches of the request's."""
    if "request" not in step:
        return step
    request = dict(step["request"])
    sent, old = request["object"], request.pop("oldObject")
    slim = {"request": request, "stored": _merge_patch(sent, step["stored"])}
    return slim | ({"old": _merge_patch(sent, old)} if old else {})


def _merge_patch(source: Json, target: Json) -> Json:
    patch: Json = dict.fromkeys(sorted(source.keys() - target.keys()))
    for key, value in target.items():
        if source.get(key) != value:
            are_maps = isinstance(value, dict) and isinstance(source.get(key), dict)
            patch[key] = _merge_patch(source[key], value) if are_maps else value
    return patch


@dataclass
class Recorder:
    captures: dict[str, Capture] = field(default_factory=dict)

    @contextmanager
    def recording(self, api: Api, name: str | None, settings: Json) -> Iterator[Capture]:
        """Saves the namespace's requests under `name`, if there is one and the block succeeds."""
        namespace = str(api.namespace)
        capture = self.captures[namespace] = Capture()
        yield capture
        del self.captures[namespace]
        if FOLDER and name:
            capture.save(Path(FOLDER) / f"{name}.jsonl", {"settings": settings}, namespace)

    def answer(self, hook: str, request: Json) -> Json:
        if (capture := self.captures.get(request.get("namespace", ""))) and not request["dryRun"]:
            (capture.received if hook == "before" else capture.stored)(request)
        return {"uid": request["uid"], "allowed": True}


@contextmanager
def recorder(admin: Api, tls: Tls) -> Iterator[Recorder]:
    """It is called just before a policy that is called late, and again after every webhook."""
    found = Recorder()
    rules = [webhooks.rule(group, "*", ["*"], OPERATIONS) for group in GROUPS]
    rules.append(webhooks.rule("apps", "v1", ["statefulsets"], OPERATIONS))
    rules.append(webhooks.rule("", "v1", ["pods", "configmaps"], ["CREATE", "DELETE"]))
    with webhook_server(found.answer, tls) as url:
        for name, mutating in [("before", True), ("after", False)] if FOLDER else []:
            hook = webhooks.hook(f"{name}.recorder.e2e", f"{url}/validate/{name}", tls, rules=rules)
            admin.create(webhooks.registration(f"kw.{name}", [hook], mutating=mutating))
        wait_until_loaded(admin, url, tls)
        yield found

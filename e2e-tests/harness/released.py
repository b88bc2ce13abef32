"""Puts the objects of tests/stored/c8e4d82 in a cluster, as that release's webhook left them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from harness import ROOT, Json, profiles, webhooks
from harness.api import Api
from harness.hosting import registered
from harness.rollout import move_under
from harness.tls import Tls
from harness.webhook_server import webhook_server

OBJECTS = ROOT / "tests/stored/c8e4d82/objects"
PROFILE = "released"


def fixture(name: str) -> Json:
    return dict(json.loads((OBJECTS / f"{name}.json").read_text()))


@dataclass
class Released:
    """A webhook that gives the recorded answer, so field ownership ends up as it really did."""

    stored: Json = field(default_factory=dict)

    def apply(self, api: Api, name: str, *flags: str) -> Json:
        """Applies the fixture's manifest. The namespace is left under this webhook."""
        recorded = fixture(name)
        self.stored = recorded["stored"]
        move_under(api, PROFILE, policy=PROFILE)
        printed = api.kubectl("apply", *flags, "--output=json", manifest=recorded["manifest"])
        return dict(json.loads(printed))

    def answer(self, _policy: str, request: Json) -> Json:
        sent = request["object"]
        is_recorded = sent["kind"] == self.stored["kind"]
        return webhooks.patching(request, _overlaid(sent, self.stored) if is_recorded else sent)


def _overlaid(sent: Any, stored: Any) -> Any:
    """Keeps what kubectl and the API server added to the manifest."""
    if isinstance(sent, dict) and isinstance(stored, dict):
        return sent | {key: _overlaid(sent.get(key), value) for key, value in stored.items()}
    if isinstance(sent, list) and isinstance(stored, list):
        return [*map(_overlaid, sent, stored), *stored[len(sent) :]]
    return stored


@contextmanager
def released_webhook(admin: Api, tls: Tls) -> Iterator[Released]:
    rule = {"apiVersions": ["*"], "resources": ["*"], "operations": ["CREATE", "UPDATE"]}
    groups = ["apps", "sparkoperator.k8s.io", "spark.apache.org"]
    spec = {
        "mutating": True,
        "rules": [rule | {"apiGroups": groups}, rule | {"apiGroups": [""], "resources": ["pods"]}],
        "namespaceSelector": {"matchExpressions": []},
    }
    policy = profiles.confine({"metadata": {"name": PROFILE}, "spec": spec}, PROFILE)
    released = Released()
    with webhook_server(released.answer, tls) as url, registered(admin, [policy], url, tls):
        yield released

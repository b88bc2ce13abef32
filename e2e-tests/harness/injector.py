"""A webhook that gives every pod a proxy, as Istio's does and under the same place in the order."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy

from harness import Json, webhooks
from harness.api import Api
from harness.tls import Tls
from harness.webhook_server import webhook_server

MESHED = {"e2e/mesh": "true"}
PROXY = {
    "name": "istio-proxy",
    "image": "proxy",
    "args": ["proxy", "sidecar"],
    "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}},
}


def without_proxy(pod: Json) -> Json:
    containers = [it for it in pod["spec"]["containers"] if it["name"] != PROXY["name"]]
    return pod | {"spec": pod["spec"] | {"containers": containers}}


@contextmanager
def injector(admin: Api, tls: Tls) -> Iterator[None]:
    def inject(_name: str, request: Json) -> Json:
        pod = deepcopy(request["object"])
        pod["spec"]["containers"].append(PROXY)
        return webhooks.patching(request, pod)

    with webhook_server(inject, tls) as url:
        rules = [webhooks.rule("", "v1", ["pods"], ["CREATE"])]
        selector = {"matchLabels": MESHED}
        hook = webhooks.hook("inject.mesh.e2e", url, tls, rules=rules, namespaceSelector=selector)
        admin.create(webhooks.registration("istio-sidecar-injector", [hook], mutating=True))
        yield

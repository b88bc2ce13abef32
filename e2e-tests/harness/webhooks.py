"""Does the work of Kubewarden's controller, and counts the API server's calls to the result."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass, field

import jsonpatch
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from harness import Json
from harness.api import Api
from harness.manifests import manifest
from harness.tls import Tls

COPIED_FIELDS = [
    "rules",
    "failurePolicy",
    "namespaceSelector",
    "objectSelector",
    "matchConditions",
    "timeoutSeconds",
]
SUFFIX = ".kubewarden.admission"
# Starts the name of a webhook that is meant to fail.
MARKER = "marker-"
# Mutating webhooks are called in order of name. Kubewarden's start with the first of these
# until 1.37.2, and then with the second, which comes after Istio's and Kueue's.
EARLY, LATE = "clusterwide-", "kw.cap."
PREFIX = "e2e/webhook-prefix"


@dataclass(frozen=True)
class Intercepted:
    """A kind that one of controller-runtime's webhooks gets."""

    group: str
    version: str
    kind: str
    resource: str
    operations: tuple[str, ...] = ("CREATE", "UPDATE")
    selectors: Json = field(default_factory=dict)


def of_program(name: str, url: str, tls: Tls, kinds: list[Intercepted], *, mutating: bool) -> Json:
    verb = "mutate" if mutating else "validate"
    hooks = [
        hook(
            f"{verb}-{it.kind}.{name}.e2e",
            f"{url}/{verb}-{it.group.replace('.', '-')}-{it.version}-{it.kind}",
            tls,
            rules=[rule(it.group, it.version, [it.resource], list(it.operations))],
            **it.selectors,
        )
        for it in kinds
    ]
    return registration(f"{name}-{verb}", hooks, mutating=mutating)


def rule(group: str, version: str, resources: list[str], operations: list[str]) -> Json:
    names = {"apiGroups": [group], "apiVersions": [version], "resources": resources}
    return names | {"operations": operations}


def hook(name: str, url: str, tls: Tls, **fields: object) -> Json:
    client = {"url": url, "caBundle": base64.b64encode(tls.authority.read_bytes()).decode()}
    usual = {"sideEffects": "None", "admissionReviewVersions": ["v1"]}
    return {"name": name, "clientConfig": client, **usual, **fields}


def registration(name: str, hooks: list[Json], *, mutating: bool) -> Json:
    kind = f"{'Mutating' if mutating else 'Validating'}WebhookConfiguration"
    return manifest("admissionregistration.k8s.io/v1", kind, name, webhooks=hooks)


def patching(request: Json, patched: Json) -> Json:
    """The response that turns the request's object into this one."""
    patch = jsonpatch.make_patch(request["object"], patched).to_string()
    encoded = base64.b64encode(patch.encode()).decode()
    return {"uid": request["uid"], "allowed": True, "patchType": "JSONPatch", "patch": encoded}


def configuration(policy: Json, host_url: str, tls: Tls) -> Json:
    name, spec = policy["metadata"]["name"], policy["spec"]
    copied = {key: spec[key] for key in COPIED_FIELDS if key in spec}
    prefix = policy["metadata"].get("annotations", {}).get(PREFIX, EARLY)
    hooks = [hook(name + SUFFIX, f"{host_url}/validate/{name}", tls, **copied)]
    return registration(prefix + name, hooks, mutating=spec["mutating"])


def calls(api: Api, policy: str) -> int:
    samples = _samples(api, "apiserver_admission_webhook_request_total")
    return sum(int(s.value) for s in samples if s.labels["name"] == policy + SUFFIX)


def requests_for(api: Api, *resources: str) -> int:
    """How many requests for these resources the API server has answered, from anyone."""
    samples = _samples(api, "apiserver_request_total")
    return sum(int(s.value) for s in samples if s.labels["resource"] in resources)


def ignored_failures(api: Api) -> int:
    """How often `failurePolicy: Ignore` hid a failed call or a matchCondition that broke."""
    samples = _samples(
        api,
        "apiserver_admission_webhook_fail_open_count",
        "apiserver_admission_match_condition_evaluation_errors_total",
    )
    return sum(int(s.value) for s in samples if not s.labels["name"].startswith(MARKER))


def refusing_failures(api: Api) -> int:
    """How often a failed call refused a request, under `failurePolicy: Fail`."""
    samples = _samples(api, "apiserver_admission_webhook_rejection_count")
    return sum(int(s.value) for s in samples if s.labels["error_type"] == "calling_webhook_error")


def _samples(api: Api, *names: str) -> Iterator[Sample]:
    # Parsing all of the API server's metrics would take seconds.
    lines = [line for line in api.text("/metrics").splitlines() if line.startswith(names)]
    for family in text_string_to_metric_families("\n".join(lines)):
        yield from family.samples

"""Does the work of Kubewarden's controller, and counts the API server's calls to the result."""

import base64
from collections.abc import Iterator

from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from harness import Json
from harness.api import Api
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


def configuration(policy: Json, host_url: str, tls: Tls) -> Json:
    name, spec = policy["metadata"]["name"], policy["spec"]
    webhook = {
        "name": name + SUFFIX,
        "clientConfig": {
            "url": f"{host_url}/validate/{name}",
            "caBundle": base64.b64encode(tls.authority.read_bytes()).decode(),
        },
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        **{key: spec[key] for key in COPIED_FIELDS if key in spec},
    }
    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": f"{'Mutating' if spec['mutating'] else 'Validating'}WebhookConfiguration",
        # Mutating webhooks are called in name order, and Kubewarden's names come before Kueue's.
        "metadata": {"name": f"clusterwide-{name}"},
        "webhooks": [webhook],
    }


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

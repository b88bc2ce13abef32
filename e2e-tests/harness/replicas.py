"""Makes a workload's pods and keeps its quotas' books, in a cluster that has no controllers.

The real ones make 20 requests a second, and report a refusal only as an event. Here the API server
still judges each pod and charges it. What it charged is given back when the pod is replaced.
"""

import re
import time
import uuid
from collections import Counter
from collections.abc import Callable
from decimal import Decimal

from harness import Json
from harness.api import Api, ApiError, Stored
from harness.manifests import manifest, owner_reference, with_metadata
from harness.resources import amounts

Usage = dict[str, Counter[str]]

# The API server and the PolicyServer each see a quota through a watch, which may be behind.
SECONDS_BEFORE_RETRIES = [0.02, 0.1, 0.3, 0.8]


def pod_of(workload: Json) -> Json:
    """The pod that a stored workload's controller would create, or a bare pod with a new name."""
    name = f"{workload['metadata']['name']}-{uuid.uuid4().hex[:8]}"
    if workload["kind"] == "Pod":
        return with_metadata(workload, name=name)
    template, owner = workload["spec"]["template"], owner_reference(workload)
    if owner["kind"] == "Deployment":
        owner["kind"] = "ReplicaSet"
    pod = manifest("v1", "Pod", name, spec=template["spec"])
    return with_metadata(
        pod, **template["metadata"], ownerReferences=[owner | {"controller": True}]
    )


def despite_lag(send: Callable[[], Stored]) -> Stored:
    """Tries again, as a controller would, after a quota's refusal or a webhook's timeout."""
    for seconds in SECONDS_BEFORE_RETRIES:
        try:
            return send()
        except ApiError as error:
            if not re.search("exceeded quota|failed calling webhook", str(error)):
                raise
        time.sleep(seconds)
    return send()


class Replicas:
    """The pods of one workload at a time, in one namespace."""

    def __init__(self, api: Api, quotas: list[Json]) -> None:
        """Each quota's `status.used` stands for the namespace's other pods."""
        self.api = api
        self.quotas = quotas
        self.used = {it["metadata"]["name"]: amounts(it["status"]["used"]) for it in quotas}
        self.charges: list[Usage] = []
        for quota in quotas:
            api.create(quota)
            api.update(quota, subresource="status")

    def replace(self, workload: Json, labels: Json, *, together: bool = True) -> Json:
        """Replaces every pod, at once or in turn. Returns the last, or raises the refusal."""
        pod = pod_of(workload)
        pod = with_metadata(pod, labels=pod["metadata"].get("labels", {}) | labels)
        if not self.quotas:
            # Nothing then tells one replica from the next.
            return despite_lag(lambda: self.api.create(pod, dry_run=True)).object
        if together:
            self.remove_all()
        old = len(self.charges)
        for index in range(workload["spec"].get("replicas", 1)):
            if index < old:
                self._remove(1)
            created = self._create(with_metadata(pod, name=f"{pod['metadata']['name']}-{index}"))
        return created

    def remove_all(self) -> None:
        self._remove(len(self.charges))

    def _create(self, pod: Json) -> Json:
        created = despite_lag(lambda: self.api.create(pod)).object
        before, quotas = self.used, self.api.list("ResourceQuota")
        self.used = {it["metadata"]["name"]: amounts(it["status"]["used"]) for it in quotas}
        self.charges.append({name: self.used[name] - before[name] for name in before})
        return created

    def _remove(self, count: int) -> None:
        """Admission reads only a quota's status, so the oldest pods need not really go."""
        removed, self.charges = self.charges[:count], self.charges[count:]
        for quota in self.quotas:
            name, hard = quota["metadata"]["name"], quota["spec"]["hard"]
            if freed := sum((charge[name] for charge in removed), Counter[str]()):
                self.used[name] -= freed
                used = {key: spell(key, self.used[name][key]) for key in hard}
                status = {"hard": hard, "used": used}
                self.api.update(quota | {"status": status}, subresource="status")


def spell(resource: str, thousandths: int) -> str:
    if resource.endswith("memory"):
        return f"{Decimal(thousandths) / 1000 / 2**20:f}Mi"
    return f"{thousandths}m"

"""Kueue's manager and webhooks, confined to the namespaces that ask for them."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import LOOPBACK, Json, webhooks
from harness.api import Api, ApiError
from harness.control_plane import define, definition
from harness.manifests import manifest, pod, with_metadata
from harness.processes import Process, free_port, start
from harness.resources import amounts
from harness.tls import Tls

GROUP, VERSION = "kueue.x-k8s.io", "v1beta2"
KUEUE = f"{GROUP}/{VERSION}"
QUEUE = "spark"
QUEUED = {f"{GROUP}/queue-name": QUEUE}
MANAGED = {"e2e/kueue": "true"}
FLAVOR = "any"

NAMESPACED_KINDS = ["LocalQueue", "Workload"]
CLUSTER_KINDS = [
    "AdmissionCheck",
    "ClusterQueue",
    "Cohort",
    "ResourceFlavor",
    "Topology",
    "WorkloadPriorityClass",
]

# Each kind that Kueue intercepts here, and the operations in which it may patch it.
INTERCEPTED = [
    ("", "v1", "pod", ("CREATE",)),
    ("apps", "v1", "statefulset", ("CREATE", "UPDATE")),
    ("sparkoperator.k8s.io", "v1beta2", "sparkapplication", ("CREATE",)),
    (GROUP, VERSION, "workload", ("CREATE",)),
]


@dataclass(frozen=True)
class Charge:
    """What an admitted Workload takes from its queue."""

    total: Counter[str]
    # The number of pods in each pod set.
    counts: dict[str, int]


@dataclass(frozen=True)
class Kueue:
    process: Process

    def manage(self, api: Api, sharing: Api | None = None, **quota: object) -> Api:
        """Puts a namespace under Kueue. Behind `QUEUE` is its own ClusterQueue, or another's."""
        name, cluster = str((sharing or api).namespace), api.within(None)
        cluster.merge("Namespace", str(api.namespace), {"metadata": {"labels": MANAGED}})
        quota = {"cpu": 100, "memory": "1Ti"} | quota
        resources = [{"name": key, "nominalQuota": value} for key, value in quota.items()]
        flavors = [{"name": FLAVOR, "resources": resources}]
        spec = {
            "namespaceSelector": {},
            "queueingStrategy": "BestEffortFIFO",
            "resourceGroups": [{"coveredResources": list(quota), "flavors": flavors}],
        }
        if not sharing:
            cluster.create(manifest(KUEUE, "ClusterQueue", name, spec=spec))
        api.create(manifest(KUEUE, "LocalQueue", QUEUE, spec={"clusterQueue": name}))
        self.process.wait_for("its webhooks", lambda: _gates_pods(api))
        self.process.wait_for(
            "an active queue", lambda: _holds(api.get("LocalQueue", QUEUE, KUEUE), "Active")
        )
        return api

    def workloads(self, api: Api) -> list[Json]:
        return list(json.loads(api.kubectl("get", f"workloads.{GROUP}", "--output=json"))["items"])

    def charge(self, api: Api) -> Charge:
        """Waits until the namespace's one Workload is admitted."""
        (workload,) = self.process.wait_for(
            "an admission", lambda: [w for w in self.workloads(api) if _holds(w, "Admitted")]
        )
        pod_sets = workload["status"]["admission"]["podSetAssignments"]
        return Charge(
            sum((amounts(pod_set.get("resourceUsage", {})) for pod_set in pod_sets), Counter()),
            {pod_set["name"]: pod_set["count"] for pod_set in pod_sets},
        )

    def refusal(self, api: Api) -> str:
        """Waits until Kueue has tried the namespace's one Workload, and says why it has no room."""

        def reasons() -> list[str]:
            conditions = [_condition(w, "QuotaReserved") for w in self.workloads(api)]
            return [c["message"] for c in conditions if "quota for" in c.get("message", "")]

        (reason,) = self.process.wait_for("a refusal", reasons)
        return reason


@contextmanager
def kueue_manager(folder: Path, home: Api, tls: Tls) -> Iterator[Kueue]:
    """`home` is the namespace that Kueue takes for its own."""
    cluster, port = home.within(None), free_port()
    url = f"https://{LOOPBACK}:{port}"
    define(cluster, _definitions(url))
    cluster.create(manifest(KUEUE, "ResourceFlavor", FLAVOR, spec={}))

    # Told not to manage certificates, Kueue reads /etc/kueue. So it makes its own in this Secret,
    # and serves ours, which lie where a kubelet would have mounted that.
    home.create(manifest("v1", "Secret", "certificates"))
    shutil.copy(tls.certificate, folder / "tls.crt")
    shutil.copy(tls.key, folder / "tls.key")
    configuration = {
        "apiVersion": f"config.{KUEUE}",
        "kind": "Configuration",
        "namespace": home.namespace,
        "internalCertManagement": {"webhookSecretName": "certificates"},
        "webhook": {"host": LOOPBACK, "port": port, "certDir": str(folder)},
        # By default these two, and the visibility server, listen on every address.
        "metrics": {"bindAddress": "0"},
        "health": {"healthProbeBindAddress": "0"},
        "featureGates": {
            "VisibilityOnDemand": False,
            "MultiKueue": False,
            "SparkApplicationIntegration": True,
        },
        "leaderElection": {"leaderElect": False},
        "managedJobsNamespaceSelector": {"matchLabels": MANAGED},
        "integrations": {
            "frameworks": ["pod", "statefulset", "sparkoperator.k8s.io/sparkapplication"]
        },
    }
    (folder / "kueue.json").write_text(json.dumps(configuration))
    command = ["kueue", "--config=kueue.json", f"--kubeconfig={cluster.kubeconfig}"]
    with start(command, folder / "kueue.log") as process:
        process.wait_for_port(port)
        # The mutating one comes last, since it is the one that `manage` waits for.
        for mutating in (False, True):
            cluster.create(_webhooks(url, tls, mutating=mutating))
        yield Kueue(process)


def _definitions(url: str) -> list[Json]:
    scopes = dict.fromkeys(NAMESPACED_KINDS, "Namespaced") | dict.fromkeys(CLUSTER_KINDS, "Cluster")
    found = [definition(GROUP, VERSION, kind, scope, status=True) for kind, scope in scopes.items()]
    # With one version it is never called, but Kueue waits until it has put its authority there.
    webhook = {"clientConfig": {"url": f"{url}/convert"}, "conversionReviewVersions": ["v1"]}
    for each in found:
        each["spec"]["conversion"] = {"strategy": "Webhook", "webhook": webhook}
        each["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = _schema()
    return found


def _schema() -> Json:
    """Kueue's controllers each apply their own conditions, which would replace a plain list."""

    def holding(**properties: Json) -> Json:
        others = {"x-kubernetes-preserve-unknown-fields": True}
        return {"type": "object", "properties": properties, **others}

    conditions = {
        "type": "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["type"],
        "items": holding(type={"type": "string"}) | {"required": ["type"]},
    }
    return holding(status=holding(conditions=conditions))


def _webhooks(url: str, tls: Tls, *, mutating: bool) -> Json:
    managed = {"namespaceSelector": {"matchLabels": MANAGED}}
    kinds = [
        webhooks.Intercepted(
            group, version, kind, f"{kind}s", patched if mutating else ("CREATE", "UPDATE"), managed
        )
        for group, version, kind, patched in INTERCEPTED
    ]
    # Not Kueue's own names, under which it would replace our authority with its own.
    return webhooks.of_program("kueue", url, tls, kinds, mutating=mutating)


def _gates_pods(api: Api) -> bool:
    probe = with_metadata(pod({"name": "probe", "image": "probe"}), labels=QUEUED)
    try:
        return "schedulingGates" in api.create(probe, dry_run=True).object["spec"]
    except ApiError:
        # Its webhook answers before its caches have filled.
        return False


def _condition(resource: Json, kind: str) -> Json:
    conditions = resource.get("status", {}).get("conditions", [])
    return next((condition for condition in conditions if condition["type"] == kind), {})


def _holds(resource: Json, kind: str) -> bool:
    return _condition(resource, kind).get("status") == "True"

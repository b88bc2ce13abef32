"""Volcano's scheduler, binding pods to a node that exists only in the API server."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import Json
from harness.api import Api
from harness.control_plane import define, definition
from harness.manifests import VOLCANO, manifest, pod, pod_group, with_metadata
from harness.processes import Process, start

# The scheduler does not start until it can list each of these.
KINDS = [
    definition("scheduling.volcano.sh", "v1beta1", "Queue", "Cluster", status=True),
    definition("nodeinfo.volcano.sh", "v1alpha1", "Numatopology", "Cluster"),
    definition("topology.volcano.sh", "v1alpha1", "HyperNode", "Cluster"),
]

# `enqueue` with `proportion` is what holds a group's minResources against its queue.
CONFIGURATION = {
    "actions": "enqueue, allocate",
    "tiers": [{"plugins": [{"name": name} for name in ("gang", "predicates", "proportion")]}],
}

# So large that only queues are ever short of room.
NODE = {"cpu": "10000", "memory": "100Ti", "pods": "10000"}
PROBES = "probes"


@dataclass(frozen=True)
class Volcano:
    process: Process
    # A namespace under no policy.
    probes: Api

    def queue(self, name: str | None = None, **capability: object) -> str:
        name = name or f"queue-{uuid.uuid4().hex[:8]}"
        cluster = self.probes.within(None)
        spec = {"weight": 1, "capability": capability}
        cluster.create(manifest(VOLCANO, "Queue", name, spec=spec))
        # Volcano's controllers, which do not run, would open it.
        opened = ["--subresource=status", "--type=merge", '--patch={"status": {"state": "Open"}}']
        cluster.kubectl("patch", f"queue/{name}", *opened)
        return name

    def bound(self, api: Api, role: str) -> int:
        """How many pods of that role have a node, once the scheduler has done all that it will."""
        # Bindings are sent in the background, so the first probe may overtake those of its cycle.
        self.probe()
        self.probe()
        return sum("nodeName" in found["spec"] for found in api.list("Pod", f"spark-role={role}"))

    def probe(self) -> None:
        """Returns once a cycle has run that saw every earlier pod and group."""
        name = f"probe-{uuid.uuid4().hex[:8]}"
        self.probes.create(pod_group(name, minMember=1, queue=PROBES))
        container = {"name": name, "image": "probe", "resources": {"requests": {"cpu": "1"}}}
        member = {"scheduling.k8s.io/group-name": name}
        probe = with_metadata(pod(container, schedulerName="volcano"), annotations=member)
        self.probes.create(probe)
        self.process.wait_for(
            "a probe to be bound", lambda: "nodeName" in self.probes.get("Pod", name)["spec"]
        )


@contextmanager
def volcano_scheduler(folder: Path, probes: Api) -> Iterator[Volcano]:
    cluster = probes.within(None)
    define(cluster, KINDS)
    # In a folder of its own, since any write beside it makes the scheduler load it again.
    configuration = folder / "configuration" / "scheduler.json"
    configuration.parent.mkdir()
    configuration.write_text(json.dumps(CONFIGURATION))
    # It listens on no port unless metrics or health checks are turned on.
    command = [
        "vc-scheduler",
        f"--kubeconfig={cluster.kubeconfig}",
        f"--scheduler-conf={configuration}",
        "--schedule-period=300ms",
        "--leader-elect=false",
    ]
    with start(command, folder / "vc-scheduler.log") as process:
        # Without the queue that it makes at start, it ignores the groups that other tests left.
        delete = ["delete", "queue/default", "--ignore-not-found"]
        process.wait_for("its default queue", lambda: cluster.kubectl(*delete))
        _add_node(cluster)
        volcano = Volcano(process, probes)
        volcano.queue(PROBES)
        volcano.probe()
        yield volcano


def _add_node(cluster: Api) -> None:
    ready = [{"type": "Ready", "status": "True"}]
    status: Json = {"capacity": NODE, "allocatable": NODE, "conditions": ready}
    node = cluster.create(manifest("v1", "Node", "node", status=status)).object
    # A new node is tainted as not ready, and the controller that would lift that does not run.
    cluster.update(node | {"spec": {}})

"""Volcano's scheduler, binding pods to a node that exists only in the API server."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import programs
from harness.api import Api
from harness.control_plane import definition
from harness.kubelet import add_node
from harness.manifests import VOLCANO, manifest, pod, pod_group, with_metadata
from harness.processes import Process, start

# Enough for the policy to read, where the scheduler does not run.
QUEUE = definition("scheduling.volcano.sh", "v1beta1", "Queue", "Cluster", status=True)

# `enqueue` with `proportion` is what holds a group's minResources against its queue.
CONFIGURATION = {
    "actions": "enqueue, allocate",
    "tiers": [{"plugins": [{"name": name} for name in ("gang", "predicates", "proportion")]}],
}

# So large that only queues are ever short of room.
NODE = {"cpu": "10000", "memory": "100Ti", "pods": "10000"}
PROBES = "probes"
QUEUES = "queues.scheduling.volcano.sh"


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
        open_queue(cluster, name)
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
def scheduler_process(folder: Path, cluster: Api) -> Iterator[Process]:
    # In a folder of its own, since any write beside it makes the scheduler load it again.
    configuration = folder / "configuration" / "scheduler.json"
    configuration.parent.mkdir()
    configuration.write_text(json.dumps(CONFIGURATION))
    # It listens on no port unless metrics or health checks are turned on.
    command = [
        programs.VOLCANO.command,
        f"--kubeconfig={cluster.kubeconfig}",
        f"--scheduler-conf={configuration}",
        "--schedule-period=300ms",
        "--leader-elect=false",
    ]
    with start(command, folder / "vc-scheduler.log", {"DEBUG_SOCKET_DIR": str(folder)}) as process:
        process.wait_for("its default queue", lambda: "default" in cluster.kubectl("get", QUEUES))
        yield process


def open_queue(cluster: Api, name: str) -> None:
    """Volcano's controllers, which do not run, would do this."""
    cluster.merge("Queue", f"{name}/status", {"status": {"state": "Open"}}, VOLCANO)


@contextmanager
def volcano_scheduler(folder: Path, probes: Api) -> Iterator[Volcano]:
    cluster = probes.within(None)
    with scheduler_process(folder, cluster) as process:
        add_node(cluster, NODE)
        volcano = Volcano(process, probes)
        volcano.queue(PROBES)
        volcano.probe()
        yield volcano

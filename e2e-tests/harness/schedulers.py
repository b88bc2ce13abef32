"""Each scheduler that a job can ask an operator for, on the kubelet's node."""

import json
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import Json, programs, volcano
from harness.api import Api
from harness.hosting import new_namespace
from harness.kubelet import DEFAULT_SCHEDULER
from harness.manifests import manifest, pod, pod_group, with_metadata
from harness.operators import COSCHEDULER
from harness.processes import Process, start


@dataclass(frozen=True)
class Scheduler:
    name: str
    process: Process
    probes: Api

    def bound(self, api: Api, role: str) -> int:
        """How many pods of that role have a node, once the scheduler has done all that it will."""
        # A binding is sent in the background, so the first probe may overtake those of its turn.
        self.probe()
        self.probe()
        return sum("nodeName" in it["spec"] for it in api.list("Pod", f"spark-role={role}"))

    def probe(self) -> None:
        name = f"probe-{uuid.uuid4().hex[:8]}"
        container = {"name": name, "image": "probe", "resources": {"requests": {"cpu": "1m"}}}
        if self.name == "volcano":
            self.probes.create(pod_group(name, minMember=1))
        # Under YuniKorn it then has a placeholder to replace, which takes several turns.
        groups = [{"name": name, "minMember": 1, "minResource": {"cpu": "1m"}}]
        member = {
            "scheduling.k8s.io/group-name": name,
            "yunikorn.apache.org/app-id": name,
            "yunikorn.apache.org/task-groups": json.dumps(groups),
            "yunikorn.apache.org/task-group-name": name,
        }
        self.probes.create(
            with_metadata(pod(container, schedulerName=self.name), annotations=member)
        )
        self.process.wait_for(
            "a probe's node", lambda: "nodeName" in self.probes.get("Pod", name)["spec"]
        )


@contextmanager
def scheduler(name: str, folder: Path, cluster: Api) -> Iterator[Scheduler]:
    starters = {"volcano": _volcano, "yunikorn": _yunikorn, COSCHEDULER: _coscheduling}
    with starters.get(name, _default)(folder, cluster) as process:
        started = Scheduler(name, process, new_namespace(cluster, None))
        started.probe()
        yield started


@contextmanager
def _volcano(folder: Path, cluster: Api) -> Iterator[Process]:
    with volcano.scheduler_process(folder, cluster) as process:
        volcano.open_queue(cluster, "default")
        yield process


@contextmanager
def _yunikorn(folder: Path, cluster: Api) -> Iterator[Process]:
    home = new_namespace(cluster, None)
    home.create(
        manifest(
            "v1", "ConfigMap", "yunikorn-configs", data={"service.schedulingInterval": "100ms"}
        )
    )
    env = {
        "KUBECONFIG": str(cluster.kubeconfig),
        "NAMESPACE": str(home.namespace),
        "HOME": str(folder),
    }
    with start([programs.YUNIKORN.command], folder / "yunikorn.log", env) as process:
        yield process


def _coscheduling(folder: Path, cluster: Api) -> AbstractContextManager[Process]:
    plugin = {"enabled": [{"name": "Coscheduling"}]}
    plugins = {"multiPoint": plugin, "queueSort": plugin | {"disabled": [{"name": "*"}]}}
    profile = {"schedulerName": COSCHEDULER, "plugins": plugins}
    return _kube_scheduler(programs.COSCHEDULING.command, profile, folder, cluster)


def _default(folder: Path, cluster: Api) -> AbstractContextManager[Process]:
    return _kube_scheduler("kube-scheduler", {"schedulerName": DEFAULT_SCHEDULER}, folder, cluster)


def _kube_scheduler(
    program: str, profile: Json, folder: Path, cluster: Api
) -> AbstractContextManager[Process]:
    configuration = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "leaderElection": {"leaderElect": False},
        "clientConnection": {"kubeconfig": str(cluster.kubeconfig)},
        "profiles": [profile],
    }
    (folder / "scheduler.json").write_text(json.dumps(configuration))
    # A pod that it has passed over is otherwise left for five minutes.
    retry = "--pod-max-in-unschedulable-pods-duration=1s"
    return start(
        [program, "--config=scheduler.json", "--secure-port=0", retry], folder / f"{program}.log"
    )

"""Stands in for the kubelet of one node: it runs each bound pod's process, with no container.

A pod has an address of its own on loopback, and its volumes are folders. Paths under a mount are
rewritten wherever the pod names them. A pod of an unknown image idles until a test ends it.
"""

import base64
import itertools
import re
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from harness import Json
from harness.api import Api, ApiError
from harness.manifests import manifest
from harness.processes import Command, background, start

NODE = "node"
DEFAULT_SCHEDULER = "default-scheduler"
# A controller that edits a Deployment many times over leaves pods that need never start.
PULL_SECONDS = 1


@dataclass(frozen=True)
class Sandbox:
    """What a container's process is given."""

    address: str
    args: list[str]
    env: dict[str, str]
    folder: Path


@dataclass(frozen=True)
class Image:
    """Turns a sandbox into a command, and may add to its `env`. `files` are in the image."""

    entrypoint: Callable[[Sandbox], Command]
    files: Mapping[str, Path] = field(default_factory=dict)


@dataclass
class Run:
    pod: Json
    address: str
    is_stopped: threading.Event = field(default_factory=threading.Event)
    has_ended: threading.Event = field(default_factory=threading.Event)


@dataclass
class Kubelet:
    folder: Path
    cluster: Api
    images: Mapping[str, Image]
    # The schedulers in whose place it binds pods, whatever room is left.
    binds_for: set[str] = field(default_factory=set)
    runs: dict[str, Run] = field(default_factory=dict)
    # Held while a process is killed, so that a test can keep its request from being cut.
    killing: threading.Lock = field(default_factory=threading.Lock)
    addresses: Iterator[int] = field(default_factory=lambda: itertools.count(1))

    def resize(self, **allocatable: str) -> None:
        room = {"cpu": "10000", "memory": "100Ti", "pods": "10000"} | allocatable
        self.cluster.merge(
            "Node", f"{NODE}/status", {"status": {"capacity": room, "allocatable": room}}
        )

    def log(self, pod: Json) -> str:
        return self._log(pod).read_text()

    def file(self, pod: Json, path: str) -> str:
        """`path` starts with the name of a volume."""
        return (self._log(pod).parent / path).read_text()

    def ever_ran(self, api: Api, role: str) -> list[Json]:
        pods = [run.pod for run in list(self.runs.values())]
        own = [it for it in pods if it["metadata"]["namespace"] == api.namespace]
        return [it for it in own if it["metadata"].get("labels", {}).get("spark-role") == role]

    def end(self, pod: Json, code: int, reason: str | None = None) -> None:
        """Reports that the pod's containers have exited."""
        state = {"terminated": {"exitCode": code, "reason": reason}}
        self._report(pod, "Failed" if code else "Succeeded", state, is_ready=False)

    def kill(self, pod: Json, reason: str | None = None) -> None:
        """As the kernel does when a container runs out of memory."""
        run = self.runs[pod["metadata"]["uid"]]
        run.is_stopped.set()
        run.has_ended.wait()
        self.end(pod, 137, reason)

    def see(self, event: str, pod: Json) -> None:
        metadata, spec = pod["metadata"], pod["spec"]
        api, run = self.cluster.within(metadata["namespace"]), self.runs.get(metadata["uid"])
        if event == "DELETED" or "deletionTimestamp" in metadata:
            if run and not run.is_stopped.is_set():
                with self.killing:
                    run.is_stopped.set()
                    run.has_ended.wait()
            if event != "DELETED":
                with suppress(ApiError):
                    api.remove(pod)
        elif "nodeName" not in spec:
            if spec["schedulerName"] in self.binds_for and not spec.get("schedulingGates"):
                with suppress(ApiError):
                    api.bind(pod, NODE)
        elif not run:
            high, low = divmod(next(self.addresses), 250)
            run = self.runs[metadata["uid"]] = Run(pod, f"127.2.{high}.{low + 1}")
            threading.Thread(target=self._run, args=[run]).start()

    def _run(self, run: Run) -> None:
        known = [it for it in run.pod["spec"]["containers"] if it["image"] in self.images]
        try:
            if not known:
                self._report(run.pod, "Running", {"running": {}}, run.address, is_ready=True)
            elif not run.is_stopped.wait(PULL_SECONDS):
                self._run_container(run, known[0])
        finally:
            run.has_ended.set()

    def _run_container(self, run: Run, container: Json) -> None:
        image = self.images[container["image"]]
        while (sandbox := self._sandbox(run, container, image)) is None:
            if run.is_stopped.wait(0.2):
                return
        port = container.get("readinessProbe", {}).get("httpGet", {}).get("port")
        with start(image.entrypoint(sandbox), self._log(run.pod), sandbox.env) as process:
            is_ready = False
            while not run.is_stopped.is_set() and not process.exited():
                if not is_ready and (is_ready := not port or _answers(run.address, port)):
                    self._report(run.pod, "Running", {"running": {}}, run.address, is_ready=True)
                run.is_stopped.wait(0.2)
            if process.exited():
                self.end(run.pod, process.exit_status())

    def _sandbox(self, run: Run, container: Json, image: Image) -> Sandbox | None:
        """None while a volume's source is missing."""
        metadata, folder = run.pod["metadata"], self._log(run.pod).parent
        mounts = {it["mountPath"]: folder / it["name"] for it in container.get("volumeMounts", [])}
        paths = {**mounts, **image.files}
        pattern = "|".join(map(re.escape, sorted(paths, key=len, reverse=True)))

        def local(text: str) -> str:
            return re.sub(rf"(?<![\w.-])({pattern})(?![\w.-])", lambda it: str(paths[it[1]]), text)

        for volume in run.pod["spec"].get("volumes", []):
            try:
                files = _files_of(volume, self.cluster.within(metadata["namespace"]))
            except ApiError:
                return None
            (folder / volume["name"]).mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                is_conf = name.endswith(".properties")
                (folder / volume["name"] / name).write_text(local(text) if is_conf else text)
        fields = {"status.podIP": run.address, "metadata.name": metadata["name"]}
        env = {
            it["name"]: fields[it["valueFrom"]["fieldRef"]["fieldPath"]]
            if "valueFrom" in it
            else local(it.get("value", ""))
            for it in container.get("env", [])
        }
        return Sandbox(run.address, [local(it) for it in container.get("args", [])], env, folder)

    def _log(self, pod: Json) -> Path:
        name, uid = pod["metadata"]["name"], pod["metadata"]["uid"]
        return self.folder / f"{name}-{uid[:8]}" / "output.log"

    def _report(
        self, pod: Json, phase: str, state: Json, address: str | None = None, *, is_ready: bool
    ) -> None:
        statuses = [
            {"name": it["name"], "image": it["image"], "imageID": "", "restartCount": 0}
            | {"ready": is_ready, "state": state}
            for it in pod["spec"]["containers"]
        ]
        ready = [{"type": "Ready", "status": str(is_ready)}]
        status = {"phase": phase, "conditions": ready, "containerStatuses": statuses}
        network = {"podIP": address, "podIPs": [{"ip": address}]} if address else {}
        # With its uid, the patch cannot reach a later pod of the same name.
        patch = {"metadata": {"uid": pod["metadata"]["uid"]}, "status": status | network}
        with suppress(ApiError):
            api = self.cluster.within(pod["metadata"]["namespace"])
            api.merge("Pod", f"{pod['metadata']['name']}/status", patch)


def _files_of(volume: Json, api: Api) -> dict[str, str]:
    if source := volume.get("configMap"):
        data = api.get("ConfigMap", source["name"])["data"]
    elif source := volume.get("secret"):
        encoded = api.get("Secret", source["secretName"])["data"]
        data = {key: base64.b64decode(value).decode() for key, value in encoded.items()}
    else:
        return {}
    return (
        {it["path"]: data[it["key"]] for it in source["items"]} if "items" in source else dict(data)
    )


def _answers(address: str, port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((address, port)) == 0


def add_node(cluster: Api, room: Json) -> None:
    status = {
        "capacity": room,
        "allocatable": room,
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    node = cluster.create(manifest("v1", "Node", NODE, status=status)).object
    # A new node is tainted as not ready, and the controller that would lift that does not run.
    cluster.update(node | {"spec": {}})


@contextmanager
def kubelet(folder: Path, cluster: Api, images: Mapping[str, Image]) -> Iterator[Kubelet]:
    add_node(cluster, {})
    node = Kubelet(folder, cluster, images)
    node.resize()

    def watch(is_stopped: threading.Event) -> None:
        for event, pod in cluster.watch("Pod", is_stopped):
            node.see(event, pod)

    try:
        with background(watch):
            yield node
    finally:
        for run in node.runs.values():
            run.is_stopped.set()
            run.has_ended.wait()

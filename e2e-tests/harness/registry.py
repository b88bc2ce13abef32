"""A real OCI registry, holding the module and the chart as `make push` leaves them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import LOOPBACK, MODULE, ROOT
from harness.processes import clean_environment, free_port, run, start


@dataclass(frozen=True)
class Published:
    reference: str
    # Kubewarden's sources.yaml, which allows plain HTTP to this registry.
    sources: Path
    folder: Path

    @property
    def uri(self) -> str:
        return f"registry://{self.reference}"

    @property
    def chart(self) -> str:
        return f"oci://{self.reference.rpartition('/')[0]}/spark-sizing"

    def oras(self, *arguments: str) -> str:
        command = ["oras", *arguments, "--plain-http", self.reference]
        return run(command, env=clean_environment({"HOME": str(self.folder)}))

    def pull(self, folder: Path) -> Path:
        self.oras("pull", f"--output={folder}")
        return folder / MODULE.name


@contextmanager
def published(folder: Path) -> Iterator[Published]:
    port = free_port()
    address = f"{LOOPBACK}:{port}"
    config = {"version": "0.1", "storage": {"inmemory": {}}, "http": {"addr": address}}
    (folder / "registry.yaml").write_text(json.dumps(config))
    (folder / "sources.yaml").write_text(json.dumps({"insecure_sources": [address]}))
    with start(["docker-registry", "serve", "registry.yaml"], folder / "registry.log") as registry:
        registry.wait_for_port(port)
        make = ["make", "--silent", "--no-print-directory", f"--directory={ROOT}"]
        make += [f"--assume-old={MODULE.name}", f"REGISTRY={address}/policies"]
        run([*make, "push", "ORAS_FLAGS=--plain-http"])
        yield Published(run([*make, "reference"]).strip(), folder / "sources.yaml", folder)

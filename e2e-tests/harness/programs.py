"""The programs that the suite does not install. Each one's tests run only where it is on PATH."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from harness.api import Api


@dataclass(frozen=True)
class Program:
    command: str
    # It has no way to listen on loopback alone.
    listens_everywhere: bool = False
    # Its own CRDs must be in the folder `crds/COMMAND`, beside it.
    needs_crds: bool = False

    @property
    def crds(self) -> Path:
        return Path(shutil.which(self.command) or "").parent / "crds" / self.command

    @property
    def lack(self) -> str | None:
        """What keeps its tests from running."""
        if not shutil.which(self.command):
            return "not on PATH"
        return f"no folder {self.crds}" if self.needs_crds and not self.crds.is_dir() else None

    def define(self, admin: Api) -> None:
        # Some are too large for the annotation of a client-side apply.
        admin.kubectl("apply", "--server-side", "--force-conflicts", f"--filename={self.crds}")


POLICY_SERVER = Program("policy-server")
KWCTL = Program("kwctl")
CONTROLLER = Program("kubewarden-controller", listens_everywhere=True, needs_crds=True)
AUDIT_SCANNER = Program("audit-scanner", needs_crds=True)
KUBEFLOW = Program("spark-operator", listens_everywhere=True, needs_crds=True)
APACHE = Program("spark-kubernetes-operator", listens_everywhere=True, needs_crds=True)
VOLCANO = Program("vc-scheduler", needs_crds=True)
COSCHEDULING = Program("coscheduling-scheduler", needs_crds=True)
YUNIKORN = Program("yunikorn-scheduler", listens_everywhere=True)
KUEUE = Program("kueue")

ALL = [
    *[POLICY_SERVER, KWCTL, CONTROLLER, AUDIT_SCANNER, KUBEFLOW, APACHE],
    *[VOLCANO, COSCHEDULING, YUNIKORN, KUEUE],
]
PRESENT = [program for program in ALL if not program.lack]

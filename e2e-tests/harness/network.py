"""A network with only loopback, for programs that listen on every address."""

import ctypes
import os
from pathlib import Path

from harness.processes import run

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000


def keep_to_loopback() -> None:
    """Moves this process, which must have one thread, and all that it starts. It needs no root."""
    user, group = os.geteuid(), os.getegid()
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), "the live tests need user and network namespaces")
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"0 {user} 1")
    Path("/proc/self/gid_map").write_text(f"0 {group} 1")
    run(["ip", "link", "set", "lo", "up"])

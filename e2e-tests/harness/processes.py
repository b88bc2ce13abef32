"""Child processes that end with the test run, and waiting for what they do."""

import os
import random
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from harness import LOOPBACK

T = TypeVar("T")
Command = Sequence[str | Path]

# Only reached when something is broken, so it is long enough for a loaded machine.
PATIENCE_SECONDS = 180
# Below the range that the system hands out, so that none is taken before a slow server binds it.
PORTS = iter(random.sample(range(20_000, 32_768), 10_000))


def wait_for(what: str, probe: Callable[[], T | None]) -> T:
    """The first true value that `probe` returns."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.1)
    return found


@contextmanager
def background(work: Callable[[threading.Event], None]) -> Iterator[None]:
    """Runs `work` in a thread, and sets its event when the block ends. Its error is raised then."""
    is_stopped = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(work, is_stopped)
        try:
            yield
        finally:
            is_stopped.set()
            outcome.result()


def free_port() -> int:
    for port in PORTS:
        with suppress(OSError), socket.create_server((LOOPBACK, port)):
            return port
    raise RuntimeError("no port is free")


def clean_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Leaves out the user's kubeconfig, proxies and Spark variables."""
    return {"PATH": os.environ["PATH"], **(extra or {})}


def _resolve(command: Command) -> list[str]:
    program = shutil.which(command[0])
    if program is None:
        raise FileNotFoundError(f"{command[0]} is not on PATH: run the suite with `make e2e-tests`")
    return [str(program), *map(str, command[1:])]


def run(command: Command, *, env: Mapping[str, str] | None = None, stdin: str = "") -> str:
    """The output of a command that must succeed."""
    done = subprocess.run(_resolve(command), env=env, input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


@dataclass
class Process:
    child: subprocess.Popen[str]
    log: Path

    def output(self, offset: int = 0) -> str:
        with self.log.open("rb") as log:
            log.seek(offset)
            return log.read().decode(errors="replace")

    def exited(self) -> bool:
        return self.child.poll() is not None

    def exit_status(self) -> int:
        return self.child.wait(PATIENCE_SECONDS)

    def send(self, line: str) -> None:
        print(line, file=self.child.stdin, flush=True)

    def wait_for(self, what: str, probe: Callable[[], T | None]) -> T:
        """Like `wait_for`, but fails at once, with the log, if the process exits."""

        def while_running() -> T | None:
            if self.exited():
                raise RuntimeError(f"exited before {what}; {self.log}:\n{self.output()[-4000:]}")
            return probe()

        return wait_for(f"{what} (see {self.log})", while_running)

    def wait_for_port(self, port: int) -> None:
        def listening() -> bool:
            with socket.socket() as client:
                return client.connect_ex((LOOPBACK, port)) == 0

        self.wait_for(f"port {port}", listening)


@contextmanager
def start(command: Command, log: Path, env: Mapping[str, str] | None = None) -> Iterator[Process]:
    """Runs a command in the folder of its log, until the block ends."""
    with (
        log.open("w") as output,
        subprocess.Popen(
            _resolve(command),
            cwd=log.parent,
            env=clean_environment(env),
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
        ) as child,
    ):
        try:
            yield Process(child, log)
        finally:
            # All their state is thrown away, so none needs a graceful end.
            child.kill()

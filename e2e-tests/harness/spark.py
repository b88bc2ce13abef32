"""A Spark distribution, and the two ways to run its spark-submit."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import TypeVar

from harness import LOOPBACK
from harness.processes import Process, run, start, wait_for

T = TypeVar("T")

# Where an operator's application says that its image has `Spark.jar`.
JAR = "/opt/job.jar"


@dataclass(frozen=True)
class Submission:
    """One run of spark-submit, which may share its process with earlier ones."""

    process: Process
    offset: int = 0

    def output(self) -> str:
        return self.process.output(self.offset)

    def status(self) -> int | None:
        ended = re.search(r"^e2e: exit (\d)", self.output(), re.MULTILINE)
        return int(ended[1]) if ended else self.process.child.poll()

    def exit_status(self) -> int:
        wait_for(f"spark-submit to end (see {self.process.log})", lambda: self.status() is not None)
        return self.status() or 0

    def wait_for(self, what: str, probe: Callable[[], T | None]) -> T:
        def while_running() -> T | None:
            if self.status() is not None:
                raise RuntimeError(f"Spark ended before {what}:\n{self.output()[-4000:]}")
            return probe()

        return self.process.wait_for(what, while_running)


Launcher = Callable[[list[str]], AbstractContextManager[Submission]]


def home_in(variable: str) -> Path:
    if variable not in os.environ:
        raise LookupError(f"{variable} is not set: run the suite with `make e2e-tests`")
    return Path(os.environ[variable])


class Spark:
    def __init__(self, home: Path, folder: Path, kubeconfig: Path) -> None:
        self.home = home
        self.folder = folder
        self.jar = folder / "application.jar"
        self.environment = {
            "SPARK_HOME": str(self.home),
            "SPARK_LOCAL_IP": LOOPBACK,
            "SPARK_LOCAL_HOSTNAME": LOOPBACK,
            "KUBECONFIG": str(kubeconfig),
            # These JVMs are short-lived, so the optimising compiler only costs time.
            "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData "
            f"-Djava.io.tmpdir={folder} -Duser.home={folder}",
        }
        sources = sorted(Path(__file__).with_name("java").glob("*.java"))
        classes = folder / "classes"
        # The two checks left out would judge Spark's jars, not our sources.
        javac = ["javac", "-proc:none", "-Xlint:all,-classfile,-path", "-Werror"]
        run([*javac, "-cp", f"{self.home}/jars/*", "-d", classes, *sources])
        run(["jar", "--create", f"--file={self.jar}", "-C", classes, "."])

    def start(
        self, script: str, arguments: list[str], env: Mapping[str, str] | None = None
    ) -> AbstractContextManager[Process]:
        log = Path(mkdtemp(dir=self.folder)) / f"{script}.log"
        command = [str(self.home / "bin" / script), *arguments]
        return start(command, log, {**self.environment, **(env or {})})

    @contextmanager
    def submit(
        self, arguments: list[str], env: Mapping[str, str] | None = None
    ) -> Iterator[Submission]:
        """The `Launcher` that a user has: the script, in a process of its own."""
        with self.start("spark-submit", arguments, env) as process:
            yield Submission(process)

    @contextmanager
    def warm_launcher(self) -> Iterator[Launcher]:
        """A `Launcher` that runs the same class, time after time, in one JVM."""
        with ExitStack() as stack:
            process: Process | None = None

            @contextmanager
            def submit(arguments: list[str]) -> Iterator[Submission]:
                nonlocal process
                # Some of Spark's failures end the JVM.
                if process is None or process.exited():
                    started = self.start("spark-submit", ["--class", "Submitter", str(self.jar)])
                    process = stack.enter_context(started)
                submission = Submission(process, process.log.stat().st_size)
                process.send("\t".join(arguments))
                try:
                    yield submission
                finally:
                    if submission.status() is None:
                        process.send("stop")
                        submission.exit_status()

            yield submit

"""Runs a small job with real executors, each a JVM of its own, and keeps its event log."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from harness import LOOPBACK
from harness.processes import Process, run, start

Conf = Mapping[str, str]

HEAP = "spark.executor.memory"
DRIVER_HEAP = "spark.driver.memory"
COUNT = "spark.executor.instances"
MAXIMUM = "spark.dynamicAllocation.maxExecutors"
# What makes a log hold memory figures.
MEASURED = {
    "spark.executor.metrics.pollingInterval": "50ms",
    "spark.eventLog.logStageExecutorMetrics": "true",
    "spark.executor.processTreeMetrics.enabled": "true",
    "spark.executor.heartbeatInterval": "1s",
}
LONGEST_SECONDS = 600
GRACE_SECONDS = 30
DRIVER_FAILURE = re.compile(r'^Exception in thread ".*OutOfMemoryError', re.MULTILINE)
HERE = Path(__file__).parent


@dataclass(frozen=True)
class Ran:
    log: Path
    output: str

    @property
    def has_finished(self) -> bool:
        return "e2e: finished" in self.output


class LocalCluster:
    def __init__(self, distribution: Path, folder: Path) -> None:
        # Workers write under Spark's home, so it gets one of its own.
        self.folder, self.home, self.jar = folder, folder / "home", folder / "workloads.jar"
        self.home.mkdir(parents=True)
        for part in ("bin", "jars", "python"):
            (self.home / part).symlink_to(distribution / part)
        classes = folder / "classes"
        javac = ["javac", "-proc:none", "-Xlint:all,-classfile,-path", "-Werror"]
        sources = [*HERE.glob("java/*Workloads.java"), HERE / "java/Logs.java"]
        run([*javac, "-cp", f"{self.home}/jars/*", "-d", classes, *sources])
        run(["jar", "--create", f"--file={self.jar}", "-C", classes, "."])
        self.environment = {
            "SPARK_HOME": str(self.home),
            "SPARK_LOCAL_IP": LOOPBACK,
            "SPARK_LOCAL_HOSTNAME": LOOPBACK,
            "SPARK_SCALA_VERSION": next((self.home / "jars").glob("spark-core_*")).name[11:15],
            "PYSPARK_PYTHON": sys.executable,
            # These JVMs are short-lived, so the optimising compiler only adds noise.
            "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:-UsePerfData",
        }

    def run(self, workload: str, conf: Conf, scale: float = 1.0, java: str = "Workloads") -> Ran:
        folder = Path(mkdtemp(dir=self.folder, prefix=f"{workload}-"))
        logs, scratch = folder / "logs", folder / "scratch"
        logs.mkdir()
        scratch.mkdir()
        heap = conf.get(HEAP, "1g")
        workers, cores = most_executors(conf), conf.get("spark.executor.cores", "1")
        settings = {
            "spark.app.name": workload,
            "spark.master": f"local-cluster[{workers},{cores},{mebibytes(heap)}]",
            "spark.eventLog.enabled": "true",
            "spark.eventLog.dir": str(logs),
            "spark.local.dir": str(scratch),
            "spark.ui.enabled": "false",
            "spark.task.maxFailures": "2",
            "spark.sql.shuffle.partitions": "4",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            # As Spark's image starts an executor.
            "spark.executor.extraJavaOptions": f"-Xms{heap}",
            **conf,
        }
        flags = [f"--conf={key}={value}" for key, value in settings.items()]
        is_python = workload.startswith("python")
        main = [HERE / "python_workloads.py"] if is_python else [f"--class={java}", self.jar]
        command = [self.home / "bin/spark-submit", *flags, *main, workload, scale]
        with start(list(map(str, command)), folder / "output.log", self.environment) as driver:
            _see_out(driver)
        shutil.rmtree(scratch, ignore_errors=True)
        (log,) = (it for it in logs.iterdir() if not it.name.startswith("."))
        return Ran(log, driver.output())


def _see_out(driver: Process) -> None:
    """A driver that is out of memory may hang, until its pod is deleted as this does."""
    deadline = time.monotonic() + LONGEST_SECONDS
    while not driver.exited() and time.monotonic() < deadline:
        if DRIVER_FAILURE.search(driver.output()):
            deadline = min(deadline, time.monotonic() + 3)
        time.sleep(0.2)
    driver.child.terminate()
    with suppress(subprocess.TimeoutExpired):
        driver.child.wait(GRACE_SECONDS)


def mebibytes(size: str) -> int:
    return int(size[:-1]) * {"m": 1, "g": 1024}[size[-1]]


def most_executors(conf: Conf) -> int:
    return int(conf.get(MAXIMUM, conf.get(COUNT, "1")))

"""A real standalone master, with a real worker that is started as a stored pod says."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import requests

from harness import LOOPBACK, Json
from harness.manifests import WORKER_CLASS
from harness.processes import PATIENCE_SECONDS, free_port, wait_for
from harness.resources import amounts
from harness.sizes import CORES, DAEMON, POOL, sizes_of
from harness.spark import Spark

MASTER_CLASS = "org.apache.spark.deploy.master.Master"
# A worker with no pool of its own offers all the memory that its JVM sees, but for this.
MIB_LEFT_BY_SPARK = 1024


@dataclass(frozen=True)
class Executor:
    cores: int
    memory: str


@dataclass(frozen=True)
class Outcome:
    offered_cores: int
    offered_mib: int
    has_run: bool


@dataclass(frozen=True)
class Container:
    """All of a pod that its worker can notice."""

    variables: tuple[tuple[str, str], ...]
    processors: int | None

    @staticmethod
    def of(pod: Json) -> "Container":
        sizes = sizes_of(pod)
        variables = {name: sizes[name] for name in (CORES, POOL, DAEMON) if name in sizes}
        limits = amounts({name: sizes.get(f"limits.{name}", 0) for name in ("cpu", "memory")})
        if limits["memory"]:
            # No flag shows a JVM a memory limit, so the worker is told what it would work out.
            seen = limits["memory"] // 1000 // 2**20
            variables.setdefault(POOL, f"{max(seen - MIB_LEFT_BY_SPARK, MIB_LEFT_BY_SPARK)}m")
        return Container(tuple(sorted(variables.items())), math.ceil(limits["cpu"] / 1000) or None)


def run_job(spark: Spark, pod: Json, executor: Executor) -> Outcome:
    """Runs a job in a cluster whose one worker is this pod."""
    return _run_job(spark, Container.of(pod), executor)


@cache
def _run_job(spark: Spark, container: Container, executor: Executor) -> Outcome:
    url, ui_port = f"spark://{LOOPBACK}:{free_port()}", free_port()
    with _master(spark, url, ui_port), _worker(spark, url, container):
        (worker,) = wait_for("the worker", lambda: _state(ui_port)["workers"])
        conf = {
            "spark.executor.cores": executor.cores,
            "spark.executor.memory": executor.memory,
            "spark.cores.max": executor.cores,
            "spark.driver.host": LOOPBACK,
            "spark.ui.enabled": "false",
        }
        flags = [f"--conf={key}={value}" for key, value in conf.items()]
        with spark.submit([f"--master={url}", *flags, "--class=Sum", str(spark.jar)]) as job:
            # The master hands out executors as it registers a job, before it answers anything else.
            (registered,) = wait_for("the job", lambda: _jobs(_state(ui_port)))
            is_starved = registered["state"] == "WAITING" and registered["cores"] == 0
            if not is_starved:
                assert job.exit_status() == 0, job.output()
            return Outcome(worker["cores"], worker["memory"], "e2e: sum 6" in job.output())


@contextmanager
def _master(spark: Spark, url: str, ui_port: int) -> Iterator[None]:
    port = url.rpartition(":")[2]
    arguments = [MASTER_CLASS, "--host", LOOPBACK, "--port", port, "--webui-port", str(ui_port)]
    env = {"SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"}
    with spark.start("spark-class", arguments, env) as master:
        master.wait_for("its election", lambda: "New state: ALIVE" in master.output())
        yield


@contextmanager
def _worker(spark: Spark, url: str, container: Container) -> Iterator[None]:
    env = dict(container.variables)
    if container.processors:
        env["SPARK_WORKER_OPTS"] = f"-XX:ActiveProcessorCount={container.processors}"
    arguments = [WORKER_CLASS, "--webui-port", "0", "--work-dir", str(spark.folder / "work"), url]
    with spark.start("spark-class", arguments, env) as worker:
        worker.wait_for("its master", lambda: "Successfully registered" in worker.output())
        yield


def _state(ui_port: int) -> Json:
    with requests.Session() as session:
        session.trust_env = False
        url = f"http://{LOOPBACK}:{ui_port}/json/"
        return dict(session.get(url, timeout=PATIENCE_SECONDS).json())


def _jobs(state: Json) -> list[Json]:
    return [*state["activeapps"], *state["completedapps"]]

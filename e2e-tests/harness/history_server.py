"""Spark's own History Server, whose reading of a log is the right one."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import requests

from harness import LOOPBACK, Json
from harness.local_cluster import LocalCluster
from harness.processes import Process, free_port, start

TOTALS = {
    "completed": "numCompleteTasks",
    "failed": "numFailedTasks",
    "killed": "numKilledTasks",
    **{it: it for it in ("executorRunTime", "executorCpuTime", "jvmGcTime", "memoryBytesSpilled")},
}


@dataclass(frozen=True)
class HistoryServer:
    process: Process
    url: str

    def get(self, path: str) -> list[Json]:
        with requests.Session() as session:
            session.trust_env = False
            answer = session.get(f"{self.url}/api/v1/applications{path}", timeout=1800)
        answer.raise_for_status()
        return list(answer.json())

    def applications(self, count: int) -> dict[str, str]:
        """The id of each name, once it has listed that many."""
        self.process.wait_for("its list", lambda: len(self.get("")) >= count)
        return {it["name"]: it["id"] for it in self.get("")}

    def tasks(self, application: str) -> dict[str, int]:
        stages = self.get(f"/{application}/stages")
        return {ours: sum(it[its] for it in stages) for ours, its in TOTALS.items()}

    def peak(self, application: str, metric: str, *, of_driver: bool) -> int:
        """Over the driver, or the executors of the default resource profile."""
        return max(
            0,
            *(
                int(it.get("peakMemoryMetrics", {}).get(metric, 0))
                for it in self.get(f"/{application}/allexecutors")
                if (it["id"] == "driver") == of_driver and it["resourceProfileId"] == 0
            ),
        )


@contextmanager
def history_server(
    cluster: LocalCluster, logs: Path, conf: Mapping[str, str] | None = None
) -> Iterator[HistoryServer]:
    port = free_port()
    settings = {
        "spark.history.fs.logDirectory": str(logs),
        "spark.history.ui.port": str(port),
        "spark.history.fs.update.interval": "1s",
        **(conf or {}),
    }
    # SPARK_LOCAL_IP keeps it to loopback. It is long-lived, so it gets the optimising compiler.
    environment = cluster.environment | {
        "JAVA_TOOL_OPTIONS": "-XX:-UsePerfData",
        "SPARK_DAEMON_MEMORY": "4g",
        "SPARK_HISTORY_OPTS": " ".join(f"-D{key}={value}" for key, value in settings.items()),
    }
    command = [cluster.home / "bin/spark-class", "org.apache.spark.deploy.history.HistoryServer"]
    with start(
        list(map(str, command)), Path(mkdtemp(dir=cluster.folder)) / "history.log", environment
    ) as process:
        process.wait_for("its start", lambda: "Bound HistoryServer to" in process.output())
        yield HistoryServer(process, f"http://{LOOPBACK}:{port}")

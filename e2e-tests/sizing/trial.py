"""Runs a workload at a size, and says whether that size did it harm."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from harness import Json
from harness.command import plan, recommend
from harness.local_cluster import HEAP, MEASURED, Conf, LocalCluster, Ran, most_executors
from harness.resources import amounts

MOST_SLOWDOWN = 1.1
# Two runs at one size differ by about that much, so a slow one is timed again, up to this often.
TIMINGS = 3
ROUNDS = 3
MORE_INPUT = 1.1


@dataclass(frozen=True)
class Result:
    conf: Conf
    scale: float
    ran: Ran
    # The run in `recommend`'s report, whose figures a test holds against the History Server's.
    log: Json

    def printed(self, what: str) -> float:
        return sum(map(float, re.findall(rf"^e2e: {what} (\S+)", self.ran.output, re.MULTILINE)))

    @property
    def cpu_seconds(self) -> float:
        """Its tasks', for each unit of input, with Python's."""
        in_jvm: float = self.log["tasks"]["executorCpuTime"] / 1e9
        return (in_jvm + self.printed("python took")) / self.scale

    @property
    def paused_seconds(self) -> float:
        """For the collector, which no task's CPU time includes."""
        return float(self.log["tasks"]["jvmGcTime"] / 1e3 / self.scale)

    @property
    def executors(self) -> int:
        return most_executors(self.conf)

    @property
    def core_hours(self) -> float:
        return float(recommend(self.ran.log)["jobs"][0]["before"]["coreHours"])

    @property
    def resident(self) -> float:
        """In MiB: the most of an executor's processes together."""
        peaks = self.log["executorPeaks"]
        return float(
            sum(peaks[f"ProcessTree{it}RSSMemory"] for it in ("JVM", "Python", "Other")) >> 20
        )

    @property
    def damage(self) -> str | None:
        """No cgroup bounds these executors, so what is resident is held against their pod."""
        signs = {
            "fails": not self.ran.has_finished or self.log["tasks"]["failed"],
            "spills": self.log["tasks"]["memoryBytesSpilled"],
            "loses cache": self.printed("recomputed"),
            "outgrows its pod": self.resident > pod_mebibytes(self.conf)["executor"],
        }
        return next((name for name, sign in signs.items() if sign), None)


@dataclass
class Trial:
    cluster: LocalCluster
    workload: str
    known: dict[str, list[Result]] = field(default_factory=dict)

    def run(self, conf: Conf, scale: float = 1.0, repeat: int = 0) -> Result:
        results = self.known.setdefault(json.dumps([sorted(conf.items()), scale]), [])
        while len(results) <= repeat:
            ran = self.cluster.run(self.workload, {**MEASURED, **conf}, scale)
            results.append(Result(conf, scale, ran, recommend(ran.log)["jobs"][0]["logs"][0]))
        return results[repeat]

    def follow(self, conf: Conf, rounds: int = ROUNDS) -> list[Result]:
        """Each run until the advice, which sees all the runs so far, is to change nothing."""
        results = [self.run(conf)]
        while len(results) <= rounds and (changes := advice([it.ran.log for it in results])):
            results.append(self.run({**results[-1].conf, **changes}))
        return results

    def slowdown(self, result: Result, original: Result) -> tuple[float, float]:
        """Its CPU time over the original's, without the collector's pauses and with them."""
        tries = [[result], [original]]
        for repeat in range(TIMINGS + 1):
            now, before = (min(runs, key=lambda it: it.cpu_seconds) for runs in tries)
            if now.cpu_seconds <= before.cpu_seconds * MOST_SLOWDOWN or repeat == TIMINGS:
                break
            tries = [
                [self.run(touched(it.conf), it.scale, n) for n in range(repeat + 1)]
                for it in (result, original)
            ]
        with_pauses = [it.cpu_seconds + it.paused_seconds for it in (now, before)]
        return now.cpu_seconds / before.cpu_seconds, with_pauses[0] / with_pauses[1]


def touched(conf: Conf) -> Conf:
    """A page's first touch can be a fifth of so short a job, and is nothing in a long one."""
    return {**conf, "spark.executor.extraJavaOptions": f"-Xms{conf[HEAP]} -XX:+AlwaysPreTouch"}


def advice(logs: list[Path]) -> Conf:
    return dict(recommend("--min-runs=1", *logs)["jobs"][0]["changes"])


def pod_mebibytes(conf: Conf) -> dict[str, int]:
    """Of each pod, and of all, as Spark makes them in cluster mode."""
    main = "job.py" if any("pyspark" in key for key in conf) else "job.jar"
    planned = plan(
        ["--deploy-mode=cluster", *(f"--conf={key}={value}" for key, value in conf.items()), main]
    )
    pods = {
        role: amounts(planned[role]["requests"])["memory"] // 1000 >> 20
        for role in ("driver", "executor")
    }
    return pods | {"all": pods["driver"] + pods["executor"] * most_executors(conf)}

"""Times `recommend` against the History Server, on 1 GB of events that real Spark writes."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Json
from harness.history_server import history_server
from harness.local_cluster import DRIVER_HEAP, MEASURED, LocalCluster
from harness.spark import home_in

JOBS = 1800
LEAST_BYTES = 10**9
LEAST_SPEEDUP = 5
MOST_MEGABYTES = 100
CONF = {
    "spark.master": "local[2]",
    DRIVER_HEAP: "6g",
    "spark.eventLog.compress": "false",
    "spark.eventLog.rolling.enabled": "false",
    "spark.scheduler.listenerbus.eventqueue.capacity": "1000000",
    "spark.log.level": "WARN",
}


def read(log: Path) -> tuple[Json, float, float]:
    """The report's account of the log, with the seconds and the megabytes that it took."""
    command = [os.environ["SPARK_SIZING"], "recommend", "--output=json", str(log)]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout
        report = json.load(child.stdout)
        *_, usage = os.wait4(child.pid, 0)
    return report["jobs"][0]["logs"][0], time.perf_counter() - started, usage.ru_maxrss / 1000


def main() -> None:
    with TemporaryDirectory() as folder:
        cluster = LocalCluster(home_in("SPARK_4_HOME"), Path(folder) / "cluster")
        log = cluster.run("many", MEASURED | CONF, JOBS, java="Logs").log
        size, (ours, seconds, megabytes) = log.stat().st_size, read(log)
        # By default it forgets all but the last 1,000 stages, and their totals with them.
        with history_server(cluster, log.parent, {"spark.ui.retainedStages": str(JOBS)}) as server:
            application = server.applications(1)["many"]
            started = time.perf_counter()
            server.get(f"/{application}/allexecutors")
            its_seconds, tasks = time.perf_counter() - started, server.tasks(application)
    print(f"{size / 1e6:,.0f} MB of events, for {tasks['completed']:,} tasks")
    print(f"History Server {its_seconds:6.1f} s, once it has started and listed the log")
    speedup = its_seconds / seconds
    print(f"recommend      {seconds:6.1f} s, {speedup:.1f} x as fast, {megabytes:.0f} MB")
    faults = {
        "the log is too small": size < LEAST_BYTES,
        "the totals differ": tasks != ours["tasks"],
        f"it is under {LEAST_SPEEDUP} times as fast": speedup < LEAST_SPEEDUP,
        f"it takes over {MOST_MEGABYTES} MB": megabytes > MOST_MEGABYTES,
    }
    sys.exit("\n".join(fault for fault, holds in faults.items() if holds) or None)


if __name__ == "__main__":
    main()

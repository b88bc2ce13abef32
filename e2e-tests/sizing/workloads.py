"""The jobs that the advice is tried on. The harness has their code."""

from dataclasses import dataclass, field

from harness.local_cluster import COUNT, DRIVER_HEAP, HEAP, MAXIMUM, Conf

OVERHEAD = "spark.executor.memoryOverhead"
PYSPARK = "spark.executor.pyspark.memory"
IDLE_TIMEOUT = "spark.dynamicAllocation.executorIdleTimeout"
TWO_CORES = {"spark.executor.cores": "2"}
OFF_HEAP = {"spark.memory.offHeap.enabled": "true", "spark.memory.offHeap.size": "256m"}
DYNAMIC = {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.shuffleTracking.enabled": "true",
}
LEAST = {HEAP: 512, DRIVER_HEAP: 512}
EXCESS = 4


@dataclass(frozen=True)
class Workload:
    name: str
    # In MiB: about the least with which it neither fails, spills nor loses cache.
    needs: dict[str, int]
    # Sizes at which it runs out of memory.
    starved: Conf | None = None
    conf: Conf = field(default_factory=dict)
    # Two cores can stand for more executors only while the tasks that run together sleep.
    shows_its_time: bool = True

    def declared(self, times: int = EXCESS) -> Conf:
        sizes = {key: f"{size * times}m" for key, size in (LEAST | self.needs).items()}
        return {COUNT: "1", **sizes, **self.conf}


# These played no part in making the estimator. One that leads to a change in it moves below.
HELD_OUT = [
    Workload("window", {HEAP: 960}),
    Workload("hash-join", {HEAP: 1088}, {HEAP: "768m"}, {"spark.sql.shuffle.partitions": "1"}),
    Workload("table-cache", {HEAP: 768}),
    Workload("lists", {}, conf=TWO_CORES),
    Workload("parquet", {HEAP: 864}),
    Workload("off-heap", {}, conf=OFF_HEAP),
    Workload("ranks", {HEAP: 896}),
    Workload("pivot", {}),
    Workload("look-up", {}),
    Workload("lingering", {}, conf=DYNAMIC | {MAXIMUM: "3", IDLE_TIMEOUT: "20s"}),
]
WORKLOADS = [
    *HELD_OUT,
    Workload("python-groups", {PYSPARK: 320}, starved={PYSPARK: "160m"}),
    Workload("buffers", {HEAP: 768, OVERHEAD: 1024}, starved={HEAP: "512m"}),
    Workload("half-regions", {HEAP: 1088}),
    Workload("shares", {}, conf={COUNT: "4"}, shows_its_time=False),
    Workload("sort", {HEAP: 1216}),
    Workload("join", {HEAP: 768}),
    Workload("skew", {HEAP: 640}),
    Workload("cache", {HEAP: 1024}),
    Workload("own-objects", {HEAP: 576}, starved={HEAP: "480m"}),
    Workload("arrays", {HEAP: 672}, starved={HEAP: "512m"}),
    Workload("parse", {}),
    Workload("python", {PYSPARK: 512}, starved={PYSPARK: "300m"}),
    Workload("collect", {DRIVER_HEAP: 640}, starved={DRIVER_HEAP: "480m"}),
    Workload("idle", {}, conf={COUNT: "4"}),
    Workload("broadcast", {HEAP: 768, DRIVER_HEAP: 1024}, {DRIVER_HEAP: "640m"}),
    Workload("aggregate", {HEAP: 640}, conf=TWO_CORES),
    Workload("growth", {HEAP: 704}, starved={HEAP: "480m"}),
    Workload("python-index", {OVERHEAD: 768}),
    Workload("bursty", {}, conf=DYNAMIC | {MAXIMUM: "4"}),
]

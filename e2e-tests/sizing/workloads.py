"""The jobs that the advice is tried on. The harness has their code."""

from dataclasses import dataclass, field

from harness.local_cluster import COUNT, DRIVER_HEAP, HEAP, MAXIMUM, Conf

OVERHEAD = "spark.executor.memoryOverhead"
PYSPARK = "spark.executor.pyspark.memory"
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
    # It was written after the estimator was fixed.
    is_held_out: bool = False

    def declared(self, times: int = EXCESS) -> Conf:
        sizes = {key: f"{size * times}m" for key, size in (LEAST | self.needs).items()}
        return {COUNT: "1", **sizes, **self.conf}


WORKLOADS = [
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
    Workload("broadcast", {HEAP: 768, DRIVER_HEAP: 1024}, {DRIVER_HEAP: "640m"}, is_held_out=True),
    Workload("aggregate", {HEAP: 640}, conf={"spark.executor.cores": "2"}, is_held_out=True),
    Workload("growth", {HEAP: 704}, starved={HEAP: "480m"}, is_held_out=True),
    Workload("python-index", {OVERHEAD: 768}, is_held_out=True),
    Workload("bursty", {}, conf=DYNAMIC | {MAXIMUM: "4"}, is_held_out=True),
]

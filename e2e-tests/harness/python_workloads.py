"""Small PySpark jobs, for spark-submit. It takes a name and a scale."""

import sys
import time
import zlib
from importlib import import_module

name, scale = sys.argv[1], float(sys.argv[2])


def hold(task: int) -> None:
    """Python keeps a table for as long as the task runs."""
    table = [bytes([task]) * 2**20 for _ in range(int(400 * scale))]
    sum(zlib.crc32(row) for row in table * 2)


def index(task: int) -> None:
    """Each task builds a larger dictionary than the last."""
    words = {f"word {number}": [number] for number in range(int(300_000 * (task + 1) * scale))}
    sum(map(len, words))


def groups(task: int) -> None:
    """Each task gathers rows by key, and sorts each group."""
    rows: dict[int, list[str]] = {}
    for number in range(int(2_000_000 * scale)):
        rows.setdefault(number % 7, []).append(f"{number * 7919 % 1_000_003} of {task}")
    sum(len(sorted(group)) for group in rows.values())


def timed(task: int) -> float:
    """No log has Python's CPU time."""
    started = time.process_time()
    {"python": hold, "python-index": index, "python-groups": groups}[name](task)
    return time.process_time() - started


# Only spark-submit puts it on the path.
with import_module("pyspark").SparkContext() as spark:
    seconds = spark.parallelize(range(6), 6).map(timed).sum()
    print(f"e2e: python took {seconds}\ne2e: finished")

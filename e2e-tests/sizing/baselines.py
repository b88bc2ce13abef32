"""Other tools' formulas for an executor's heap, in MiB, from one run."""

from collections.abc import Callable

from harness.local_cluster import HEAP, Conf, mebibytes
from sizing.proof import Outcome, saving
from sizing.trial import MORE_INPUT, Result, Trial, pod_mebibytes

# Spark refuses a smaller heap, so a formula that gives one gets this.
SMALLEST = 480


def peak(result: Result, metric: str) -> float:
    return float(result.log["executorPeaks"][metric] >> 20)


def vertical_pod_autoscaler(result: Result) -> float:
    """It sizes a container. The heap gets what the rest of the pod leaves of that."""
    beside_the_heap = pod_mebibytes(result.conf)["executor"] - mebibytes(result.conf[HEAP])
    return result.resident * 1.15 - beside_the_heap


FORMULAS: dict[str, Callable[[Result], float]] = {
    "Dr. Elephant": lambda result: peak(result, "JVMHeapMemory") * 1.2,
    "EMR Advisor": lambda result: 300 + peak(result, "OnHeapUnifiedMemory") / 0.6,
    "VPA": vertical_pod_autoscaler,
}


def outcomes(trial: Trial, declared: Conf) -> dict[str, Outcome]:
    """Each formula is applied once, and its heap is run with more input."""
    first = trial.run(declared)
    heaps = {name: max(int(formula(first)), SMALLEST) for name, formula in FORMULAS.items()}
    harms: dict[int, str | None] = {}
    # The middle one is last, so that it needs no run where the others agree.
    least, middle, most = sorted(heaps.values())
    for heap in (least, most, middle):
        if heap == middle and harms.get(least, "") == harms.get(most):
            harms[heap] = harms[least]
        else:
            harms[heap] = trial.run({**declared, HEAP: f"{heap}m"}, MORE_INPUT).damage
    return {
        name: Outcome(saving(declared, {**declared, HEAP: f"{heap}m"}), harms[heap])
        for name, heap in heaps.items()
    }

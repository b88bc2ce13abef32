"""What the advice must do for each workload."""

from dataclasses import dataclass
from itertools import pairwise

from harness.command import recommend
from harness.local_cluster import COUNT, Conf
from sizing.trial import MORE_INPUT, MOST_SLOWDOWN, Trial, pod_mebibytes
from sizing.workloads import IDLE_TIMEOUT, Workload

MOST_TIME_ERROR = 0.2
ROUNDS_TO_MEND = 2


@dataclass(frozen=True)
class Outcome:
    saving: float
    harm: str | None

    def __str__(self) -> str:
        return self.harm or f"{self.saving:.0%}"


@dataclass(frozen=True)
class Proof:
    outcome: Outcome
    faults: list[str]
    remarks: str


def prove(trial: Trial, workload: Workload) -> Proof:
    first, *later = results = trial.follow(workload.declared())
    tried = [*later, trial.run(results[-1].conf, MORE_INPUT)]
    harm, remarks = next(filter(None, (it.damage for it in [first, *tried])), None), []
    if not harm:
        slowdown, with_pauses = max(trial.slowdown(it, first) for it in tried)
        harm = "is slower" if slowdown > MOST_SLOWDOWN else None
        remarks.append(f"CPU at most {slowdown - 1:+.0%} ({with_pauses - 1:+.0%} with pauses)")
    faults = [harm] if harm else []
    if any(_grows(before.conf, after.conf) for before, after in pairwise(results)):
        faults.append("a size went back up")
    for count, (before, after) in enumerate(pairwise(results), start=1):
        if before.executors > after.executors and workload.shows_its_time:
            predicted = recommend("--min-runs=1", *(it.ran.log for it in results[:count]))
            error = predicted["jobs"][0]["after"]["seconds"] / after.log["seconds"] - 1
            remarks.append(f"{after.executors} of {before.executors} executors: time {error:+.0%}")
            faults += ["its time is mispredicted"] * (abs(error) > MOST_TIME_ERROR)
        if before.conf.get(IDLE_TIMEOUT) != after.conf.get(IDLE_TIMEOUT):
            change = after.core_hours / before.core_hours - 1
            remarks.append(f"idle for {after.conf[IDLE_TIMEOUT]}: core-hours {change:+.0%}")
            faults += ["a shorter idle timeout saved nothing"] * (change >= 0)
    if workload.starved:
        rounds = rounds_to_mend(trial, {**workload.declared(1), **workload.starved})
        remarks.append(f"mended in {rounds}")
        faults += [] if rounds else ["it was not starved, or is not mended"]
    return Proof(Outcome(saving(first.conf, results[-1].conf), harm), faults, ", ".join(remarks))


def rounds_to_mend(trial: Trial, starved: Conf) -> int | None:
    """The round from which no task fails."""
    finished = [it.damage != "fails" for it in trial.follow(starved, ROUNDS_TO_MEND)]
    return finished.index(True) if finished[-1] and finished == sorted(finished) else None


def time_error_with_half(trial: Trial) -> float:
    """For a job that does need its executors, whose time the report still predicts with fewer."""
    wide, narrow = trial.run({COUNT: "4"}), trial.run({COUNT: "2"})
    return float(wide.log["secondsByExecutors"]["2"] / narrow.log["seconds"] - 1)


def saving(before: Conf, after: Conf) -> float:
    return 1 - pod_mebibytes(after)["all"] / pod_mebibytes(before)["all"]


def _grows(before: Conf, after: Conf) -> bool:
    return any(size > pod_mebibytes(before)[pod] for pod, size in pod_mebibytes(after).items())

"""Follows the advice of `recommend` with real executors, beside other tools' formulas."""

import argparse
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.local_cluster import LocalCluster
from harness.spark import home_in
from sizing import baselines
from sizing.proof import MOST_TIME_ERROR, Outcome, Proof, prove, time_error_with_half
from sizing.trial import Trial
from sizing.workloads import HELD_OUT, WORKLOADS

LEAST_MEDIAN_SAVING = 0.4
OURS = "recommend"
ADVISERS = [OURS, *baselines.FORMULAS]

Row = dict[str, Outcome]


def print_row(name: str, *cells: object) -> None:
    print(f"{name:<26}" + "".join(f"{cell!s:<18}" for cell in cells).rstrip(), flush=True)


def try_workloads(
    cluster: LocalCluster, version: str, names: list[str]
) -> Iterator[tuple[str, Proof, Row]]:
    for workload in (it for it in WORKLOADS if it.name in names):
        name, trial = (
            f"{workload.name}{'*' * (workload in HELD_OUT)} on {version}",
            Trial(cluster, workload.name),
        )
        proof = prove(trial, workload)
        row = {OURS: proof.outcome} | baselines.outcomes(trial, workload.declared())
        print_row(name, *row.values(), proof.remarks)
        yield name, proof, row


def compare(rows: list[Row]) -> Iterator[str]:
    """Prints the totals, and gives the aims that they miss."""
    broken = {it: sum(row[it].harm is not None for row in rows) for it in ADVISERS}
    saved = {it: statistics.median(row[it].saving for row in rows) for it in ADVISERS}
    print_row("jobs harmed", *broken.values())
    print_row("median saving", *(f"{it:.0%}" for it in saved.values()))
    if saved[OURS] < LEAST_MEDIAN_SAVING:
        yield f"the median saving is under {LEAST_MEDIAN_SAVING:.0%}"
    for other in baselines.FORMULAS:
        if not broken[other] and saved[other] >= saved[OURS]:
            yield f"{other} harms none, and saves as much"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[it.name for it in WORKLOADS])
    parser.add_argument("--spark", nargs="+", choices=["3", "4"], default=["3", "4"])
    parser.add_argument("--keep", type=Path, help="a new folder, for every run's log and output")
    arguments = parser.parse_args()
    rows, faults = [], []
    print("What is saved of the pods' memory, or the harm. * is held out.")
    print_row("", *ADVISERS)
    with TemporaryDirectory() as folder:
        for major in arguments.spark:
            home = home_in(f"SPARK_{major}_HOME")
            cluster, version = (
                LocalCluster(home, (arguments.keep or Path(folder)) / major),
                home.parent.name,
            )
            for name, proof, row in try_workloads(cluster, version, arguments.only):
                rows.append(row)
                faults += [f"{name}: {fault}" for fault in proof.faults]
            error = time_error_with_half(Trial(cluster, "waves"))
            print(f"With half its executors, a busy job's time is predicted to {error:+.0%}.")
            faults += [f"waves on {version}: mispredicted"] * (abs(error) > MOST_TIME_ERROR)
    sys.exit("\n".join([*faults, *compare(rows)]) or None)


if __name__ == "__main__":
    main()

"""What became of the runs of the random harm test."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    """A run may have several."""

    FIXED = "fixed"
    WITHHELD = "withheld"
    LEFT_TO_PODS = "left to pods"
    FIXED_IN_PODS = "fixed in pods"
    REFUSED = "refused, remedied"
    NEEDS_ROOM = "refused, bound raised"
    # Replicas were denied, of a template that predates the policy and is over a preset's ratio.
    OVER_RATIO = "over a set ratio"
    # Filled values went through an update whose look-ups failed.
    KEPT_BLIND = "kept blind"
    # Pods were refused, of a template that Kueue counts and that was filled blind.
    KUEUE = "Kueue's exception"
    # Blind to quotas, a best-effort pod was filled, and a NotBestEffort quota then refused it.
    UNSEEN_QUOTA = "unseen quota"
    # Pods were refused, as they sometimes are without the policy.
    UNSTEADY = "unsteady anyway"
    HARMED = "harmed"


@dataclass(frozen=True)
class Fault:
    what: str
    seed: int
    reproduction: str


def table(runs):
    """A row for each preset, sighted and blind, and then for each sight."""
    by_preset, by_sight = defaultdict(list), defaultdict(list)
    for run in runs:
        by_preset[f"{run.view.preset}, {'blind' if run.view.is_blind else 'sighted'}"].append(run)
        by_sight[run.view.sight].append(run)
    lines = [" | ".join([" " * 22, " runs", *Outcome])]
    for name, some in [*sorted(by_preset.items()), *sorted(by_sight.items()), ("all", runs)]:
        counts = Counter(outcome for run in some for outcome in run.outcomes)
        cells = [f"{counts[outcome]:{len(outcome)}}" for outcome in Outcome]
        lines.append(" | ".join([f"{name:22}", f"{len(some):5}", *cells]))
    return "\n".join(lines)


def reproductions(faults):
    """The shortest of each kind of fault."""
    by_kind = defaultdict(list)
    for fault in faults:
        by_kind[fault.what].append(fault)
    return "\n\n".join(
        f"{what}, in seeds {sorted({it.seed for it in found})}:\n"
        + min((it.reproduction for it in found), key=len)
        for what, found in sorted(by_kind.items())
    )

"""Reads a denial as its user would, and says which sizes to change."""

import re

from harness.sizes import CORES, DAEMON, POOL

VARIABLE = f"{CORES}|{POOL}|{DAEMON}"
SIZE = rf"{VARIABLE}|(?:requests|limits)\.(?:cpu|memory)"
RULE = r"\[([a-z-]+)\] "
FOR_AN_ADMINISTRATOR = "Have .* raised"
FIGURE = r"\d+(?:\.\d+)?[A-Za-z]*"


class UnclearAdviceError(Exception):
    pass


class NoRoomError(Exception):
    """The advice is for an administrator, who is to raise the namespace's bounds."""


def is_denial(error):
    return "denied the request" in str(error)


def denying_rules(denial):
    return set(re.findall(RULE, denial))


def says_to_recreate(denial):
    return "and apply it again" in re.split(RULE, denial)[2]


def changes_for(denial, sizes, *, alternative, has_room):
    """Follows the first finding's first advice, or else its last: what comes after "or"."""
    findings = re.split(RULE, denial)[2::2]
    if not findings:
        raise UnclearAdviceError(denial)
    # The last sentence may only say why a larger size is not advised.
    finding = findings[0].partition(" Raised, ")[0].replace(", if that fits. Else: ", ", or ")
    problem, _, advice = finding.strip().removesuffix(".").rpartition(". ")
    choices = advice.split(", or ")
    if has_room:
        choices = [it for it in choices if not re.fullmatch(FOR_AN_ADMINISTRATOR, it)] or choices
    return _follow(choices[-1 if alternative else 0], problem, sizes)


def _follow(advice, problem, sizes):
    if re.match("[Ss]et |To get ", advice) and (
        pairs := re.findall(f"({SIZE})=({FIGURE})", advice)
    ):
        return dict(pairs)
    named = f"({SIZE}|the limit)( and the limit)? to ({FIGURE})"
    if re.match("[Rr]aise |[Ll]ower ", advice) and (moves := re.findall(named, advice)):
        changes = {}
        for name, and_limit, figure in moves:
            limit = "limits.memory" if figure.endswith("i") else "limits.cpu"
            changes[limit if name == "the limit" else name] = figure
            changes |= {limit: figure} if and_limit else {}
        return changes
    if removed := re.match(f"[Rr]emove ({SIZE})", advice):
        return {removed[1]: None}
    if re.fullmatch(f"have Spark use less|lower ({VARIABLE})", advice):
        name = re.search(VARIABLE, f"{advice} {problem}")
        if size := name and ({DAEMON: "1g"} | sizes).get(name[0]):
            return {name[0]: _halved(size)}
    if re.fullmatch(FOR_AN_ADMINISTRATOR, advice):
        raise NoRoomError
    raise UnclearAdviceError(advice)


def _halved(size):
    if size.isdigit():
        return str(max(int(size) // 2, 1))
    return f"{int(size[:-1]) * (1024 if size.endswith('g') else 1) // 2}m"

"""Seeded LimitRanges, quotas, standalone workloads and edits, with sizes that often collide."""

from collections import Counter
from dataclasses import dataclass

from harness import Json
from harness.manifests import manifest, pod, with_metadata, worker_container, workload
from harness.replicas import spell
from harness.resources import amounts
from harness.sizes import CORES, DAEMON, POOL, edited, sizes_of

LADDERS = {
    "cpu": ["100m", "250m", "500m", "1", "1500m", "2", "3", "4", "6", "8", "16"],
    "memory": [f"{size}Mi" for size in (128, 512, 768, 1024, 1536, 2048)]
    + [f"{size}Gi" for size in (3, 4, 6, 8, 12, 16, 32)],
}
VARIABLES = {
    CORES: ["1", "2", "3", "4", "8"],
    POOL: ["1g", "1536m", "2g", "3g", "4g", "6g", "12g"],
    DAEMON: ["512m", "1g", "2g"],
}
KUEUE = "kueue.x-k8s.io/queue-name"
PRIORITY_CLASS = "batch"
MASTER = ["/opt/spark/bin/spark-class", "org.apache.spark.deploy.master.Master"]


def chance(rng, probability):
    return rng.random() < probability


def random_limit_ranges(rng):
    count = rng.choices([0, 1, 2, 3], [20, 55, 20, 5])[0]
    ranges = []
    for index in range(count):
        types = rng.choices([["Container"], ["Pod"], ["Container", "Pod"]], [6, 2, 2])[0]
        limits = [_limit(rng, kind, is_first=index == 0) for kind in types]
        ranges.append(manifest("v1", "LimitRange", f"range-{index}", spec={"limits": limits}))
    return ranges


def _limit(rng, kind, is_first):
    limit = {"type": kind}
    odds = {"min": 0.3, "defaultRequest": 0.5, "default": 0.6, "max": 0.45}
    if kind == "Pod":
        odds |= {"defaultRequest": 0, "default": 0, "max": 0.6}
    for dimension, ladder in LADDERS.items():
        if chance(rng, 0.15 if is_first else 0.5):
            continue
        steps = sorted(rng.choices(range(len(ladder)), k=4))
        steps[0] = rng.randint(0, steps[0])
        steps[3] = rng.randint(steps[3], len(ladder) - 1)
        for (key, probability), step in zip(odds.items(), steps, strict=True):
            if chance(rng, probability):
                limit.setdefault(key, {})[dimension] = ladder[step]
        # The API server refuses a ratio that is over max / min.
        least, most = (amounts({"it": ladder[step]})["it"] for step in (steps[0], steps[3]))
        ratio = rng.choice([1, 1.5, 2, 4, 10])
        if chance(rng, 0.25) and ratio * least <= most:
            limit.setdefault("maxLimitRequestRatio", {})[dimension] = str(ratio)
    return limit


def _resources(rng, highest_step=None):
    """Each of CPU and memory has nothing, a request, a limit or both."""
    sizes = {}
    is_bare = chance(rng, 0.5)
    for dimension, ladder in LADDERS.items():
        steps = sorted(rng.choices(range(len(ladder[:highest_step])), k=2))
        for side, step in zip(["requests", "limits"], steps, strict=True):
            if not is_bare and chance(rng, 0.5):
                sizes.setdefault(side, {})[dimension] = ladder[step]
    return sizes


def random_workload(rng):
    is_worker = chance(rng, 0.8)
    odds = {CORES: 0.7, POOL: 0.7, DAEMON: 0.15} if is_worker else {DAEMON: 0.4}
    env = {name: rng.choice(VARIABLES[name]) for name in odds if chance(rng, odds[name])}
    container = worker_container(env, resources=_resources(rng))
    if not is_worker:
        container |= {"name": "master", "command": MASTER}

    kind = rng.choices(["StatefulSet", "Deployment", "Pod"], [5, 3, 2])[0]
    if kind == "Pod":
        made = pod(container, **({"activeDeadlineSeconds": 3600} if chance(rng, 0.2) else {}))
    else:
        made = workload(kind, container, replicas=rng.choice([1, 2, 2, 3]) if is_worker else 1)
        if chance(rng, 0.08):
            made = with_metadata(made, labels={KUEUE: "batch"})

    spec = made["spec"].get("template", made)["spec"]
    if chance(rng, 0.3):
        sidecar = {"name": "logs", "image": "logs", "resources": _resources(rng, highest_step=5)}
        spec["containers"].insert(rng.randint(0, 1), sidecar)
    if chance(rng, 0.12):
        init = {"name": "setup", "image": "setup", "resources": _resources(rng, highest_step=7)}
        spec["initContainers"] = [init | ({"restartPolicy": "Always"} if chance(rng, 0.5) else {})]
    if chance(rng, 0.15):
        spec["priorityClassName"] = PRIORITY_CLASS
    return made


def random_quotas(rng, created, replicas):
    """Quotas with room for that many of a pod, as the API server has defaulted it."""
    count = rng.choices([0, 1, 2], [35, 50, 15])[0]
    return [_quota(rng, f"quota-{index}", created, replicas) for index in range(count)]


def _quota(rng, name, created, replicas):
    scope, counts_the_pod = _scope(rng, created)
    containers = created["spec"]["containers"] + created["spec"].get("initContainers", [])
    hard, used = Counter(pods=20_000), Counter()
    for side in ["requests", "limits"]:
        for dimension, ladder in LADDERS.items():
            each = [amounts(it["resources"].get(side, {}))[dimension] for it in containers]
            # A quota refuses a pod that it counts, unless every container states what it bounds.
            if scope.get("scopes") == ["BestEffort"] or (counts_the_pod and not all(each)):
                continue
            if chance(rng, 0.6):
                key = (
                    dimension if side == "requests" and chance(rng, 0.2) else f"{side}.{dimension}"
                )
                step = amounts({key: rng.choice(ladder)})[key]
                used[key] = rng.choice([0, step])
                spare = step * rng.choice([0, 1, 1, replicas, 2 * replicas, 20])
                hard[key] = used[key] + replicas * sum(each) + spare
    hard, used = ({key: spell(key, it[key]) for key in hard} for it in (hard, used))
    return manifest(
        "v1",
        "ResourceQuota",
        name,
        spec={"hard": hard} | scope,
        status={"hard": hard, "used": used},
    )


def _scope(rng, created):
    """A quota's scope, and whether the pod is in it."""
    is_best_effort = created["status"]["qosClass"] == "BestEffort"
    is_terminating = "activeDeadlineSeconds" in created["spec"]
    has_class = "priorityClassName" in created["spec"]
    scopes = {
        "BestEffort": is_best_effort,
        "NotBestEffort": not is_best_effort,
        "Terminating": is_terminating,
        "NotTerminating": not is_terminating,
    }
    if chance(rng, 0.55):
        return {}, True
    if chance(rng, 0.3):
        operator = rng.choice(["In", "NotIn"])
        term = {"scopeName": "PriorityClass", "operator": operator, "values": [PRIORITY_CLASS]}
        return {"scopeSelector": {"matchExpressions": [term]}}, has_class == (operator == "In")
    name = rng.choice([*scopes, "NotBestEffort"])
    return {"scopes": [name]}, scopes[name]


@dataclass(frozen=True)
class Edit:
    changes: Json
    # As `kubectl edit` sends it. Otherwise the manifest is sent, without what the policy filled.
    is_in_place: bool

    @property
    def is_resize(self):
        return bool(self.changes.keys() - {"image"})

    def __str__(self):
        how = "kubectl edit" if self.is_in_place else "kubectl replace"
        return f"{how} with {self.changes or 'no change'}"


def random_edits(rng, made):
    edits = []
    for index in range(0 if made["kind"] == "Pod" else rng.choice([1, 1, 2])):
        stated = sizes_of(made)
        what = rng.choices(["nothing", "image", "size"], [1, 2, 3 if stated else 0])[0]
        changes = {"image": f"spark:{index}"} if what == "image" else {}
        if what == "size":
            name = rng.choice(sorted(stated))
            values = VARIABLES.get(name) or LADDERS[name.partition(".")[2]]
            near = values.index(stated[name])
            others = values[max(near - 2, 0) : near] + values[near + 1 : near + 3]
            changes = {name: rng.choice(others)}
        edits.append(Edit(changes, is_in_place=bool(changes) and chance(rng, 0.5)))
        made = edited(made, changes)
    return edits

"""The chart refuses all settings that the module would, so that none can stop a PolicyServer."""

import copy
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from harness import MODULE, ROOT, chart, kustomize

DEFAULTS = kustomize.shipped()[0]["spec"]["settings"]
RULES = [
    question
    for question in yaml.safe_load((ROOT / "questions-ui.yml").read_text())["questions"]
    if question["variable"].startswith("rules.")
]
WRONG_TYPES = [True, "text", 7, [], {"key": 1}]
NUMBERS = [-1, 0, 1e-7, 0.0001, 0.5, 1, 2.5, 11, 1e7, 1e19]
TEXTS = [
    "",
    "0",
    "-1",
    "4",
    "500m",
    "0.0001",
    "1.5",
    "4g",
    "4GB",
    "512Ki",
    "512Mi",
    "1.5Gi",
    "9Ei",
    " 4",
]
# Each kind of value that the schema defines, at one place.
TRIED = {
    ("ceilings", "pod", "cpu"): NUMBERS + TEXTS,
    ("ceilings", "application", "memory"): NUMBERS + TEXTS,
    ("ceilings", "application", "executors"): NUMBERS + TEXTS,
    ("ceilings", "cluster", "resources", "example.com/gpu"): NUMBERS + TEXTS,
    ("ceilings", "pod", "resources"): [
        {name: 1} for name in ["cpu", "gpu", "a/b/c", "hugepages-2Mi"]
    ],
    ("standalone", "defaultWorker", "cores"): NUMBERS + TEXTS,
    ("standalone", "executorMemory"): TEXTS,
    ("headroom", "minimum"): [0, *TEXTS],
    ("headroom", "factor"): NUMBERS,
    ("oversubscription", "maxCpuRatio"): NUMBERS,
    ("dynamicAllocation", "reserveAnnotations"): [[""], ["a b"], [1], [None]],
    ("capacity", "serviceAccount"): ["a", "a/", "a/b", "a/b/c"],
    ("capacity", "nodes"): [[{}], [{"cpu": None}], [{"cpu": 0}], [{"gpu": 1}], [None]],
    ("profiles",): [
        [{"name": "a"}],
        [{"name": "a", "namespaces": []}],
        [{"name": "", "namespaces": ["a"]}],
        [{"name": "a", "namespaces": ["A_"]}],
        [{"name": "a", "namespaces": ["a"]}] * 2,
        [{"name": "a", "namespaceLabels": {"a": "b"}}],
        *[
            [{"name": "a", "namespaces": ["a"], "settings": settings}]
            for settings in [
                {"mutate": True},
                {"lookups": True},
                {"monitor": True},
                {"patchApplications": True},
                {"profiles": []},
                {"capacity": {"quotas": True}},
                {"rules": {"celing": "deny"}},
            ]
        ],
    ],
}


def overlaid(section, top_level, in_profile):
    """A ceiling on these numbered resources, under a profile with those."""

    def ceilings(numbers):
        return {"ceilings": {section: {"resources": {f"a/r{it}": 1 for it in numbers}}}}

    profile = {"name": "a", "namespaces": ["a"], "settings": ceilings(in_profile)}
    return ceilings(top_level) | {"profiles": [profile]}


# As people write them. The schema may be stricter than the module, but not about these.
USUAL = [
    DEFAULTS,
    overlaid("pod", range(32), [0]),
    {"rules": {rule["label"]: rule["options"][0] for rule in RULES}},
    {"rules": {rule["label"]: "fix" for rule in RULES if "fix" in rule["options"]}},
    {"ceilings": {"pod": {"cpu": "500m", "memory": "1.5Gi", "resources": {"nvidia.com/gpu": 0}}}},
    {"ceilings": {"application": {"cpu": 2.5, "memory": "2Ti", "executors": "200"}}},
    {"headroom": {"factor": 0, "nonJvmFactor": 0.4, "minimum": 0}},
    {"capacity": {"nodes": [{"cpu": 15, "memory": "58G", "nvidia.com/gpu": "1"}]}},
    {
        "lookups": True,
        "profiles": [
            {
                "name": "a",
                "namespaces": ["ml-*"],
                "namespaceLabels": {"a/b": "c"},
                "settings": {"enforce": None},
            }
        ],
    },
]


def paths(settings, above=()):
    for key, value in settings.items():
        yield (*above, key)
        if isinstance(value, dict):
            yield from paths(value, (*above, key))


def nested(path, value):
    return nested(path[:-1], {path[-1]: copy.deepcopy(value)}) if path else value


def candidates():
    for path in paths(DEFAULTS):
        yield nested((*path[:-1], path[-1] + "x"), 1)
        yield from (nested(path, value) for value in WRONG_TYPES)
    for path, values in TRIED.items():
        yield from (nested(path, value) for value in values)
    yield {"lookups": False, "capacity": {"quotas": True}}
    yield {"lookups": False, "profiles": [{"name": "a", "namespaceLabels": {"a": "b"}}]}
    for section in ("pod", "application", "cluster"):
        yield overlaid(section, range(20), range(20, 33))
    for rule in RULES:
        yield {"rules": {rule["label"]: "fix"}}


def installed_settings(values):
    try:
        resources = chart.template(values)
    except RuntimeError as refusal:
        # Any other failure would be a fault in a template, with a message that helps nobody.
        if "schema(s)" not in str(refusal) and "): settings" not in str(refusal):
            raise
        return None
    (policy,) = chart.policies_in(resources).values()
    return policy["spec"]["settings"]


@pytest.fixture(scope="module")
def refusal():
    """Why the module refuses some settings, if it does."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [os.environ["POLICY_RUNNER"], MODULE], stdin=pipe, stdout=pipe, text=True
    ) as runner:

        def refusal(settings):
            print(
                json.dumps({"function": "validate_settings", "payload": settings}),
                file=runner.stdin,
                flush=True,
            )
            return json.loads(runner.stdout.readline())["result"].get("message")

        yield refusal


def test_the_module_accepts_whatever_the_chart_installs(refusal):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(installed_settings, ({"settings": it} for it in candidates())))

    installed = [settings for settings in results if settings is not None]
    assert [(it, message) for it in installed if (message := refusal(it))] == []
    assert 0 < len(installed) < len(results) / 2


@pytest.mark.parametrize("settings", USUAL)
def test_the_chart_installs_settings_as_people_write_them(refusal, settings):
    installed = installed_settings({"settings": settings})

    assert installed is not None
    assert refusal(installed) is None


@pytest.mark.parametrize("preset", ["safe", "default", "strict", "reserved"])
def test_the_module_accepts_each_preset(refusal, preset):
    assert refusal(installed_settings({"preset": preset})) is None


def test_a_refusal_names_the_mistyped_key():
    with pytest.raises(RuntimeError, match=r"(?s)ceilings.*aplication"):
        chart.template({"settings": {"ceilings": {"aplication": {"cpu": 4}}}})

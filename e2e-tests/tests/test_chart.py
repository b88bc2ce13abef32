"""What real Helm makes of the chart, and that the files in deploy/ say the same."""

import json

import pytest
import yaml

from harness import chart, kustomize
from harness.chart import INTEGRATIONS, policies_in, template

EVERYTHING = {"integrations": dict.fromkeys(INTEGRATIONS, True)}
BY_LABEL = [{"name": "a", "namespaceLabels": {"tier": "batch"}}]
REPAIRS = {"repairConf": True, "rules": {"ceiling": "fix", "queue-undercount": "fix"}}
LOOKUPS = {"lookups": True, "profiles": BY_LABEL}
CAPACITY = LOOKUPS | {"capacity": {"queues": True, "quotas": True}}
VOLCANO = "--api-versions=scheduling.volcano.sh/v1beta1"


def names(resources):
    return {name.removeprefix("spark-sizing-") for name in policies_in(resources)}


def grants(resources):
    rules = [rule for it in resources if it["kind"] == "ClusterRole" for rule in it["rules"]]
    return {
        f"{verb} {resource}.{group}".rstrip(".")
        for rule in rules
        for group in rule["apiGroups"]
        for resource in rule["resources"]
        for verb in rule["verbs"]
    }


def behaviours(resources):
    """For each request, what the policies that get it are told, whatever they are called."""
    found = {}
    for policy in policies_in(resources).values():
        spec = policy["spec"]
        told = {
            key: spec.get(key)
            for key in [
                "module",
                "mode",
                "failurePolicy",
                "namespaceSelector",
                "timeoutEvalSeconds",
                "matchConditions",
            ]
        }
        told["matchConditions"] = {
            it["name"]: it["expression"] for it in told["matchConditions"] or []
        }
        told["contextAwareResources"] = sorted(
            map(json.dumps, spec.get("contextAwareResources", []))
        )
        for rule in spec["rules"]:
            for resource in rule["resources"]:
                request = json.dumps(
                    [rule["apiGroups"], rule["apiVersions"], resource, rule["operations"]]
                )
                key = (request, spec["mutating"], spec["settings"].get("mutate", True))
                assert key not in found
                found[key] = told
    return found


def test_the_chart_passes_helms_linter():
    assert "0 chart(s) failed" in chart.helm(
        "lint", "--strict", chart.CHART, values={"module": chart.MODULE_ADDRESS}
    )


def test_the_module_must_be_named():
    with pytest.raises(RuntimeError, match="module is required"):
        template({"module": ""})


@pytest.mark.parametrize(
    ("flags", "integrations", "added"),
    [
        ([], {}, set()),
        ([VOLCANO], {}, {"volcano-fix"}),
        ([VOLCANO], {"volcano": False}, set()),
        ([], {"apache": True}, {"apache-application-check", "apache-cluster-check"}),
        (
            ["--api-versions=sparkoperator.k8s.io/v1beta2/SparkApplication"],
            {},
            {"kubeflow-application-check"},
        ),
    ],
)
def test_each_crd_that_the_cluster_has_gets_a_policy(flags, integrations, added):
    assert names(template({"integrations": integrations}, *flags)) == {"built-in-fix", *added}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, set()),
        ({"lookups": True}, {"get configmaps", "get pods", "get podgroups.scheduling.volcano.sh"}),
        (
            LOOKUPS,
            {"get configmaps", "get pods", "get podgroups.scheduling.volcano.sh", "get namespaces"},
        ),
        (
            {
                "lookups": True,
                "profiles": [
                    {"name": "a", "namespaces": ["a"], "settings": {"capacity": {"queues": True}}}
                ],
            },
            {
                "get configmaps",
                "get pods",
                "get podgroups.scheduling.volcano.sh",
                "get queues.scheduling.volcano.sh",
            },
        ),
    ],
    ids=["none", "lookups", "labels", "queues-in-a-profile"],
)
def test_only_what_the_settings_need_is_granted(settings, expected):
    resources = template({"settings": settings}, VOLCANO)

    assert grants(resources) == expected
    for policy in policies_in(resources).values():
        spec = policy["spec"]
        assert len(spec.get("contextAwareResources", [])) == len(expected)
        assert spec.get("timeoutEvalSeconds") == (8 if expected else None)


@pytest.mark.parametrize(
    ("settings", "mutating"),
    [
        ({}, {"built-in-fix"}),
        ({"mutate": False, "repairConf": True}, set()),
        ({"repairConf": True}, {"built-in-fix", "apache-application-fix"}),
        (
            {"profiles": [{"name": "a", "namespaces": ["a"], "settings": {"repairConf": True}}]},
            {"built-in-fix", "apache-application-fix"},
        ),
    ],
)
def test_a_policy_is_mutating_if_its_settings_can_patch(settings, mutating):
    resources = template({"settings": settings, "integrations": {"apache": True}})

    assert names([it for it in resources if it["spec"]["mutating"]]) == mutating


def test_settings_go_over_the_preset():
    mine = {
        "rules": {"size-hidden": "warn", "gang-unsized": None},
        "oversubscription": {"maxCpuRatio": 4},
    }
    expected = yaml.safe_load((chart.CHART / "presets/strict.yaml").read_text())
    expected["rules"]["size-hidden"] = "warn"
    del expected["rules"]["gang-unsized"]
    expected["oversubscription"]["maxCpuRatio"] = 4

    (policy,) = policies_in(template({"preset": "strict", "settings": mine})).values()

    assert policy["spec"]["settings"] == expected


@pytest.mark.parametrize("preset", ["safe", "strict", "reserved"])
def test_an_empty_section_keeps_the_presets(preset):
    emptied = template({"preset": preset, "settings": {"rules": None}})

    assert emptied == template({"preset": preset})


def test_a_null_in_a_profile_reaches_the_module():
    profiles = [
        {"name": "a", "namespaces": ["a"], "settings": {"ceilings": {"pod": {"cpu": None}}}}
    ]

    (policy,) = template({"settings": {"ceilings": {"pod": {"cpu": 4}}, "profiles": profiles}})

    assert policy["spec"]["settings"]["profiles"] == profiles


def test_a_selectors_labels_become_expressions_which_kubewarden_keeps():
    (policy,) = template({"namespaceSelector": {"matchLabels": {"spark": "on"}}})

    selector = policy["spec"]["namespaceSelector"]
    assert list(selector) == ["matchExpressions"]
    assert selector["matchExpressions"][1:] == [
        {"key": "spark", "operator": "In", "values": ["on"]}
    ]


@pytest.mark.parametrize(
    ("components", "settings"),
    [("", {}), ("|lookups", LOOKUPS), ("|lookups|capacity-.*", CAPACITY), ("|repairs", REPAIRS)],
    ids=["plain", "lookups", "capacity", "repairs"],
)
def test_the_files_install_what_the_chart_does(tmp_path, components, settings):
    files = list(yaml.safe_load_all(kustomize.rendered(tmp_path, rf".*\.yaml{components}")))

    charted = template(EVERYTHING | {"twin": True, "settings": settings})

    assert behaviours(charted) == behaviours(files)
    assert grants(charted) == grants(files)

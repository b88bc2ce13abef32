"""What real Helm makes of the chart, and that the files in deploy/ say the same."""

import json

import pytest
import yaml

from harness import chart, kustomize
from harness.chart import INTEGRATIONS, policies_in, template

EVERYTHING = {"integrations": dict.fromkeys(INTEGRATIONS, True)}
BY_LABEL = [{"name": "a", "namespaceLabels": {"tier": "batch"}}]
REPAIRS = {"repairConf": True, "rules": {"ceiling": "fix", "queue-undercount": "fix"}}
LOOKUPS = {"profiles": BY_LABEL}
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
        told["annotations"] = policy["metadata"]["annotations"]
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
                key = (request, spec["settings"].get("mutate", True))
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
        ([], {"apache": True}, {"apache-application-fix", "apache-cluster-check"}),
        (
            ["--api-versions=sparkoperator.k8s.io/v1beta2/SparkApplication"],
            {},
            {"kubeflow-application-fix"},
        ),
        (["--api-versions=scheduling.k8s.io/v1alpha2/PodGroup"], {}, {"kubernetes-podgroup-check"}),
        (
            ["--api-versions=scheduling.k8s.io/v1beta1/PodGroup"],
            {},
            {"kubernetes-podgroup-v1beta1-check"},
        ),
    ],
)
def test_each_crd_that_the_cluster_has_gets_a_policy(flags, integrations, added):
    assert names(template({"integrations": integrations}, *flags)) == {"built-in-fix", *added}


LISTS = {
    f"{verb} {it}"
    for verb in ["get", "list", "watch"]
    for it in ["limitranges", "pods", "resourcequotas"]
}
USUAL_GRANTS = LISTS | {
    "create subjectaccessreviews.authorization.k8s.io",
    "get configmaps",
    "get namespaces",
    "get deployments.apps",
    "get statefulsets.apps",
    "get podgroups.scheduling.volcano.sh",
    "get queues.scheduling.volcano.sh",
}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"lookups": False}, set()),
        ({}, USUAL_GRANTS),
        ({"lookups": None}, USUAL_GRANTS),
        (LOOKUPS, USUAL_GRANTS),
        (
            {
                "profiles": [
                    {"name": "a", "namespaces": ["a"], "settings": {"capacity": {"queues": True}}}
                ],
            },
            USUAL_GRANTS | {"get localqueues.kueue.x-k8s.io", "get clusterqueues.kueue.x-k8s.io"},
        ),
    ],
    ids=["off", "default", "null", "labels", "queues-in-a-profile"],
)
def test_only_what_the_settings_need_is_granted(settings, expected):
    resources = template({"settings": settings}, VOLCANO, "--api-versions=kueue.x-k8s.io/v1beta2")

    assert grants(resources) == expected | {"list podgroups.scheduling.volcano.sh"}
    for policy in policies_in(resources).values():
        spec = policy["spec"]
        gets = [grant for grant in expected if grant.startswith("get ")]
        assert len(spec.get("contextAwareResources", [])) == len(gets)
        assert spec.get("timeoutEvalSeconds") == (10 if expected else None)


@pytest.mark.parametrize(
    "settings",
    [
        {"capacity": {"serviceAccount": "c/d"}},
        {"profiles": [{"name": "a", "namespaces": ["a"], "settings": {"capacity": None}}]},
    ],
    ids=["stated", "reset-in-a-profile"],
)
def test_the_account_that_is_checked_must_be_the_one_that_is_granted(settings):
    with pytest.raises(RuntimeError, match=r"capacity\.serviceAccount: .* runs as a/b"):
        template({"policyServer": {"serviceAccount": "a/b"}, "settings": settings})


@pytest.mark.parametrize("mode", ["protect", "monitor"])
def test_every_policy_is_told_of_monitor_mode(tmp_path, mode):
    files = list(yaml.safe_load_all(kustomize.rendered(tmp_path, ".*", mode=mode)))
    stale = {"monitor": mode != "monitor"}

    charted = template(EVERYTHING | {"twin": True, "mode": mode, "settings": stale})

    for resources in (files, charted):
        specs = [policy["spec"] for policy in policies_in(resources).values()]
        told = {(it["mode"], it["settings"].get("monitor", False)) for it in specs}
        assert told == {(mode, mode == "monitor")}


@pytest.mark.parametrize(
    "values",
    [
        {"settings": {"mutate": False}},
        {"settings": {"repairConf": True}},
        {"settings": {"lookups": False}},
        {"preset": "reserved"},
        {"keepRepairs": False},
    ],
)
def test_no_setting_renames_a_policy_but_each_renames_what_the_wait_watches(values):
    def rendered(values):
        resources = template(
            EVERYTHING | values,
            "--api-versions=policies.kubewarden.io/v1/ClusterAdmissionPolicyGroup",
        )
        (marker,) = [it["metadata"]["name"] for it in resources if it["kind"].endswith("Group")]
        return {name: it["spec"]["mutating"] for name, it in policies_in(resources).items()}, marker

    (policies, marker), (usual_policies, usual_marker) = rendered(values), rendered({})

    assert policies == usual_policies
    assert marker != usual_marker == rendered({})[1]


@pytest.mark.parametrize(
    ("values", "account"),
    [
        ({}, "kubewarden/audit-scanner"),
        ({"policyServer": {"serviceAccount": "rancher/server"}}, "rancher/audit-scanner"),
        ({"auditScanner": {"serviceAccount": "a/b"}}, "a/b"),
        ({"backgroundAudit": False}, None),
    ],
)
def test_the_scanner_may_list_what_is_audited(values, account):
    bindings = [it for it in template(values, VOLCANO) if it["kind"] == "ClusterRoleBinding"]

    auditors = [it["subjects"][0] for it in bindings if it["metadata"]["name"].endswith("auditor")]
    assert [f"{it['namespace']}/{it['name']}" for it in auditors] == ([account] if account else [])


@pytest.mark.parametrize(
    "expression",
    [
        {"operator": "In"},
        {"operator": "NotIn", "values": []},
        {"operator": "Exists", "values": ["a"]},
        {"operator": "In", "values": ["a b"]},
    ],
)
def test_a_selector_that_kubernetes_would_refuse_is_refused(expression):
    with pytest.raises(RuntimeError, match="objectSelector"):
        template({"objectSelector": {"matchExpressions": [{"key": "team"} | expression]}})


def test_settings_go_over_the_preset():
    mine = {
        "rules": {"size-hidden": "warn", "gang-unsized": None},
        "oversubscription": {"maxCpuRatio": 4},
    }
    expected = yaml.safe_load((chart.CHART / "presets/strict.yaml").read_text())
    expected["rules"]["size-hidden"] = "warn"
    del expected["rules"]["gang-unsized"]
    expected["oversubscription"]["maxCpuRatio"] = 4

    policy = chart.only_policy({"preset": "strict", "settings": mine})

    assert policy["spec"]["settings"] == expected


@pytest.mark.parametrize("preset", ["safe", "strict", "reserved"])
def test_an_empty_section_keeps_the_presets(preset):
    emptied = template({"preset": preset, "settings": {"rules": None}})

    assert emptied == template({"preset": preset})


def test_a_null_in_a_profile_reaches_the_module():
    profiles = [
        {"name": "a", "namespaces": ["a"], "settings": {"ceilings": {"pod": {"cpu": None}}}}
    ]

    policy = chart.only_policy(
        {"settings": {"ceilings": {"pod": {"cpu": 4}}, "profiles": profiles}}
    )

    assert policy["spec"]["settings"]["profiles"] == profiles


def test_a_selectors_labels_become_expressions_which_kubewarden_keeps():
    policy = chart.only_policy({"namespaceSelector": {"matchLabels": {"spark": "on"}}})

    selector = policy["spec"]["namespaceSelector"]
    assert list(selector) == ["matchExpressions"]
    assert selector["matchExpressions"][1:] == [
        {"key": "spark", "operator": "In", "values": ["on"]}
    ]


@pytest.mark.parametrize(
    ("components", "settings"),
    [
        ("", LOOKUPS),
        ("|lookups", LOOKUPS),
        ("|capacity-.*", CAPACITY),
        ("|lookups|capacity-.*", CAPACITY),
        ("|repairs", LOOKUPS | REPAIRS),
    ],
    ids=["plain", "lookups", "capacity", "lookups-and-capacity", "repairs"],
)
def test_the_files_install_what_the_chart_does(tmp_path, components, settings):
    files = list(yaml.safe_load_all(kustomize.rendered(tmp_path, rf".*\.yaml{components}")))

    charted = template(EVERYTHING | {"twin": True, "settings": settings})

    assert behaviours(charted) == behaviours(files)
    assert grants(charted) == grants(files)

"""deploy/repairs, as real kustomize renders it with each choice of the other files."""

import os

import pytest
import yaml

from harness import ROOT
from harness.chart import policies_in
from harness.kustomize import rendered
from harness.processes import run

KUBEFLOW = {f"spark-sizing-kubeflow-{kind}" for kind in ["application", "schedule", "connect"]}
APACHE = {"spark-sizing-apache-application"}
FIXES = {"ceiling": "fix", "queue-undercount": "fix"}
SITES = {
    "alone": ("repairs", set()),
    "kubeflow": ("kubeflow-operator.yaml|repairs", KUBEFLOW),
    "apache": ("apache-operator.yaml|volcano.yaml|lookups|repairs", APACHE),
    "everything": (".*", KUBEFLOW | APACHE),
}


def policies(text):
    return policies_in(list(yaml.safe_load_all(text)))


def check(policy_text):
    command = [os.environ["SPARK_SIZING"], "check", "--policy", "-", ROOT / "policy.yaml"]
    return run(command, stdin=policy_text)


@pytest.mark.parametrize(("optional", "replaced"), SITES.values(), ids=SITES)
def test_only_the_settings_and_the_applications_policies_change(tmp_path, optional, replaced):
    expected = policies(rendered(tmp_path, f"(?!repairs)(?:{optional})"))
    for policy in expected.values():
        policy["spec"]["settings"] |= {"repairConf": True, "rules": FIXES}
    for name in replaced:
        policy = expected[f"{name}-repair"] = expected.pop(name)
        policy["metadata"] |= {"name": f"{name}-repair", "labels": {"spark-sizing/repairs": "true"}}
        policy["spec"]["mutating"] = True

    text = rendered(tmp_path, optional)

    assert policies(text) == expected
    check(text)


def test_a_sites_settings_go_over_the_components(tmp_path):
    settings = {"repairConf": False, "rules": {"missing-limits": "fix"}}

    text = rendered(tmp_path, ".*", settings)

    for name, policy in policies(text).items():
        merged = policy["spec"]["settings"]
        assert merged["repairConf"] is False, name
        assert merged["rules"] == FIXES | {"missing-limits": "fix"}, name
    check(text)


def test_the_same_settings_without_the_component_are_refused(tmp_path):
    settings = {"repairConf": True, "rules": {"ceiling": "fix"}}

    with pytest.raises(RuntimeError, match=r"spec\.mutating of .*-application"):
        check(rendered(tmp_path, r".*\.yaml", settings))

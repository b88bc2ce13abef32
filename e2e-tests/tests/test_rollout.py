"""Monitor mode and the validate-only twin, as the docs describe them."""

import pytest

from harness.api import ApiError
from harness.manifests import container_of, declared_group, pod, rules_in, sized_worker, workload


def test_monitor_mode_reports_a_fix_without_making_it(namespace):
    stored = namespace("monitor").create(pod(sized_worker("8", "8g")))

    assert container_of(stored.object)["resources"] == {}
    assert rules_in(stored.warnings) == {"missing-requests"}


def test_monitor_mode_stores_what_would_be_denied(namespace):
    worker = pod(sized_worker("2", "8g", resources={"limits": {"cpu": "2", "memory": "4Gi"}}))

    assert namespace("monitor").create(worker).object["metadata"]["uid"]
    with pytest.raises(ApiError, match=r"\[memory-over-limit\]") as denial:
        namespace("default").create(worker)
    assert denial.value.code == 400


@pytest.mark.parametrize(
    ("resource", "change"),
    [
        (pod(sized_worker("8", "8g")), r"\[missing-requests\].*12672Mi"),
        (workload("StatefulSet", sized_worker("8", "8g")), r"\[missing-requests\].*12672Mi"),
        (declared_group("spark.executor.instances 1"), r"\[reservation-too-small\].*2816Mi"),
    ],
    ids=["Pod", "StatefulSet", "PodGroup"],
)
def test_the_twin_denies_what_was_not_fixed_and_admits_what_was(namespace, resource, change):
    alone = namespace("twin-alone")
    fixed = namespace("default").create(resource, dry_run=True).object
    fixed["metadata"]["namespace"] = alone.namespace

    with pytest.raises(ApiError, match=f"(?s){change}"):
        alone.create(resource)
    assert alone.create(fixed, dry_run=True).object["spec"] == fixed["spec"]

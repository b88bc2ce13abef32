"""`helm install` in the real cluster, and the step that takes a site there from deploy/'s files."""

import shlex

import pytest
import yaml

from harness import chart, kustomize
from harness.control_plane import define
from harness.manifests import container_of, listing, manifest, sized_worker, workload
from harness.processes import wait_for
from harness.site import KINDS, Site

CEILING = {"ceilings": {"application": {"cpu": 21}}}
REPAIRS = CEILING | {"repairConf": True, "rules": {"ceiling": "fix"}}
WORKERS = workload(
    "StatefulSet", sized_worker("8", "8g"), replicas=2, podManagementPolicy="Parallel"
)
APPLICATION = manifest(
    "sparkoperator.k8s.io/v1beta2",
    "SparkApplication",
    "etl",
    spec={
        "type": "Scala",
        "driver": {"cores": 1},
        "executor": {"cores": 2},
        "dynamicAllocation": {"enabled": True},
    },
)


@pytest.fixture
def site(cluster, hosting):
    define(cluster, KINDS)
    site = Site(hosting)
    yield site
    site.helm("uninstall", "spark-sizing")
    assert site.policies() == {}


def test_one_command_installs_a_policy_for_each_crd(site, namespace):
    site.helm("install", "spark-sizing", chart.CHART, f"--set=module={site.hosting.registry.uri}")

    assert {name.removeprefix("spark-sizing-") for name in site.policies()} == {
        *["built-in-fix", "volcano-fix", "coscheduling-fix"],
        *[f"kubeflow-{kind}-fix" for kind in ["application", "schedule", "connect"]],
        *["apache-application-fix", "apache-cluster-check"],
    }
    with site.reconciled():
        stored = namespace("site").create(WORKERS, dry_run=True).object
    assert container_of(stored)["resources"] == {"requests": {"cpu": "8", "memory": "12672Mi"}}


def test_the_published_chart_knows_the_published_module(site, registry):
    site.helm("install", "spark-sizing", registry.chart, "--plain-http")

    assert {policy["spec"]["module"] for policy in site.policies().values()} == {registry.uri}


def test_a_replaced_policy_stays_until_its_successor_is_active_and_helm_has_forgotten_it(
    site, tmp_path
):
    replaced = "spark-sizing-kubeflow-application-check"
    module = f"--set=module={site.hosting.registry.uri}"
    site.helm("install", "spark-sizing", chart.released("c8e4d82", tmp_path), module)

    for _ in range(11):
        notes = site.install(settings=REPAIRS)
    kept = site.policies()[replaced]["spec"]
    assert (kept["mutating"], kept["settings"]) == (False, REPAIRS | {"patchApplications": False})
    assert f" {replaced} " in notes.partition("kubectl delete")[2]

    with site.reconciled():
        site.install(settings=REPAIRS)
    assert replaced not in site.policies()


def test_a_twin_goes_at_once(site):
    site.install(twin=True)
    with site.reconciled():
        site.install(twin=False)

    assert "spark-sizing-built-in-check" not in site.policies()


def test_a_site_moves_from_the_files_to_the_chart_and_nothing_rolls(site, namespace, tmp_path):
    api = namespace("site")
    optional = r"volcano\.yaml|kubeflow-operator\.yaml|validate-only/built-in\.yaml|lookups|repairs"
    files = yaml.safe_load_all(kustomize.rendered(tmp_path, optional, CEILING))
    site.admin.kubectl("apply", manifest=listing(list(files)))

    def state_after_a_sync():
        api.kubectl("apply", manifest=listing([WORKERS, APPLICATION]))
        stored = [
            api.get(it["kind"], it["metadata"]["name"], it["apiVersion"])
            for it in (WORKERS, APPLICATION)
        ]
        wait_for("the workers", lambda: len(api.list("Pod")) == 2)
        return {
            "specs": [(it["spec"], it["metadata"]["generation"]) for it in stored],
            "pods": [pod["metadata"]["uid"] for pod in api.list("Pod")],
            "revisions": len(api.list("ControllerRevision")),
        }

    with site.reconciled():
        before = state_after_a_sync()
    (workers, _), (application, _) = before["specs"]
    assert workers["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"] == "8"
    assert application["dynamicAllocation"]["maxExecutors"] == 10

    notes = site.install(settings=REPAIRS)
    with site.reconciled():
        assert state_after_a_sync() == before
        for line in notes.splitlines():
            if line.startswith("  kubectl "):
                site.admin.kubectl(*shlex.split(line)[1:])

    assert all(name.endswith(("-fix", "-check")) for name in site.policies())
    assert site.mutating("statefulsets") == ["spark-sizing-built-in-fix"]
    assert "spark-sizing-lookups " not in site.admin.kubectl("get", "clusterroles")
    with site.reconciled():
        assert state_after_a_sync() == before

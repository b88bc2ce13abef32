"""Each install with only its own grants, or with fewer. The other tests' cluster has them all."""

import json
import os
import re
import shlex

import pytest
import yaml

from harness import ROOT, chart, kustomize, volcano, webhooks
from harness.control_plane import control_plane, define
from harness.hosting import Hosting, new_namespace
from harness.jobs import conf_text
from harness.manifests import (
    VOLCANO,
    container_of,
    listing,
    manifest,
    owner_reference,
    pod,
    pod_group,
    sized_worker,
    with_metadata,
    worker_container,
    workload,
)
from harness.processes import wait_for
from harness.resources import amounts
from harness.site import GROUP, KINDS, POLICIES, PROFILE, Site

RBAC = "rbac.authorization.k8s.io"
USUAL, RANCHERS = "kubewarden", "cattle-kubewarden-system"
# What Kubewarden's own chart grants its PolicyServer, of the kinds that the policy reads.
KUBEWARDENS_RULES = [
    {"apiGroups": [""], "resources": ["namespaces", "pods"], "verbs": ["get", "list", "watch"]},
    {
        "apiGroups": ["authorization.k8s.io"],
        "resources": ["subjectaccessreviews"],
        "verbs": ["create"],
    },
]

APPLICATION = manifest(
    "sparkoperator.k8s.io/v1beta2",
    "SparkApplication",
    "etl",
    spec={
        "type": "Scala",
        "mode": "cluster",
        "sparkVersion": "4.3.0",
        "batchScheduler": "volcano",
        "driver": {"memory": "512m"},
        "executor": {"memory": "512m", "instances": 2},
    },
)
TWO_BYTES = {"cpu": "3", "memory": "1536m"}
SPARK_ENV = manifest(
    "v1",
    "ConfigMap",
    "conf",
    data={"spark-env.sh": "export SPARK_WORKER_CORES=2\nexport SPARK_WORKER_MEMORY=2g\n"},
)
MOUNTING = pod(
    worker_container(volumeMounts=[{"name": "conf", "mountPath": "/opt/spark/conf"}]),
    volumes=[{"name": "conf", "configMap": {"name": "conf"}}],
)
WORKERS = workload("StatefulSet", container_of(MOUNTING))
WORKERS["spec"]["template"]["spec"] = MOUNTING["spec"]
SIZED = sized_worker("2", "2g")

RESERVED = yaml.safe_load((chart.CHART / "presets/reserved.yaml").read_text())
STRICTEST = {
    "preset": "strict",
    "twin": True,
    "settings": RESERVED | {"capacity": {"queues": True, "quotas": True}},
}


@pytest.fixture(scope="module")
def own_hosting(tmp_path_factory, tls, registry):
    with control_plane(tmp_path_factory.mktemp("own-control-plane"), tls) as plane:
        define(plane.admin, [*KINDS, volcano.QUEUE])
        for name in (USUAL, RANCHERS, "tenant"):
            plane.admin.create(manifest("v1", "Namespace", name))
        for name, capability in {"default": {}, "small": {"memory": "2Gi"}}.items():
            plane.admin.create(manifest(VOLCANO, "Queue", name, spec={"capability": capability}))
        yield Hosting(tmp_path_factory.mktemp("own-hosts"), tls, registry, plane)


@pytest.fixture
def site(own_hosting):
    site, plane = Site(own_hosting), own_hosting.plane
    failures = webhooks.ignored_failures(site.admin)
    yield site
    site.helm("uninstall", "spark-sizing", "--ignore-not-found")
    for name in ("spark-sizing-lookups", "kubewarden"):
        site.admin.kubectl("delete", "--ignore-not-found", "clusterrole,clusterrolebinding", name)
    site.admin.kubectl("delete", f"{POLICIES},policyserver,deployment", "--all", "--all-namespaces")
    accounts = (plane.policy_server, plane.ranchers_policy_server)
    wait_for("the grants to end", lambda: not any(it.may("get", "pods") for it in accounts))
    assert webhooks.ignored_failures(site.admin) == failures, "a call to the webhook hung or failed"


def add_server(site, namespace, name="default", account="policy-server"):
    """A PolicyServer, and the Deployment that Kubewarden's controller makes for it."""
    spec = {"serviceAccountName": account} if account else {}
    server = site.admin.create(manifest(f"{GROUP}/v1", "PolicyServer", name, spec=spec)).object
    add_deployment(site, namespace, name, ownerReferences=[owner_reference(server)])
    return server


def add_deployment(site, namespace, server="default", **metadata):
    container = {"name": f"policy-server-{server}", "image": "policy-server"}
    deployment = with_metadata(workload("Deployment", container, replicas=0), **metadata)
    site.admin.within(namespace).create(deployment)


def add_kubewarden(site, namespace):
    """Returns the PolicyServer's view of the cluster."""
    add_server(site, namespace)
    role = manifest(f"{RBAC}/v1", "ClusterRole", "kubewarden", rules=KUBEWARDENS_RULES)
    binding = manifest(
        f"{RBAC}/v1",
        "ClusterRoleBinding",
        "kubewarden",
        roleRef={"apiGroup": RBAC, "kind": "ClusterRole", "name": "kubewarden"},
        subjects=[{"kind": "ServiceAccount", "namespace": namespace, "name": "policy-server"}],
    )
    site.admin.kubectl("apply", manifest=listing([role, binding]))
    plane = site.hosting.plane
    return plane.policy_server if namespace == USUAL else plane.ranchers_policy_server


def install(site, values):
    """The chart, or policy.yaml if there are no values. Returns the name of its ClusterRole."""
    if values is None:
        site.admin.kubectl("apply", f"--filename={ROOT / 'policy.yaml'}")
        return "spark-sizing-lookups"
    site.install(**values)
    return "spark-sizing-reader"


def new_team(site, *bounds):
    api = new_namespace(site.admin, PROFILE)
    for resource in (*bounds, SPARK_ENV, APPLICATION):
        api.create(resource)
    return api


def kubeflows_group(api, **spec):
    owner = owner_reference(api.get("SparkApplication", "etl", APPLICATION["apiVersion"]))
    group = pod_group("spark-etl-pg", minMember=1, minResources=TWO_BYTES, **spec)
    return with_metadata(group, ownerReferences=[owner])


def submit_job(api):
    """Creates what spark-submit did for a job in a Volcano group, and returns that group."""
    capture = json.loads((ROOT / "tests/captures/volcano-dynamic.json").read_text())
    group, driver, *owned = [
        with_metadata(request["object"], namespace=api.namespace)
        for request in capture["requests"]
        if request["operation"] == "CREATE"
    ]
    declared = {"spark-sizing/conf": conf_text(capture["conf"])}
    group = api.create(with_metadata(group, annotations=declared))
    owner = owner_reference(api.create(driver).object)
    for resource in owned:
        api.create(with_metadata(resource, ownerReferences=[owner]))
    return group.object


def requests_of(stored):
    return container_of(stored.object)["resources"].get("requests", {})


def is_withheld(stored):
    return any("Withheld" in warning for warning in stored.warnings)


def assert_sees(site, account):
    limits = [{"type": "Container", "max": {"memory": "3Gi"}, "default": {"memory": "3Gi"}}]
    quota = {"hard": {"requests.cpu": "1"}}

    with site.reconciled(account):
        api = new_team(site)
        group = api.create(kubeflows_group(api), dry_run=True).object
        workers = [api.create(it, dry_run=True) for it in (MOUNTING, WORKERS)]
        queued = api.create(kubeflows_group(api, queue="small"), dry_run=True)
        ranged = new_team(site, manifest("v1", "LimitRange", "max", spec={"limits": limits}))
        over_max = ranged.create(WORKERS, dry_run=True)
        rationed = new_team(site, manifest("v1", "ResourceQuota", "budget", spec=quota))
        over_quota = rationed.create(WORKERS, dry_run=True)

    assert amounts(group["spec"]["minResources"]) == amounts({"cpu": 3, "memory": "2688Mi"})
    assert [requests_of(it) for it in workers] == [{"cpu": "2", "memory": "4224Mi"}] * 2
    assert (queued.object["spec"]["minResources"], is_withheld(queued)) == (TWO_BYTES, True)
    assert ("memory" in requests_of(over_max), is_withheld(over_max)) == (False, True)
    assert ("cpu" in requests_of(over_quota), is_withheld(over_quota)) == (False, True)


@pytest.mark.parametrize(
    ("values", "namespace"),
    [({}, USUAL), ({"twin": True}, RANCHERS), (None, USUAL)],
    ids=["chart", "twins-on-rancher", "policy.yaml"],
)
def test_an_install_sees_with_its_own_grants(site, values, namespace):
    account = add_kubewarden(site, namespace)

    install(site, values)

    assert_sees(site, account)


def test_the_documented_upgrade_keeps_a_sites_values_and_sees(site, tmp_path):
    # That release's default account is not this one, so its defaults must not be kept.
    account = add_kubewarden(site, RANCHERS)
    settings = {"ceilings": {"pod": {"cpu": 8}}, "rules": {"ceiling": None}}
    values = {"preset": "safe", "twin": True, "backgroundAudit": False, "settings": settings}
    earlier = chart.released("c8e4d82", tmp_path)
    site.helm("install", "spark-sizing", earlier, module="registry://a/b:v0", **values)
    before = site.policies()
    manual = (ROOT / "docs/install.md").read_text().replace("\\\n", "")
    (command,) = re.findall("^helm (upgrade .*)", manual, re.MULTILINE)

    site.helm(*shlex.split(command.replace("deploy/chart", str(chart.CHART))))

    after = site.policies()
    # A new policy judges nothing until the PolicyServer has been replaced, so no old one may go.
    assert before.keys() <= after.keys()
    for name, policy in before.items():
        old, new = policy["spec"], after[name]["spec"]
        assert command.endswith(f"module={new['module']}")
        assert new["settings"].pop("capacity") == {"serviceAccount": f"{RANCHERS}/policy-server"}
        is_replaced = "spark-sizing/replaced-in-revision" in after[name]["metadata"]["annotations"]
        assert new["settings"].pop("patchApplications", True) is not is_replaced
        kept = ["settings", "mode", "mutating", "backgroundAudit", "namespaceSelector"]
        assert [new[key] for key in kept] == [old[key] for key in kept]
    assert_sees(site, account)


@pytest.mark.parametrize("access", ["none", "get-alone", "wrong-account"])
@pytest.mark.parametrize("values", [None, STRICTEST], ids=["policy.yaml", "strictest-chart"])
def test_without_its_grants_nothing_hangs_and_nothing_is_denied(site, values, access):
    # With no PolicyServer to ask about yet, the chart takes the usual account.
    name = install(site, values)
    account = add_kubewarden(site, RANCHERS if access == "wrong-account" else USUAL)
    if access == "none":
        site.admin.kubectl("delete", "clusterrolebinding", name, "kubewarden")
        wait_for("the grants to end", lambda: not account.may("get", "pods"))
    if access == "get-alone":
        role = site.admin.get("ClusterRole", name)
        site.admin.update(role | {"rules": [it | {"verbs": ["get"]} for it in role["rules"]]})
    wait_for("the grant to end", lambda: not account.may("list", "limitranges"))

    with site.reconciled(account):
        api = new_team(site)
        resources = [MOUNTING, WORKERS, pod(SIZED), workload("StatefulSet", SIZED)]
        # More than the server has workers, each of which a list that hangs would keep.
        for _ in range(2 * (os.cpu_count() or 1) + 1):
            _, mounting, alone, template = [api.create(it, dry_run=True) for it in resources]
            group = api.create(kubeflows_group(api), dry_run=True)
        declared = submit_job(api)

    assert declared["spec"]["minResources"]["cpu"] == ("13" if values else "3")
    assert requests_of(alone) == {"cpu": "2", "memory": "4224Mi"}
    for blind in (mounting, template):
        assert (requests_of(blind), bool(blind.warnings)) == ({}, True)
    is_sized = group.object["spec"]["minResources"] != TWO_BYTES
    assert is_sized or group.warnings
    assert is_sized == (access == "get-alone")


def accounts_of(site):
    """Each account that the chart grants the look-ups to, or has the policy check."""
    binding = site.admin.get("ClusterRoleBinding", "spark-sizing-reader", f"{RBAC}/v1")
    settings = [it["spec"]["settings"] for it in site.policies().values()]
    usual = f"{USUAL}/policy-server"
    checked = {it.get("capacity", {}).get("serviceAccount", usual) for it in settings}
    return checked | {f"{it['namespace']}/{it['name']}" for it in binding["subjects"]}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({}, f"{RANCHERS}/policy-server"),
        ({"policyServer": {"name": "batch"}}, f"{RANCHERS}/batch"),
        ({"policyServer": {"name": "bare"}}, f"{RANCHERS}/default"),
        ({"policyServer": {"name": "absent"}}, f"{USUAL}/policy-server"),
        ({"policyServer": {"serviceAccount": f"{USUAL}/policy-server"}}, f"{USUAL}/policy-server"),
        ({"settings": {"capacity": {"serviceAccount": "a/b"}}}, "a/b"),
    ],
)
def test_the_chart_takes_the_account_from_the_cluster_unless_it_is_given(site, values, expected):
    add_server(site, RANCHERS)
    add_server(site, RANCHERS, "batch", "batch")
    add_server(site, RANCHERS, "bare", None)
    add_deployment(site, "tenant")

    notes = site.install(**values)

    assert accounts_of(site) == {expected}
    assert f"the account {expected}." in notes


def test_the_chart_knows_a_server_that_has_no_deployment_yet(site):
    server = manifest(f"{GROUP}/v1", "PolicyServer", "default", spec={"serviceAccountName": "a"})
    annotations = {"meta.helm.sh/release-namespace": RANCHERS}
    site.admin.create(with_metadata(server, annotations=annotations))
    add_deployment(site, "tenant")

    site.install()

    assert accounts_of(site) == {f"{RANCHERS}/a"}


def test_the_chart_does_not_choose_between_two_deployments_of_one_server(site):
    server = add_server(site, RANCHERS)
    add_deployment(site, "tenant", ownerReferences=[owner_reference(server)])

    with pytest.raises(RuntimeError, match=f"policyServer.serviceAccount: .*{RANCHERS}, tenant"):
        site.install()


def test_volcanos_file_can_be_applied_alone_or_beside_policy_yaml(site):
    site.admin.kubectl("apply", f"--filename={ROOT / 'deploy/volcano.yaml'}")
    alone = site.policies()

    install(site, None)

    assert list(alone) == site.mutating("podgroups") == ["spark-sizing-volcano"]
    assert [it["spec"] for it in alone.values()] == [kustomize.shipped()[1]["spec"]]

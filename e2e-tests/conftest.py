"""One control plane, registry and webhook host for the run, and a new namespace for each test."""

import shutil
import uuid
from collections.abc import Callable, Iterator
from functools import partial

import pytest

from harness import ROOT, Json, kubewarden, manifests, profiles, webhooks
from harness.api import API_VERSIONS, Api
from harness.control_plane import ControlPlane, control_plane
from harness.fallback_host import fallback_host
from harness.kueue import Kueue, kueue_manager
from harness.processes import wait_for
from harness.registry import Published, published
from harness.spark import Launcher, Spark
from harness.tls import Tls, issue
from harness.volcano import Volcano, volcano_scheduler

POLICY_SERVER = shutil.which("policy-server")
# Programs that the suite does not install, and the tests that need each.
OPTIONAL = {
    "kwctl": "tests/test_kwctl.py",
    "vc-scheduler": "tests/test_volcano.py",
    "kueue": "tests/test_kueue.py",
}
RBAC = [f"--filename={file}" for file in ROOT.glob("deploy/*/rbac.yaml")]

collect_ignore = [tests for program, tests in OPTIONAL.items() if not shutil.which(program)]


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    host = POLICY_SERVER or "the fallback host, since policy-server is not on PATH"
    terminalreporter.write_line(f"webhook: {host}")
    for program in OPTIONAL:
        path = shutil.which(program)
        terminalreporter.write_line(f"{program}: {path or 'not on PATH, so NOT tested'}")


@pytest.fixture(scope="session")
def tls(tmp_path_factory: pytest.TempPathFactory) -> Tls:
    return issue(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="session")
def registry(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Published]:
    with published(tmp_path_factory.mktemp("registry")) as module:
        yield module


@pytest.fixture(scope="session")
def plane(tmp_path_factory: pytest.TempPathFactory, tls: Tls) -> Iterator[ControlPlane]:
    with control_plane(tmp_path_factory.mktemp("control-plane"), tls) as started:
        yield started


@pytest.fixture(scope="session")
def policies(tmp_path_factory: pytest.TempPathFactory) -> list[Json]:
    return profiles.policies(tmp_path_factory.mktemp("policies"))


@pytest.fixture(scope="session")
def host_url(
    tmp_path_factory: pytest.TempPathFactory,
    tls: Tls,
    registry: Published,
    plane: ControlPlane,
    policies: list[Json],
) -> Iterator[str]:
    """Either host runs the module as pulled from the registry."""
    folder = tmp_path_factory.mktemp("host")
    entries = {
        policy["metadata"]["name"]: kubewarden.server_entry(policy["spec"], registry.uri)
        for policy in policies
    }
    if POLICY_SERVER:
        sources, kubeconfig = f"--sources-path={registry.sources}", plane.policy_server.kubeconfig
        host = kubewarden.policy_server(folder, tls, entries, sources, kubeconfig=kubeconfig)
    else:
        host = fallback_host(registry.pull(folder), tls, entries, plane.policy_server)
    with host as url:
        yield url


@pytest.fixture(scope="session")
def cluster(plane: ControlPlane, policies: list[Json], host_url: str, tls: Tls) -> Api:
    """The cluster, with every profile's webhooks in force."""
    admin = plane.admin
    admin.kubectl("apply", *RBAC)
    # The API server loads webhooks in the order of their creation, so the last two prove the rest.
    last = ["spark-sizing-default", "spark-sizing-validate-default"]
    for policy in sorted(policies, key=lambda policy: policy["metadata"]["name"] in last):
        # Mutating webhooks are called in name order, and Kubewarden's names come before Kueue's.
        name = f"clusterwide-{policy['metadata']['name']}"
        configuration = webhooks.configuration(policy, host_url, tls)
        admin.create(manifests.with_metadata(configuration, name=name))
    probe = _new_namespace(admin, "default")

    def in_force() -> bool:
        probe.create(manifests.pod({"name": "probe", "image": "probe"}), dry_run=True)
        return all(webhooks.calls(admin, name) for name in last)

    wait_for("the webhooks", in_force)
    return admin


@pytest.fixture
def namespace(cluster: Api) -> Iterator[Callable[..., Api]]:
    """Makes a namespace under a profile, or under no policy."""
    before = webhooks.ignored_failures(cluster)
    yield partial(_new_namespace, cluster)
    assert webhooks.ignored_failures(cluster) == before, "a request got past a failed webhook"


@pytest.fixture
def api(namespace: Callable[[str], Api]) -> Api:
    return namespace("default")


@pytest.fixture
def withhold(plane: ControlPlane, cluster: Api) -> Iterator[Callable[[str, str], None]]:
    """Takes one verb on one resource from the PolicyServer, until the test ends."""
    withheld: list[tuple[str, str]] = []

    def withhold(verb: str, resource: str) -> None:
        roles = cluster.list("ClusterRole")
        for role in (role for role in roles if role["metadata"]["name"].startswith("spark-sizing")):
            for rule in role["rules"]:
                if resource.partition(".")[0] in rule["resources"]:
                    rule["verbs"] = [it for it in rule["verbs"] if it != verb] or ["none"]
            cluster.update(role | {"apiVersion": API_VERSIONS["ClusterRole"], "kind": "ClusterRole"})
        withheld.append((verb, resource))
        wait_for("the grant to end", lambda: not _can(plane.policy_server, verb, resource))

    yield withhold
    cluster.kubectl("apply", *RBAC)
    wait_for("the grant", lambda: all(_can(plane.policy_server, *grant) for grant in withheld))


@pytest.fixture
def rbac_withheld(withhold: Callable[[str, str], None]) -> None:
    for resource in ("configmaps", "namespaces"):
        withhold("get", resource)


@pytest.fixture(scope="module")
def volcano(tmp_path_factory: pytest.TempPathFactory, cluster: Api) -> Iterator[Volcano]:
    with volcano_scheduler(tmp_path_factory.mktemp("volcano"), _new_namespace(cluster, None)) as up:
        yield up


@pytest.fixture(scope="module")
def kueue(tmp_path_factory: pytest.TempPathFactory, cluster: Api, tls: Tls) -> Iterator[Kueue]:
    with kueue_manager(tmp_path_factory.mktemp("kueue"), _new_namespace(cluster, None), tls) as up:
        yield up


@pytest.fixture(scope="session")
def spark4(tmp_path_factory: pytest.TempPathFactory, plane: ControlPlane) -> Spark:
    return Spark("SPARK_4_HOME", tmp_path_factory.mktemp("spark4"), plane.admin.kubeconfig)


@pytest.fixture(scope="session")
def spark3(tmp_path_factory: pytest.TempPathFactory, plane: ControlPlane) -> Spark:
    return Spark("SPARK_3_HOME", tmp_path_factory.mktemp("spark3"), plane.admin.kubeconfig)


@pytest.fixture(scope="session")
def warm4(spark4: Spark) -> Iterator[Launcher]:
    with spark4.warm_launcher() as launcher:
        yield launcher


@pytest.fixture(scope="session")
def warm3(spark3: Spark) -> Iterator[Launcher]:
    with spark3.warm_launcher() as launcher:
        yield launcher


def _can(api: Api, verb: str, resource: str) -> bool:
    name, _, group = resource.partition(".")
    review = manifests.manifest("authorization.k8s.io/v1", "SelfSubjectAccessReview", "")
    review["spec"] = {"resourceAttributes": {"verb": verb, "resource": name, "group": group}}
    return bool(api.create(review).object["status"]["allowed"])


def _new_namespace(
    cluster: Api, profile: str | None, prefix: str = "test", labels: Json | None = None
) -> Api:
    name = f"{prefix}-{uuid.uuid4().hex[:8]}"
    labels = (labels or {}) | ({profiles.LABEL: profile} if profile else {})
    cluster.create(
        manifests.with_metadata(manifests.manifest("v1", "Namespace", name), labels=labels)
    )
    return cluster.within(name)

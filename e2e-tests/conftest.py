"""One control plane, registry and webhook host for the run, and a new namespace for each test."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial

import pytest

from harness import Json, chart, manifests, profiles, programs, webhooks
from harness.api import API_VERSIONS, Api
from harness.control_plane import ControlPlane, control_plane
from harness.hosting import POLICY_SERVER, Hosting, new_namespace
from harness.network import keep_to_loopback
from harness.processes import wait_for
from harness.registry import Published, published
from harness.spark import Launcher, Spark, home_in
from harness.tls import Tls, issue


def pytest_configure() -> None:
    if any(program.listens_everywhere for program in programs.PRESENT):
        keep_to_loopback()


def pytest_runtest_setup(item: pytest.Item) -> None:
    for program in (it for mark in item.iter_markers("needs") for it in mark.args):
        if program.lack:
            pytest.skip(f"{program.command}: {program.lack}")


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    host = POLICY_SERVER or "the fallback host, since policy-server is not on PATH"
    terminalreporter.write_line(f"webhook: {host}")
    for program in programs.ALL:
        found = f"{program.lack}, so NOT tested" if program.lack else shutil.which(program.command)
        terminalreporter.write_line(f"{program.command}: {found}")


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
def hosting(
    tmp_path_factory: pytest.TempPathFactory, tls: Tls, registry: Published, plane: ControlPlane
) -> Hosting:
    return Hosting(tmp_path_factory.mktemp("hosts"), tls, registry, plane)


@pytest.fixture(scope="session")
def installed() -> list[Json]:
    return profiles.resources()


@pytest.fixture(scope="session")
def rbac(installed: list[Json]) -> Json:
    return manifests.listing([it for it in installed if it["kind"] != "ClusterAdmissionPolicy"])


@pytest.fixture(scope="session")
def cluster(hosting: Hosting, installed: list[Json], rbac: Json) -> Iterator[Api]:
    """The cluster, with every profile's webhooks in force."""
    hosting.plane.admin.kubectl("apply", manifest=rbac)
    with hosting.in_force(list(chart.policies_in(installed).values())):
        yield hosting.plane.admin


@pytest.fixture
def namespace(cluster: Api) -> Iterator[Callable[..., Api]]:
    """Makes a namespace under a profile, or under no policy."""
    before = webhooks.ignored_failures(cluster)
    yield partial(new_namespace, cluster)
    assert webhooks.ignored_failures(cluster) == before, "a request got past a failed webhook"


@pytest.fixture
def api(namespace: Callable[[str], Api]) -> Api:
    return namespace("default")


@pytest.fixture
def withhold(plane: ControlPlane, cluster: Api, rbac: Json) -> Iterator[Callable[[str, str], None]]:
    """Takes one verb on one resource from the PolicyServer, until the test ends."""
    withheld: list[tuple[str, str]] = []

    def withhold(verb: str, resource: str) -> None:
        roles = cluster.list("ClusterRole")
        for role in (role for role in roles if role["metadata"]["name"].startswith("spark-sizing")):
            for rule in role["rules"]:
                if resource.partition(".")[0] in rule["resources"]:
                    rule["verbs"] = [it for it in rule["verbs"] if it != verb] or ["none"]
            cluster.update(
                role | {"apiVersion": API_VERSIONS["ClusterRole"], "kind": "ClusterRole"}
            )
        withheld.append((verb, resource))
        wait_for("the grant to end", lambda: not plane.policy_server.may(verb, resource))

    yield withhold
    cluster.kubectl("apply", manifest=rbac)
    wait_for("the grant", lambda: all(plane.policy_server.may(*grant) for grant in withheld))


@pytest.fixture
def rbac_withheld(withhold: Callable[[str, str], None]) -> None:
    for resource in ("configmaps", "namespaces"):
        withhold("get", resource)


@pytest.fixture(scope="session")
def spark4(tmp_path_factory: pytest.TempPathFactory, plane: ControlPlane) -> Spark:
    return Spark(home_in("SPARK_4_HOME"), tmp_path_factory.mktemp("spark4"), plane.admin.kubeconfig)


@pytest.fixture(scope="session")
def spark3(tmp_path_factory: pytest.TempPathFactory, plane: ControlPlane) -> Spark:
    return Spark(home_in("SPARK_3_HOME"), tmp_path_factory.mktemp("spark3"), plane.admin.kubeconfig)


@pytest.fixture(scope="session")
def warm4(spark4: Spark) -> Iterator[Launcher]:
    with spark4.warm_launcher() as launcher:
        yield launcher


@pytest.fixture(scope="session")
def warm3(spark3: Spark) -> Iterator[Launcher]:
    with spark3.warm_launcher() as launcher:
        yield launcher

"""Each module here has its own cluster, with real CRDs and the module's `PROFILES` in force."""

from collections.abc import Iterator

import pytest

from harness import chart, manifests, profiles, programs, spark_image
from harness.api import Api
from harness.control_plane import ControlPlane, control_plane
from harness.hosting import Hosting
from harness.injector import injector
from harness.kubelet import Kubelet, kubelet
from harness.operators import apache_operator, kubeflow_operator
from harness.recorder import Recorder, recorder
from harness.registry import Published
from harness.spark import Launcher, Spark, home_in
from harness.tls import Tls

Folders = pytest.TempPathFactory


@pytest.fixture(scope="module")
def plane(tmp_path_factory: Folders, tls: Tls) -> Iterator[ControlPlane]:
    real = [program for program in programs.PRESENT if program.needs_crds]
    with control_plane(tmp_path_factory.mktemp("control-plane"), tls, real) as started:
        yield started


@pytest.fixture(scope="module")
def cluster(
    request: pytest.FixtureRequest,
    tmp_path_factory: Folders,
    tls: Tls,
    registry: Published,
    plane: ControlPlane,
) -> Iterator[Api]:
    resources = profiles.resources(request.module.PROFILES)
    policies = list(chart.policies_in(resources).values())
    plane.admin.kubectl(
        "apply", manifest=manifests.listing([it for it in resources if it not in policies])
    )
    hosting = Hosting(tmp_path_factory.mktemp("hosts"), tls, registry, plane)
    with injector(plane.admin, tls), hosting.in_force(policies):
        yield plane.admin


@pytest.fixture(scope="module")
def spark4(tmp_path_factory: Folders, plane: ControlPlane) -> Spark:
    return Spark(home_in("SPARK_4_HOME"), tmp_path_factory.mktemp("spark4"), plane.admin.kubeconfig)


@pytest.fixture(scope="module")
def spark3(tmp_path_factory: Folders, plane: ControlPlane) -> Spark:
    return Spark(home_in("SPARK_3_HOME"), tmp_path_factory.mktemp("spark3"), plane.admin.kubeconfig)


@pytest.fixture(scope="module")
def warm4(spark4: Spark) -> Iterator[Launcher]:
    with spark4.warm_launcher() as launcher:
        yield launcher


@pytest.fixture(scope="module")
def warm3(spark3: Spark) -> Iterator[Launcher]:
    with spark3.warm_launcher() as launcher:
        yield launcher


@pytest.fixture(scope="module")
def node(
    tmp_path_factory: Folders, cluster: Api, spark4: Spark, spark3: Spark
) -> Iterator[Kubelet]:
    sparks = {spark_image.NAME: spark4, spark_image.NAME_OF_3: spark3}
    images = {name: spark_image.spark_image(spark, cluster) for name, spark in sparks.items()}
    with kubelet(tmp_path_factory.mktemp("node"), cluster, images) as started:
        yield started


@pytest.fixture(scope="module")
def kubeflow(tmp_path_factory: Folders, cluster: Api, spark4: Spark, tls: Tls) -> Iterator[None]:
    with kubeflow_operator(tmp_path_factory.mktemp("kubeflow"), cluster, spark4, tls):
        yield


@pytest.fixture(scope="module")
def apache(tmp_path_factory: Folders, cluster: Api, spark4: Spark) -> Iterator[None]:
    with apache_operator(tmp_path_factory.mktemp("apache"), cluster, spark4):
        yield


@pytest.fixture(scope="module")
def tape(cluster: Api, tls: Tls) -> Iterator[Recorder]:
    with recorder(cluster, tls) as started:
        yield started

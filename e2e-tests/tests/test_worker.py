"""A real standalone worker, started with the variables of the pod that was stored."""

import socket
from contextlib import contextmanager

import pytest
import requests

from harness import LOOPBACK
from harness.api import ApiError
from harness.manifests import WORKER_CLASS, env_of, pod, rules_in, worker_container
from harness.processes import free_port

SIZED = {"SPARK_WORKER_CORES": "1", "SPARK_WORKER_MEMORY": "1g"}


@contextmanager
def worker(spark, env, ui_port=0):
    # A worker needs a master's address, but no answer from it.
    with socket.create_server((LOOPBACK, 0)) as master:
        arguments = [WORKER_CLASS, "--webui-port", str(ui_port), "--work-dir", str(spark.folder)]
        arguments.append(f"spark://{LOOPBACK}:{master.getsockname()[1]}")
        with spark.start("spark-class", arguments, env) as process:
            yield process


def offered(spark, env):
    """The cores and MiB that the worker reports."""
    port = free_port()
    with worker(spark, env, port) as process, requests.Session() as session:
        process.wait_for("its web UI", lambda: "Connecting to master" in process.output())
        session.trust_env = False
        state = session.get(f"http://{LOOPBACK}:{port}/json/").json()
    return state["cores"], state["memory"]


@pytest.mark.parametrize(
    ("version", "cpu", "memory", "expected"),
    [
        ("spark4", "3", "3Gi", (3, 1280)),
        ("spark4", "16", "64Gi", (16, 57984)),
        ("spark4", "1500m", "2Gi", (2, 1024)),
        ("spark3", "3", "3Gi", (3, 1280)),
    ],
)
def test_a_worker_offers_what_the_policy_wrote(api, request, version, cpu, memory, expected):
    container = worker_container(resources={"limits": {"cpu": cpu, "memory": memory}})

    stored = api.create(pod(container))

    assert "worker-env" in rules_in(stored.warnings)
    assert offered(request.getfixturevalue(version), env_of(stored.object)) == expected


def test_an_unsized_worker_can_be_given_the_default(namespace, spark4):
    stored = namespace("fix-more").create(pod(worker_container()))

    assert offered(spark4, env_of(stored.object)) == (1, 1024)


@pytest.mark.parametrize(
    ("variable", "value", "failure"),
    [
        ("SPARK_WORKER_MEMORY", "4096", "Memory is below 1MB"),
        ("SPARK_WORKER_MEMORY", "", "Failed to parse byte string"),
        ("SPARK_WORKER_MEMORY", "1.5g", "Fractional values are not supported"),
        ("SPARK_WORKER_MEMORY", "-1g", "Failed to parse byte string"),
        ("SPARK_WORKER_MEMORY", "4x", "Invalid suffix"),
        ("SPARK_WORKER_CORES", "500m", "NumberFormatException"),
        ("SPARK_WORKER_CORES", "1.5", "NumberFormatException"),
        ("SPARK_WORKER_CORES", "", "NumberFormatException"),
        ("SPARK_DAEMON_MEMORY", "4096", "Too small maximum heap"),
        ("SPARK_DAEMON_MEMORY", "1gb", "Invalid maximum heap size"),
        ("SPARK_DAEMON_MEMORY", "1Gi", "Invalid maximum heap size"),
        ("SPARK_DAEMON_MEMORY", "1.5g", "Invalid maximum heap size"),
    ],
)
def test_a_refused_spelling_ends_the_worker(api, spark4, variable, value, failure):
    env = SIZED | {variable: value}

    with worker(spark4, env) as process:
        assert process.exit_status() != 0
        assert failure in process.output()
    with pytest.raises(ApiError, match=rf"\[size-syntax\].*{variable}"):
        api.create(pod(worker_container(env)))


@pytest.mark.parametrize(
    "spelling",
    [
        {"SPARK_WORKER_MEMORY": "1GB"},
        {"SPARK_WORKER_MEMORY": " 1048576k "},
        {"SPARK_DAEMON_MEMORY": ""},
    ],
    ids=str,
)
def test_an_odd_spelling_that_works_is_admitted(api, spark4, spelling):
    stored = api.create(pod(worker_container(SIZED | spelling)))

    assert "size-syntax" not in rules_in(stored.warnings)
    assert offered(spark4, env_of(stored.object)) == (1, 1024)


def test_a_spelling_that_only_newer_spark_reads_is_a_warning(api, spark4, spark3):
    env = SIZED | {"SPARK_WORKER_MEMORY": "4Gi"}

    stored = api.create(pod(worker_container(env)))

    assert "size-syntax" in rules_in(stored.warnings)
    assert offered(spark4, env) == (1, 4096)
    with worker(spark3, env) as process:
        assert process.exit_status() != 0
        assert "Invalid suffix" in process.output()

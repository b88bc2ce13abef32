"""Confs under which a real driver starts, and its executors do not."""

import pytest
from running_jobs import client

from harness import profiles
from harness.command import plan
from harness.kubelet import DEFAULT_SCHEDULER

# For its grants.
PROFILES = {"unused": profiles.values()}
CLAIM = "spark.kubernetes.executor.volumes.persistentVolumeClaim.data"
GPU = {"spark.executor.resource.gpu.amount": "1", "spark.executor.resource.gpu.vendor": "a.io"}
SHUFFLE_SERVICE = {
    "spark.shuffle.service.enabled": "true",
    "spark.shuffle.registration.maxAttempts": "1",
}


def rules_of(conf):
    findings = plan([*(f"--conf={key}={value}" for key, value in conf.items()), "a.jar"])[
        "findings"
    ]
    return [it["rule"] for it in findings]


@pytest.mark.parametrize(
    ("conf", "failure"),
    [(GPU, "didn't specify a discovery script"), (SHUFFLE_SERVICE, "external shuffle server")],
    ids=["gpu", "shuffle service"],
)
def test_an_executor_exits(namespace, node, spark4, conf, failure):
    api = namespace(None)
    node.binds_for.add(DEFAULT_SCHEDULER)
    kept = {
        "spark.executor.instances": "1",
        "spark.kubernetes.executor.deleteOnTermination": "false",
    }

    with client(api, spark4, conf | kept) as job:
        failed = job.submission.wait_for(
            "an executor's exit",
            lambda: [it for it in api.list("Pod") if it["status"]["phase"] == "Failed"],
        )
        assert failure in node.log(failed[0])

    assert rules_of(conf) == ["conf-refused"]


@pytest.mark.usefixtures("node")
def test_the_second_executors_claim_is_refused(namespace, spark4):
    options = {"claimName": "scratch", "storageClass": "fast", "sizeLimit": "1Gi"}
    conf = {f"{CLAIM}.options.{key}": value for key, value in options.items()}
    conf[f"{CLAIM}.mount.path"] = "/scratch"

    with client(namespace(None), spark4, conf) as job:
        job.submission.wait_for(
            "the refusal", lambda: '"scratch" already exists' in job.submission.output()
        )

    assert rules_of(conf) == ["conf-refused"]

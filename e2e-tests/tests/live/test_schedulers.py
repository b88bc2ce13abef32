"""Kubeflow's and Apache's jobs under each real scheduler, on a node with room for one of them."""

import json

import pytest
from applications import (
    apache_application,
    kubeflow_application,
    next_driver,
    reach,
    remove,
    state_of,
)
from running_jobs import client

from harness import profiles, programs, spark_image
from harness.hosting import new_namespace
from harness.jobs import KEEP_EXECUTORS, Job, volcano_conf
from harness.kubelet import DEFAULT_SCHEDULER
from harness.kueue import QUEUED, kueue_manager
from harness.manifests import COSCHEDULING, VOLCANO, pod, pod_group, with_metadata
from harness.operators import COSCHEDULER
from harness.processes import wait_for
from harness.schedulers import scheduler as start_scheduler

INTEGRATIONS = ["volcano", "coscheduling", "kubeflow", "apache"]
TASK_GROUPS = {"rules": {"task-group-mismatch": "fix"}}
CAPPED = {
    "repairConf": True,
    "dynamicAllocation": {"reserve": "max"},
    "ceilings": {"application": {"cpu": 3}},
    "rules": {"ceiling": "fix", "task-group-mismatch": "fix"},
}
HOLDING = {"ceilings": {"application": {"executors": 2}}, "rules": {"ceiling": "fix"}}
PROFILES = {
    "sizing-late": profiles.values(TASK_GROUPS, *INTEGRATIONS),
    "capped-late": profiles.values(CAPPED, *INTEGRATIONS),
    "holding-late": profiles.values(HOLDING, *INTEGRATIONS),
    "reserved-late": profiles.values({}, *INTEGRATIONS, preset="reserved"),
}
PROGRAMS = {
    "volcano": programs.VOLCANO,
    COSCHEDULER: programs.COSCHEDULING,
    "yunikorn": programs.YUNIKORN,
}

# Two drivers of 4 cores leave no room for an executor of 3.
# The operator tells no scheduler of `sparkConf`.
NODE = {"cpu": "10500m"}
SIZING = {
    "driver": {"cores": 4},
    "executor": {"instances": 1},
    "sparkConf": KEEP_EXECUTORS | {"spark.executor.cores": "3"},
}
DYNAMIC = {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.shuffleTracking.enabled": "true",
    "spark.dynamicAllocation.minExecutors": "1",
}


@pytest.fixture(scope="module")
def scheduler(request, tmp_path_factory, cluster, node):
    node.resize(**NODE)
    with start_scheduler(request.param, tmp_path_factory.mktemp(request.param), cluster) as started:
        yield started


def under(*names):
    marks = {name: [pytest.mark.needs(it)] for name, it in PROGRAMS.items()}
    choices = [pytest.param(name, marks=marks.get(name, [])) for name in names]
    return pytest.mark.parametrize("scheduler", choices, indirect=True)


@pytest.fixture
def submit(namespace, kubeflow, spark4, warm4):
    """Has the operator submit an application, and removes it when the test ends."""
    submitted = []

    def submit(api, application, *, waits=True):
        api.create(application)
        submitted.append((api, application))
        if waits:
            next_driver(api, application)
        return Job(api, spark4, warm4)

    yield submit
    for api, application in submitted:
        remove(api, application)


def executors(scheduler, job):
    """Runs the driver, which must have a node, and counts the executors that get one."""
    assert scheduler.bound(job.api, "driver") == 1
    job.run()
    return scheduler.bound(job.api, "executor")


@pytest.mark.needs(programs.KUBEFLOW)
@under(*PROGRAMS)
def test_two_jobs_starve_each_other_without_the_policy(scheduler, namespace, submit):
    application = kubeflow_application(batchScheduler=scheduler.name, **SIZING)

    jobs = [submit(namespace(None), application) for _ in range(2)]

    assert [scheduler.bound(job.api, "driver") for job in jobs] == [1, 1]
    assert [executors(scheduler, job) for job in jobs] == [0, 0]


@pytest.mark.needs(programs.KUBEFLOW)
@under(*PROGRAMS)
def test_the_same_jobs_run_in_turn_with_it(scheduler, namespace, submit, node, tape):
    application = kubeflow_application(batchScheduler=scheduler.name, **SIZING)
    first = submit(namespace("sizing-late"), application)
    assert scheduler.bound(first.api, "driver") == 1
    api = namespace("sizing-late")

    with tape.recording(api, f"{scheduler.name}-waiting", TASK_GROUPS) as capture:
        second = submit(api, application)

        assert scheduler.bound(api, "driver") == 0
        assert executors(scheduler, first) == 1
        finish(node, first, application)
        wait_for("the second job's turn", lambda: scheduler.bound(api, "driver"))
        assert executors(scheduler, second) == 1
        capture.note("at its peak")


def finish(node, job, application):
    job.api.kubectl("delete", "pods", "--selector=spark-role=executor")
    node.end(job.pods("driver")[0], 0)
    reach(job.api, application, "COMPLETED")


@pytest.fixture(scope="module")
def kueue(tmp_path_factory, cluster, tls):
    with kueue_manager(tmp_path_factory.mktemp("kueue"), new_namespace(cluster, None), tls) as up:
        yield up


@pytest.mark.needs(programs.KUBEFLOW, programs.KUEUE)
@under(DEFAULT_SCHEDULER)
@pytest.mark.parametrize("profile", [None, "reserved-late"])
def test_kueue_admits_both_unless_it_is_told_their_sizes(
    scheduler, kueue, namespace, submit, node, profile
):
    application = with_metadata(kubeflow_application(**SIZING), labels=QUEUED)
    one = kueue.manage(namespace(profile), cpu=10)
    other = kueue.manage(namespace(profile), sharing=one)
    first = submit(one, application)

    second = submit(other, application, waits=not profile)

    if not profile:
        assert scheduler.bound(other, "driver") == 1
        assert [executors(scheduler, job) for job in (first, second)] == [0, 0]
        return
    assert "insufficient unused quota for cpu" in kueue.refusal(other)
    assert executors(scheduler, first) == 1
    finish(node, first, application)
    next_driver(other, application)
    assert executors(scheduler, second) == 1


def assert_it_gives_its_result(node, api, application, end):
    driver = next_driver(api, application)
    wait_for("its result", lambda: state_of(api, application) in [end, "FAILED", "Failed"])

    assert f"e2e: squares {sum(n * n for n in range(1, 41))}\n" in node.log(driver)
    # The ceiling of three cores leaves two beside the driver, where the backlog would ask for 40.
    assert len(node.ever_ran(api, "executor")) == 2
    api.delete(application)


@pytest.mark.needs(programs.KUBEFLOW)
@under(*PROGRAMS)
@pytest.mark.usefixtures("kubeflow")
def test_a_capped_job_of_kubeflows_runs_to_its_end(scheduler, namespace, node, tape):
    api = namespace("capped-late")
    application = kubeflow_application(
        batchScheduler=scheduler.name,
        image=spark_image.NAME,
        mainClass="Squares",
        sparkConf=DYNAMIC,
    )

    with tape.recording(api, f"{scheduler.name}-kubeflow-job", CAPPED):
        api.create(application)

        assert_it_gives_its_result(node, api, application, "COMPLETED")


@pytest.mark.needs(programs.APACHE)
@under("volcano")
@pytest.mark.usefixtures("apache", "scheduler")
def test_a_capped_job_of_apaches_runs_to_its_end(namespace, node, tape, tmp_path):
    api, image = namespace("capped-late"), {"spark.kubernetes.container.image": spark_image.NAME}
    conf = DYNAMIC | image | volcano_conf(tmp_path, pod_group("job", minMember=1))
    application = apache_application(conf, mainClass="Squares")

    with tape.recording(api, "volcano-apache-job", CAPPED):
        api.create(application)

        assert_it_gives_its_result(node, api, application, "ResourceReleased")


@pytest.mark.needs(programs.POLICY_SERVER)
@under(DEFAULT_SCHEDULER, *PROGRAMS)
@pytest.mark.parametrize("awaited", [1, 3])
def test_held_executors_take_no_room_and_block_no_gang(scheduler, namespace, spark4, awaited):
    """Spark asks for twelve, which is more than the node has."""
    api, on_pods = namespace("holding-late"), "spark.kubernetes.executor"
    conf = {"spark.executor.instances": "12", "spark.kubernetes.scheduler.name": scheduler.name}
    groups = {
        "volcano": (VOLCANO, "annotation.scheduling.k8s.io/group-name"),
        COSCHEDULER: (COSCHEDULING, "label.scheduling.x-k8s.io/pod-group"),
    }
    if group := groups.get(scheduler.name):
        api.create(pod_group("gang", group[0], minMember=awaited))
        conf[f"{on_pods}.{group[1]}"] = "gang"
    elif scheduler.name == "yunikorn":
        gang = [
            {"name": "gang", "minMember": awaited, "minResource": {"cpu": "1", "memory": "896Mi"}}
        ]
        conf[f"{on_pods}.annotation.yunikorn.apache.org/task-groups"] = json.dumps(gang)
        conf[f"{on_pods}.annotation.yunikorn.apache.org/task-group-name"] = "gang"
    running = max(2, awaited) if group else 2

    with client(api, spark4, conf) as job:
        job.reaches(running=running, held=12 - running)
        job.run("10:100")
        assert not any("nodeName" in it["spec"] for it in job.held())
        other = namespace(None)
        large = {"name": "large", "image": "idle", "resources": {"requests": {"cpu": "7"}}}
        other.create(pod_group("large", minMember=1, minResources={"cpu": "7"}))
        marks = {"scheduling.k8s.io/group-name": "large"}
        other.create(with_metadata(pod(large, schedulerName=scheduler.name), annotations=marks))
        wait_for("room for another", lambda: "nodeName" in other.get("Pod", "large")["spec"])
        other.kubectl("delete", "pods,podgroups.scheduling.volcano.sh", "--all")

"""What Volcano's own scheduler gives to real Spark's pods, with and without the policy."""

import pytest

from harness import profiles, programs
from harness.hosting import new_namespace
from harness.jobs import KEEP_EXECUTORS, Job, conf_text, volcano_conf
from harness.manifests import declared_group, pod_group
from harness.volcano import volcano_scheduler

pytestmark = pytest.mark.needs(programs.VOLCANO)

PROFILES = {
    "default": profiles.values({}, "volcano", twin=True),
    "capacity": profiles.values(profiles.CAPACITY, "volcano"),
    "guarantee": profiles.values(
        {"ceilings": {"application": {"cpu": 13}}}, "volcano", preset="reserved"
    ),
}
MAXIMUM = "spark.dynamicAllocation.maxExecutors"
UNBOUNDED = {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.shuffleTracking.enabled": "true",
    "spark.dynamicAllocation.minExecutors": "1",
    "spark.executor.cores": "2",
}
# 3 CPU at its start, and 13 at its peak.
UP_TO_SIX = UNBOUNDED | {MAXIMUM: "6"}
SIX = {"spark.executor.instances": "6", "spark.executor.cores": "2"}
# 8 CPU. In a queue of 9, two of these drivers leave no room for an executor.
LARGE_DRIVER = SIX | {"spark.executor.instances": "2", "spark.driver.cores": "4"}


@pytest.fixture(scope="module")
def volcano(tmp_path_factory, cluster):
    with volcano_scheduler(tmp_path_factory.mktemp("volcano"), new_namespace(cluster, None)) as up:
        yield up


@pytest.fixture
def attempt(namespace, spark4, warm4, tmp_path):
    """Submits a job from a new namespace. Its group declares its conf, unless one is given."""

    def attempt(profile, queue, conf, *, group=None, reserve=False):
        group = group or declared_group(conf_text(conf), reserve=reserve)
        template = group | {"spec": group["spec"] | {"minMember": 1, "queue": queue}}
        job = Job(namespace(profile), spark4, warm4)
        return job, job.submit(conf | KEEP_EXECUTORS | volcano_conf(tmp_path, template))

    return attempt


@pytest.fixture
def submit(attempt):
    def submit(*arguments, **options):
        job, outcome = attempt(*arguments, **options)
        assert outcome.status == 0, outcome.output
        return job

    return submit


def started(volcano, job):
    return volcano.bound(job.api, "driver") == 1


def executors(volcano, job, *, asks_for):
    """Runs the driver, which must have a node, and counts the executors that get one."""
    assert started(volcano, job)
    _driver, *asked = job.run(grow_to=asks_for)
    assert len(asked) == asks_for
    return volcano.bound(job.api, "executor")


def test_two_jobs_starve_each_other_without_the_policy(volcano, submit):
    queue = volcano.queue(cpu=9)

    jobs = [submit(None, queue, LARGE_DRIVER) for _ in range(2)]

    assert [executors(volcano, job, asks_for=2) for job in jobs] == [0, 0]


def test_the_same_jobs_run_in_turn_with_it(volcano, submit):
    queue = volcano.queue(cpu=9)
    first = submit("default", queue, LARGE_DRIVER)
    assert started(volcano, first)

    second = submit("default", queue, LARGE_DRIVER)

    assert not started(volcano, second)
    assert executors(volcano, first, asks_for=2) == 2
    assert not started(volcano, second)
    first.finish()
    assert executors(volcano, second, asks_for=2) == 2


def test_a_neighbour_grows_into_room_that_a_job_reserved(volcano, submit):
    queue = volcano.queue(cpu=16)
    reserved = submit("default", queue, UP_TO_SIX, reserve=True)
    assert started(volcano, reserved)

    neighbour = submit("default", queue, UP_TO_SIX)

    assert executors(volcano, neighbour, asks_for=6) == 6
    assert executors(volcano, reserved, asks_for=6) == 1


def test_under_the_guarantee_that_neighbour_waits_its_turn(volcano, submit):
    queue = volcano.queue(cpu=16)
    reserved = submit("guarantee", queue, UP_TO_SIX)
    assert started(volcano, reserved)

    neighbour = submit("guarantee", queue, UP_TO_SIX)

    assert not started(volcano, neighbour)
    assert executors(volcano, reserved, asks_for=6) == 6
    reserved.finish()
    assert executors(volcano, neighbour, asks_for=6) == 6


@pytest.mark.parametrize(
    ("declared", "cpu", "cap"),
    [(UNBOUNDED, 26, 6), (UNBOUNDED | {MAXIMUM: "1"}, 16, 1)],
    ids=["at-the-ceiling", "at-what-it-declared"],
)
def test_under_the_guarantee_an_unbounded_neighbour_is_capped(volcano, submit, declared, cpu, cap):
    queue = volcano.queue(cpu=cpu)
    reserved = submit("guarantee", queue, UP_TO_SIX)
    assert started(volcano, reserved)

    neighbour = submit("guarantee", queue, UNBOUNDED, group=declared_group(conf_text(declared)))

    assert f"{MAXIMUM}={cap}" in neighbour.properties().splitlines()
    assert executors(volcano, neighbour, asks_for=cap) == cap
    assert executors(volcano, reserved, asks_for=6) == 6


def test_under_the_guarantee_an_unsized_neighbour_is_refused(volcano, attempt):
    job, outcome = attempt("guarantee", volcano.queue(cpu=16), UP_TO_SIX, group=pod_group("job"))

    assert outcome.status != 0
    assert "[gang-unsized]" in outcome.output
    assert job.pods("driver") == []


def test_a_group_over_the_capability_waits_in_an_empty_queue(volcano, submit):
    job = submit(
        None, volcano.queue(cpu=8), SIX, group=pod_group("job", minResources={"cpu": "13"})
    )

    assert not started(volcano, job)
    (stored,) = job.api.list("PodGroup")
    assert stored["status"]["phase"] == "Pending"


def test_so_the_policy_does_not_raise_one_that_far_and_its_job_runs(volcano, submit):
    job = submit("default", volcano.queue(cpu=8), SIX)

    assert executors(volcano, job, asks_for=6) == 3


def test_with_capacity_it_is_refused_and_the_size_that_is_advised_runs(volcano, attempt, submit):
    queue = volcano.queue(cpu=8)

    refused, outcome = attempt("capacity", queue, SIX)
    advised = submit("capacity", queue, SIX | {"spark.executor.instances": "3"})

    assert outcome.status != 0
    assert "The largest that fits is the driver and 3 executors" in outcome.output
    assert refused.pods("driver") == []
    assert executors(volcano, advised, asks_for=3) == 3

"""From what the release c8e4d82 stored, with real kubectl and the real StatefulSet controller."""

import json
import re
import socket

import pytest

from harness import LOOPBACK, chart, profiles
from harness.api import ApiError
from harness.hosting import new_namespace, registered
from harness.manifests import listing, manifest, owner_reference, rules_in, with_metadata
from harness.processes import wait_for
from harness.released import OBJECTS, fixture, released_webhook
from harness.replicas import pod_of
from harness.rollout import current_pods, move_away, move_under, observed, replace_pods
from harness.sizes import POOL, sizes_of

MAXIMUM = "spark.dynamicAllocation.maxExecutors"
EDITED, REVERTED = "stateful-set-over-max", "stateful-set-over-max-reverted"
WORKING = fixture(REVERTED)["manifest"]


def reserved(cpu, **settings):
    return {
        "preset": "reserved",
        "settings": {"ceilings": {"application": {"cpu": cpu}}} | settings,
    }


# The fixtures' jobs ask for 40 executors of 3 cores, and were capped at 8 by a ceiling of 25 CPU.
VALUES = {
    "back-default": {},
    "back-safe": {"preset": "safe"},
    "back-unenforced": reserved(25, enforce=False),
    "back-ceiling-25": reserved(25),
    "back-ceiling-61": reserved(61),
    "back-ceiling-400": reserved(400),
}

either_way_to_apply = pytest.mark.parametrize(
    "flags", [[], ["--server-side", "--force-conflicts"]], ids=["client-side", "server-side"]
)
either_operator = pytest.mark.parametrize(
    "name", ["kubeflow-application-capped", "apache-application-capped"]
)


def resources(profile, values):
    values = values | {"integrations": {"kubeflow": True, "apache": True}}
    found = chart.template(values, release=f"spark-sizing-{profile}")
    policies = [profiles.confine(it, profile) for it in chart.policies_in(found).values()]
    return policies, [it for it in found if it not in policies]


@pytest.fixture(scope="module")
def released(hosting):
    """The old release's answers, beside today's policy under each of VALUES."""
    admin, policies, grants = hosting.plane.admin, [], []
    for profile, values in VALUES.items():
        its_policies, its_grants = resources(profile, values)
        policies, grants = policies + its_policies, grants + its_grants
    admin.kubectl("apply", manifest=listing(grants))
    with hosting.in_force(policies), released_webhook(admin, hosting.tls) as webhook:
        yield webhook
    admin.kubectl("delete", manifest=listing(grants))


@pytest.fixture
def api(plane):
    api = new_namespace(plane.admin, None)
    yield api
    # Their controllers would go on asking for pods that are refused.
    api.kubectl("delete", "statefulsets,deployments", "--all", "--wait=false")


def apply(api, resource, flags=()):
    return json.loads(api.kubectl("apply", *flags, "--output=json", manifest=resource))


def break_workers(api, released, history, flags=()):
    """Two workers that ran, until a fill took them over the LimitRange's max."""
    api.create(*fixture(EDITED)["namespace"])
    apply(api, WORKING, flags)
    current_pods(api, "worker")
    for name in history:
        released.apply(api, name, *flags)
        # Only what the controller has seen becomes a revision.
        observed(api, "worker")
    api.kubectl("delete", "pods", "--all", "--wait=false")
    refusal = "maximum memory usage per Container|must be less than or equal to memory limit"
    wait_for("a refusal", lambda: re.search(refusal, api.kubectl("get", "events")))
    assert api.list("Pod") == []


def assert_recovered(api, pool):
    """The pods are back, and need the policy no more than they did at first."""
    pods = current_pods(api, "worker")
    assert [sizes_of(it)[POOL] for it in pods] == [pool, pool]
    assert "requests.memory" not in sizes_of(api.get("StatefulSet", "worker"))
    assert len(replace_pods(api, "worker")) == 2


@either_way_to_apply
@pytest.mark.parametrize("profile", ["back-default", "back-safe"])
def test_reverting_the_manifest_brings_the_pods_back(api, released, flags, profile):
    break_workers(api, released, [EDITED], flags)
    move_under(api, profile)

    apply(api, WORKING, flags)

    assert_recovered(api, "6g")


@pytest.mark.parametrize(
    ("history", "undo", "pool"),
    [
        ([EDITED], [], "6g"),
        ([EDITED, REVERTED], [], "7g"),
        ([EDITED, REVERTED], ["--to-revision=1"], "6g"),
    ],
    ids=["edited", "reverted in vain", "reverted in vain, to the first revision"],
)
def test_rollout_undo_brings_the_pods_back(api, released, history, undo, pool):
    break_workers(api, released, history)
    move_under(api, "back-safe")

    api.kubectl("rollout", "undo", "statefulset/worker", *undo)

    assert_recovered(api, pool)


@pytest.mark.parametrize("profile", ["back-unenforced", "back-safe"])
@pytest.mark.parametrize(
    ("history", "pool"),
    [([EDITED], "7g"), ([EDITED, REVERTED], "6g")],
    ids=["edited", "reverted in vain"],
)
def test_rollout_restart_brings_the_pods_back(api, released, history, pool, profile):
    break_workers(api, released, history)
    move_under(api, profile)

    api.kubectl("rollout", "restart", "statefulset/worker")

    assert_recovered(api, pool)
    if profile == "back-unenforced":
        template = api.get("StatefulSet", "worker")["spec"]["template"]
        assert template["spec"]["containers"][0]["resources"] == {}
        assert "spark-sizing/filled" not in template["metadata"]["annotations"]


# Applying the manifest again would change nothing, since that release has already stored it.
@pytest.mark.parametrize("is_installed", [True, False], ids=["installed", "uninstalled"])
def test_kubectl_replace_brings_the_pods_back(api, released, is_installed):
    break_workers(api, released, [EDITED, REVERTED])
    if is_installed:
        move_under(api, "back-default")
    else:
        move_away(api)

    api.kubectl("replace", manifest=WORKING)

    assert_recovered(api, "6g")


@pytest.mark.parametrize("name", ["stateful-set-under-min", "stateful-set-over-default-limit"])
def test_a_restart_makes_pods_that_are_valid_without_the_policy(api, released, name):
    api.create(*fixture(name)["namespace"])
    stored = released.apply(api, name)
    workload = stored["metadata"]["name"]
    move_away(api)
    with pytest.raises(ApiError, match=r"minimum memory usage|less than or equal to \w+ limit"):
        api.create(pod_of(stored), dry_run=True)
    move_under(api, "back-default")

    api.kubectl("rollout", "restart", f"statefulset/{workload}")

    move_away(api)
    assert all("requests.memory" in sizes_of(it) for it in replace_pods(api, workload))


def maximum_of(application):
    spec = application["spec"]
    return int(spec.get("dynamicAllocation", {}).get("maxExecutors") or spec["sparkConf"][MAXIMUM])


def with_next_image(application):
    return json.loads(json.dumps(application).replace("report:1", "report:2"))


def next_run(api, schedule):
    """What Kubeflow's operator creates: the template, and none of the schedule's annotations."""
    run = manifest(schedule["apiVersion"], "SparkApplication", "run")
    run = with_metadata(
        run | {"spec": schedule["spec"]["template"]},
        labels={"sparkoperator.k8s.io/scheduled-app-name": schedule["metadata"]["name"]},
        ownerReferences=[owner_reference(schedule)],
    )
    return api.create(run, dry_run=True).object


@either_way_to_apply
def test_a_raised_ceiling_reaches_the_next_run_of_a_schedule_that_was_capped(api, released, flags):
    name = "kubeflow-schedule-capped"
    assert maximum_of(next_run(api, released.apply(api, name, *flags))) == 8

    for profile, maximum in [("back-ceiling-61", 20), ("back-ceiling-400", 40)]:
        move_under(api, profile)
        schedule = apply(api, fixture(name)["manifest"], flags)

        assert maximum_of(next_run(api, schedule)) == maximum


@pytest.mark.usefixtures("released")
def test_each_run_of_a_new_schedule_gets_the_ceiling_of_its_day(api):
    move_under(api, "back-ceiling-25")
    schedule = apply(api, fixture("kubeflow-schedule-capped")["manifest"])

    for cpu, maximum in [(25, 8), (400, 40), (61, 20)]:
        move_under(api, f"back-ceiling-{cpu}")
        assert maximum_of(next_run(api, schedule)) == maximum


@either_operator
@either_way_to_apply
@pytest.mark.parametrize(
    ("profile", "maximum"),
    [("back-ceiling-61", 20), ("back-ceiling-400", 40), ("back-unenforced", 40)],
)
def test_new_settings_reach_an_applications_next_edit(api, released, name, flags, profile, maximum):
    stored, application = released.apply(api, name, *flags), fixture(name)["manifest"]
    move_under(api, profile)

    assert apply(api, application, flags)["spec"] == stored["spec"]
    edited = apply(api, with_next_image(application), flags)

    assert (maximum_of(stored), maximum_of(edited)) == (8, maximum)
    assert apply(api, with_next_image(application), flags)["spec"] == edited["spec"]


@either_operator
def test_a_cap_that_an_outage_lost_is_reported_and_comes_back(api, released, hosting, name):
    flags, application = ["--server-side", "--force-conflicts"], fixture(name)["manifest"]
    released.apply(api, name, *flags)
    policies, _ = resources("back-outage", reserved(25))
    with socket.socket() as stopped:
        # Bound but not listening, so every call is refused.
        stopped.bind((LOOPBACK, 0))
        url = f"https://{LOOPBACK}:{stopped.getsockname()[1]}"
        with registered(hosting.plane.admin, policies, url, hosting.tls):
            move_under(api, "back-outage")
            uncapped = apply(api, application, flags)
    assert maximum_of(uncapped) == 40
    move_under(api, "back-ceiling-25")

    again = api.update(uncapped)

    assert "record-outdated" in rules_in(again.warnings)
    assert again.object["metadata"]["generation"] == uncapped["metadata"]["generation"]
    assert maximum_of(apply(api, with_next_image(application), flags)) == 8


# A ConfigMap is written once, and a schedule starts nothing as it changes.
RUNNING = [
    path.stem
    for path in sorted(OBJECTS.iterdir())
    if fixture(path.stem)["stored"]["kind"] not in ("ConfigMap", "ScheduledSparkApplication")
]


@either_way_to_apply
@pytest.mark.parametrize("name", RUNNING)
def test_applying_a_stored_object_again_rolls_and_reruns_nothing(api, released, name, flags):
    for bound in fixture(name).get("namespace", []):
        api.create(bound)
    stored = released.apply(api, name, *flags)
    move_under(api, "back-ceiling-400")

    again = apply(api, fixture(name)["manifest"], flags)

    assert again["spec"] == stored["spec"]

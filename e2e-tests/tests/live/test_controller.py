"""The chart under Kubewarden's own controller, server and audit scanner."""

import json
import os
import shlex
from contextlib import contextmanager

import pytest
from applications import APACHE, KUBEFLOW, VERSION, apache_application, kubeflow_application

from harness import chart, programs
from harness.api import ApiError
from harness.controller import kubewarden as start_kubewarden
from harness.hosting import new_namespace
from harness.manifests import (
    COSCHEDULING,
    VOLCANO,
    batch,
    container_of,
    declared_group,
    manifest,
    pod,
    sized_worker,
    with_metadata,
    workload,
)
from harness.processes import background, wait_for
from harness.sights import PRESETS

pytestmark = pytest.mark.needs(programs.POLICY_SERVER, programs.CONTROLLER)

RELEASE = "spark-sizing"
# The address of the module of c8e4d82. Unset, that release's chart runs the present one.
RELEASED_MODULE = os.environ.get("E2E_RELEASED_MODULE")

TOO_SMALL = {"memory": "128m"}
OVER_ITS_LIMIT = sized_worker("2", "8g", resources={"limits": {"memory": "4Gi"}})
DEADLOCKED = declared_group("spark.executor.instances=2", minMember=3)
CLUSTER = {
    "runtimeVersions": {"sparkVersion": VERSION},
    "clusterTolerations": {"instanceConfig": {"initWorkers": 1, "minWorkers": 1, "maxWorkers": 1}},
    "workerSpec": {"statefulSetSpec": {"template": {"spec": {"containers": [OVER_ITS_LIMIT]}}}},
}
# One of each kind, which every preset but `safe` denies.
FAULTY = [
    pod(OVER_ITS_LIMIT),
    *[workload(kind, OVER_ITS_LIMIT) for kind in ("StatefulSet", "Deployment", "DaemonSet")],
    manifest(
        "v1",
        "ConfigMap",
        "spark-drv-1-conf-map",
        data={"spark.properties": "spark.executor.memory=128m"},
    ),
    *[DEADLOCKED | {"apiVersion": version} for version in (VOLCANO, COSCHEDULING)],
    kubeflow_application(executor=TOO_SMALL),
    manifest(
        KUBEFLOW,
        "ScheduledSparkApplication",
        "nightly",
        spec={"schedule": "@daily", "template": kubeflow_application(executor=TOO_SMALL)["spec"]},
    ),
    manifest(
        "sparkoperator.k8s.io/v1alpha1",
        "SparkConnect",
        "shared",
        spec={"sparkVersion": VERSION, "server": {}, "executor": TOO_SMALL},
    ),
    apache_application({"spark.executor.memory": "128m"}),
    manifest(APACHE, "SparkCluster", "shared", spec=CLUSTER),
]
# No step denies it, and repairs patch it.
SOUND = kubeflow_application(executor={"cores": 4})
REPAIRS = {"repairConf": True, "rules": {"missing-limits": "fix"}}


@pytest.fixture(scope="module")
def kubewarden(tmp_path_factory, plane, tls, registry):
    with start_kubewarden(tmp_path_factory.mktemp("kubewarden"), plane, tls, registry) as started:
        yield started


class Administrator:
    def __init__(self, kubewarden, module):
        self.kubewarden, self.module = kubewarden, module
        self.admin = kubewarden.plane.admin
        self.api = new_namespace(self.admin, None)

    def helm(self, *arguments, **values):
        return chart.helm(*arguments, values=values or None, kubeconfig=self.admin.kubeconfig)

    def upgrade(self, *flags, source=chart.CHART, module=None, **values):
        """Runs the wait that Helm prints, and returns all that it printed."""
        flags = ["--install", f"--set=module={module or self.module}", *flags]
        self.helm("upgrade", RELEASE, source, *flags, **values)
        return self.wait()

    def roll_back(self, revision):
        self.helm("rollback", RELEASE, str(revision))
        return self.wait()

    def wait(self):
        notes = self.helm("get", "notes", RELEASE)
        self.run(notes, "wait")
        return notes

    def run(self, notes, verb):
        (line,) = [it for it in notes.splitlines() if it.startswith(f"  kubectl {verb} ")]
        self.admin.kubectl(*shlex.split(line)[1:])

    def policies(self):
        return chart.policies_in(
            json.loads(self.admin.kubectl("get", "clusteradmissionpolicy", "-o=json"))["items"]
        )

    def webhooks(self):
        kinds = "mutatingwebhookconfigurations,validatingwebhookconfigurations"
        return self.admin.kubectl(
            "get", kinds, "--selector=app.kubernetes.io/part-of=kubewarden", "-o=name"
        )

    def verdict(self, resource, api=None):
        """The denial or the warnings."""
        try:
            return " ".join((api or self.api).create(resource, dry_run=True).warnings)
        except ApiError as error:
            return str(error)

    def is_in_force(self):
        """Whether each of the server's pods was started with the stored policies."""
        stored = {
            f"clusterwide-{name}": it["spec"]["settings"] for name, it in self.policies().items()
        }
        return all(
            {name: it["settings"] for name, it in served.items() if "settings" in it} == stored
            for served in self.kubewarden.served()
        )

    @contextmanager
    def sending(self, faulty=FAULTY):
        """Sends every kind over and over. Faulty ones must be denied, and the sound one never."""
        rounds = []

        def send(is_stopped):
            while not is_stopped.wait(0.1):
                for resource in faulty:
                    with self.kubewarden.node.killing:
                        verdict = self.verdict(resource)
                    assert "denied the request: [" in verdict, (resource["kind"], verdict)
                with self.kubewarden.node.killing:
                    self.api.create(SOUND, dry_run=True)
                rounds.append(None)

        with background(send):
            yield
        print(f"{len(rounds) * (len(faulty) + 1)} requests were sent")
        assert rounds


@pytest.fixture
def site(kubewarden, registry):
    site = Administrator(kubewarden, registry.uri)
    yield site
    site.helm("uninstall", RELEASE, "--ignore-not-found")
    wait_for("the policies to go", lambda: not site.policies() and not site.webhooks())
    api = new_namespace(site.admin, None)
    wait_for("no verdict", lambda: not any(site.verdict(it, api) for it in FAULTY))


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_reaches_active_and_judges_a_pod(site, preset):
    site.upgrade(preset=preset)

    stored = site.api.create(pod(sized_worker("8", "8g")), dry_run=True).object
    assert container_of(stored)["resources"] == {"requests": {"cpu": "8", "memory": "12672Mi"}}
    assert ("denied the request" in site.verdict(FAULTY[0])) == (preset != "safe")


def test_no_step_from_the_last_release_and_back_leaves_a_request_unjudged(site, tmp_path):
    def is_repaired():
        return "coreLimit" in site.api.create(SOUND, dry_run=True).object["spec"]["executor"]

    site.upgrade(source=chart.released("c8e4d82", tmp_path), module=RELEASED_MODULE)
    released = site.policies().keys()

    with site.sending():
        site.upgrade("--reset-then-reuse-values")
        names = site.policies().keys()
        replaced = {name for name in released if name.replace("-check", "-fix") in names - released}
        assert released < names
        assert len(replaced) == 4
        steps = [
            ({"settings": REPAIRS}, True),
            ({"settings": REPAIRS | {"repairConf": False}}, False),
            ({"settings": {"mutate": False}}, False),
            ({"settings": {"ceilings": {"pod": {"cpu": 6}}}}, False),
        ]
        for values, repairs in steps:
            site.upgrade(**values)
            assert site.is_in_force()
            assert (site.policies().keys(), is_repaired()) == (names, repairs)
        assert "[ceiling]" in site.verdict(kubeflow_application(executor={"cores": 8}))

        site.roll_back(3)
        assert site.is_in_force()
        assert is_repaired()

        # That release's wait ends too soon, or fails on a policy that is being deleted.
        site.helm("rollback", RELEASE, "1")
        wait_for(
            "the old settings", lambda: site.policies().keys() == released and site.is_in_force()
        )

        # Repairs come on in the very upgrade that replaces the policies.
        notes = site.upgrade(settings=REPAIRS)
        site.run(notes, "delete")
        assert is_repaired()
        site.upgrade(settings={})
        assert site.policies().keys() == names - replaced
    assert len(site.webhooks().splitlines()) == len(site.policies()) + 1


def test_pods_are_handed_over_when_their_filter_changes(site):
    labelled = with_metadata(FAULTY[0], labels={"spark-role": "worker"})
    site.upgrade()

    with site.sending([labelled]):
        notes = site.upgrade(pods={"filter": "objectSelector"})
        assert "upgrade once more" in notes
        site.upgrade(pods={"filter": "objectSelector"})
        assert site.verdict(FAULTY[0]) == ""
        site.run(site.upgrade(pods={"filter": "matchConditions"}), "delete")

    assert "denied the request" in site.verdict(FAULTY[0])


@pytest.mark.parametrize("change", [{"mode": "monitor"}, {"policyServer": {"name": "other"}}])
def test_what_kubewarden_would_refuse_is_refused_before_anything_changes(site, change):
    site.helm("install", RELEASE, chart.CHART, f"--set=module={site.module}")

    with pytest.raises(RuntimeError, match="Install a second release"):
        site.upgrade(**change)


@pytest.mark.needs(programs.AUDIT_SCANNER)
def test_the_scanner_reports_on_every_kind(site, kubewarden):
    """But for Kubernetes' own PodGroup: 1.34 lacks it, and serves no CRD in its group."""
    faulty = [*FAULTY, *(batch(kind, OVER_ITS_LIMIT) for kind in ("Job", "CronJob"))]
    for resource in faulty:
        site.api.create(resource)
    site.upgrade()

    reports = kubewarden.scan(site.api)

    results = {
        (it["scope"]["apiVersion"], it["scope"]["kind"], it["scope"]["name"]): it.get("results")
        for it in reports
    }
    for resource in faulty:
        (result,) = results[resource["apiVersion"], resource["kind"], resource["metadata"]["name"]]
        assert (result["result"], result["severity"], result["category"]) == (
            "fail",
            "medium",
            "Resource validation",
        )
        assert result["message"].startswith("[")

"""One job is excused from the ceilings, at every stage of each way to submit it."""

import pytest
from applications import NAME, apache_application, kubeflow_application, next_driver, remove

from harness import profiles, programs
from harness.api import ApiError
from harness.jobs import Job, volcano_conf
from harness.kubelet import DEFAULT_SCHEDULER
from harness.manifests import declared_group, with_metadata

# Its driver, each executor and their number are all over a ceiling.
LARGE = {"spark.driver.cores": "2", "spark.executor.cores": "2", "spark.executor.instances": "5"}


def excusing(until):
    lifted = {"ceilings": {"pod": {"cpu": 2}, "application": {"executors": 5}}}
    profile = {"name": "year-end", "namespaces": ["test-*"], "jobs": [NAME], "until": until}
    settings = {
        "ceilings": {"pod": {"cpu": 1}, "application": {"executors": 2}},
        "rules": {"ceiling": "fix"},
        "profiles": [profile | {"settings": lifted}],
    }
    return profiles.values(settings, "volcano", "kubeflow", "apache", twin=True)


PROFILES = {"excused": excusing("2099-01-15"), "expired": excusing("2020-01-15")}


def assert_it_gets_all_that_it_asked_for(job):
    pods = job.run()
    assert len(pods) == 6
    assert not any(it["spec"].get("schedulingGates") for it in pods)


def test_under_spark_submit(namespace, spark4, warm4, tmp_path):
    conf = "".join(f"{key}={value}\n" for key, value in LARGE.items())
    grouped = LARGE | volcano_conf(tmp_path, declared_group(conf, minMember=1))

    class Named(Job):
        def arguments(self, conf, language="java"):
            return [NAME if it == "job" else it for it in super().arguments(conf, language)]

    excused = Named(namespace("excused"), spark4, warm4)
    assert excused.submit(grouped).status == 0
    assert_it_gets_all_that_it_asked_for(excused)

    for job in (
        Job(namespace("excused"), spark4, warm4),
        Named(namespace("expired"), spark4, warm4),
    ):
        assert "over ceilings.pod.cpu of 1" in job.submit(grouped).output


@pytest.mark.parametrize(
    ("operator", "application"),
    [
        pytest.param(
            "kubeflow",
            kubeflow_application(
                batchScheduler="volcano", driver={"cores": 2}, executor={"cores": 2, "instances": 5}
            ),
            marks=pytest.mark.needs(programs.KUBEFLOW),
        ),
        pytest.param("apache", apache_application(LARGE), marks=pytest.mark.needs(programs.APACHE)),
    ],
)
def test_under_an_operator(request, namespace, node, spark4, warm4, operator, application):
    request.getfixturevalue(operator)
    node.binds_for |= {DEFAULT_SCHEDULER, "volcano"}
    api = namespace("excused")

    api.create(application)
    next_driver(api, application)
    assert_it_gets_all_that_it_asked_for(Job(api, spark4, warm4))
    remove(api, application)

    for place, refused in [
        (api, with_metadata(application, name="other")),
        (namespace("expired"), application),
    ]:
        with pytest.raises(ApiError, match=r"over ceilings\.pod\.cpu of 1"):
            place.create(refused)

"""Jobs, CronJobs and `kubectl scale`, where a person sees the answer."""

import pytest

from harness import profiles, webhooks
from harness.api import ApiError
from harness.manifests import batch, sized_worker, workload

WEB = {"name": "web", "image": "nginx"}
LINE = "spark-submit --master k8s://api --deploy-mode cluster --num-executors {} local:///job.jar"


def submitter(executors):
    return {"name": "nightly", "image": "app", "command": LINE.format(executors).split()}


def calls(api):
    return webhooks.calls(api, profiles.policy("ceilings"))


@pytest.mark.parametrize("kind", ["Job", "CronJob"])
def test_a_job_over_a_ceiling_is_refused_as_it_is_applied(namespace, kind):
    api = namespace("ceilings")

    with pytest.raises(ApiError, match=r"over ceilings\.application\.executors of 10"):
        api.create(batch(kind, submitter(11)))
    assert api.create(batch(kind, submitter(10))).warnings == []

    fixable = api.create(batch(kind, sized_worker("3", "5g")))
    assert "The policy will set" in fixable.warnings[0]
    assert "spark-sizing/" not in str(fixable.object)


@pytest.mark.parametrize("kind", ["StatefulSet", "Deployment"])
def test_kubectl_scale_is_refused_past_the_ceiling(namespace, kind):
    api = namespace("ceilings")
    api.create(workload(kind, sized_worker("3", "5g"), replicas=0))

    api.kubectl("scale", f"{kind}/worker", "--replicas=3")
    with pytest.raises(RuntimeError, match=r"over ceilings\.cluster\.cpu of 9\. Have at most 3"):
        api.kubectl("scale", f"{kind}/worker", "--replicas=4")
    api.kubectl("scale", f"{kind}/worker", "--replicas=0")


def test_other_teams_objects_cause_no_call(namespace):
    api = namespace("ceilings")
    api.create(batch("CronJob", submitter(1)))
    before = calls(api)

    for kind in ("Job", "CronJob"):
        api.create(batch(kind, WEB))
    for kind in ("StatefulSet", "Deployment"):
        api.create(workload(kind, WEB, replicas=0))
        api.kubectl("scale", f"{kind}/web", "--replicas=2")
    api.kubectl("create", "job", "by-its-cronjob", "--from=cronjob/nightly")

    assert calls(api) == before > 0

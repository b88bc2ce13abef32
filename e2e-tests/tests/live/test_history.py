"""`spark-sizing history`, on what real policy-server logged of real submissions."""

import json
import os
from pathlib import Path

import pytest

from harness import chart, profiles, programs
from harness.command import spark_sizing
from harness.hosting import Hosting
from harness.jobs import Job
from harness.manifests import manifest, numbered_executor, sized_worker, with_metadata, workload

pytestmark = pytest.mark.needs(programs.POLICY_SERVER)

SETTINGS = {"ceilings": {"application": {"executors": 2}}}
# For its grants.
PROFILES = {"unused": profiles.values()}
UNBOUNDED = {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.shuffleTracking.enabled": "true",
}
NOTICE = "spark-sizing capped this job at 2 executors (rule ceiling)"


@pytest.mark.parametrize("style", ["text", "json"])
def test_what_happened(cluster, tls, registry, plane, spark4, warm4, tmp_path, style):
    team = with_metadata(
        manifest("v1", "Namespace", f"team-{style}"), labels={profiles.LABEL: style}
    )
    cluster.create(team)
    api = cluster.within(f"team-{style}")
    job, events = Job(api, spark4, warm4), tmp_path / "events"
    events.mkdir()
    logged = {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.compress": "false",
        "spark.eventLog.dir": str(events),
    }
    policy = profiles.confine(
        chart.only_policy({"preset": "reserved", "settings": SETTINGS}), style
    )

    with Hosting(tmp_path, tls, registry, plane).in_force(
        [policy], None, f"--log-fmt={style}", folder=tmp_path
    ):
        for _ in range(2):
            assert job.submit({"spark.executor.instances": "30"}).status != 0
        assert job.submit(UNBOUNDED | logged).status == 0
        _, *executors = job.run(grow_to=2)
        for number in range(1, 7):
            api.create(numbered_executor("notebook", number, **{"spark-app-name": "notebook"}))
        workers = workload("StatefulSet", sized_worker("3", "5g"), replicas=0)
        api.create(with_metadata(workers, name="never-made"), dry_run=True)
        api.create(workers)

    log = tmp_path / "policy-server.log"
    report = json.loads(spark_sizing("history", "--output=json", "--since=1h", log).stdout)
    assert [(it["job"], it["action"], it["rule"], it["times"]) for it in report["findings"]] == [
        ("job", "denied", "ceiling", 2),
        ("job", "capped", "ceiling", 1),
        ("notebook", "held", "ceiling", 1),
        ("worker", "fixed", "missing-requests", 1),
    ]
    assert report["lines"]["cut"] == 0
    assert [it["metadata"]["annotations"]["spark-sizing/notice"] for it in executors] == [
        NOTICE
    ] * 2
    written = "".join(it.read_text() for it in events.glob("*/events_*"))
    assert f'"spark.sizing.notice":"{NOTICE}"' in written
    if folder := os.environ.get("E2E_CAPTURES"):
        # The lines about the download have this run's paths.
        lines = [it for it in log.read_text().splitlines(keepends=True) if str(tmp_path) not in it]
        (Path(folder).parent / "logs" / f"{style}.log").write_text("".join(lines))

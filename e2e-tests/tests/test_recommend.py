"""A quick sample of `make bench-recommend`, without its timings."""

import pytest
import yaml

from harness.command import recommend, spark_sizing
from harness.local_cluster import HEAP, LocalCluster
from harness.spark import home_in
from sizing.proof import rounds_to_mend, saving
from sizing.trial import MORE_INPUT, Trial
from sizing.workloads import WORKLOADS

BY_NAME = {it.name: it for it in WORKLOADS}
APPLICATION = """\
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: own-objects}
spec:
  type: Java
  mode: cluster
  sparkConf: {spark.executor.memory: 8g}
  executor:
    memory: 480m  # the field that wins
    instances: 1
"""


def cluster_of(major, folder):
    return LocalCluster(home_in(f"SPARK_{major}_HOME"), folder)


@pytest.mark.parametrize(("name", "major"), [("cache", 3), ("arrays", 4)])
def test_a_job_that_is_too_large_comes_down_unharmed(tmp_path, name, major):
    trial = Trial(cluster_of(major, tmp_path), name)

    first, *later = trial.follow(BY_NAME[name].declared())

    assert saving(first.conf, later[-1].conf) >= 0.4
    assert {it.damage for it in [*later, trial.run(later[-1].conf, MORE_INPUT)]} == {None}


@pytest.mark.parametrize(("name", "major"), [("python", 4), ("collect", 3)])
def test_a_job_that_ran_out_is_mended(tmp_path, name, major):
    workload = BY_NAME[name]
    trial = Trial(cluster_of(major, tmp_path), name)

    assert rounds_to_mend(trial, workload.declared(1) | workload.starved)


def test_a_default_log_mends_a_manifest_and_then_lowers_nothing(tmp_path):
    cluster, manifest = cluster_of(4, tmp_path), tmp_path / "job.yaml"
    manifest.write_text(APPLICATION)
    failed = cluster.run("own-objects", {HEAP: "480m"})

    done = spark_sizing("recommend", failed.log, "--for", manifest, "--in-place")

    assert not failed.has_finished
    assert "ran out of heap" in done.stdout
    assert manifest.read_text() == APPLICATION.replace("480m", "960m")
    assert spark_sizing("check", manifest).returncode == 0
    heap = yaml.safe_load(manifest.read_text())["spec"]["executor"]["memory"]
    mended = cluster.run("own-objects", {HEAP: heap})
    assert mended.has_finished
    (job,) = recommend("--min-runs=1", mended.log)["jobs"]
    assert (job["settings"][0]["verdict"], job["changes"]) == ("unknown", {})

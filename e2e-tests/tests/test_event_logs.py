"""`recommend` reads each shape of log that real Spark writes, as the real History Server does."""

import shutil

import pytest

from harness.command import recommend, spark_sizing
from harness.history_server import history_server
from harness.local_cluster import HEAP, MAXIMUM, MEASURED, LocalCluster
from harness.processes import wait_for
from harness.spark import home_in

SECRET = "hunter2hunter2"
PLANTED = {
    "spark.hadoop.fs.azure.account.key.lake.dfs.core.windows.net": SECRET,
    "spark.job.url": f"jdbc:postgresql://db/shop?user=etl&pwd={SECRET}",
    "spark.executorEnv.API_KEY": SECRET,
}
LOCAL = {"spark.master": "local[2]"}
ROLLING = "spark.eventLog.rolling.enabled"
CODECS = ["zstd", "lz4", "snappy", "lzf"]
RETRIES = {
    "spark.master": "local-cluster[2,1,1024]",
    HEAP: "512m",
    MAXIMUM: "1",
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.shuffleTracking.enabled": "true",
    "spark.task.maxFailures": "4",
}


def compressed(codec, *, is_rolling):
    conf = {"spark.eventLog.compress": "true", "spark.eventLog.compression.codec": codec}
    return LOCAL | conf | {ROLLING: str(is_rolling), "spark.eventLog.rolling.maxFileSize": "10m"}


# Each name's job, its conf and its scale.
SHAPES = {
    **{it: ("many", compressed(it, is_rolling=it in CODECS[::2]), 2) for it in CODECS},
    "rolled": (
        "many",
        compressed("lz4", is_rolling=True) | {"spark.eventLog.compress": "false"},
        30,
    ),
    "retries": ("retries", RETRIES, 1),
    "halted": ("halt", LOCAL, 1),
}


@pytest.fixture(scope="module", params=["SPARK_3_HOME", "SPARK_4_HOME"])
def cluster(request, tmp_path_factory):
    return LocalCluster(home_in(request.param), tmp_path_factory.mktemp("cluster"))


@pytest.fixture(scope="module")
def logs(cluster):
    folder = cluster.folder / "all"
    for name, (job, conf, scale) in SHAPES.items():
        ran = cluster.run(job, MEASURED | PLANTED | conf | {"spark.app.name": name}, scale, "Logs")
        assert ran.has_finished == (name != "halted"), ran.output
        # With Hadoop's hidden checksums, as a copy from a cluster has them.
        shutil.copytree(ran.log.parent, folder, dirs_exist_ok=True)
    return folder


def runs_in(logs):
    return {job["name"]: job["logs"][0] for job in recommend(logs)["jobs"]}


def files_of(logs, name):
    log = logs / runs_in(logs)[name]["file"]
    return sorted(log.glob("events_*")) if log.is_dir() else [log]


def test_peaks_and_totals_are_the_history_servers(cluster, logs):
    runs = runs_in(logs)
    with history_server(cluster, logs) as server:
        for name, application in server.applications(len(SHAPES)).items():
            run, is_local = runs[name], name != "retries"
            assert run["tasks"] == server.tasks(application), name
            for role in ("executorPeaks",) if is_local else ("executorPeaks", "driverPeaks"):
                of_driver = is_local or role == "driverPeaks"
                its = {it: server.peak(application, it, of_driver=of_driver) for it in run[role]}
                assert run[role] == its, (name, role)

    outcomes = {name: run["outcome"] for name, run in runs.items()}
    assert outcomes == dict.fromkeys(SHAPES, "succeeded") | {"halted": "in progress"}
    assert len(files_of(logs, "rolled")) >= 2
    assert runs["retries"]["tasks"]["failed"] >= 2
    assert 0 < runs["retries"]["executorPeaks"]["JVMHeapMemory"] <= 512 << 20


def test_a_bare_137_raises_nothing(logs):
    (job,) = recommend(logs / runs_in(logs)["retries"]["file"])["jobs"]

    assert job["changes"] == {}
    assert [note[:30] for note in job["notes"]] == [
        "An executor exited with 137, w",
        "Executors of the resource prof",
    ]


@pytest.mark.parametrize("name", [*CODECS, "rolled"])
def test_a_log_that_is_cut_short_gives_what_it_has(logs, tmp_path, name):
    copy = shutil.copytree(logs, tmp_path / "logs")
    last = files_of(copy, name)[-1]
    last.write_bytes(last.read_bytes()[: last.stat().st_size * 4 // 5])

    run = runs_in(copy)[name]

    assert run["outcome"] == "cut short"
    assert 0 < run["tasks"]["completed"] < runs_in(logs)[name]["tasks"]["completed"]


def test_a_log_that_the_history_server_compacted_lowers_nothing(cluster, logs, tmp_path):
    whole = logs / runs_in(logs)["rolled"]["file"]
    log = shutil.copytree(whole, tmp_path / whole.name)
    # It compresses by its own settings, whatever the file's name says.
    compacting = {
        "spark.history.fs.eventLog.rolling.maxFilesToRetain": "1",
        "spark.eventLog.compress": "false",
    }
    with history_server(cluster, tmp_path, compacting):
        wait_for("compaction", lambda: not any(log.glob("events_1_*[0-9]")))
    with history_server(cluster, tmp_path) as server:
        tasks = server.tasks(server.applications(1)["rolled"])

    (job,) = recommend("--min-runs=1", log)["jobs"]

    assert (job["logs"][0]["outcome"], job["changes"]) == ("compacted", {})
    assert job["logs"][0]["tasks"] == tasks


def test_no_output_has_a_secret_that_the_log_has(logs):
    assert SECRET in files_of(logs, "rolled")[0].read_text()
    for output in ("text", "json", "html"):
        done = spark_sizing("recommend", "--min-runs=1", f"--output={output}", logs)
        assert "rolled" in done.stdout
        assert SECRET not in done.stdout + done.stderr

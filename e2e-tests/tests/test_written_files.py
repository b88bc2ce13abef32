"""What the command writes, against the programs that read it: kubectl, Spark and the kernel."""

import json
import os
import random
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from random_layouts import Layout
from test_files import SEEDS, read_by_kubectl

from harness.command import spark_sizing

CORES = {"name": "SPARK_WORKER_CORES", "value": "2"}
POOL = {"name": "SPARK_WORKER_MEMORY", "value": "4g"}
FILES_A_SEED = 40


def random_worker(rng, name):
    """Some have a record of values that no longer hold, which a fix replaces or removes."""
    amounts = {"cpu": "4", "memory": "6Gi"}
    resources = rng.choice(
        [None, {}, {"limits": amounts}, {"requests": {"cpu": "1"}}, {"limits": {}}]
    )
    variables = rng.sample([CORES, POOL, {"name": "A", "value": "b # c"}], rng.randint(0, 3))
    parts = {"name": "worker", "image": "spark", "args": ["a\n# not a comment\n"]}
    parts |= {"env": variables, "resources": resources}
    container = dict(rng.sample(list(parts.items()), len(parts)))
    container = {k: v for k, v in container.items() if k == "name" or rng.random() < 0.85}
    metadata = {"name": name, "labels": {"spark-role": "worker"}}
    metadata |= rng.choice([{}, {"annotations": {}}, {"annotations": {"a": "b"}}])
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata,
        "spec": {"containers": [container]},
    }


def resized(rng, pod):
    container = pod["spec"]["containers"][0]
    container["env"] = [it for it in container.get("env") or [] if rng.random() < 0.6]
    container["env"] += rng.choice([[], [CORES | {"value": "3"}]])
    if limits := (container.get("resources") or {}).get("limits"):
        limits.pop(rng.choice(["cpu", "memory", "neither"]), None)
    return pod


@pytest.mark.parametrize("seed", SEEDS)
def test_a_file_in_any_layout_is_fixed_exactly_and_keeps_its_comments(seed, tmp_path):
    rng = random.Random(seed)
    pods = [random_worker(rng, f"w-{number}") for number in range(FILES_A_SEED)]
    for is_second_fix in [False, True]:
        texts = {}
        for number, pod in enumerate(pods):
            text = rng.choice([Layout(rng).document] * 9 + [lambda it: json.dumps(it, indent=2)])(
                pod
            )
            file = tmp_path / f"{number:03}.yaml"
            texts[file] = text.replace("\n", rng.choice(["\n", "\n", "\r\n"])).encode()
            file.write_bytes(texts[file])
        wanted = read_by_kubectl(spark_sizing("check", "--fix", tmp_path).stdout)

        errors = spark_sizing("check", "--fix", "--in-place", tmp_path).stderr.splitlines()

        # Only a comment on a value that is removed is a reason to refuse.
        assert all(is_second_fix and "comment would go" in it for it in errors), errors
        written = read_by_kubectl(b"\n---\n".join(file.read_bytes() for file in texts))
        for (file, text), want, got in zip(texts.items(), wanted, written, strict=True):
            is_refused = any(file.name in it for it in errors)
            assert file.read_bytes() == text if is_refused else got == want
            assert re.findall(rb"# note.*", file.read_bytes()) == re.findall(rb"# note.*", text)
        assert sum(file.read_bytes() != text for file, text in texts.items()) > 5
        pods = [resized(rng, json.loads(it)) for it in wanted]


def random_properties(rng):
    pieces = [
        *"ab1 \t=:#!$'\"{}\u00e9\U0001f600\x85\u2028",
        r"\n",
        r"\r",
        r"\t",
        r"\ ",
        r"\\",
        r"\f",
    ]
    pieces += [r"\u0000", r"\u001f", r"\ud83d\ude00", r"\u00a0", "\\\n  ", r"\=", r"\q"]

    def text(most):
        return "".join(rng.choices(pieces, k=rng.randint(0, most)))

    return "".join(f"spark.k{n}{text(2)}{rng.choice(' =:')}{text(6)}\n" for n in range(2000))


@pytest.mark.parametrize("major", [4, 3])
def test_spark_reads_an_emitted_conf_as_it_read_the_original(request, major, tmp_path):
    original, emitted = tmp_path / "original.conf", tmp_path / "emitted.conf"
    original.write_text(random_properties(random.Random(SEEDS[0])))
    done = spark_sizing("plan", "--emit=conf", "--", "--properties-file", original, "a.py")
    emitted.write_text(done.stdout)

    spark = request.getfixturevalue(f"spark{major}")
    with spark.submit(["--class=Settings", str(spark.jar), str(original), str(emitted)]) as job:
        assert job.exit_status() == 0, job.output()

    before, after = re.findall(r"^e2e: settings (.*)", job.output(), re.M)
    assert before.count(" ") > 1900
    assert set(after.split()) == set(before.split())


@pytest.fixture
def shared_folder():
    """One that another user can reach, with the command in it."""
    if os.geteuid() != 0 or len(Path("/proc/self/uid_map").read_text().split()[2]) < 5:
        pytest.skip("only root can act as other users, so that is NOT tested")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        shutil.copy(os.environ["SPARK_SIZING"], folder)
        yield Path(folder)


@pytest.mark.parametrize(("mode", "may_write"), [(0o660, True), (0o640, False)])
def test_a_colleagues_file_stays_theirs(shared_folder, mode, may_write):
    owner, group, colleague = 1001, 1002, 1003
    file = shared_folder / "worker.yaml"
    shutil.copy(Path(__file__).parents[2] / "examples/worker-sized.yaml", file)
    os.chown(file, owner, group)
    file.chmod(mode)

    command = [shared_folder / "spark-sizing", "check", "--fix", "--in-place", file]
    done = subprocess.run(
        command, user=colleague, group=colleague, extra_groups=[group], capture_output=True
    )

    assert (done.returncode == 0, "12672Mi" in file.read_text()) == (may_write, may_write)
    assert may_write or b"Permission denied" in done.stderr
    stat = file.stat()
    assert (stat.st_uid, stat.st_gid, stat.st_mode & 0o777) == (owner, group, mode)

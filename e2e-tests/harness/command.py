"""The `spark-sizing` command, as a user runs it."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from harness import Json
from harness.processes import clean_environment


def spark_sizing(
    *arguments: str | Path, stdin: str = "", env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    command = [os.environ["SPARK_SIZING"], *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, env=clean_environment(env), capture_output=True, text=True
    )
    assert done.returncode in (0, 1, 2), done.stderr
    return done


def plan(
    line: list[str], *flags: str, settings: Json | None = None, env: Mapping[str, str] | None = None
) -> Json:
    """The JSON report. A line that gets none counts as denied."""
    arguments = ["plan", "--output=json", "--policy=-", *flags, "--", *line]
    done = spark_sizing(*arguments, stdin=json.dumps(settings or {}), env=env)
    if done.returncode == 2:
        return {"verdict": "denied", "error": done.stderr}
    return dict(json.loads(done.stdout))


def recommend(*arguments: str | Path) -> Json:
    """The JSON report, of logs that can all be read."""
    done = spark_sizing("recommend", "--output=json", *arguments)
    assert done.returncode == 0, done.stderr
    return dict(json.loads(done.stdout))

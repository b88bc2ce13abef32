"""The command's reports: SARIF against its schema, and the documented dump against the cluster."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from harness import ROOT
from harness.command import spark_sizing
from harness.processes import clean_environment, run


@pytest.fixture(scope="module")
def sarif_schema():
    """OASIS's schema, of which a crate that the command uses has a copy."""
    host = re.search(r"host: (\S+)", run(["rustc", "-vV"]))[1]
    metadata = ["cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"]
    packages = json.loads(run([*metadata, f"--manifest-path={ROOT}/Cargo.toml"]))["packages"]
    (crate,) = [Path(it["manifest_path"]).parent for it in packages if it["name"] == "serde-sarif"]
    return json.loads((crate / "src/schema.json").read_text())


@pytest.mark.parametrize(
    ("inputs", "results"),
    [([ROOT / "examples"], True), ([ROOT / "policy.yaml"], False), ([ROOT / "absent.yaml"], False)],
    ids=["findings", "none", "error"],
)
def test_sarif_is_valid(sarif_schema, inputs, results):
    log = json.loads(spark_sizing("check", "--output=sarif", *inputs).stdout)

    jsonschema.validate(log, sarif_schema)
    assert bool(log["runs"][0]["results"]) == results
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(log | {"runs": [{}]}, sarif_schema)


def test_the_documented_dump_answers_every_look_up(namespace, tmp_path):
    api = namespace("default")
    for example in ["kubeflow-application", "worker-config-map"]:
        for resource in yaml.safe_load_all((ROOT / f"examples/{example}.yaml").read_text()):
            resource["metadata"]["namespace"] = api.namespace
            for owner in resource["metadata"].get("ownerReferences", []):
                owner["uid"] = api.get(owner["kind"], owner["name"], owner["apiVersion"])[
                    "metadata"
                ]["uid"]
            api.create(resource)
    (script,) = re.findall(r"```sh\n(kinds=.*?)```", (ROOT / "docs/cli.md").read_text(), re.DOTALL)
    env = clean_environment({"KUBECONFIG": str(api.kubeconfig), "HOME": str(tmp_path)})

    run(["bash", "-euc", f"cd {tmp_path}; {script.partition('spark-sizing check')[0]}"], env=env)

    dump = tmp_path / "cluster.json"
    done = spark_sizing("check", "--output=json", "--policy", ROOT / "policy.yaml", dump)
    ours = [it for it in json.loads(done.stdout)["objects"] if it["namespace"] == api.namespace]
    assert {it["kind"]: it["findings"] for it in ours} == {
        "SparkApplication": [],
        "PodGroup": [],
        "Pod": [],
    }

"""Kubewarden's command line on the module."""

import base64
import json

import jsonpatch
import pytest
import yaml

from harness import MODULE, ROOT, kustomize, programs
from harness.kubewarden import trust_nothing
from harness.manifests import clean_executor_request, container_of, pod, sized_worker
from harness.processes import clean_environment, run

pytestmark = pytest.mark.needs(programs.KWCTL)

BUILT_IN = kustomize.shipped()[0]


def shipped(name):
    return yaml.safe_load((ROOT / name).read_text())


@pytest.fixture
def kwctl(tmp_path):
    def call(*arguments):
        return run(["kwctl", *arguments], env=clean_environment({"HOME": str(tmp_path)}))

    return call


@pytest.fixture
def fetching(registry, tmp_path):
    """The flags of each command that may fetch a module."""
    return [f"--sources-path={registry.sources}", trust_nothing(tmp_path)]


def test_inspect_reads_the_metadata(kwctl):
    inspected = yaml.safe_load(kwctl("inspect", "--output=yaml", MODULE))

    metadata = shipped("metadata.yml")
    for key in ("rules", "mutating", "annotations"):
        assert inspected[key] == metadata[key]
    assert inspected["hostCapabilities"] == sorted(metadata["hostCapabilities"])


def test_pull_gives_the_built_module(kwctl, fetching, registry, tmp_path):
    kwctl("pull", *fetching, f"--output-path={tmp_path / 'pulled.wasm'}", registry.uri)

    assert (tmp_path / "pulled.wasm").read_bytes() == MODULE.read_bytes()


@pytest.mark.parametrize("given", ["module", "policy.yaml"])
def test_run_sizes_a_worker(kwctl, fetching, registry, tmp_path, given):
    worker = pod(sized_worker("8", "8g"))
    request, policy = tmp_path / "request.json", tmp_path / "policy.yaml"
    request.write_text(json.dumps(clean_executor_request() | {"object": worker}))
    # Given kinds to read, kwctl would look for a cluster.
    spec = BUILT_IN["spec"] | {"module": registry.uri, "contextAwareResources": []}
    policy.write_text(json.dumps(BUILT_IN | {"spec": spec}))
    target = MODULE if given == "module" else policy

    response = json.loads(kwctl("run", *fetching, f"--request-path={request}", target))

    patched = jsonpatch.apply_patch(worker, base64.b64decode(response["patch"]).decode())
    assert container_of(patched)["resources"] == {"requests": {"cpu": "8", "memory": "12672Mi"}}


def test_a_scaffolded_policy_has_the_shipped_rules(kwctl, fetching, registry):
    scaffolded = kwctl(
        "scaffold", "manifest", "--type=ClusterAdmissionPolicy", *fetching, registry.uri
    )

    spec = yaml.safe_load(scaffolded)["spec"]
    assert (spec["rules"], spec["mutating"]) == (BUILT_IN["spec"]["rules"], True)


def test_the_artifact_hub_package_is_what_kwctl_would_scaffold(kwctl):
    sources = [f"--metadata-path={ROOT}/metadata.yml", f"--questions-path={ROOT}/questions-ui.yml"]

    scaffolded = yaml.safe_load(kwctl("scaffold", "artifacthub", *sources))

    ours = shipped("artifacthub-pkg.yml")
    for key in ("name", "version", "displayName", "description", "containersImages", "keywords"):
        assert ours[key] == scaffolded[key]
    assert ours["annotations"].keys() == scaffolded["annotations"].keys()

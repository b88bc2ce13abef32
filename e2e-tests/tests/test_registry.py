"""What `make push` leaves in a registry. Every other test runs the module pulled from there."""

import json

from harness import MODULE


def test_the_manifest_has_kubewardens_media_types(registry):
    manifest = json.loads(registry.oras("manifest", "fetch"))

    assert manifest["config"]["mediaType"] == "application/vnd.wasm.config.v1+json"
    assert [layer["mediaType"] for layer in manifest["layers"]] == [
        "application/vnd.wasm.content.layer.v1+wasm"
    ]
    assert json.loads(registry.oras("manifest", "fetch-config")) == {}


def test_the_pulled_module_is_the_built_one(registry, tmp_path):
    assert registry.pull(tmp_path).read_bytes() == MODULE.read_bytes()

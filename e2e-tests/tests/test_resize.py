"""A pod's resources, changed in place."""

import pytest

from harness.api import ApiError
from harness.manifests import container_of, pod, sized_worker


def limited(memory):
    return {"requests": {"cpu": "1", "memory": "1Gi"}, "limits": {"cpu": "2", "memory": memory}}


def test_a_resize_under_the_pool_is_refused(api):
    stored = api.create(pod(sized_worker("2", "4g", resources=limited("8Gi")))).object

    def resize(memory):
        containers = [container_of(stored) | {"resources": limited(memory)}]
        api.merge("Pod", "worker/resize", {"spec": {"containers": containers}})

    with pytest.raises(ApiError, match=r"\[memory-over-limit\]"):
        resize("2Gi")
    resize("7Gi")
    assert container_of(api.list("Pod")[0])["resources"] == limited("7Gi")

"""A large job's executors, created as fast as the API server takes them."""

from concurrent.futures import ThreadPoolExecutor

from harness.manifests import clean_executor_request, container_of

EXECUTORS = 1000


def test_a_burst_of_executors_loses_none(namespace):
    # A failed call would be ignored, so each pod must show a fix to prove that it was judged.
    api = namespace("fix-more")
    executor = clean_executor_request()["object"]
    labels = executor["metadata"]["labels"]

    def create(number):
        api.create(executor | {"metadata": {"name": f"exec-{number}", "labels": labels}})

    with ThreadPoolExecutor(max_workers=10) as pool:
        list(pool.map(create, range(EXECUTORS)))

    limits = [container_of(pod)["resources"]["limits"].get("cpu") for pod in api.list("Pod")]
    assert limits == ["1"] * EXECUTORS

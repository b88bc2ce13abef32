"""What an administrator and the real controllers do to a namespace and its StatefulSet."""

from harness import Json, profiles, webhooks
from harness.api import Api
from harness.manifests import pod, worker_container
from harness.processes import wait_for


def relabel(api: Api, profile: str | None) -> None:
    labels = {"metadata": {"labels": {profiles.LABEL: profile}}}
    api.within(None).merge("Namespace", str(api.namespace), labels)


def move_under(api: Api, profile: str, policy: str | None = None) -> None:
    """Returns once the API server calls the profile's policy for this namespace."""
    policy = policy or profiles.policy(profile)
    before = webhooks.calls(api, policy)
    relabel(api, profile)

    def is_called() -> bool:
        api.create(pod({"name": "probe", "image": "spark"}), dry_run=True)
        return webhooks.calls(api, policy) > before

    wait_for(f"the profile {profile}", is_called)


def move_away(api: Api) -> None:
    """Returns once the API server calls no policy for this namespace."""
    relabel(api, None)
    unsized = pod(worker_container())
    wait_for("no profile", lambda: not api.create(unsized, dry_run=True).warnings)


def replace_pods(api: Api, name: str) -> list[Json]:
    """Deletes a StatefulSet's pods, as a drain would, and returns those that take their place."""
    observed(api, name)
    api.kubectl("delete", "pods", "--all", "--wait=false")
    return current_pods(api, name)


def current_pods(api: Api, name: str) -> list[Json]:
    """A StatefulSet's pods, once they are all of its latest template."""
    stored = observed(api, name)
    selector = f"controller-revision-hash={stored['status']['updateRevision']}"

    def all_of_them() -> list[Json]:
        pods = api.list("Pod", selector)
        return pods if len(pods) == stored["spec"]["replicas"] else []

    return wait_for(f"the pods of {name}", all_of_them)


def observed(api: Api, name: str) -> Json:
    def probe() -> Json | None:
        stored = api.get("StatefulSet", name)
        is_seen = stored["status"].get("observedGeneration") == stored["metadata"]["generation"]
        return stored if is_seen else None

    return wait_for(f"the controller to see {name}", probe)

"""A job whose executors really run, and the most that it ever has."""

from contextlib import contextmanager
from dataclasses import dataclass, field

from harness import spark_image
from harness.jobs import ON_LOOPBACK, Job
from harness.manifests import container_of
from harness.processes import background
from harness.resources import amounts

HELD = "spark-sizing/held"
SMALL = {"spark.executor.memory": "512m", "spark.task.maxFailures": "10"}
DYNAMIC = {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.shuffleTracking.enabled": "true",
    "spark.dynamicAllocation.maxExecutors": "6",
}


def result(step):
    tasks = int(step.partition(":")[0])
    return f"e2e: {step} gave {sum(n * n for n in range(1, tasks + 1))}\n"


def is_live(pod):
    has_ended = pod["status"]["phase"] not in ("Pending", "Running")
    return not (has_ended or "deletionTimestamp" in pod["metadata"] or HELD in labels_of(pod))


def labels_of(pod):
    return pod["metadata"].get("labels", {})


@dataclass
class Census:
    """Follows every change to a namespace's executors."""

    live: dict = field(default_factory=dict)
    ever_held: set = field(default_factory=set)
    most: int = 0
    most_cores: int = 0

    def see(self, event, pod):
        if labels_of(pod).get("spark-role") != "executor":
            return
        name = pod["metadata"]["name"]
        self.live.pop(name, None)
        if event != "DELETED" and is_live(pod):
            self.live[name] = amounts(container_of(pod)["resources"]["requests"])["cpu"] // 1000
        if HELD in labels_of(pod):
            self.ever_held.add(name)
        self.most = max(self.most, len(self.live))
        self.most_cores = max(self.most_cores, sum(self.live.values()))


@contextmanager
def census(api):
    counted = Census()

    def watch(is_stopped):
        for event, pod in api.watch("Pod", is_stopped):
            counted.see(event, pod)

    with background(watch):
        try:
            yield counted
        finally:
            api.kubectl("delete", "pods", "--all", "--force", "--wait=false")


def arguments(api, spark, conf, mode):
    """A line for Stages, which takes its own arguments after these."""
    image = spark_image.NAME_OF_3 if "/3." in str(spark.home) else spark_image.NAME
    conf = SMALL | {"spark.kubernetes.container.image": image} | conf
    line = Job(api, spark, spark.submit).arguments(conf)
    return [{"Idle": "Stages", "cluster": mode}.get(word, word) for word in line]


class Client:
    """A driver outside the cluster, as a notebook's is."""

    def __init__(self, api, submission, counted):
        self.api, self.submission, self.census = api, submission, counted

    def start(self, step):
        self.submission.process.send(step)

    def finishes(self, step):
        self.submission.wait_for(step, lambda: result(step) in self.submission.output())

    def run(self, step):
        self.start(step)
        self.finishes(step)

    def held(self):
        return self.api.list("Pod", HELD)

    def reaches(self, *, running, held):
        """Returns the running executors, once there are that many and at least that many held."""

        def probe():
            pods = filter(is_live, self.api.list("Pod", "spark-role=executor"))
            output = self.submission.output()
            pods = [it for it in pods if f"with ID {labels_of(it)['spark-exec-id']}," in output]
            return pods if len(pods) == running and len(self.held()) >= held else None

        return self.submission.wait_for(f"{running} executors and {held} held", probe)


@contextmanager
def client(api, spark, conf):
    line = arguments(api, spark, ON_LOOPBACK | conf, "client")
    with census(api) as counted, spark.submit(line) as submission:
        yield Client(api, submission, counted)

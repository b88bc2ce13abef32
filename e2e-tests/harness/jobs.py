"""A cluster-mode job: submitted for real, its driver then started as a kubelet would start it."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import yaml

from harness import LOOPBACK, Json
from harness.api import Api
from harness.spark import Launcher, Spark, Submission

Conf = Mapping[str, str]

# Spark tells the language from the file's name. In cluster mode it does not open the file.
SCRIPTS = {"python": "local:///opt/job.py", "r": "local:///opt/job.R"}

MOUNTED_TEMPLATE = "/opt/spark/pod-template/pod-spec-template.yml"

ON_LOOPBACK = {
    "spark.driver.host": LOOPBACK,
    "spark.driver.bindAddress": LOOPBACK,
    "spark.driver.port": "0",
    "spark.driver.blockManager.port": "0",
    "spark.ui.enabled": "false",
    # No executor will register, so the driver must not wait for one.
    "spark.scheduler.minRegisteredResourcesRatio": "0",
    "spark.kubernetes.allocation.batch.size": "100",
    "spark.kubernetes.allocation.batch.delay": "200ms",
}

# Executors then outlast `Job.run`, so one JVM can play the drivers of several jobs in turn.
KEEP_EXECUTORS = {"spark.kubernetes.executor.deleteOnTermination": "false"}

KUBEFLOW_FIELDS = {
    "cores": "spark.{}.cores",
    "coreRequest": "spark.kubernetes.{}.request.cores",
    "coreLimit": "spark.kubernetes.{}.limit.cores",
    "memory": "spark.{}.memory",
    "memoryOverhead": "spark.{}.memoryOverhead",
    "instances": "spark.{}.instances",
}


def conf_text(conf: Conf) -> str:
    return "".join(f"{key} {value}\n" for key, value in conf.items())


def volcano_conf(folder: Path, template: Json) -> dict[str, str]:
    """The settings that make Spark create a PodGroup from `template`."""
    file = folder / "podgroup.yaml"
    file.write_text(yaml.safe_dump(template))
    step = "org.apache.spark.deploy.k8s.features.VolcanoFeatureStep"
    return {
        "spark.kubernetes.scheduler.name": "volcano",
        "spark.kubernetes.scheduler.volcano.podGroupTemplateFile": str(file),
        "spark.kubernetes.driver.pod.featureSteps": step,
        "spark.kubernetes.executor.pod.featureSteps": step,
    }


def kubeflow_conf(application: Json) -> dict[str, str]:
    """The sizing that Kubeflow's operator passes to spark-submit for a static application."""
    spec = application["spec"]
    typed = {
        key.format(role): str(spec[role][field])
        for role in ("driver", "executor")
        for field, key in KUBEFLOW_FIELDS.items()
        if field in spec[role]
    }
    return {**spec.get("sparkConf", {}), **typed}


def _flags(conf: Conf) -> list[str]:
    return [word for key, value in conf.items() for word in ("--conf", f"{key}={value}")]


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str


@dataclass(frozen=True)
class Job:
    api: Api
    spark: Spark
    launch: Launcher

    def arguments(self, conf: Conf, language: str = "java") -> list[str]:
        base = {
            "spark.kubernetes.namespace": str(self.api.namespace),
            "spark.kubernetes.container.image": "spark",
            "spark.kubernetes.driver.master": self.api.url,
            "spark.kubernetes.submission.waitAppCompletion": "false",
        }
        arguments = ["--master", f"k8s://{self.api.url}", "--deploy-mode", "cluster"]
        arguments += ["--name", "job", *_flags({**base, **conf})]
        return arguments + ([SCRIPTS[language]] if language in SCRIPTS else self._application())

    def submit(self, conf: Conf, language: str = "java") -> Outcome:
        with self.launch(self.arguments(conf, language)) as submission:
            return Outcome(submission.exit_status(), submission.output())

    def pods(self, role: str) -> list[Json]:
        return self.api.list("Pod", f"spark-role={role}")

    def properties(self) -> str:
        """The whole conf, as spark-submit left it for the driver."""
        return self._mounted("spark.properties")

    @contextmanager
    def driver(self, *arguments: str) -> Iterator[Submission]:
        (pod,) = self.pods("driver")
        ready = {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}
        self.api.merge("Pod", f"{pod['metadata']['name']}/status", ready)
        file = self.spark.folder / f"{self.api.namespace}.properties"
        text = self.properties().replace(MOUNTED_TEMPLATE, str(self._mount_template()))
        # An operator lists the main file among those that the driver copies.
        file.write_text(re.sub(r"/opt/job\.(jar|py)", str(self.spark.jar), text))
        reachable = ON_LOOPBACK | {"spark.kubernetes.driver.master": self.api.url}
        client = ["--deploy-mode", "client", "--properties-file", str(file), *_flags(reachable)]
        (variables,) = [
            it["env"] for it in pod["spec"]["containers"] if "driver" in it.get("args", [])
        ]
        # A running JVM cannot be given the variables that the driver's own spark-submit reads.
        env = {
            it["name"]: it["value"] for it in variables if it["name"].startswith("SPARK_EXECUTOR_")
        }
        launch: Launcher = partial(self.spark.submit, env=env) if env else self.launch
        with launch([*client, *self._application(), *arguments]) as submission:
            yield submission

    def run(
        self, *, grow_to: int | None = None, then: Callable[[], None] = lambda: None
    ) -> list[Json]:
        """The driver pod and every executor pod that it asks for. `then` runs while they exist.

        With `grow_to`, the driver has tasks waiting, and is given time to ask for that many.
        """
        with self.driver(*(["--backlog"] if grow_to else [])) as driver:
            executors = self._executors_of(driver, grow_to or 1)
            then()
            return self.pods("driver") + executors

    def run_client(self, arguments: list[str], *, grow_to: int) -> list[Json]:
        """The executor pods of a client-mode driver with these arguments, and tasks waiting."""
        with self.launch(
            [*arguments, *_flags(ON_LOOPBACK), *self._application(), "--backlog"]
        ) as driver:
            return self._executors_of(driver, grow_to)

    def _executors_of(self, driver: Submission, fewest: int) -> list[Json]:
        def all_created() -> list[Json] | None:
            output = driver.output()
            targets = re.findall(r"Going to request .* target: (\d+)", output)
            if "e2e: started" not in output or not targets:
                return None
            executors = [
                it for it in self.pods("executor") if "deletionTimestamp" not in it["metadata"]
            ]
            return executors if len(executors) == int(targets[-1]) >= fewest else None

        return driver.wait_for("its executors", all_created)

    def finish(self) -> None:
        """Leaves what a job that succeeded leaves: its driver's pod, and no executors."""
        self.api.kubectl("delete", "pods", "--selector=spark-role=executor", "--force")
        (pod,) = self.pods("driver")
        succeeded = {"status": {"phase": "Succeeded"}}
        self.api.merge("Pod", f"{pod['metadata']['name']}/status", succeeded)

    def _mount_template(self) -> Path:
        """Where the driver finds its executors' pod template, if the job has one."""
        file = self.spark.folder / f"{self.api.namespace}.yaml"
        file.write_text(self._mounted("podspec-configmap-key"))
        return file

    def _mounted(self, key: str) -> str:
        """A file in one of the driver's ConfigMaps, or nothing. An earlier run's may remain."""
        (pod,) = self.pods("driver")
        names = [it["configMap"]["name"] for it in pod["spec"]["volumes"] if "configMap" in it]
        return "".join(self.api.get("ConfigMap", name)["data"].get(key, "") for name in names)

    def _application(self) -> list[str]:
        return ["--class", "Idle", f"local://{self.spark.jar}"]

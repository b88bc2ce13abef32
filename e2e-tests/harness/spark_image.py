"""What Spark's image starts for a driver and for an executor."""

from harness.api import Api
from harness.kubelet import Image, Sandbox
from harness.processes import Command
from harness.spark import JAR, Spark

NAME = "running-spark"
NAME_OF_3 = "running-spark-3"
BACKEND = "org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBackend"
EXECUTOR_FLAGS = {
    "--driver-url": "SPARK_DRIVER_URL",
    "--executor-id": "SPARK_EXECUTOR_ID",
    "--cores": "SPARK_EXECUTOR_CORES",
    "--app-id": "SPARK_APPLICATION_ID",
    "--hostname": "SPARK_EXECUTOR_POD_IP",
    "--resourceProfileId": "SPARK_RESOURCE_PROFILE_ID",
    "--podName": "SPARK_EXECUTOR_POD_NAME",
}


def spark_image(spark: Spark, cluster: Api) -> Image:
    def entrypoint(sandbox: Sandbox) -> Command:
        (role, *arguments), env = sandbox.args, sandbox.env
        env |= spark.environment | dict.fromkeys(
            ["SPARK_LOCAL_IP", "SPARK_LOCAL_HOSTNAME"], sandbox.address
        )
        if role == "driver":
            # Nothing resolves the names of Services here.
            conf = {
                "spark.driver.bindAddress": sandbox.address,
                "spark.driver.host": sandbox.address,
                "spark.kubernetes.driver.master": cluster.url,
                "spark.ui.enabled": "false",
            }
            flags = [word for key, value in conf.items() for word in ("--conf", f"{key}={value}")]
            return [spark.home / "bin/spark-submit", *flags, "--deploy-mode", "client", *arguments]
        options = [value for name, value in env.items() if name.startswith("SPARK_JAVA_OPT_")]
        flags = [word for flag, name in EXECUTOR_FLAGS.items() for word in (flag, env[name])]
        heap, classes = f"-Xmx{env['SPARK_EXECUTOR_MEMORY']}", f"{spark.home}/jars/*"
        return ["java", *options, heap, "-cp", classes, BACKEND, *flags]

    return Image(entrypoint, {JAR: spark.jar})

"""Both Spark operators, watching every namespace."""

import shlex
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from harness import LOOPBACK, programs, webhooks
from harness.api import Api
from harness.hosting import new_namespace, wait_until_loaded
from harness.processes import Process, free_port, start
from harness.spark import Launcher, Spark
from harness.tls import Tls

KUBEFLOW_GROUP = "sparkoperator.k8s.io"
COSCHEDULER = "coscheduling"
OWN_PODS = {
    "objectSelector": {"matchLabels": {f"{KUBEFLOW_GROUP}/launched-by-spark-operator": "true"}}
}
PODS = webhooks.Intercepted("", "v1", "pod", "pods", ("CREATE",), OWN_PODS)
KUBEFLOW_KINDS = [
    webhooks.Intercepted(KUBEFLOW_GROUP, version, kind, f"{kind}s")
    for version, kind in [
        ("v1beta2", "sparkapplication"),
        ("v1beta2", "scheduledsparkapplication"),
        ("v1alpha1", "sparkconnect"),
    ]
]


def _in_cluster(cluster: Api) -> dict[str, str]:
    address = urlsplit(cluster.url)
    return {
        "KUBECONFIG": str(cluster.kubeconfig),
        "KUBERNETES_SERVICE_HOST": str(address.hostname),
        "KUBERNETES_SERVICE_PORT": str(address.port),
    }


@contextmanager
def kubeflow_operator(folder: Path, cluster: Api, spark: Spark, tls: Tls) -> Iterator[Process]:
    """With its webhook, whose name comes after Kubewarden's in either order."""
    program, env = programs.KUBEFLOW.command, _in_cluster(cluster)
    home, port = new_namespace(cluster, None), free_port()
    quiet = ["--health-probe-bind-address=0", "--namespaces="]
    certificates = folder / "certificates"
    webhook = [program, "webhook", "start", *quiet, f"--webhook-port={port}"]
    webhook += [
        f"--webhook-secret-namespace={home.namespace}",
        f"--webhook-cert-dir={certificates}",
    ]
    controller = [program, "controller", "start", *quiet, "--enable-ui-service=false"]
    controller += ["--enable-batch-scheduler", f"--kube-scheduler-names={COSCHEDULER}"]
    with (
        spark.warm_launcher() as launcher,
        _spark_home(folder / "spark", launcher) as spark_home,
        start(webhook, folder / "webhook.log", env) as hook,
        start(
            controller, folder / "controller.log", env | {"SPARK_HOME": str(spark_home)}
        ) as process,
    ):
        hook.wait_for_port(port)
        # It has just written certificates for its Service's name, and reloads changed ones.
        (certificates / "tls.key").write_bytes(tls.key.read_bytes())
        (certificates / "tls.crt").write_bytes(tls.certificate.read_bytes())
        url = f"https://{LOOPBACK}:{port}"
        hook.wait_for("its new certificate", lambda: tls.is_served_at(port))
        for mutating, kinds in [(True, [PODS, *KUBEFLOW_KINDS]), (False, KUBEFLOW_KINDS)]:
            cluster.create(
                webhooks.of_program("spark-operator", url, tls, kinds, mutating=mutating)
            )
        wait_until_loaded(cluster, url, tls)
        yield process


@contextmanager
def _spark_home(folder: Path, launcher: Launcher) -> Iterator[Path]:
    """Its `spark-submit` passes the line to a running JVM, which saves most of its time."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            arguments = self.rfile.readline().decode().removesuffix("\t\n").split("\t")
            with launcher(arguments) as submission:
                self.wfile.write(f"{submission.exit_status()}\n{submission.output()}".encode())

    with socketserver.TCPServer((LOOPBACK, 0), Handler) as server:
        connection = shlex.quote(f"/dev/tcp/{LOOPBACK}/{server.server_address[1]}")
        script = folder / "bin/spark-submit"
        script.parent.mkdir(parents=True)
        script.write_text(
            f"#!/usr/bin/env bash\nexec 3<>{connection}\n"
            """{ printf '%s\\t' "$@"; echo; } >&3\n"""
            """read -r status <&3\ncat <&3 >&2\nexit "$status"\n"""
        )
        script.chmod(0o755)
        threading.Thread(target=server.serve_forever).start()
        try:
            yield folder
        finally:
            server.shutdown()


@contextmanager
def apache_operator(folder: Path, cluster: Api, spark: Spark) -> Iterator[Process]:
    settings = {
        "watchedNamespaces": "*",
        "health.probePort": (port := free_port()),
        "metrics.port": free_port(),
        # By default it looks at one object at most five times in 15 seconds.
        "reconciler.rateLimiter.maxLoopForPeriod": 1000,
        "reconciler.intervalSeconds": 2,
    }
    options = [f"-Dspark.kubernetes.operator.{key}={value}" for key, value in settings.items()]
    options.append("-Dlog4j2.level=INFO")
    java = {"JAVA_TOOL_OPTIONS": " ".join([spark.environment["JAVA_TOOL_OPTIONS"], *options])}
    env = _in_cluster(cluster) | java | {"SPARK_LOCAL_IP": LOOPBACK}
    with start([programs.APACHE.command], folder / "operator.log", env) as process:
        process.wait_for_port(port)
        yield process

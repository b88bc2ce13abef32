"""Stands in for kube-proxy, for one Service whose address is on loopback."""

import random
import select
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from harness import Json
from harness.api import Api


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = True


@contextmanager
def service_proxy(api: Api, service: Json) -> Iterator[str]:
    """Sends each new connection to one of the pods that are ready. Yields the Service's URL."""
    spec, port = service["spec"], service["spec"]["ports"][0]
    selector = ",".join(f"{key}={value}" for key, value in spec["selector"].items())

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            ready = [it["status"]["podIP"] for it in api.list("Pod", selector) if _serves(it)]
            if ready:
                target = (random.choice(ready), port["targetPort"])
                with suppress(OSError), socket.create_connection(target) as pod:
                    _relay(self.request, pod)

    with Server((spec["clusterIP"], port["port"]), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"https://{spec['clusterIP']}:{port['port']}"
        finally:
            server.shutdown()


def _serves(pod: Json) -> bool:
    conditions = pod["status"].get("conditions", [])
    is_ready = any((it["type"], it["status"]) == ("Ready", "True") for it in conditions)
    return is_ready and "deletionTimestamp" not in pod["metadata"]


def _relay(client: socket.socket, pod: socket.socket) -> None:
    for end in (client, pod):
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while True:
        for source in select.select([client, pod], [], [])[0]:
            if not (data := source.recv(1 << 16)):
                return
            (pod if source is client else client).sendall(data)

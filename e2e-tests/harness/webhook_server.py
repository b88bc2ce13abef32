"""An HTTPS server on loopback that answers AdmissionReviews."""

import json
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import LOOPBACK, Json
from harness.tls import Tls


class Server(ThreadingHTTPServer):
    # The default of 5 drops connections in a burst.
    request_queue_size = 128


@contextmanager
def webhook_server(answer: Callable[[str, Json], Json], tls: Tls) -> Iterator[str]:
    """Yields the URL of a server that gives `answer` a policy's name and a request."""
    stopped = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            # The API server keeps its connections open, and they outlive the listener.
            if stopped.is_set():
                self.close_connection = True
                return
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            name = self.path.removeprefix("/validate/").partition("?")[0]
            review["response"] = answer(name, review.pop("request"))
            body = json.dumps(review).encode()
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tls.certificate, tls.key)
    with Server((LOOPBACK, 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"https://{LOOPBACK}:{server.server_port}"
        finally:
            stopped.set()
            server.shutdown()

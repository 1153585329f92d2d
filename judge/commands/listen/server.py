"""The HTTP server that receives problems. It only checks requests and puts them in a queue."""

import errno
import re
import socket
import socketserver
import sys
import threading
import time
from contextlib import ExitStack
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from queue import SimpleQueue
from typing import Any

from judge import log
from judge.commands.listen.payload import Payload, read_payload
from judge.model.quantities import MB, exact_size

MAX_BODY_BYTES = 32 * MB
# When there are more connections than this, the oldest one is closed. So clients that stall cannot
# use up the threads or the file descriptors.
_MAX_CONNECTIONS = 32
_CLIENT_TIMEOUT_S = 10
_DISCARD_TIME_S = 1
_POLL_INTERVAL_S = 0.05
_LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_EXTENSION_ORIGIN = re.compile(r"(chrome|moz|safari-web)-extension://[\w-]+", re.ASCII)
_NO_IPV6_ERRORS = (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL, errno.EPROTONOSUPPORT)


class Listener:
    """Receives problems on one port of 127.0.0.1 and ::1, since `localhost` can mean either.

    `received` gets each accepted problem in order, and a message for each refused request.
    """

    def __init__(self, port: int) -> None:
        """Start to listen, or raise OSError. Port 0 means any free port."""
        self.received: SimpleQueue[Payload | str] = SimpleQueue()
        self._lock = threading.Lock()
        self._is_closed = False
        self._connections: list[socket.socket] = []
        self._reported: set[str] = set()
        with ExitStack() as undo:
            self._servers = [undo.enter_context(_Server(socket.AF_INET, "127.0.0.1", port, self))]
            self.port: int = self._servers[0].socket.getsockname()[1]
            try:
                self._servers.append(_Server(socket.AF_INET6, "::1", self.port, self))
            except OSError as error:
                # If another program has this port on ::1, it would get the problems instead.
                if error.errno not in _NO_IPV6_ERRORS:
                    raise
                log.ignored("cannot listen on ::1", error)
            undo.pop_all()
        for server in self._servers:
            threading.Thread(
                target=server.serve_forever, args=(_POLL_INTERVAL_S,), daemon=True
            ).start()

    def close(self) -> None:
        """Stop listening. Every problem that was accepted is now in `received`."""
        with self._lock:
            self._is_closed = True
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def accept(self, payload: Payload) -> bool:
        """Put the problem in the queue, and return True. Return False after `close`."""
        with self._lock:
            if not self._is_closed:
                self.received.put(payload)
            return not self._is_closed

    def report(self, reason: str, *, once: bool) -> None:
        """Tell the user why a request was refused. With `once`, do not repeat the same reason."""
        with self._lock:
            if reason not in self._reported:
                self.received.put(f"refused a request, because {reason}")
            if once:
                self._reported.add(reason)

    def add_connection(self, connection: socket.socket) -> None:
        """Count a new connection, and end the oldest one if there are too many."""
        with self._lock:
            self._connections = [each for each in self._connections if each.fileno() >= 0]
            self._connections.append(connection)
            if len(self._connections) > _MAX_CONNECTIONS:
                with log.ignoring("cannot end the oldest connection", OSError):
                    self._connections.pop(0).shutdown(socket.SHUT_RDWR)


class _Server(socketserver.ThreadingTCPServer):
    """The server on one address. `HTTPServer` is not used, because it starts with a DNS lookup."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, family: socket.AddressFamily, host: str, port: int, listener: Listener):
        self.address_family = family
        self.listener = listener
        super().__init__((host, port), _Handler)

    def process_request(self, request: Any, client_address: Any) -> None:
        self.listener.add_connection(request)
        super().process_request(request, client_address)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Log an error in one request, such as a client that left before the reply."""
        if error := sys.exception():
            log.ignored("a request failed", error)


class _Handler(BaseHTTPRequestHandler):
    """Answers one request."""

    server: _Server
    timeout = _CLIENT_TIMEOUT_S
    # With HTTP/1.0, curl would wait for a second before it sends a large body.
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        listener = self.server.listener
        log.debug(f"a request has the headers {self.headers.items()}")
        if reason := self._why_forbidden():
            self._refuse(HTTPStatus.FORBIDDEN, reason, once=True)
            return
        length = self.headers.get("Content-Length", "").strip()
        if not re.fullmatch("[0-9]{1,20}", length) or "Transfer-Encoding" in self.headers:
            self._refuse(HTTPStatus.LENGTH_REQUIRED, "it has no valid Content-Length header")
            return
        if int(length) > MAX_BODY_BYTES:
            reason = f"it is over the limit of {exact_size(MAX_BODY_BYTES)}"
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
            return
        body = self.rfile.read(int(length))
        if len(body) < int(length):
            reason = (
                "it ended early; if the problem is large, "
                "raise the request timeout in the extension's options"
            )
            self._refuse(HTTPStatus.BAD_REQUEST, reason)
            return
        try:
            payload = read_payload(body)
        except ValueError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
            return
        # The problem goes into the queue before the reply is sent. The extension sends a contest's
        # next problem after the reply, so this keeps their order.
        if listener.accept(payload):
            self._reply(HTTPStatus.ACCEPTED, "received")
        else:
            self._reply(HTTPStatus.SERVICE_UNAVAILABLE, "judge listen is stopping")

    def do_OPTIONS(self) -> None:
        """Refuse a preflight: the request with which a browser asks if a web page may post JSON."""
        reason = self._why_forbidden() or "it is not a POST request"
        self._refuse(HTTPStatus.FORBIDDEN, reason, once=True)

    def do_GET(self) -> None:
        self._reply(HTTPStatus.METHOD_NOT_ALLOWED, "this port accepts only POST requests")

    def _why_forbidden(self) -> str | None:
        """Return why the request may come from a web page, or None if it cannot."""
        # A browser adds the Origin header to every POST, and a page cannot change it. Other
        # programs, such as curl, send none.
        origins = self.headers.get_all("Origin", [])
        if not all(_EXTENSION_ORIGIN.fullmatch(each.strip()) for each in origins):
            return "it comes from a web page and not from a browser extension"
        # A site can make its own name point to 127.0.0.1 (DNS rebinding).
        hosts = self.headers.get_all("Host", [""])
        if not all(_LOOPBACK_HOST.fullmatch(each.strip()) for each in hosts):
            return "its Host header is not localhost"
        # A page can send some other content types without a preflight.
        if self.headers.get_content_type() != "application/json":
            return "its Content-Type header is not application/json"
        return None

    def _refuse(self, status: HTTPStatus, reason: str, *, once: bool = False) -> None:
        self.server.listener.report(reason, once=once)
        self._reply(status, f"refused, because {reason}")
        # If a socket is closed while it has unread data, the client may lose the reply.
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(_DISCARD_TIME_S)
        deadline = time.monotonic() + _DISCARD_TIME_S
        while self.connection.recv(MB) and time.monotonic() < deadline:
            pass

    def _reply(self, status: HTTPStatus, message: str) -> None:
        body = f"{message}\n".encode(errors="backslashreplace")
        self.send_response_only(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        log.debug(format % arguments)

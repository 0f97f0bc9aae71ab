"""Listening on a port, until told to stop."""

import asyncio
import logging
import signal
import socket
from dataclasses import dataclass
from typing import Any

import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from accentlab.errors import InputError
from accentlab.service.admission import Admission
from accentlab.service.door import log
from accentlab.service.limits import MAX_IDLE_CONNECTIONS
from accentlab.service.workers import settle

CONNECTION_POLL_SECONDS = 0.25


@dataclass
class _IdleState:
    """A connection's last request and unsent response bytes, and the loop time since which both are unchanged."""

    progress: tuple[object, int]
    start_time: float


class Server(uvicorn.Server):
    """uvicorn's server, with the timeouts that it lacks: for incomplete headers, unread responses and shutdown."""

    def __init__(self, app: FastAPI, **options: Any) -> None:
        # h11 bounds the size of the headers. With `proxy_headers`, any local caller could set its own address.
        config = uvicorn.Config(
            app, http="h11", ws="none", proxy_headers=False, access_log=False, server_header=False, **options
        )
        super().__init__(config)
        self._admission: Admission = app.state.admission
        self._idle_connections: dict[Any, _IdleState] = {}

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        monitor = asyncio.create_task(self._monitor_connections())
        try:
            await super().serve(sockets)
        finally:
            monitor.cancel()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._admission.begin_shutdown()
        await super().shutdown(sockets)

    async def _monitor_connections(self) -> None:
        while True:
            await asyncio.sleep(CONNECTION_POLL_SECONDS)
            self._close_idle_connections(asyncio.get_running_loop().time())

    def _close_idle_connections(self, now: float) -> None:
        """Close the connections that have waited too long for a request's headers, or for a response to be read."""
        previous_states, self._idle_connections = self._idle_connections, {}
        connections: set[Any] = self.server_state.connections
        for connection in connections:
            cycle, unsent_bytes = connection.cycle, connection.transport.get_write_buffer_size()
            if cycle is None or cycle.response_complete or unsent_bytes:
                state = previous_states.get(connection)
                if state is None or state.progress != (cycle, unsent_bytes):
                    state = _IdleState((cycle, unsent_bytes), now)
                self._idle_connections[connection] = state
        newest_first = sorted(self._idle_connections.items(), key=lambda item: item[1].start_time, reverse=True)
        for index, (connection, state) in enumerate(newest_first):
            if now - state.start_time > self._admission.idle_timeout_seconds or index >= MAX_IDLE_CONNECTIONS:
                connection.transport.abort()


def bind(host: str, port: int) -> socket.socket:
    """Take the port before the models load, so that a clash shows at once. It refuses callers until `serve`."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError, TypeError) as error:
        listener.close()
        raise InputError(f"Can't listen on {host}, port {port}: {error}. Choose another --port or --host.") from error
    return listener


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Answer until SIGTERM or Ctrl-C, and then finish the requests that have begun."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    # The parser's warnings quote the body, and uvicorn's own log of requests has their query strings.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    server = Server(app, log_level="warning")
    # uvicorn raises the signal again once it has stopped. Without a handler, a clean stop would count as a kill.
    signal.signal(signal.SIGTERM, server.handle_exit)
    settle()
    listener.listen(server.config.backlog)
    host, port = listener.getsockname()[:2]
    print(f"Ready at http://{f'[{host}]' if ':' in host else host}:{port}/", flush=True)
    with threadpool_limits(1, "blas"):  # Idle BLAS threads spin on the cores that other requests need.
        server.run([listener])

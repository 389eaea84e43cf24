"""The HTTP front: an atlas to look at and search, and grouping for search results."""

import socket
from collections.abc import Callable, Sequence

import uvicorn

from antmap.common.errors import AntmapError
from antmap.server.app import create_app

__all__ = ["create_app", "run_server"]


def run_server(
    out: str | None,
    host: str,
    port: int,
    more_hosts: Sequence[str],
    jobs: int | None,
    edit: bool,
    announce: Callable[[str], None],
) -> None:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise AntmapError(f"cannot listen on {host} port {port}: {error.strerror}") from error
    with listener:
        # Accepted sockets inherit this. Without it, each answer's body waits for the client to acknowledge its head.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(out, hosts=[host, *more_hosts], jobs=jobs, edit=edit)
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        uvicorn.Server(uvicorn.Config(app, log_level="warning", server_header=False)).run([listener])

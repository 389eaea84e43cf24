"""What every request must pass before it reaches the API."""

from collections.abc import Iterable

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_REQUEST_BYTES = 4 << 20  # 4 kB for each of the most documents that a request may have
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Guards:
    """Checks the Host header, so that no web page can reach the server under a name of its own, and the body's size."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str]) -> None:
        self._app = app
        self._hosts = {host.lower() for host in (*LOOPBACK, *hosts)} - {"0.0.0.0", "::"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        host = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if host not in self._hosts:
            refusal = JSONResponse({"detail": "unknown Host; start the server with --allow-host NAME"}, 400)
            return await refusal(scope, receive, send)
        declared = int(headers.get("content-length", 0))
        body = bytearray()
        has_more = True
        while has_more and max(declared, len(body)) <= MOST_REQUEST_BYTES:
            message = await receive()
            body += message.get("body", b"")
            has_more = message.get("more_body", False)
        if max(declared, len(body)) > MOST_REQUEST_BYTES:
            refusal = JSONResponse({"detail": f"a request may have at most {MOST_REQUEST_BYTES:,} bytes"}, 413)
            return await refusal(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

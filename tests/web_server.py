"""A web server for the crawler to visit."""

import time
from http.server import BaseHTTPRequestHandler


class Handler(BaseHTTPRequestHandler):
    """A route is a page, a status with headers, or a function of the handler that gives either or answers itself."""

    def do_GET(self):
        self.server.requests.append((self.path, time.monotonic(), self.headers["User-Agent"]))
        route = self.server.routes.get(self.path, self.server.routes.get("*", (404, {})))
        route = route(self) if callable(route) else route
        if route is not None:
            status, headers, body = (*route, b"") if isinstance(route, tuple) else (200, {}, route)
            self.start(
                status, {"Content-Length": len(body := body.encode() if isinstance(body, str) else body), **headers}
            )
            self.wfile.write(body)

    def start(self, status, headers):
        self.send_response(status)
        kind = "application/xml" if ".xml" in self.path else "text/plain" if ".txt" in self.path else "text/html"
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
